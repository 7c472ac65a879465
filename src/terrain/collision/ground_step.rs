//! Moves a collider along the ground one column at a time, stepping up and snapping down.
//!
//! In this file, `direction` is -1 for left or 1 for right.

use super::collider::ClimbMode;
use super::collision_map::SurfaceFeature;
use super::view::Space;
use crate::base::{Atoms, Point};
use crate::terrain::storage::bitplane::{create_row_mask, iter_set_bits};
use crate::terrain::storage::chunk_index::CHUNK_SIZE;

/// The target column of a walk is clamped to this magnitude, so that subtracting it cannot overflow.
const MAX_TARGET_COLUMN: Atoms = 2 * Point::LIMIT;

/// The result of moving one column along the ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StepResult {
    /// The collider is on the ground at this foot position.
    Moved(Point),
    /// The ground rises by more than the step height, or there is no headroom to step up.
    Blocked,
    /// The ground drops by more than the step height.
    Ledge,
}

impl StepResult {
    #[inline]
    fn to_position(self) -> Option<Point> {
        match self {
            Self::Moved(position) => Some(position),
            Self::Blocked | Self::Ledge => None,
        }
    }
}

impl<'a> Space<'a> {
    /// The maximum step height of any body. Larger step heights are clamped to it.
    pub const STEP_LIMIT: Atoms = 24;

