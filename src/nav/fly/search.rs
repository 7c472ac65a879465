//! A* for flying bodies. Each node is a connected region of one 8x8 block, so the search is fast in
//! open space and still finds a gap that is no wider than the collider.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::base::{Atoms, Point};
use crate::terrain::{Space, iter_set_bits};

/// A set of positions in one block. Bit `8 * x + y` stands for column `x` and row `y`.
type BlockMask = u64;

/// The width and height of a block.
const BLOCK_SIZE: Atoms = 8;
const TOP_ROW: BlockMask = 0x0101_0101_0101_0101;
const BOTTOM_ROW: BlockMask = TOP_ROW << LAST_ROW_SHIFT;
/// The bit distance from the first row of a block to the last.
const LAST_ROW_SHIFT: Atoms = BLOCK_SIZE - 1;
/// The bit distance from the first column of a block to the last.
const LAST_COLUMN_SHIFT: Atoms = BLOCK_SIZE * (BLOCK_SIZE - 1);
/// The cost of expanding one node, in physics steps.
const NODE_EXPANSION_STEPS: i64 = 14;
/// The cost of discarding a node whose region is already closed, in physics steps.
const CLOSED_NODE_STEPS: i64 = 1;
/// The cost of one atom on the longer axis of a move. One atom on the shorter axis costs 1: both
/// axes move at once, so the shorter axis counts only enough to keep paths straight.
const MAJOR_AXIS_COST: Atoms = 4;

/// A connected region of a block, as reached by one path.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct FlyNode {
    /// The first position of the path in this region.
    entry: Point,
    /// The last position of the path in the parent's region, which is adjacent to `entry`.
    parent_exit: Point,
    parent_index: Option<u32>,
    /// The cost from the start to `entry`.
    cost: Atoms,
}

/// The fields are compared in order, so a tie in `total_cost` favors the node nearer to the goal.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct FlyOpenEntry {
    /// The cost from the start plus `heuristic`.
    total_cost: Atoms,
    heuristic: Atoms,
    node_index: u32,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct BlockState {
    /// The positions where the collider fitted when the search first read the block.
    free: BlockMask,
    /// The positions of the regions that have been expanded.
    closed: BlockMask,
}

/// A position that the search has reached, and the node whose region contains it.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct ReachedPosition {
    position: Point,
    node_index: u32,
}

/// A sliced A* search from one flying body to its goal.
#[derive(Clone, Serialize, Deserialize)]
pub struct FlySearch {
    goal: Point,
    nodes: Vec<FlyNode>,
    open_list: BinaryHeap<Reverse<FlyOpenEntry>>,
    /// The blocks that have been read, by top left corner.
    blocks: FxHashMap<Point, BlockState>,
    /// The reached position that is nearest to `goal`. The path ends there.
    nearest: ReachedPosition,
    /// False if the body starts in a hazard, so that it can find a path out.
    avoids_hazards: bool,
}

impl FlySearch {
    pub fn new(start: Point, goal: Point, space: &Space) -> Self {
        let start_entry = FlyOpenEntry { total_cost: 0, heuristic: 0, node_index: 0 };
        Self {
            goal,
            nodes: vec![FlyNode { entry: start, parent_exit: start, parent_index: None, cost: 0 }],
            open_list: BinaryHeap::from([Reverse(start_entry)]),
            blocks: FxHashMap::default(),
            nearest: ReachedPosition { position: start, node_index: 0 },
            avoids_hazards: !space.touches_hazard(start),
        }
    }

    /// Continues the search while `remaining_steps` is positive. On completion, returns the path in
    /// reverse. If the goal is unreachable, the path leads to the nearest reachable position.
    pub fn advance(&mut self, space: &Space, remaining_steps: &mut i64) -> Option<Vec<Point>> {
        while *remaining_steps > 0 {
            match self.open_list.pop() {
                Some(Reverse(open_entry)) if self.nearest.position != self.goal => {
                    *remaining_steps -= self.expand_node(open_entry.node_index, space);
                }
                _ => return Some(self.build_path()),
            }
        }
        None
    }

    /// Closes the node's region, and opens each region adjacent to it. Returns the steps spent.
    fn expand_node(&mut self, node_index: u32, space: &Space) -> i64 {
        let node = self.nodes[node_index as usize];
        let goal = self.goal;
        let corner = get_block_corner(node.entry);
        let block = self.get_or_read_block(corner, space);
        let region = flood_fill_mask(position_to_mask(node.entry), block.free);
        let was_closed = block.closed & region != 0;
        block.closed |= region;
        if was_closed {
            return CLOSED_NODE_STEPS;
        }
        self.update_nearest(node_index, region, corner);

        // Each mask holds the positions in the adjacent block that touch `region`.
        let borders = [
            (Point::new(-1, 0), region << LAST_COLUMN_SHIFT),
            (Point::new(1, 0), region >> LAST_COLUMN_SHIFT),
            (Point::new(0, -1), (region & TOP_ROW) << LAST_ROW_SHIFT),
            (Point::new(0, 1), (region & BOTTOM_ROW) >> LAST_ROW_SHIFT),
        ];
        let cost_through = |position: &Point| {
            compute_move_cost(node.entry, *position) + compute_move_cost(*position, goal)
        };
        for (direction, border) in borders {
            if border == 0 {
                continue;
            }
            let next_corner =
                corner + Point::new(direction.x * BLOCK_SIZE, direction.y * BLOCK_SIZE);
            let next_block = *self.get_or_read_block(next_corner, space);
            let mut entries = border & next_block.free & !next_block.closed;
            while let Some(entry) = iter_positions(entries, next_corner).min_by_key(cost_through) {
                // Each region is entered once, at its cheapest position.
                entries &= !flood_fill_mask(position_to_mask(entry), next_block.free);
                let cost = node.cost + compute_move_cost(node.entry, entry);
                let heuristic = compute_move_cost(entry, goal);
                self.open_list.push(Reverse(FlyOpenEntry {
                    total_cost: cost + heuristic,
                    heuristic,
                    node_index: self.nodes.len() as u32,
                }));
                self.nodes.push(FlyNode {
                    entry,
                    parent_exit: entry - direction,
                    parent_index: Some(node_index),
                    cost,
                });
            }
        }
        NODE_EXPANSION_STEPS
    }

