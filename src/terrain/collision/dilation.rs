//! Morphological dilation of atom masks by a box, which gives the foot positions at which the box
//! overlaps a set atom.
//!
//! Dilation by a box is separable. Each source column is first dilated vertically into a buffer,
//! and the buffer is then dilated horizontally. `source_at` returns the source masks of the chunk
//! that contains an atom.

use std::borrow::Cow;

use crate::base::{AtomRect, Atoms, Point, Size};
use crate::terrain::storage::bitplane::{ColumnMasks, EMPTY_MASKS, STRIP_WIDTH, create_row_mask};
use crate::terrain::storage::chunk_index::{CHUNK_LEN, CHUNK_SIZE, to_local};

/// The number of source columns that the widest box can overlap from one chunk, rounded up.
const BUFFER_LEN: usize = CHUNK_LEN + Size::LIMIT as usize;
/// The length of a run of bits before each shift-and-OR that can double it, up to [`Size::LIMIT`].
const DOUBLING_RUN_LENGTHS: [u32; 6] = [1, 2, 4, 8, 16, 32];

/// Recomputes the bits of `output` in `region`, which must be inside one chunk. A bit is set if a
/// box of `size` at that foot position overlaps a source bit.
#[inline]
pub(super) fn dilate_by_box<'a>(
    size: Size,
    region: AtomRect,
    source_at: impl Fn(Point) -> Cow<'a, [u64]>,
    output: &mut ColumnMasks,
) {
    let width = size.width();
    let height = size.height() as u32;
    let region = align_to_strips(region);
    let mut buffer = [0; BUFFER_LEN];
    let columns = &mut buffer[..(region.width() + width - 1) as usize];

    // Applied in sequence, these shifts extend each bit to a run of exactly `height` bits.
    let shifts =
        DOUBLING_RUN_LENGTHS.map(|run_length| height.saturating_sub(run_length).min(run_length));

    // A source atom blocks the `height` foot positions that start one row below it.
    let dilate_own_chunk =
        |source: u64| shifts.iter().fold(source << 1, |dilated, shift| dilated | dilated << shift);
    accumulate_columns(columns, region, width, &source_at, dilate_own_chunk);

    let box_overlaps_chunk_above = (to_local(region.top) as u32) < height;
    if box_overlaps_chunk_above {
        // Only the bottom `height` rows of that chunk block foot positions in this one.
        let dilate_chunk_above = |source: u64| {
            let bottom_rows = source >> (u64::BITS - height);
            shifts.iter().fold(bottom_rows, |dilated, shift| dilated | dilated >> shift)
        };
        let region_above = region.translated(Point::new(0, -CHUNK_SIZE));
        accumulate_columns(columns, region_above, width, &source_at, dilate_chunk_above);
    }

    dilate_horizontally(columns, region, output);
}

/// Returns the foot positions in `chunk_rect` at which a source bit is directly below a box of `size`.
pub(super) fn dilate_by_footprint<'a>(
    size: Size,
    chunk_rect: AtomRect,
    source_at: impl Fn(Point) -> Cow<'a, [u64]>,
) -> ColumnMasks {
    let mut output = EMPTY_MASKS;
    let mut buffer = [0; BUFFER_LEN];
    let columns = &mut buffer[..CHUNK_LEN + size.width() as usize - 1];
    accumulate_columns(columns, chunk_rect, size.width(), source_at, |source| source);
    dilate_horizontally(columns, chunk_rect, &mut output);
    output
}

/// Widens `region` to whole strips, so that [`dilate_horizontally`] compiles to vector instructions.
fn align_to_strips(region: AtomRect) -> AtomRect {
    let strip_width = STRIP_WIDTH as Atoms;
    AtomRect {
        left: region.left & -strip_width,
        right: (region.right + strip_width - 1) & -strip_width,
        ..region
    }
}

/// Applies `dilate_vertically` to each source column that a box of `box_width` overlaps from a foot
/// position in `region`, and ORs the results into `columns`, from left to right.
#[inline(always)]
fn accumulate_columns<'a>(
    columns: &mut [u64],
    region: AtomRect,
    box_width: Atoms,
    source_at: impl Fn(Point) -> Cow<'a, [u64]>,
    dilate_vertically: impl Fn(u64) -> u64,
) {
    let mut column_index = 0;
    // Each iteration reads one source chunk.
    while column_index < columns.len() {
        let x = region.left - box_width / 2 + column_index as Atoms;
        let source_masks = source_at(Point::new(x, region.top));
        for (column, &source) in
            columns[column_index..].iter_mut().zip(&source_masks[to_local(x)..])
        {
            *column |= dilate_vertically(source);
        }
        column_index += CHUNK_LEN - to_local(x);
    }
}

/// Sets each column of `output` in `region` to the union of the `columns` that a box there overlaps.
/// Rows outside `region` are unchanged.
#[inline(always)]
fn dilate_horizontally(columns: &[u64], region: AtomRect, output: &mut ColumnMasks) {
    let region_width = region.width() as usize;
    debug_assert!(region_width.is_multiple_of(STRIP_WIDTH), "{region} is not aligned to strips");
    let (output_strips, _) =
        output[to_local(region.left)..][..region_width].as_chunks_mut::<STRIP_WIDTH>();
    let region_rows = create_row_mask(to_local(region.top) as u32, region.height() as u32);

    // One output strip depends on `STRIP_WIDTH + box width - 1` consecutive columns.
    let input_len = columns.len() - region_width + STRIP_WIDTH;
    let strip_inputs = columns.windows(input_len).step_by(STRIP_WIDTH);
    for (output_strip, input) in output_strips.iter_mut().zip(strip_inputs) {
        let union_lanes = |union: [u64; STRIP_WIDTH], window: &[u64]| {
            std::array::from_fn(|lane| union[lane] | window[lane])
        };
        let dilated = input.windows(STRIP_WIDTH).fold([0; STRIP_WIDTH], union_lanes);
        *output_strip = std::array::from_fn(|lane| {
            (output_strip[lane] & !region_rows) | (dilated[lane] & region_rows)
        });
    }
}
