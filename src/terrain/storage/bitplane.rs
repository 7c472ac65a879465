//! Bitmaps with one bit per atom of a chunk, and helpers for row masks.
//!
//! A row mask is a `u64` with one bit per row of a column. Bit 0 is the top row.

use std::ops::Range;

use super::chunk_index::{CHUNK_LEN, to_local};
use crate::base::Point;

/// The number of columns in a strip. A ray can skip a strip with one test.
pub(crate) const STRIP_WIDTH: usize = 8;
pub(crate) const STRIPS_PER_CHUNK: usize = CHUNK_LEN / STRIP_WIDTH;

/// One row mask for each column of a chunk.
pub(crate) type ColumnMasks = [u64; CHUNK_LEN];

pub(crate) const EMPTY_MASKS: ColumnMasks = [0; CHUNK_LEN];

/// Returns a mask with `row_count` consecutive bits set, starting at bit `first_row`.
#[inline]
pub(crate) fn create_row_mask(first_row: u32, row_count: u32) -> u64 {
    u64::MAX.unbounded_shr(u64::BITS - row_count) << first_row
}

/// Returns the bitwise OR of `masks`.
#[inline(always)]
pub(crate) fn union_masks(masks: &[u64]) -> u64 {
    masks.iter().fold(0, |union, mask| union | mask)
}

/// Iterates over the indices of the set bits of `bits`, lowest first.
pub(crate) fn iter_set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        if bits == 0 {
            return None;
        }
        let index = bits.trailing_zeros();
        bits &= bits - 1;
        Some(index as usize)
    })
}

/// One bit per atom of a chunk, with two coarser levels that let a ray skip empty space.
///
/// The fields are laid out from coarse to fine, which is the order in which a ray reads them.
#[derive(Clone)]
#[repr(C)]
pub(crate) struct Bitplane {
    /// The union of all columns.
    pub chunk_union: u64,
    /// The union of the columns of each strip.
    pub strip_unions: [u64; STRIPS_PER_CHUNK],
    /// The bit of each atom. Call [`Self::update_unions`] after changing it.
    pub columns: ColumnMasks,
}

impl Bitplane {
    pub fn new(columns: ColumnMasks) -> Self {
        let mut plane = Self { chunk_union: 0, strip_unions: [0; STRIPS_PER_CHUNK], columns };
        plane.update_unions(0..CHUNK_LEN);
        plane
    }

    #[inline]
    pub fn is_set(&self, atom: Point) -> bool {
        self.columns[to_local(atom.x)] >> to_local(atom.y) & 1 != 0
    }

    /// Returns whether no bit is set in the aligned 8x8 block that contains `atom`.
    #[inline]
    pub fn is_block_empty(&self, atom: Point) -> bool {
        // Each byte of a strip's union covers the eight rows of one block.
        let blocks = self.strip_unions[to_local(atom.x) / STRIP_WIDTH].to_le_bytes();
        blocks[to_local(atom.y) / STRIP_WIDTH] == 0
    }

    /// Recomputes the coarse levels after a change to `changed_columns`.
    #[inline]
    pub fn update_unions(&mut self, changed_columns: Range<usize>) {
        let first_strip = changed_columns.start / STRIP_WIDTH;
        let end_strip = changed_columns.end.div_ceil(STRIP_WIDTH);
        for strip_index in first_strip..end_strip {
            let (strips, _) = self.columns.as_chunks::<STRIP_WIDTH>();
            self.strip_unions[strip_index] = union_masks(&strips[strip_index]);
        }
        self.chunk_union = union_masks(&self.strip_unions);
    }
}
