//! Casts of arbitrary shapes against terrain, using parry2d.

use parry2d::bounding_volume::{Aabb, BoundingVolume};
use parry2d::math::{Pose, Vector};
use parry2d::query::{ShapeCastHit, ShapeCastOptions, cast_shapes};
use parry2d::shape::{Cuboid, Shape};

use super::ray_cast::MAX_CAST_LENGTH;
use crate::base::{AtomRect, Atoms, Point};
use crate::terrain::material::Layer;
use crate::terrain::state::Terrain;

/// A cast is split into segments of at most this many atoms, so that a long cast tests only the
/// atoms near its path.
const SEGMENT_LENGTH: f32 = 16.0;
const MAX_SEGMENT_COUNT: f32 = MAX_CAST_LENGTH as f32 / SEGMENT_LENGTH;

impl Terrain {
    /// Sweeps `shape` from `pose` by `displacement`, and returns its first contact with an atom that
    /// blocks bodies.
    ///
    /// The atom at `[x, y]` is the unit square with that top-left corner. The time of impact is a
    /// fraction of `displacement`, from 0 to 1. For an axis-aligned box,
    /// [`Space::cast_box`](crate::terrain::Space::cast_box) is much faster.
    pub fn cast_shape(
        &self,
        shape: &dyn Shape,
        pose: Pose,
        displacement: Vector,
    ) -> Option<ShapeCastHit> {
        let start_aabb = shape.compute_aabb(&pose);
        let segment_count = (displacement.length() / SEGMENT_LENGTH).ceil().max(1.0);
        for segment_index in 0..segment_count.min(MAX_SEGMENT_COUNT) as u32 {
            let start_time = segment_index as f32 / segment_count;
            let end_time = (segment_index + 1) as f32 / segment_count;
            let swept_aabb = start_aabb
                .translated(displacement * start_time)
                .merged(&start_aabb.translated(displacement * end_time));

            let options = ShapeCastOptions::with_max_time_of_impact(end_time);
            let earliest_hit = self
                .iter_solid_runs(compute_covering_rect(swept_aabb))
                .filter_map(|run| cast_against_rect(shape, &pose, displacement, run, options))
                .min_by(|first, second| first.time_of_impact.total_cmp(&second.time_of_impact));
            if earliest_hit.is_some() {
                return earliest_hit;
            }
        }
        None
    }

    /// Iterates over the solid atoms of `area`, merged into vertical runs that are one atom wide.
    fn iter_solid_runs(&self, area: AtomRect) -> impl Iterator<Item = AtomRect> {
        (area.left..area.right).flat_map(move |x| {
            let is_solid = move |y: Atoms| self.blocks(Point::new(x, y), Layer::Bodies);
            let mut remaining_rows = area.top..area.bottom;
            std::iter::from_fn(move || {
                let top = remaining_rows.find(|&y| is_solid(y))?;
                let bottom = remaining_rows.find(|&y| !is_solid(y)).unwrap_or(area.bottom);
                Some(AtomRect { left: x, top, right: x + 1, bottom })
            })
        })
    }
}

/// Returns a rectangle that contains every atom that `aabb` overlaps.
fn compute_covering_rect(aabb: Aabb) -> AtomRect {
    let to_atom = |corner: Vector| Point::new(corner.x as Atoms, corner.y as Atoms);
    // The margin compensates for the conversion, which rounds toward zero.
    AtomRect::between(to_atom(aabb.mins), to_atom(aabb.maxs)).grown(1, 1)
}

/// Sweeps `shape` against the static `rect`. A shape that parry2d cannot cast gives no hit.
fn cast_against_rect(
    shape: &dyn Shape,
    pose: &Pose,
    displacement: Vector,
    rect: AtomRect,
    options: ShapeCastOptions,
) -> Option<ShapeCastHit> {
    let half_extents = Vector::new(rect.width() as f32, rect.height() as f32) / 2.0;
    let rect_pose =
        Pose::translation(rect.left as f32 + half_extents.x, rect.top as f32 + half_extents.y);
    let cuboid = Cuboid::new(half_extents);
    cast_shapes(pose, displacement, shape, &rect_pose, Vector::ZERO, &cuboid, options).ok()?
}
