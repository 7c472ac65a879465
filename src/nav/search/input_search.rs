//! Uniform-cost search over inputs: the reference for reachability, and the last sampling tier.

use std::collections::{BTreeMap, VecDeque};

use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::base::{AtomRect, Atoms, Point, Ticks};
use crate::body::{Controls, Mover};
use crate::terrain::Space;

/// An input is discarded if holding it for this many ticks does not change the [`StateCell`].
const MAX_INPUT_TICKS: u8 = 24;
/// A state has no rest position if the body takes more ticks than this to coast to a stop.
const MAX_COAST_TICKS: u32 = 300;
/// The edge index of the start state, which has no incoming edge.
const NO_EDGE: u32 = u32::MAX;
/// In open air, a cell is as wide as the distance that the body runs in this many ticks, rounded
/// down to a power of two.
const OPEN_AIR_CELL_TICKS: u16 = 3;
/// The upper limit on the side of a cell in open air.
const MAX_OPEN_AIR_CELL_SIZE: Atoms = 4;
/// A coordinate mask that keeps every bit, which gives cells of one atom.
const EXACT_MASK: i32 = !0;
/// The cost of simulating one tick and computing its cell, in physics steps.
const EDGE_TICK_STEPS: i64 = 2;
/// The cost of testing for a rest position, in physics steps, excluding the ticks of coasting.
const REST_TEST_STEPS: i64 = 2;

/// The input sequences that an [`InputSearch`] covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Scope {
    /// All sequences, at a resolution of one atom. If the terrain has platforms, ladders or
    /// hazards, or the mover flies or has air jumps, positions in open air are merged into cells of
    /// up to 4 atoms. The search records arrival times, but not inputs.
    Everywhere,
    /// Sequences that end at the first opportunity to stop after `tick_limit`. Positions in open
    /// air are merged into cells of up to 4 atoms. The search records inputs.
    #[serde(rename = "Leaps")]
    Jumps {
        /// The number of ticks from the start during which a state that can stop is still expanded.
        #[serde(rename = "until")]
        tick_limit: u32,
    },
    /// Sequences that stay on the ground and end by `tick_limit`. The search records inputs.
    #[serde(rename = "Shuffles")]
    GroundOnly {
        /// The number of ticks from the start during which states are expanded.
        #[serde(rename = "until")]
        tick_limit: u32,
    },
}

/// An edge of the search tree: one input, held for `ticks`.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct InputEdge {
    /// The index of the previous edge, or [`NO_EDGE`].
    #[serde(rename = "before")]
    parent_index: u32,
    run: i8,
    jump: bool,
    climb: i8,
    ticks: u8,
}

/// A class of states that the search treats as equal.
#[derive(Clone, Copy, PartialEq, Eq)]
struct StateCell {
    /// The foot position, rounded down to the cell size in open air.
    position: Point,
    /// The value of [`Mover::key`].
    key: u32,
}

/// A sliced search that applies every input to every state in order of time, and records each
/// position where the body can come to rest.
///
/// Every result is reachable, because each state comes from the mover's own step. States with the
/// same foot position and [`Mover::key`] are merged, so the search can miss a move that needs finer
/// timing.
///
/// # Examples
///
/// ```
/// use quarry2d::nav::{InputSearch, Scope};
/// use quarry2d::prelude::*;
///
/// let material_at = |position: Point| MaterialId((position.y >= 40).into());
/// let bounds = AtomRect::new(0, 0, 60, 60);
/// let terrain = Terrain::from_fn(Materials::default(), bounds, material_at)?;
/// let physics = Physics::new(Size::new(6, 12), &Movement::default());
/// let space = terrain.space(physics.hull());
/// let start = Body::new(Point::new(10, 40), &space);
///
/// let scope = Scope::GroundOnly { tick_limit: 60 };
/// let mut search = InputSearch::new(&physics, start, &space, scope);
/// while !search.advance(&physics, &space, &mut 10_000) {}
/// assert!(search.rests().any(|(position, _)| position == Point::new(30, 40)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Serialize, Deserialize)]
#[serde(bound(serialize = "M::State: Serialize", deserialize = "M::State: DeserializeOwned"))]
pub struct InputSearch<M: Mover> {
    scope: Scope,
    /// Rounds a coordinate down to the cell size in open air.
    open_air_mask: i32,
    /// A bucket queue. Bucket `n` holds the states reached at `current_tick + n`, each with the
    /// index of its incoming edge.
    #[serde(rename = "waiting")]
    open_list: VecDeque<Vec<(M::State, u32)>>,
    #[serde(rename = "now")]
    current_tick: u32,
    /// Maps the x and y of an 8x8 block, and a [`Mover::key`], to one bit for each atom in the
    /// block.
    #[serde(rename = "seen")]
    visited: FxHashMap<(i32, i32, u32), u64>,
    /// The search tree. It stays empty for [`Scope::Everywhere`].
    #[serde(rename = "presses")]
    edges: Vec<InputEdge>,
    /// Maps each rest position to its earliest arrival time and the index of the last edge to it.
    #[serde(rename = "rests")]
    rest_positions: BTreeMap<Point, (Ticks, u32)>,
    #[serde(rename = "swept")]
    swept_bounds: AtomRect,
}