    /// Replaces `nearest` if `region` has a position that is at least as near to the goal.
    fn update_nearest(&mut self, node_index: u32, region: BlockMask, corner: Point) {
        let goal = self.goal;
        let max_corner_distance = self.nearest.position.axis_distance(goal) + 2 * BLOCK_SIZE;
        if goal.axis_distance(corner) >= max_corner_distance {
            return;
        }
        let candidate =
            iter_positions(region, corner).min_by_key(|position| position.distance_squared(goal));
        if let Some(position) = candidate
            && position.distance_squared(goal) <= self.nearest.position.distance_squared(goal)
        {
            self.nearest = ReachedPosition { position, node_index };
        }
    }

    fn get_or_read_block(&mut self, corner: Point, space: &Space) -> &mut BlockState {
        self.blocks.entry(corner).or_insert_with(|| BlockState {
            free: read_free_mask(corner, space, self.avoids_hazards),
            closed: 0,
        })
    }

    /// Returns every position from `nearest` back to the start.
    fn build_path(&self) -> Vec<Point> {
        let mut path = Vec::new();
        let mut position = self.nearest.position;
        let mut next_index = Some(self.nearest.node_index);
        while let Some(node_index) = next_index {
            let node = self.nodes[node_index as usize];
            let corner = get_block_corner(position);
            let free = self.blocks.get(&corner).map_or(0, |block| block.free);

            // Breadth-first search in the block: mask `n` holds the positions within `n` moves of
            // the entry. Stepping into each smaller mask in turn gives a shortest path to the
            // entry.
            let target = position_to_mask(position);
            let grow_until_target =
                |&mask: &BlockMask| (mask & target == 0).then(|| dilate_mask(mask, free));
            let reached_masks: Vec<_> =
                std::iter::successors(Some(position_to_mask(node.entry)), grow_until_target)
                    .take(BlockMask::BITS as usize)
                    .collect();
            for reached in reached_masks.into_iter().rev() {
                let candidates = dilate_mask(position_to_mask(position), reached) & reached;
                position = iter_positions(candidates, corner)
                    .min_by_key(|&next| (next != position, next.distance_squared(node.entry)))
                    .unwrap_or(position);
                path.push(position);
            }
            position = node.parent_exit;
            next_index = node.parent_index;
        }
        path
    }
}

/// Returns the positions of the block at `corner` that a path may use.
fn read_free_mask(corner: Point, space: &Space, avoids_hazards: bool) -> BlockMask {
    let mut rows_in_bounds = 0_u8;
    for row in 0..BLOCK_SIZE {
        let position = corner + Point::new(0, row);
        if position.y >= space.flight_ceiling() && !space.is_lost(position) {
            rows_in_bounds |= 1 << row;
        }
    }
    let read_column = |column: usize| {
        let top = corner + Point::new(column as Atoms, 0);
        let hazard_rows = if avoids_hazards { space.read_hazard_rows(top, BLOCK_SIZE) } else { 0 };
        let excluded_rows = space.read_blocked_rows(top, BLOCK_SIZE) | hazard_rows;
        rows_in_bounds & !(excluded_rows as u8)
    };
    BlockMask::from_le_bytes(std::array::from_fn(read_column))
}

fn compute_move_cost(from: Point, to: Point) -> Atoms {
    let x_distance = (to.x - from.x).abs();
    let y_distance = (to.y - from.y).abs();
    MAJOR_AXIS_COST * x_distance.max(y_distance) + x_distance.min(y_distance)
}

/// Returns the top left corner of the block that contains `position`.
fn get_block_corner(position: Point) -> Point {
    Point::new(position.x & -BLOCK_SIZE, position.y & -BLOCK_SIZE)
}

fn position_to_mask(position: Point) -> BlockMask {
    let column = position.x & (BLOCK_SIZE - 1);
    let row = position.y & (BLOCK_SIZE - 1);
    1 << (column * BLOCK_SIZE + row)
}

/// Returns the positions in `mask`, for the block at `corner`.
fn iter_positions(mask: BlockMask, corner: Point) -> impl Iterator<Item = Point> {
    iter_set_bits(mask)
        .map(move |bit| corner + Point::new(bit as Atoms / BLOCK_SIZE, bit as Atoms % BLOCK_SIZE))
}

/// Returns `mask` together with its 4-connected neighbors that are in `free`.
fn dilate_mask(mask: BlockMask, free: BlockMask) -> BlockMask {
    let horizontal_neighbors = (mask << BLOCK_SIZE) | (mask >> BLOCK_SIZE);
    let vertical_neighbors = ((mask & !BOTTOM_ROW) << 1) | ((mask & !TOP_ROW) >> 1);
    mask | ((horizontal_neighbors | vertical_neighbors) & free)
}

/// Returns `seed` together with the positions in `free` that are connected to it.
fn flood_fill_mask(seed: BlockMask, free: BlockMask) -> BlockMask {
    if free == BlockMask::MAX {
        return free;
    }
    let mut region = seed;
    loop {
        let dilated = dilate_mask(region, free);
        if dilated == region {
            return region;
        }
        region = dilated;
    }
}
