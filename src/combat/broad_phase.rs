//! Overlap and sweep queries against a set of hitboxes, accelerated by a bounding volume hierarchy.

use parry2d::math::Pose;
use parry2d::partitioning::{Bvh, BvhBuildStrategy, BvhWorkspace};
use parry2d::query::{ShapeCastOptions, cast_shapes};
use parry2d::shape::{Ball, Cuboid};

use super::parry_conversion::{to_aabb, to_half_extents, to_relative_centre, to_vector};
use crate::base::{ActorId, AtomRect, Point};

/// The number of refits between rebuilds. A refit is cheaper, but degrades the tree's quality.
const REFITS_PER_REBUILD: u32 = 60;
/// With at most this many queries or hitboxes, a linear scan is faster than updating the tree.
const MAX_LINEAR_SCAN_COUNT: usize = 8;
/// The radius of a swept point, in atoms. It is under 0.5, so the point misses adjacent rows.
const SWEEP_RADIUS: f32 = 0.4;

/// The area in which attacks hit an actor.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hitbox {
    pub actor: ActorId,
    /// The atoms that the body covers after this tick's movement.
    pub rect: AtomRect,
    /// The body's movement during this tick, in atoms.
    pub displacement: Point,
}

impl Hitbox {
    /// Returns a rect that contains every position of the hitbox during this tick.
    #[inline]
    fn compute_swept_bounds(&self) -> AtomRect {
        let margin_x = self.displacement.x.abs();
        let margin_y = self.displacement.y.abs();
        AtomRect {
            left: self.rect.left - margin_x,
            top: self.rect.top - margin_y,
            right: self.rect.right + margin_x,
            bottom: self.rect.bottom + margin_y,
        }
    }

    /// Returns the fraction of this tick at which a point that moves from `start` to `end` first
    /// touches the moving hitbox.
    fn compute_time_of_impact(&self, start: Point, end: Point) -> Option<f32> {
        // The cast starts from the hitbox's position before this tick's displacement.
        let centre = to_relative_centre(self.rect, start + self.displacement);
        let result = cast_shapes(
            &Pose::IDENTITY,
            to_vector(end - start),
            &Ball::new(SWEEP_RADIUS),
            &Pose::from_translation(centre),
            to_vector(self.displacement),
            &Cuboid::new(to_half_extents(self.rect)),
            ShapeCastOptions::with_max_time_of_impact(1.0),
        );
        result.ok().flatten().map(|hit| hit.time_of_impact)
    }
}

/// The first hitbox on a swept point's path.
#[derive(Clone, Copy, Debug)]
pub(super) struct SweepHit {
    pub actor: ActorId,
    /// The point's position at the time of impact.
    pub position: Point,
}

/// One team's hitboxes. No query result depends on the tree's shape, so snapshots omit this type.
#[derive(Default)]
pub(crate) struct BroadPhase {
    hitboxes: Vec<Hitbox>,
    /// Each leaf holds an index into `hitboxes`.
    tree: Bvh,
    workspace: BvhWorkspace,
    refit_count: u32,
    /// Whether `tree` matches `hitboxes`. While it does not, queries scan `hitboxes` linearly.
    is_tree_current: bool,
}

impl BroadPhase {
    /// Replaces all hitboxes.
    pub fn set_hitboxes(&mut self, hitboxes: impl Iterator<Item = Hitbox>) {
        self.hitboxes.clear();
        // An ECS query iterates faster through `for_each` than through `next`.
        hitboxes.for_each(|hitbox| self.hitboxes.push(hitbox));
        self.is_tree_current = false;
    }

    /// Updates the tree, if that is faster than `query_count` linear scans.
    pub fn prepare_for_queries(&mut self, query_count: usize) {
        if self.is_tree_current || query_count.min(self.hitboxes.len()) <= MAX_LINEAR_SCAN_COUNT {
            return;
        }
        let leaves =
            self.hitboxes.iter().map(|hitbox| to_aabb(hitbox.compute_swept_bounds())).enumerate();
        let has_same_leaf_count = self.hitboxes.len() == self.tree.leaf_count() as usize;
        if has_same_leaf_count && self.refit_count < REFITS_PER_REBUILD {
            for (index, aabb) in leaves {
                self.tree.insert_or_update_partially(aabb, index as u32, 0.0);
            }
            self.tree.refit(&mut self.workspace);
            self.refit_count += 1;
        } else {
            self.tree = Bvh::from_iter(BvhBuildStrategy::Binned, leaves);
            self.refit_count = 0;
        }
        self.is_tree_current = true;
    }

    /// Returns the hitboxes that overlap `area`, sorted by actor id.
    pub fn find_overlapping(&self, area: AtomRect) -> Vec<Hitbox> {
        let mut hitboxes = self.find_candidates(area);
        hitboxes.retain(|hitbox| hitbox.rect.overlaps(area));
        hitboxes.sort_unstable_by_key(|hitbox| hitbox.actor);
        hitboxes
    }

    /// Returns whether `predicate` holds for any hitbox whose swept bounds touch `area`.
    pub fn has_candidate(&self, area: AtomRect, predicate: impl Fn(&Hitbox) -> bool) -> bool {
        if self.is_tree_current {
            let aabb = to_aabb(area);
            self.tree.intersect_aabb(&aabb).any(|index| predicate(&self.hitboxes[index as usize]))
        } else {
            self.scan_candidates(area).any(predicate)
        }
    }

    /// Returns the first hitbox that satisfies `can_hit` on the path of a point that moves from
    /// `start` to `end` during this tick. Ties go to the lowest actor id.
    ///
    /// The cast includes each hitbox's displacement, so the point cannot tunnel through a moving
    /// body.
    pub(super) fn sweep_point(
        &self,
        start: Point,
        end: Point,
        can_hit: impl Fn(&Hitbox) -> bool,
    ) -> Option<SweepHit> {
        let candidates = self.find_candidates(AtomRect::between(start, end));
        let (time_of_impact, actor) = candidates
            .into_iter()
            .filter(can_hit)
            .filter_map(|hitbox| Some((hitbox.compute_time_of_impact(start, end)?, hitbox.actor)))
            .min_by(|(time, actor), (other_time, other_actor)| {
                time.total_cmp(other_time).then(actor.cmp(other_actor))
            })?;
        let offset = to_vector(end - start) * time_of_impact;
        Some(SweepHit { actor, position: start + Point::new(offset.x as i32, offset.y as i32) })
    }

    /// Returns the hitboxes whose swept bounds touch `area`, in an unspecified order.
    fn find_candidates(&self, area: AtomRect) -> Vec<Hitbox> {
        if self.is_tree_current {
            let aabb = to_aabb(area);
            self.tree.intersect_aabb(&aabb).map(|index| self.hitboxes[index as usize]).collect()
        } else {
            self.scan_candidates(area).copied().collect()
        }
    }

    /// Yields the same hitboxes as a tree query, in which rects that only share an edge intersect.
    #[inline]
    fn scan_candidates(&self, area: AtomRect) -> impl Iterator<Item = &Hitbox> {
        self.hitboxes.iter().filter(move |hitbox| {
            let bounds = hitbox.compute_swept_bounds();
            // `&` does not short-circuit, which avoids three unpredictable branches.
            (bounds.left <= area.right)
                & (area.left <= bounds.right)
                & (bounds.top <= area.bottom)
                & (area.top <= bounds.bottom)
        })
    }
}
