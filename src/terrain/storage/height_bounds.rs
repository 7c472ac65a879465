//! Bounds on the height of the terrain, with which casts and searches skip empty sky.

use super::bitplane::union_masks;
use super::chunk_grid::ChunkGrid;
use super::chunk_index::{CHUNK_SIZE, chunk_to_rect};
use crate::base::{AtomRect, Atoms, Point};
use crate::terrain::material::Layer;

/// For each column of chunks, a row above which no atom blocks any layer.
///
/// The bounds are conservative, so carving does not need to update them.
#[derive(Clone)]
pub(crate) struct HeightBounds {
    /// The chunk x coordinate of `top_rows[0]`.
    first_chunk_x: Atoms,
    top_rows: Vec<Atoms>,
    /// A rectangle between the side walls that contains no blocking atom. Its top is `Atoms::MIN`.
    pub sky: AtomRect,
}

impl HeightBounds {
    pub fn new(bounds: AtomRect, grid: &ChunkGrid) -> Self {
        let chunk_range = grid.index.chunk_range();
        let top_rows: Vec<Atoms> = (chunk_range.left..chunk_range.right)
            .map(|chunk_x| find_top_blocking_row(grid, chunk_x))
            .collect();

        // A chunk column that contains part of a side wall blocks at every height, so the sky spans
        // only the columns that are entirely inside `bounds`.
        let first_inner_x = (bounds.left + CHUNK_SIZE - 1).div_euclid(CHUNK_SIZE);
        let end_inner_x = bounds.right.div_euclid(CHUNK_SIZE);
        let sky_bottom = (first_inner_x..end_inner_x)
            .map(|chunk_x| top_rows[(chunk_x - chunk_range.left) as usize])
            .min()
            .unwrap_or(Atoms::MIN);
        let sky = AtomRect {
            left: first_inner_x * CHUNK_SIZE,
            top: Atoms::MIN,
            right: end_inner_x * CHUNK_SIZE,
            bottom: sky_bottom,
        };
        Self { first_chunk_x: chunk_range.left, top_rows, sky }
    }

    /// Raises the bounds to include `area`, which must be inside one chunk.
    pub fn include_area(&mut self, area: AtomRect) {
        let index = self.column_to_index(area.left);
        self.top_rows[index] = self.top_rows[index].min(area.top);
        self.sky.bottom = self.sky.bottom.min(area.top);
    }

    /// Returns a row above which nothing blocks in the chunk column that contains atom column `x`.
    #[inline]
    pub fn top_row_at(&self, x: Atoms) -> Atoms {
        self.top_rows[self.column_to_index(x)]
    }

    #[inline]
    fn column_to_index(&self, x: Atoms) -> usize {
        let chunk_offset = x.div_euclid(CHUNK_SIZE) - self.first_chunk_x;
        (chunk_offset.max(0) as usize).min(self.top_rows.len() - 1)
    }
}

/// Returns the highest row with a blocking atom in chunk column `chunk_x`, or `Atoms::MAX` if the
/// column has none.
fn find_top_blocking_row(grid: &ChunkGrid, chunk_x: Atoms) -> Atoms {
    let chunk_range = grid.index.chunk_range();
    for chunk_y in chunk_range.top..chunk_range.bottom {
        let chunk_coords = Point::new(chunk_x, chunk_y);
        let chunk = &grid.chunks[grid.index.chunk_to_slot(chunk_coords)];
        let blocking_rows = union_masks(&chunk.plane(Layer::Bodies).columns)
            | union_masks(&chunk.plane(Layer::Sight).columns);
        if blocking_rows == 0 {
            continue;
        }
        // Lookups above the index are clamped to its first row, which therefore extends upward
        // without limit.
        if chunk_y == chunk_range.top {
            return Atoms::MIN;
        }
        return chunk_to_rect(chunk_coords).top + blocking_rows.trailing_zeros() as Atoms;
    }
    Atoms::MAX
}