impl<M: Mover> InputSearch<M> {
    /// Creates a search from `start`. No work is done until [`Self::advance`] is called.
    pub fn new(mover: &M, start: M::State, space: &Space, scope: Scope) -> Self {
        let mut open_list = VecDeque::from(vec![Vec::new(); usize::from(MAX_INPUT_TICKS) + 1]);
        open_list[0].push((start, NO_EDGE));
        let cell_size = match scope {
            Scope::GroundOnly { .. } => 1,
            Scope::Everywhere if space.has_only_solid_surfaces() && mover.gait().air_jumps == 0 => {
                1
            }
            _ => {
                let run_distance = mover.gait().compute_run_distance(OPEN_AIR_CELL_TICKS);
                run_distance.clamp(1, MAX_OPEN_AIR_CELL_SIZE)
            }
        };
        Self {
            scope,
            open_air_mask: EXACT_MASK << cell_size.ilog2(),
            open_list,
            current_tick: 0,
            visited: FxHashMap::default(),
            edges: Vec::new(),
            rest_positions: BTreeMap::new(),
            swept_bounds: AtomRect::from_atom(mover.feet(&start)),
        }
    }

    /// Continues the search while `remaining_steps` is positive, and subtracts the physics steps
    /// spent from it. Returns whether the search is complete.
    pub fn advance(&mut self, mover: &M, space: &Space, remaining_steps: &mut i64) -> bool {
        while *remaining_steps > 0 {
            if let Some((state, edge_index)) = self.open_list[0].pop() {
                *remaining_steps -= self.expand_state(mover, space, state, edge_index);
            } else if self.open_list.iter().all(Vec::is_empty) {
                return true;
            } else {
                self.open_list.rotate_left(1);
                self.current_tick += 1;
            }
        }
        false
    }

    /// Frees the open list and the visited set, which ends the search. The results remain readable.
    pub fn release_search_memory(&mut self) {
        self.visited = FxHashMap::default();
        for bucket in &mut self.open_list {
            *bucket = Vec::new();
        }
    }

    /// Returns each position where the body can come to rest, with the earliest arrival time found.
    pub fn rests(&self) -> impl Iterator<Item = (Point, Ticks)> {
        self.rest_positions.iter().map(|(&position, &(ticks, _))| (position, ticks))
    }

    /// Returns the earliest time at which the body can be at rest in `area`, or `None` if the
    /// search has found no rest position there.
    pub fn min_ticks_to_area(&self, area: AtomRect) -> Option<Ticks> {
        let arrivals = area.points().filter_map(|position| self.rest_positions.get(&position));
        arrivals.map(|&(ticks, _)| ticks).min()
    }

    /// Returns one input per tick, after which the body coasts to rest at `rest_position`.
    pub(in crate::nav) fn build_input_sequence(&self, rest_position: Point) -> Vec<Controls> {
        let mut edge_index =
            self.rest_positions.get(&rest_position).map_or(NO_EDGE, |&(_, last_edge)| last_edge);
        let mut inputs = Vec::new();
        while let Some(edge) = self.edges.get(edge_index as usize) {
            let controls =
                Controls { climb: edge.climb, ..Controls::moving(edge.run.into(), edge.jump) };
            inputs.extend(std::iter::repeat_n(controls, edge.ticks.into()));
            edge_index = edge.parent_index;
        }
        inputs.reverse();
        inputs
    }

    /// Returns the bounds of the foot positions that the search has reached.
    pub(in crate::nav) fn swept_bounds(&self) -> AtomRect {
        self.swept_bounds
    }

