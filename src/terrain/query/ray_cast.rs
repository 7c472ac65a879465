//! The exact ray cast that sight, aiming, projectiles and box casts share.
//!
//! A line covers one contiguous run of rows in any range of columns. One `&` therefore tests it
//! against a whole chunk, a strip or a single column of a [`Bitplane`], and the cast descends to a
//! finer level only where the coarser one is hit.

use crate::base::{AtomRect, Atoms, Point};
use crate::terrain::material::Layer;
use crate::terrain::state::Terrain;
use crate::terrain::storage::bitplane::{Bitplane, STRIP_WIDTH, STRIPS_PER_CHUNK};
use crate::terrain::storage::chunk_index::{CHUNK_LEN, CHUNK_SIZE, atom_to_chunk, to_local};

/// The arithmetic is exact up to this length on the major axis. Longer casts are shortened to it.
pub(crate) const MAX_CAST_LENGTH: Atoms = 1 << 19;

/// The number of fractional bits in a fixed-point row.
const FRACTION_BITS: u32 = 42;
/// Half a row in fixed point, since a line starts at the centre of an atom.
const HALF_ROW: i64 = 1 << (FRACTION_BITS - 1);
/// Added to each fixed-point row. It exceeds the rounding error over the longest line, and is less
/// than the smallest distance by which a line can miss a corner.
const ROUNDING_BIAS: i64 = 1 << (FRACTION_BITS - 21);
/// The index of the last row and of the last column of a chunk.
const LAST_INDEX: i64 = CHUNK_SIZE as i64 - 1;

/// The result of a ray or box cast that terrain blocked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CastHit {
    /// The first blocked position along the cast, in atoms.
    pub position: Point,
    /// The last free position before the hit, or `position` if the start of the cast is blocked.
    pub last_free_position: Point,
}

impl Terrain {
    /// Casts a ray from the centre of atom `from` to the centre of atom `to`, and returns the first
    /// atom that it enters that blocks `layer`. A ray that starts in a blocking atom hits that atom.
    ///
    /// A ray that passes exactly through a corner is blocked if the atoms on both sides of the corner
    /// block, so no ray passes through a diagonal wall that is one atom thick.
    #[inline]
    pub fn cast_ray(&self, from: Point, to: Point, layer: Layer) -> Option<CastHit> {
        cast_through_planes(
            from.clamp_to_world(),
            to,
            self.height_bounds.sky,
            #[inline(always)]
            |atom| self.grid.chunk_at(atom).plane(layer),
        )
    }
}

/// Casts a ray against the set bits of the planes that `plane_at` returns for each atom's chunk.
///
/// `sky` must contain no set bit. Its top edge is ignored.
#[inline(always)]
pub(crate) fn cast_through_planes<'a>(
    from: Point,
    to: Point,
    sky: AtomRect,
    plane_at: impl Fn(Point) -> &'a Bitplane,
) -> Option<CastHit> {
    let sky_columns = sky.left..sky.right;
    let starts_in_sky =
        from.y < sky.bottom && sky_columns.contains(&from.x) && sky_columns.contains(&to.x);
    if starts_in_sky && to.y < sky.bottom {
        return None;
    }
    let max_short_length = STRIP_WIDTH as Atoms;
    let is_short = AtomRect::from_atom(from).grown(max_short_length, max_short_length).contains(to);
    if is_short && is_short_ray_clear(from, to, plane_at(from)) {
        return None;
    }

    let line = MirroredLine::new(from, to);
    let mut x = 0;
    let mut y = 0;
    if starts_in_sky {
        // Traversal starts where the line leaves the sky.
        y = line.rise.min(i64::from(sky.bottom) - i64::from(from.y));
        x = if y > 0 { line.find_first_column_below(y - 1) } else { 0 };
    }
    loop {
        let entry_atom = line.to_world(x, y);
        (x, y) = match line.traverse_chunk(plane_at(entry_atom), entry_atom, x, y) {
            ChunkTraversal::Ended => return None,
            ChunkTraversal::Exited { x, y } => (x, y),
            // The line only touches the top-right corner of this atom. It is blocked if the atom on
            // the other side of that corner is also set.
            ChunkTraversal::Hit { x, y }
                if line.compare_to_corner(x, y - 1) == 0 && line.run > 0 =>
            {
                let lower_atom = line.to_world(x, y);
                let upper_atom = line.to_world(x + 1, y - 1);
                if plane_at(upper_atom).is_set(upper_atom) {
                    let position = if line.run >= line.rise { upper_atom } else { lower_atom };
                    return Some(CastHit { position, last_free_position: line.to_world(x, y - 1) });
                }
                (x + 1, y)
            }
            ChunkTraversal::Hit { x, y } => return Some(line.create_hit(x, y)),
        }
    }
}