    /// Iterates over the positions of a walk from `start` toward column `target_x`, one per column
    /// and excluding `start`.
    ///
    /// The walk ends early at a wall or ledge, at a step that cannot be reversed, and at a step that
    /// enters or leaves a hazard. The planner relies on the last two conditions.
    #[inline]
    pub fn walk_to_column(
        self,
        start: Point,
        target_x: Atoms,
        step_height: Atoms,
    ) -> impl Iterator<Item = Point> + 'a {
        GroundWalkIter {
            space: self,
            position: start.clamp_to_world(),
            target_x: target_x.clamp(-MAX_TARGET_COLUMN, MAX_TARGET_COLUMN),
            step_height,
        }
    }

    /// Moves one column toward `direction` on solid ground or platforms, and up or down by at most
    /// `step_height`.
    #[inline(always)]
    pub(crate) fn step_along_ground(
        &self,
        position: Point,
        direction: i32,
        step_height: Atoms,
    ) -> StepResult {
        let step_height = step_height.clamp(0, Self::STEP_LIMIT);
        let scan_top = Point::new(position.x + direction, position.y - step_height);
        let row_count = 2 * step_height + 1;
        let solid_result = self.step_along_solid_ground(position, direction, step_height);
        let platform_rows = self.read_feature_rows(SurfaceFeature::Platform, scan_top, row_count);
        if platform_rows == 0 {
            return solid_result;
        }
        let free_platform_rows = platform_rows & !self.read_blocked_rows(scan_top, row_count);
        self.step_onto_platform(position, scan_top, free_platform_rows, solid_result)
    }

    /// A variant of [`Self::step_along_ground`] that ignores platforms.
    #[inline(always)]
    pub(crate) fn step_along_solid_ground(
        &self,
        position: Point,
        direction: i32,
        step_height: Atoms,
    ) -> StepResult {
        let step_height = step_height.clamp(0, Self::STEP_LIMIT);
        let scan_top = Point::new(position.x + direction, position.y - step_height);
        // Bit `step_height` is level with `position`. The last bit is the ground below the lowest
        // position that the collider may snap down to.
        let blocked_rows = self.read_blocked_rows(scan_top, 2 * step_height + 2);

        let fits_at_same_height = blocked_rows >> step_height & 1 == 0;
        if fits_at_same_height {
            let blocked_rows_below = blocked_rows >> (step_height + 1);
            if blocked_rows_below == 0 {
                return StepResult::Ledge;
            }
            let snap_distance = blocked_rows_below.trailing_zeros() as Atoms;
            return StepResult::Moved(Point::new(scan_top.x, position.y + snap_distance));
        }

        let free_rows_above = !blocked_rows & create_row_mask(0, step_height as u32);
        let Some(lowest_free_row) = free_rows_above.checked_ilog2() else {
            return StepResult::Blocked;
        };
        let rise = step_height - lowest_free_row as Atoms;
        let has_headroom = self.read_blocked_rows(position - Point::new(0, rise), rise) == 0;
        if has_headroom {
            StepResult::Moved(Point::new(scan_top.x, position.y - rise))
        } else {
            StepResult::Blocked
        }
    }

    /// Chooses between `solid_result` and the platforms in `platform_rows`, whose bit 0 is `scan_top`.
    /// The highest surface is preferred, so that a body can step onto a platform as well as off it.
    #[cold]
    fn step_onto_platform(
        self,
        position: Point,
        scan_top: Point,
        platform_rows: u64,
        solid_result: StepResult,
    ) -> StepResult {
        let has_headroom = |platform: &Point| {
            let rise = position.y - platform.y;
            rise <= 0 || self.measure_clearance_above(position, rise) == rise
        };
        let highest_platform = iter_set_bits(platform_rows)
            .map(|row| scan_top + Point::new(0, row as Atoms))
            .find(has_headroom);
        let Some(platform) = highest_platform else { return solid_result };
        match solid_result {
            StepResult::Moved(ground) if platform.y < ground.y => StepResult::Moved(platform),
            StepResult::Ledge => StepResult::Moved(platform),
            StepResult::Moved(_) | StepResult::Blocked => solid_result,
        }
    }

    /// Moves one column toward `direction`, if the opposite step returns to `position` and the move
    /// neither enters nor leaves a hazard.
    #[inline(never)]
    fn step_reversibly(
        &self,
        position: Point,
        direction: i32,
        step_height: Atoms,
    ) -> Option<Point> {
        let space = self.cache_chunk_at(position);

        // Fast path: on solid ground, with no feature within a step and its reverse, both conditions
        // always hold.
        let scan_radius = 2 * step_height.clamp(0, Self::STEP_LIMIT);
        let has_no_features = |x| {
            let scan_top = Point::new(x, position.y - scan_radius);
            space.read_feature_rows(SurfaceFeature::Any, scan_top, 2 * scan_radius + 1) == 0
        };
        let scan_fits_in_mask = 2 * scan_radius < CHUNK_SIZE;
        if scan_fits_in_mask
            && self.climb_mode != ClimbMode::Air
            && has_no_features(position.x)
            && has_no_features(position.x + direction)
        {
            return space.step_along_solid_ground(position, direction, step_height).to_position();
        }

        let next_position = space.step_while_supported(position, direction, step_height)?;
        let is_valid = space.step_while_supported(next_position, -direction, step_height)
            == Some(position)
            && space.touches_hazard(next_position) == space.touches_hazard(position);
        is_valid.then_some(next_position)
    }

    /// Moves one column toward `direction`: horizontally if the collider is climbing or flying, and
    /// otherwise along the ground. Returns `None` if it would be blocked or unsupported.
    fn step_while_supported(
        &self,
        position: Point,
        direction: i32,
        step_height: Atoms,
    ) -> Option<Point> {
        let is_climbing_or_flying = self.climb_mode == ClimbMode::Air
            || (self.can_climb_or_fly_at(position) && !self.is_on_ground(position));
        if is_climbing_or_flying {
            let next_position = position + Point::new(direction, 0);
            self.is_supported(next_position).then_some(next_position)
        } else {
            self.step_along_ground(position, direction, step_height).to_position()
        }
    }
}

/// The iterator that [`Space::walk_to_column`] returns.
struct GroundWalkIter<'a> {
    space: Space<'a>,
    position: Point,
    target_x: Atoms,
    step_height: Atoms,
}

impl Iterator for GroundWalkIter<'_> {
    type Item = Point;

    #[inline(always)]
    fn next(&mut self) -> Option<Point> {
        let direction = (self.target_x - self.position.x).signum();
        if direction == 0 {
            return None;
        }
        self.position = match self.space.as_solid_only() {
            Some(solid_space) => solid_space
                .step_along_solid_ground(self.position, direction, self.step_height)
                .to_position()?,
            None => self.space.step_reversibly(self.position, direction, self.step_height)?,
        };
        Some(self.position)
    }
}
