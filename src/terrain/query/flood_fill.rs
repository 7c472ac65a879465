//! A range-limited flood fill through non-solid atoms, computed with bit operations on whole chunks.

use crate::base::{AtomRect, Atoms, Point};
use crate::terrain::material::Layer;
use crate::terrain::state::Terrain;
use crate::terrain::storage::bitplane::{ColumnMasks, EMPTY_MASKS, union_masks};
use crate::terrain::storage::chunk_index::{
    CHUNK_LEN, CHUNK_SIZE, atom_to_chunk, chunk_to_rect, rect_to_chunks, to_local,
};

const MAX_RANGE: Atoms = 10_000;
/// In each [`STEP_PERIOD`] steps, this many also spread diagonally. The fill then approximates
/// Euclidean distance to within a twelfth.
const DIAGONAL_STEPS_PER_PERIOD: Atoms = 5;
const STEP_PERIOD: Atoms = 12;
/// The number of passes that a chunk stays active after a change in or next to it. It is enough to
/// include a pass along each axis.
const ACTIVE_PASS_COUNT: u32 = 3;
/// The index of the last row and of the last column of a chunk.
const LAST_INDEX: usize = CHUNK_LEN - 1;

const UP: Point = Point::new(0, -1);
const DOWN: Point = Point::new(0, 1);
const LEFT: Point = Point::new(-1, 0);
const RIGHT: Point = Point::new(1, 0);

/// The axes along which a pass spreads. Each field is all ones or zero, so that a pass has no branches.
#[derive(Clone, Copy)]
struct SpreadAxes {
    vertical_mask: u64,
    horizontal_mask: u64,
}

impl SpreadAxes {
    const VERTICAL: Self = Self { vertical_mask: u64::MAX, horizontal_mask: 0 };
    const HORIZONTAL: Self = Self { vertical_mask: 0, horizontal_mask: u64::MAX };
    const BOTH: Self = Self { vertical_mask: u64::MAX, horizontal_mask: u64::MAX };
}

/// The atoms that [`Terrain::flood_fill`] reached.
pub struct FloodFill {
    /// The chunk coordinates that the fill can reach. Slots index this range in row-major order.
    chunk_range: AtomRect,
    /// The reached atoms in each slot, or `None` if there are none.
    reached_masks: Vec<Option<Box<ColumnMasks>>>,
    /// The coordinates of the chunks on the frontier, which the next pass updates.
    active_chunks: Vec<Point>,
    /// For each slot, the value of `pass_count` at which the chunk becomes inactive, or 0 if it has
    /// never been active.
    expiry_passes: Vec<u32>,
    pass_count: u32,
    chunk_update_count: u64,
}

impl Terrain {
    /// Finds the atoms within a path distance of `range` from `start`. `range` is clamped to 10,000.
    ///
    /// The fill spreads around corners, but not through atoms that block bodies, nor between two of
    /// those that touch diagonally. Its cost is proportional to the area reached.
    pub fn flood_fill(&self, start: Point, range: Atoms) -> FloodFill {
        let start = start.clamp_to_world();
        let range = range.clamp(0, MAX_RANGE);
        let start_rect = AtomRect::from_atom(start);
        // The margin lets the fill pass through the air above and below the terrain.
        let world_bounds = self.bounds.union(start_rect).grown(0, CHUNK_SIZE);
        let fill_bounds = start_rect.grown(range, range).intersection(world_bounds);
        let mut fill = FloodFill::new(rect_to_chunks(fill_bounds));

        let mut seed_masks = EMPTY_MASKS;
        if !self.blocks(start, Layer::Bodies) {
            seed_masks[to_local(start.x)] = 1 << to_local(start.y);
        }
        fill.store_chunk(atom_to_chunk(start), seed_masks);

        for step in 0..range {
            if fill.active_chunks.is_empty() {
                break;
            }
            let is_diagonal_step =
                step * DIAGONAL_STEPS_PER_PERIOD % STEP_PERIOD < DIAGONAL_STEPS_PER_PERIOD;
            if is_diagonal_step {
                // Two passes in sequence reach a diagonal neighbour only through a free atom.
                fill.run_pass(self, SpreadAxes::VERTICAL);
                fill.run_pass(self, SpreadAxes::HORIZONTAL);
            } else {
                fill.run_pass(self, SpreadAxes::BOTH);
            }
        }
        fill
    }
}

impl FloodFill {
    fn new(chunk_range: AtomRect) -> Self {
        let slot_count = (chunk_range.width() * chunk_range.height()) as usize;
        Self {
            chunk_range,
            reached_masks: vec![None; slot_count],
            active_chunks: Vec::new(),
            expiry_passes: vec![0; slot_count],
            pass_count: 0,
            chunk_update_count: 0,
        }
    }

    /// Returns whether the fill reached `atom`.
    pub fn contains(&self, atom: Point) -> bool {
        self.get_reached_masks(atom_to_chunk(atom))[to_local(atom.x)] >> to_local(atom.y) & 1 != 0
    }