    /// Applies each candidate input to `start`, and queues the new states. Returns the steps spent.
    fn expand_state(&mut self, mover: &M, space: &Space, start: M::State, edge_index: u32) -> i64 {
        let is_supported = mover.is_supported(&start);
        let mut step_count = 0;
        let mut can_stop = false;
        if is_supported {
            can_stop = self.record_rest_position(mover, space, start, edge_index, &mut step_count);
        }
        let is_in_scope = match self.scope {
            Scope::Everywhere => true,
            Scope::Jumps { tick_limit } => !can_stop || self.current_tick <= tick_limit,
            Scope::GroundOnly { tick_limit } => is_supported && self.current_tick <= tick_limit,
        };
        if !is_in_scope {
            return step_count;
        }

        let start_cell = self.compute_cell(mover, space, &start);
        let start_position = mover.feet(&start);
        for &controls in mover.get_candidate_inputs(&start, space) {
            // The input is held until the cell changes. A state in `start_cell` would be discarded
            // as visited, which would stall the search.
            let mut state = start;
            let mut cell = start_cell;
            let mut ticks = 0;
            let mut is_forbidden = false;
            while cell == start_cell && !is_forbidden && ticks < MAX_INPUT_TICKS {
                mover.advance(&mut state, controls, space);
                ticks += 1;
                cell = self.compute_cell(mover, space, &state);
                is_forbidden = space.is_move_forbidden(start_position, mover.feet(&state));
            }
            step_count += EDGE_TICK_STEPS * i64::from(ticks);
            self.swept_bounds = self.swept_bounds.union(AtomRect::from_atom(mover.feet(&state)));
            if cell == start_cell || is_forbidden {
                continue;
            }
            let is_new = self.mark_visited(cell);
            if !is_new {
                continue;
            }
            self.open_list[usize::from(ticks)].push((state, self.edges.len() as u32));
            if self.scope != Scope::Everywhere {
                let Controls { run, jump, climb, .. } = controls;
                self.edges.push(InputEdge { parent_index: edge_index, run, jump, climb, ticks });
            }
        }
        step_count
    }

    /// Simulates coasting from `state`, and records the position where the body stops. Returns
    /// whether it stops safely, and adds the steps spent to `step_count`.
    fn record_rest_position(
        &mut self,
        mover: &M,
        space: &Space,
        mut state: M::State,
        edge_index: u32,
        step_count: &mut i64,
    ) -> bool {
        let start_position = mover.feet(&state);
        let mut ticks = 0;
        while mover.is_supported(&state) && !mover.is_still(&state) && ticks < MAX_COAST_TICKS {
            mover.advance(&mut state, Controls::default(), space);
            ticks += 1;
        }
        *step_count += i64::from(ticks) + REST_TEST_STEPS;

        let position = mover.feet(&state);
        if !mover.is_still(&state) || space.is_move_forbidden(start_position, position) {
            return false;
        }
        let arrival = (Ticks(self.current_tick + ticks), edge_index);
        let earliest_arrival = self.rest_positions.entry(position).or_insert(arrival);
        *earliest_arrival = arrival.min(*earliest_arrival);
        true
    }

    #[inline]
    fn compute_cell(&self, mover: &M, space: &Space, state: &M::State) -> StateCell {
        let position = mover.feet(state);
        let is_coarse = self.open_air_mask != EXACT_MASK
            && !mover.is_supported(state)
            && space.is_in_open_space(position);
        let mask = if is_coarse { self.open_air_mask } else { EXACT_MASK };
        StateCell {
            position: Point::new(position.x & mask, position.y & mask),
            key: mover.key(state),
        }
    }

    /// Adds `cell` to the visited set, and returns whether it was absent.
    #[inline]
    fn mark_visited(&mut self, cell: StateCell) -> bool {
        /// Blocks are 8x8 atoms, so that one `u64` covers a block.
        const BLOCK_SHIFT: i32 = 3;
        const OFFSET_MASK: i32 = (1 << BLOCK_SHIFT) - 1;

        let Point { x, y } = cell.position;
        let block = self.visited.entry((x >> BLOCK_SHIFT, y >> BLOCK_SHIFT, cell.key)).or_default();
        let bit = 1 << ((x & OFFSET_MASK) | ((y & OFFSET_MASK) << BLOCK_SHIFT));
        let is_new = *block & bit == 0;
        *block |= bit;
        is_new
    }
}
