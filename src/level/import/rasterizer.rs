//! A scanline rasterizer that draws polygons and polylines into a grid of materials.

use parry2d::glamx::Vec2;

use super::error::ImportResult;
use super::map_document::BoundingBox;
use crate::base::{AtomRect, Atoms, Point};
use crate::terrain::{MaterialId, Terrain, TerrainBoundsError};

/// The thickness of a polyline, in atoms.
pub(super) const LINE_WIDTH: f32 = 2.0;
/// A polygon whose width or height, in atoms, is no greater than this may contain no atom's centre,
/// so it is drawn as a polyline. The value is 1, less a tolerance for rounding.
const MAX_THIN_POLYGON_SIZE: f32 = 0.99;
/// Limits the rasterization of one map to a few seconds. A step is the test of one edge against one
/// row, or the fill of [`ATOMS_PER_STEP`] atoms.
const MAX_STEP_COUNT: i64 = 2 * Terrain::AREA_LIMIT;
const ATOMS_PER_STEP: i64 = 32;
/// The cost of transforming one vertex.
const STEPS_PER_VERTEX: i64 = 8;

pub(super) struct Rasterizer {
    bounds: AtomRect,
    /// One material for each atom, in row-major order.
    materials: Vec<MaterialId>,
    step_count: i64,
    /// A reused buffer for the x coordinates at which edges cross the current row.
    crossings: Vec<f32>,
}

impl Rasterizer {
    /// Creates a grid of air.
    pub fn new(bounds: AtomRect) -> Result<Self, TerrainBoundsError> {
        TerrainBoundsError::check_size(bounds.width().into(), bounds.height().into())?;
        Ok(Self {
            bounds,
            materials: vec![MaterialId::AIR; (bounds.width() * bounds.height()) as usize],
            step_count: 0,
            crossings: Vec::new(),
        })
    }

    pub fn get_material(&self, atom: Point) -> MaterialId {
        debug_assert!(self.bounds.contains(atom));
        self.materials[self.get_index(atom.x, atom.y)]
    }

    fn get_index(&self, x: Atoms, y: Atoms) -> usize {
        ((y - self.bounds.top) * self.bounds.width() + x - self.bounds.left) as usize
    }

    /// Draws a filled polygon or a polyline. `points` are in atoms.
    pub fn draw_shape(
        &mut self,
        points: &[Vec2],
        is_polygon: bool,
        material: MaterialId,
    ) -> ImportResult<()> {
        self.count_steps(points.len() as i64 * STEPS_PER_VERTEX)?;
        let size = BoundingBox::from_points(points.iter().copied()).size();
        if is_polygon && size.min_element() > MAX_THIN_POLYGON_SIZE {
            return self.fill_polygon(points, material);
        }
        for &[start, end] in points.array_windows() {
            self.draw_segment(start, end, material)?;
        }
        if is_polygon && let [first, .., last] = *points {
            self.draw_segment(last, first, material)?;
        }
        Ok(())
    }

    /// A shallow segment is thickened downwards, so that its top is the floor that it marks. A
    /// steep segment is thickened equally on both sides.
    fn draw_segment(&mut self, start: Vec2, end: Vec2, material: MaterialId) -> ImportResult<()> {
        let delta = (end - start).abs();
        let [near_offset, far_offset] = if delta.x >= delta.y {
            [Vec2::ZERO, Vec2::Y * LINE_WIDTH]
        } else {
            let half_width = Vec2::X * LINE_WIDTH / 2.0;
            [-half_width, half_width]
        };
        let corners =
            [start + near_offset, end + near_offset, end + far_offset, start + far_offset];
        self.fill_polygon(&corners, material)
    }

    /// Fills the atoms whose centres are inside the polygon by the even-odd rule.
    fn fill_polygon(&mut self, points: &[Vec2], material: MaterialId) -> ImportResult<()> {
        let bounds = self.bounds;
        let get_column = |x: f32| snap_to_grid(x).clamp(bounds.left, bounds.right);
        let get_row = |y: f32| snap_to_grid(y).clamp(bounds.top, bounds.bottom);
        let BoundingBox { min, max } = BoundingBox::from_points(points.iter().copied());
        let top = get_row(min.y);
        let bottom = get_row(max.y);
        let column_count = get_column(max.x) - get_column(min.x);
        let steps_per_row = points.len() as i64 + i64::from(column_count) / ATOMS_PER_STEP;
        self.count_steps(i64::from(bottom - top) * steps_per_row)?;

        for row in top..bottom {
            let center_y = row as f32 + 0.5;
            self.crossings.clear();
            for (start, end) in points.iter().zip(points.iter().cycle().skip(1)) {
                if (start.y <= center_y) != (end.y <= center_y) {
                    let x = start.x + (end.x - start.x) * (center_y - start.y) / (end.y - start.y);
                    self.crossings.push(x);
                }
            }
            self.crossings.sort_by(f32::total_cmp);
            let (spans, _) = self.crossings.as_chunks::<2>();
            for &[left, right] in spans {
                let start_index = self.get_index(get_column(left), row);
                let end_index = self.get_index(get_column(right), row);
                self.materials[start_index..end_index].fill(material);
            }
        }
        Ok(())
    }

    fn count_steps(&mut self, steps: i64) -> ImportResult<()> {
        self.step_count += steps;
        if self.step_count > MAX_STEP_COUNT {
            let cause = format!(
                "the shapes' area and vertex count exceed the limit of {MAX_STEP_COUNT} \
                 rasterization steps; try a smaller `scale`"
            );
            return Err(cause.into());
        }
        Ok(())
    }
}

/// Returns the coordinate of the first atom whose centre is at or after `coordinate`.
pub(super) fn snap_to_grid(coordinate: f32) -> Atoms {
    (coordinate - 0.5).ceil() as Atoms
}