/// Conservatively tests a ray that spans at most two strips, such as one tick of a projectile.
/// Returns `true` if it stays in the chunk of `plane`, and both strips are empty in its rows.
#[inline(always)]
fn is_short_ray_clear(from: Point, to: Point, plane: &Bitplane) -> bool {
    let occupied_rows = plane.strip_unions[to_local(from.x) / STRIP_WIDTH]
        | plane.strip_unions[to_local(to.x) / STRIP_WIDTH];
    let masks = &ROW_RANGE_MASKS[DOWNWARD];
    let ray_rows =
        masks.starting_at[to_local(from.y.min(to.y))] & masks.ending_at[to_local(from.y.max(to.y))];
    // `&` avoids the branch of `&&`.
    (atom_to_chunk(from) == atom_to_chunk(to)) & (occupied_rows & ray_rows == 0)
}

/// A line in *line space*, where it starts at `[0, 0]` and is mirrored to point right and down.
/// The `x` and `y` parameters of its methods are in line space.
struct MirroredLine {
    /// The start in world space.
    origin: Point,
    /// On each axis, -1 if the axis is mirrored and 0 otherwise, for negation without a branch.
    mirror_mask: Point,
    /// The horizontal length, which is not negative.
    run: i64,
    /// The vertical length, which is not negative.
    rise: i64,
    /// The fixed-point rows per half column.
    half_slope: i64,
}

/// The result of following a line through one chunk. Coordinates are in line space.
enum ChunkTraversal {
    /// The line touches the set bit at this position.
    Hit { x: i64, y: i64 },
    /// The line enters another chunk at this position.
    Exited { x: i64, y: i64 },
    /// The line ends in the chunk without a hit.
    Ended,
}

impl MirroredLine {
    #[inline(always)]
    fn new(from: Point, to: Point) -> Self {
        let dx = i64::from(to.x) - i64::from(from.x);
        let dy = i64::from(to.y) - i64::from(from.y);
        let mut run = dx.abs();
        let mut rise = dy.abs();
        let major_length = run.max(rise);
        let max_length = i64::from(MAX_CAST_LENGTH);
        if major_length > max_length {
            run = run * max_length / major_length;
            rise = rise * max_length / major_length;
        }
        // A vertical line gets a slope that reaches its last row within its only column.
        let half_slope = rise as f64 * (1_i64 << FRACTION_BITS) as f64 / (2 * run).max(1) as f64;
        let mirror_mask = Point::new(-Atoms::from(dx < 0), -Atoms::from(dy < 0));
        Self { origin: from, mirror_mask, run, rise, half_slope: half_slope as i64 }
    }

    #[inline(always)]
    fn to_world(&self, x: i64, y: i64) -> Point {
        // `(value ^ mask) - mask` negates `value` if `mask` is -1.
        let mask = self.mirror_mask;
        self.origin + Point::new(x as Atoms ^ mask.x, y as Atoms ^ mask.y) - mask
    }

    /// Returns the fixed-point row at which the line leaves column `x`. A line that leaves exactly
    /// through a corner is in the lower row.
    #[inline(always)]
    fn compute_fixed_exit_row(&self, x: i64) -> i64 {
        (2 * x + 1) * self.half_slope + HALF_ROW + ROUNDING_BIAS
    }

    /// Returns a value that is positive if the line passes below the bottom-right corner of the atom
    /// `[x, y]`, zero if it passes through that corner, and negative if it passes above.
    #[inline(always)]
    fn compare_to_corner(&self, x: i64, y: i64) -> i64 {
        (2 * x + 1) * self.rise - (2 * y + 1) * self.run
    }

    /// Returns the first column in which the line touches row `y + 1`.
    #[inline(always)]
    fn find_first_column_below(&self, y: i64) -> i64 {
        (((2 * y + 1) * self.run + self.rise - 1) as f64 / (2 * self.rise) as f64) as i64
    }

    #[inline(always)]
    fn create_hit(&self, x: i64, y: i64) -> CastHit {
        // The atom's top-left corner shows whether the line entered from the left, from above or
        // diagonally.
        let corner_side = self.compare_to_corner(x - 1, y - 1);
        let previous_x = (x - i64::from(corner_side >= 0)).max(0);
        let previous_y = (y - i64::from(corner_side <= 0)).max(0);
        CastHit {
            position: self.to_world(x, y),
            last_free_position: self.to_world(previous_x, previous_y),
        }
    }

