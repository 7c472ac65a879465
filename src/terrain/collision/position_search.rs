//! Searches for the foot positions at which a collider fits or is supported.

use super::collider::ClimbMode;
use super::collision_map::SurfaceFeature;
use super::view::Space;
use crate::base::{AtomRect, Atoms, Point};
use crate::terrain::storage::bitplane::{create_row_mask, iter_set_bits};
use crate::terrain::storage::chunk_index::CHUNK_SIZE;

/// The rows scanned at a time for support. One more row is read, to test for ground below the last.
const SUPPORT_SCAN_ROWS: Atoms = CHUNK_SIZE - 1;
/// The first radius of the search for the nearest standing position. It doubles on each attempt.
const INITIAL_SEARCH_RADIUS: Atoms = 8;
/// A search radius that covers the whole world from any position.
const MAX_SEARCH_RADIUS: Atoms = 4 * Point::LIMIT;

impl<'a> Space<'a> {
    /// Returns the position where the box lands if it falls straight down from `position`. Returns
    /// `None` if the box does not fit at `position`, or if there is no ground below it.
    pub fn find_ground_below(&self, position: Point) -> Option<Point> {
        let bounds = self.terrain().bounds;
        let position = position.clamp_to_world();
        let start = Point::new(position.x, position.y.max(bounds.top));
        let max_distance = (bounds.bottom - start.y).max(0);
        let clearance = self.measure_clearance_below(start, max_distance);
        (clearance < max_distance && self.fits(start)).then_some(start + Point::new(0, clearance))
    }

    /// Projects `goal` to a position where the box is supported and touches no hazard.
    ///
    /// The candidate is `goal` if the box is supported there, and otherwise the ground below `goal`.
    /// If there is no candidate, or it is hazardous or out of bounds, the result is that of
    /// [`Self::nearest_standing`].
    pub fn project_goal(&self, goal: Point) -> Option<Point> {
        let candidate =
            if self.is_supported(goal) { Some(goal) } else { self.find_ground_below(goal) };
        if let Some(position) = candidate
            && !self.touches_hazard(position)
            && !self.is_lost(position)
        {
            return Some(position);
        }
        self.nearest_standing(goal)
    }

    /// Returns the [standing position](Self::standing_spots) nearest to `point`, or `None` if the
    /// terrain has none. Ties go to the larger y.
    pub fn nearest_standing(&self, point: Point) -> Option<Point> {
        let bounds = self.terrain().bounds;
        let point = point.clamp_to_world();
        let mut radius = INITIAL_SEARCH_RADIUS;
        loop {
            let search_area = AtomRect::from_atom(point).grown(radius, radius);
            let nearest = self
                .standing_spots(search_area)
                .min_by_key(|position| (position.distance_squared(point), -position.y));
            let covers_terrain =
                search_area.intersection(bounds) == bounds || radius > MAX_SEARCH_RADIUS;
            // A position in a corner of the square may be further away than one just outside it.
            if covers_terrain || nearest.is_some_and(|position| position.is_within(radius, point)) {
                return nearest;
            }
            radius *= 2;
        }
    }

    /// Iterates in column-major order over the positions in `area` where the box is on the ground
    /// and touches no hazard.
    pub fn standing_spots(self, area: AtomRect) -> impl Iterator<Item = Point> + 'a {
        self.iter_supported_positions(area, move |top, row_count, blocked_rows| {
            blocked_rows >> 1 | self.read_feature_rows(SurfaceFeature::Platform, top, row_count)
        })
    }

    /// Iterates in column-major order over the positions in `area` where the box fits, overlaps a
    /// ladder and touches no hazard. It is empty unless the climb mode is [`ClimbMode::Ladders`].
    pub(crate) fn iter_ladder_positions(self, area: AtomRect) -> impl Iterator<Item = Point> + 'a {
        let can_have_ladders = self.climb_mode == ClimbMode::Ladders && self.has_surface_features;
        let search_area = if can_have_ladders { area } else { AtomRect::default() };
        self.iter_supported_positions(search_area, move |top, row_count, _blocked_rows| {
            self.read_feature_rows(SurfaceFeature::Ladder, top, row_count)
        })
    }

    /// Iterates in column-major order over the positions in `area` where the box fits.
    pub(crate) fn iter_free_positions(self, area: AtomRect) -> impl Iterator<Item = Point> + 'a {
        let segment_tops = (area.left..area.right).flat_map(move |x| {
            (area.top..area.bottom).step_by(CHUNK_SIZE as usize).map(move |y| Point::new(x, y))
        });
        segment_tops.flat_map(move |top| {
            let row_count = (area.bottom - top.y).min(CHUNK_SIZE);
            let free_rows =
                !self.read_blocked_rows(top, row_count) & create_row_mask(0, row_count as u32);
            iter_set_bits(free_rows).map(move |row| top + Point::new(0, row as Atoms))
        })
    }

    /// Iterates over the positions in `area` where the box fits, touches no hazard and is supported.
    ///
    /// Columns are scanned in vertical segments. `read_supported_rows` receives a segment's top
    /// position, row count and blocked rows, and returns the mask of its supported rows.
    fn iter_supported_positions(
        self,
        area: AtomRect,
        read_supported_rows: impl Fn(Point, Atoms, u64) -> u64 + 'a,
    ) -> impl Iterator<Item = Point> + 'a {
        let area = area.intersection(self.terrain().bounds);
        let segment_tops = (area.left..area.right).flat_map(move |x| {
            // The height bounds cover only blocking atoms, so platforms and ladders may be above them.
            let first_row = if self.has_surface_features {
                area.top
            } else {
                area.top.max(self.find_highest_ground_row(x))
            };
            (first_row..area.bottom)
                .step_by(SUPPORT_SCAN_ROWS as usize)
                .map(move |y| Point::new(x, y))
        });
        segment_tops.flat_map(move |top| {
            let row_count = (area.bottom - top.y).min(SUPPORT_SCAN_ROWS);
            let blocked_rows = self.read_blocked_rows(top, row_count + 1);
            let valid_rows = read_supported_rows(top, row_count, blocked_rows)
                & !blocked_rows
                & !self.read_hazard_rows(top, row_count);
            iter_set_bits(valid_rows).map(move |row| top + Point::new(0, row as Atoms))
        })
    }

    /// Returns a row above which the box cannot stand on solid terrain in column `x`.
    #[inline]
    fn find_highest_ground_row(&self, x: Atoms) -> Atoms {
        // The box can extend into the chunk column on either side.
        let height_bounds = &self.terrain().height_bounds;
        height_bounds
            .top_row_at(x - CHUNK_SIZE)
            .min(height_bounds.top_row_at(x))
            .min(height_bounds.top_row_at(x + CHUNK_SIZE))
    }
}