    /// Returns the number of times that a chunk was updated, as a measure of the fill's cost.
    pub fn chunk_update_count(&self) -> u64 {
        self.chunk_update_count
    }

    /// Spreads the fill by one atom along `axes` in every active chunk.
    fn run_pass(&mut self, terrain: &Terrain, axes: SpreadAxes) {
        // All chunks are computed before any is stored, so that each reads the previous pass.
        let mut changed_chunks = Vec::new();
        for &chunk_coords in &self.active_chunks {
            let new_masks = self.spread_in_chunk(terrain, chunk_coords, axes);
            if new_masks != *self.get_reached_masks(chunk_coords) {
                changed_chunks.push((chunk_coords, new_masks));
            }
        }
        self.chunk_update_count += self.active_chunks.len() as u64;
        self.pass_count += 1;
        for (chunk_coords, new_masks) in changed_chunks {
            self.store_chunk(chunk_coords, new_masks);
        }

        let mut active_chunks = std::mem::take(&mut self.active_chunks);
        active_chunks.retain(|&chunk_coords| {
            self.chunk_to_slot(chunk_coords)
                .is_some_and(|slot| self.expiry_passes[slot] > self.pass_count)
        });
        self.active_chunks = active_chunks;
    }

    /// Returns the reached atoms of one chunk after spreading by one atom along `axes`.
    #[inline(always)]
    fn spread_in_chunk(
        &self,
        terrain: &Terrain,
        chunk_coords: Point,
        axes: SpreadAxes,
    ) -> ColumnMasks {
        let reached = self.get_reached_masks(chunk_coords);
        let reached_above = self.get_reached_masks(chunk_coords + UP);
        let reached_below = self.get_reached_masks(chunk_coords + DOWN);
        let chunk = terrain.grid.chunk_at(chunk_to_rect(chunk_coords).centre());
        let solid_masks = &chunk.plane(Layer::Bodies).columns;

        // The chunk's columns, with the adjacent column of the neighbouring chunk at each end.
        let mut padded_columns = [0; CHUNK_LEN + 2];
        padded_columns[0] = self.get_reached_masks(chunk_coords + LEFT)[LAST_INDEX];
        padded_columns[1..=CHUNK_LEN].copy_from_slice(reached);
        padded_columns[CHUNK_LEN + 1] = self.get_reached_masks(chunk_coords + RIGHT)[0];

        std::array::from_fn(|x| {
            let vertical_spread = reached[x] << 1
                | reached[x] >> 1
                | reached_above[x] >> LAST_INDEX
                | reached_below[x] << LAST_INDEX;
            let horizontal_spread = padded_columns[x] | padded_columns[x + 2];
            let spread =
                (vertical_spread & axes.vertical_mask) | (horizontal_spread & axes.horizontal_mask);
            (reached[x] | spread) & !solid_masks[x]
        })
    }

    /// Stores the reached atoms of a chunk, and activates it and each neighbour that they touch.
    fn store_chunk(&mut self, chunk_coords: Point, masks: ColumnMasks) {
        let reached_rows = union_masks(&masks);
        self.activate_chunk(chunk_coords);
        if reached_rows & 1 != 0 {
            self.activate_chunk(chunk_coords + UP);
        }
        if reached_rows >> LAST_INDEX != 0 {
            self.activate_chunk(chunk_coords + DOWN);
        }
        if masks[0] != 0 {
            self.activate_chunk(chunk_coords + LEFT);
        }
        if masks[LAST_INDEX] != 0 {
            self.activate_chunk(chunk_coords + RIGHT);
        }
        if let Some(slot) = self.chunk_to_slot(chunk_coords) {
            **self.reached_masks[slot].get_or_insert_with(|| Box::new(EMPTY_MASKS)) = masks;
        }
    }

    /// Keeps a chunk active for the next [`ACTIVE_PASS_COUNT`] passes, if it is in range.
    #[inline]
    fn activate_chunk(&mut self, chunk_coords: Point) {
        let Some(slot) = self.chunk_to_slot(chunk_coords) else { return };
        let old_expiry_pass = self.expiry_passes[slot];
        self.expiry_passes[slot] = self.pass_count + ACTIVE_PASS_COUNT;
        let was_inactive = old_expiry_pass < self.pass_count || old_expiry_pass == 0;
        if was_inactive {
            self.active_chunks.push(chunk_coords);
        }
    }

    fn get_reached_masks(&self, chunk_coords: Point) -> &ColumnMasks {
        self.chunk_to_slot(chunk_coords)
            .and_then(|slot| self.reached_masks[slot].as_deref())
            .unwrap_or(&EMPTY_MASKS)
    }

    fn chunk_to_slot(&self, chunk_coords: Point) -> Option<usize> {
        let range = self.chunk_range;
        if !range.contains(chunk_coords) {
            return None;
        }
        Some(((chunk_coords.y - range.top) * range.width() + chunk_coords.x - range.left) as usize)
    }
}
