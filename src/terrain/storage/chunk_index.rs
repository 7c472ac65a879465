//! Conversions between atom coordinates, chunk coordinates and slots in the flat list of chunks.

use crate::base::{AtomRect, Atoms, Point};

/// The side of a chunk, in atoms. One column of a chunk has one bit per atom in a `u64`.
pub const CHUNK_SIZE: Atoms = 64;
/// [`CHUNK_SIZE`] as an array length.
pub(crate) const CHUNK_LEN: usize = CHUNK_SIZE as usize;
const CHUNK_SHIFT: u32 = CHUNK_SIZE.ilog2();

/// Returns the range of chunk coordinates that covers `area`, which must not be empty.
pub fn rect_to_chunks(area: AtomRect) -> AtomRect {
    AtomRect {
        left: area.left >> CHUNK_SHIFT,
        top: area.top >> CHUNK_SHIFT,
        right: ((area.right - 1) >> CHUNK_SHIFT) + 1,
        bottom: ((area.bottom - 1) >> CHUNK_SHIFT) + 1,
    }
}

/// Returns the coordinates of the chunk that contains `atom`.
#[inline]
pub(crate) fn atom_to_chunk(atom: Point) -> Point {
    Point::new(atom.x >> CHUNK_SHIFT, atom.y >> CHUNK_SHIFT)
}

/// Returns the atoms of the chunk at `chunk_coords`.
pub fn chunk_to_rect(chunk_coords: Point) -> AtomRect {
    AtomRect::new(chunk_coords.x * CHUNK_SIZE, chunk_coords.y * CHUNK_SIZE, CHUNK_SIZE, CHUNK_SIZE)
}

/// Converts an atom's x or y coordinate to a column or row index within its chunk.
#[inline]
pub(crate) fn to_local(coordinate: Atoms) -> usize {
    (coordinate & (CHUNK_SIZE - 1)) as usize
}

/// Rounds an atom's x or y coordinate down to the first column or row of its chunk.
#[inline(always)]
pub(crate) fn align_to_chunk(coordinate: Atoms) -> Atoms {
    coordinate & -CHUNK_SIZE
}

/// Splits `area` at chunk boundaries, and yields the non-empty parts in row-major order.
pub(crate) fn split_by_chunk(area: AtomRect) -> impl Iterator<Item = AtomRect> {
    let chunk_range = if area.is_empty() { AtomRect::default() } else { rect_to_chunks(area) };
    chunk_range.points().map(move |chunk_coords| area.intersection(chunk_to_rect(chunk_coords)))
}

/// Maps chunk coordinates to slots, which are indices into a row-major list of chunks.
///
/// The index has a border of chunks around the terrain. Coordinates outside the index are clamped
/// to that border, so every atom has a slot and no lookup can fail.
#[derive(Clone, Copy)]
pub(crate) struct ChunkIndex {
    /// The chunk coordinates that have a slot of their own.
    chunk_range: AtomRect,
    column_count: u32,
    row_count: u32,
}

impl ChunkIndex {
    /// Creates an index of the chunks that cover `bounds`, and of their border.
    pub fn new(bounds: AtomRect) -> Self {
        let mut chunk_range = rect_to_chunks(bounds).grown(1, 1);
        // A box in the first chunk row below the terrain can still overlap it, so the collision maps
        // of that row are not valid further down. Clamping needs a second row.
        chunk_range.bottom += 1;
        Self {
            chunk_range,
            column_count: chunk_range.width() as u32,
            row_count: chunk_range.height() as u32,
        }
    }

    pub fn chunk_range(self) -> AtomRect {
        self.chunk_range
    }

    /// Iterates over the chunk coordinates in slot order.
    pub fn iter_chunk_coords(self) -> impl Iterator<Item = Point> {
        self.chunk_range.points()
    }

    /// Rearranges `values`, which has one entry per slot of this index, for the slots of `new_index`.
    /// Chunks that only `new_index` covers get `fill_value`.
    pub fn remap_slots<T: Clone>(self, values: &[T], new_index: Self, fill_value: T) -> Vec<T> {
        let get_value = |chunk_coords| {
            if self.chunk_range.contains(chunk_coords) {
                &values[self.chunk_to_slot(chunk_coords)]
            } else {
                &fill_value
            }
        };
        new_index.iter_chunk_coords().map(get_value).cloned().collect()
    }

    /// Returns the coordinates of the chunk that contains `atom`, clamped to the index.
    #[inline]
    pub fn atom_to_clamped_chunk(self, atom: Point) -> Point {
        self.chunk_range.clamp_point(atom_to_chunk(atom))
    }

    #[inline(always)]
    pub fn atom_to_slot(self, atom: Point) -> usize {
        let first_chunk = Point::new(self.chunk_range.left, self.chunk_range.top);
        let Point { x, y } = atom_to_chunk(atom) - first_chunk;
        // A well-predicted range test is faster than clamping both axes.
        if (x as u32) < self.column_count && (y as u32) < self.row_count {
            (y as u32 * self.column_count + x as u32) as usize
        } else {
            std::hint::cold_path();
            self.chunk_to_slot(self.atom_to_clamped_chunk(atom))
        }
    }

    /// Returns the slot of `chunk_coords`, which must be inside the index.
    #[inline]
    pub fn chunk_to_slot(self, chunk_coords: Point) -> usize {
        let range = self.chunk_range;
        debug_assert!(range.contains(chunk_coords), "chunk {chunk_coords} is outside {range}");
        ((chunk_coords.y - range.top) * range.width() + chunk_coords.x - range.left) as usize
    }
}