    /// Follows the line through the chunk of `plane`, from `[x, y]`, which is `entry_atom` in world
    /// space.
    #[inline(always)]
    fn traverse_chunk(
        &self,
        plane: &Bitplane,
        entry_atom: Point,
        x: i64,
        y: i64,
    ) -> ChunkTraversal {
        // Below, columns and rows are local to the mirrored chunk. `column ^ column_mirror` converts
        // a column to an index into `plane`, and `masks` does the equivalent for rows. The `%`
        // operations never change a value, but let the compiler omit bounds checks.
        let column_mirror = to_local(self.mirror_mask.x);
        let masks = &ROW_RANGE_MASKS[(self.mirror_mask.y & 1) as usize];
        let first_column = to_local(entry_atom.x ^ self.mirror_mask.x);
        let first_row = to_local(entry_atom.y ^ self.mirror_mask.y) as i64;
        let chunk_left = x - first_column as i64;
        let chunk_top = y - first_row;
        let last_row = LAST_INDEX.min(self.rise - chunk_top);

        let first_exit_row = self.compute_fixed_exit_row(x) - (chunk_top << FRACTION_BITS);
        let compute_exit_row = |column: usize| {
            (first_exit_row + 2 * self.half_slope * (column - first_column) as i64) >> FRACTION_BITS
        };
        let mask_rows = |from_row: i64, to_row: i64| {
            masks.starting_at[from_row as usize % CHUNK_LEN]
                & masks.ending_at[to_row.min(last_row) as usize % CHUNK_LEN]
        };

        let last_column = LAST_INDEX.min(self.run - chunk_left) as usize;
        let exits_through_bottom =
            compute_exit_row(last_column) > LAST_INDEX && self.rise - chunk_top > LAST_INDEX;

        if plane.chunk_union & mask_rows(first_row, compute_exit_row(last_column)) != 0 {
            let mut strip_start = first_column;
            let mut row = first_row;
            while strip_start <= last_column && row <= last_row {
                let strip_last = (strip_start | (STRIP_WIDTH - 1)).min(last_column);
                let strip_index = (strip_start ^ column_mirror) / STRIP_WIDTH % STRIPS_PER_CHUNK;
                if plane.strip_unions[strip_index] & mask_rows(row, compute_exit_row(strip_last))
                    != 0
                {
                    for column in strip_start..strip_last + 1 {
                        let exit_row = compute_exit_row(column);
                        let column_mask = plane.columns[(column ^ column_mirror) % CHUNK_LEN];
                        let hit_rows = column_mask & mask_rows(row, exit_row);
                        if hit_rows != 0 {
                            let hit_row = if self.mirror_mask.y < 0 {
                                hit_rows.leading_zeros()
                            } else {
                                hit_rows.trailing_zeros()
                            };
                            return ChunkTraversal::Hit {
                                x: chunk_left + column as i64,
                                y: chunk_top + i64::from(hit_row),
                            };
                        }
                        if exit_row > last_row {
                            break;
                        }
                        row = exit_row;
                    }
                }
                strip_start = strip_last + 1;
                row = compute_exit_row(strip_last);
            }
        }

        if exits_through_bottom {
            let bottom_row = chunk_top + LAST_INDEX;
            ChunkTraversal::Exited {
                x: self.find_first_column_below(bottom_row),
                y: bottom_row + 1,
            }
        } else if chunk_left + LAST_INDEX < self.run {
            ChunkTraversal::Exited {
                x: chunk_left + LAST_INDEX + 1,
                y: chunk_top + compute_exit_row(last_column),
            }
        } else {
            ChunkTraversal::Ended
        }
    }
}

/// Lookup tables for the mask of an inclusive range of rows: `starting_at[first] & ending_at[last]`.
struct RowRangeMasks {
    starting_at: [u64; CHUNK_LEN],
    ending_at: [u64; CHUNK_LEN],
}

/// The index in [`ROW_RANGE_MASKS`] for rows counted from the top of a chunk.
const DOWNWARD: usize = 0;
/// The index in [`ROW_RANGE_MASKS`] for rows counted from the bottom of a chunk.
const UPWARD: usize = 1;

static ROW_RANGE_MASKS: [RowRangeMasks; 2] = {
    let mut tables =
        [const { RowRangeMasks { starting_at: [0; CHUNK_LEN], ending_at: [0; CHUNK_LEN] } }; 2];
    let mut row = 0;
    while row < CHUNK_LEN {
        let later_row_count = CHUNK_LEN - 1 - row;
        tables[DOWNWARD].starting_at[row] = u64::MAX << row;
        tables[DOWNWARD].ending_at[row] = u64::MAX >> later_row_count;
        tables[UPWARD].starting_at[row] = u64::MAX >> row;
        tables[UPWARD].ending_at[row] = u64::MAX << later_row_count;
        row += 1;
    }
    tables
};
