//! A* for digging bodies, over the graph's walks and links and over dig segments through terrain.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::params::DigParams;
use crate::base::{Atoms, Point, Size};
use crate::body::{DigSegment, Physics};
use crate::nav::budget::NODE_SETTLE_STEPS;
use crate::nav::graph::cost::{Cost, INFINITE_COST, TICK_COST};
use crate::nav::graph::link_sampling::SamplingTier;
use crate::nav::graph::nav_graph::NavGraph;
use crate::nav::planner::Planner;
use crate::nav::status::ARRIVAL_REACH;
use crate::terrain::{Collider, Layer, Space};

/// The cost of testing one dig segment, in physics steps.
const SEGMENT_TEST_STEPS: i64 = 3;
/// After a tunnel reverses, it may not rise until it has advanced by this many segments.
const SEGMENTS_BEFORE_RISE: u8 = 6;

/// Limits on the next segment of a tunnel, derived from the earlier segments.
///
/// The search does not apply its own digging to the terrain, so these limits keep a tunnel from
/// removing its own floor. A tunnel reverses only in an upward shaft, or at the bottom of a
/// downward shaft if it has not yet risen.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct TunnelConstraints {
    /// The horizontal direction: -1 or 1, or 0 before the first horizontal segment.
    direction: Atoms,
    has_risen: bool,
    can_reverse: bool,
    segments_until_rise: u8,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct DigNode {
    position: Point,
    cost: Cost,
    parent_index: Option<u32>,
    /// The segment dug from the parent, or `None` for a walk or a link.
    segment: Option<DigSegment>,
    /// `None` if the unmodified terrain supports the body at `position`.
    constraints: Option<TunnelConstraints>,
}

/// A class of nodes that the search treats as equal.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct DigNodeKey {
    /// The node's position. In a tunnel, it is divided by the dig range to give a grid cell.
    cell: Point,
    /// In a tunnel, the `direction` and `has_risen` of its constraints.
    tunnel_state: Option<(Atoms, bool)>,
}

/// A sliced A* search from one digging body to its goal.
#[derive(Clone, Serialize, Deserialize)]
pub struct DigSearch {
    goal: Point,
    params: DigParams,
    nodes: Vec<DigNode>,
    /// Node indices, ordered by cost plus heuristic.
    open_list: BinaryHeap<Reverse<(Cost, u32)>>,
    best_costs: FxHashMap<DigNodeKey, Cost>,
}

/// The collision views against which a dig segment is tested.
struct DigCollisionViews<'a> {
    /// The unmodified terrain.
    current: Space<'a>,
    /// The terrain with all diggable material removed.
    excavated: Space<'a>,
    /// The unmodified terrain for a collider one row high, which finds the floor under a tunnel.
    floor_probe: Space<'a>,
}

impl DigSearch {
    pub fn new(start: Point, goal: Point, params: DigParams) -> Self {
        debug_assert!(
            params.range.x > 0 && params.range.y > 0,
            "params.range must be positive, but is {}",
            params.range
        );
        let start_node = DigNode {
            position: start,
            cost: 0,
            parent_index: None,
            segment: None,
            constraints: None,
        };
        Self {
            goal,
            params,
            nodes: vec![start_node],
            open_list: BinaryHeap::from([Reverse((0, 0))]),
            best_costs: FxHashMap::default(),
        }
    }

    /// Continues the search for one slice of the planner's auxiliary budget. On completion, returns
    /// the first tunnel of the fastest path, in reverse. The tunnel is empty if walking is faster
    /// or the goal is unreachable.
    pub fn advance(
        &mut self,
        planner: &mut Planner,
        physics: &Physics,
        space: &Space,
    ) -> Option<Vec<DigSegment>> {
        let terrain = space.terrain();
        let collider = physics.hull();
        let bottom_row_size = Size::new(collider.size.width(), 1);
        let views = DigCollisionViews {
            current: *space,
            excavated: terrain
                .space(Collider { dig_strength: self.params.max_hardness, ..collider }),
            floor_probe: terrain.space(Collider { size: bottom_row_size, ..collider }),
        };
        let budget_slice = planner.request_budget_slice();
        let graph = &mut planner.get_or_create_cache(physics, space).graph;
        let mut remaining_steps = budget_slice;
        let mut tunnel = None;
        while remaining_steps > 0 && tunnel.is_none() {
            match self.open_list.pop().map(|Reverse((_, index))| index) {
                Some(index)
                    if self.nodes[index as usize].position.axis_distance(self.goal)
                        > ARRIVAL_REACH =>
                {
                    remaining_steps -= self.expand_node(index, graph, &views);
                }
                last_index => tunnel = Some(self.extract_first_tunnel(last_index)),
            }
        }
        planner.charge_auxiliary_steps(budget_slice - remaining_steps);
        tunnel
    }

    /// Opens the successors of the node at `index`. Returns the steps spent.
    fn expand_node(
        &mut self,
        index: u32,
        graph: &mut NavGraph<Physics>,
        views: &DigCollisionViews,
    ) -> i64 {
        let node = self.nodes[index as usize];
        let range = self.params.range;
        let best_cost = self.best_costs.get(&self.compute_key(&node));
        if best_cost.is_some_and(|&best_cost| best_cost < node.cost) {
            return 1;
        }
        let mut step_count = 2 * NODE_SETTLE_STEPS;
        if node.constraints.is_none() {
            if !views.current.is_supported(node.position) {
                return 1;
            }
            let node_id = graph.get_or_insert_node(node.position);
            step_count += graph.sample_links(node_id, SamplingTier::Sparse, &views.current);
            let neighbors = graph.get_walk_neighbors(node_id, &views.current);
            let walk_cost = graph.cost_model.compute_walk_cost(graph.gait.min_move_distance);
            let walks = neighbors.into_iter().flatten().map(|neighbor| (neighbor, walk_cost));
            let links = graph.get_links(node_id).iter().map(|link| (link.to, link.cost));
            for (next_id, edge_cost) in walks.chain(links) {
                let successor = DigNode {
                    position: graph.get_node(next_id).position,
                    cost: node.cost + edge_cost,
                    parent_index: Some(index),
                    segment: None,
                    constraints: None,
                };
                self.open_node(successor, graph);
            }
            // Tunnels start only on the ground, at ledge ends and at multiples of the dig range.
            if (node.position.x % range.x != 0 && !neighbors.contains(&None))
                || !views.current.is_on_ground(node.position)
            {
                return step_count;
            }
        }
        let ramp_offsets = [-1, 1]
            .into_iter()
            .flat_map(|x| [-1, 0, 1].map(|y| Point::new(x * range.x, y * range.y)));
        let goal_offset = Some(self.goal - node.position).filter(|offset| {
            offset.x.abs() <= range.x
                && offset.y <= range.y
                && -offset.y * range.x <= offset.x.abs() * range.y
        });
        let gait = graph.gait;
        let dig_cost = self.params.interval.0.max(u32::from(gait.acceleration_ticks)) * TICK_COST;
        // An upward shaft ends on a ledge dug in its side, which must be clear of the tunnel below.
        let shaft_height = gait.jump_height * 3 / 4;
        let shaft_count =
            if shaft_height > range.y.max(gait.hull.size.height() + 2) { 2 } else { 0 };
        let shaft_offsets =
            [-range.x, range.x].map(|x| Point::new(x, -shaft_height)).into_iter().take(shaft_count);
        let offsets =
            ramp_offsets.chain([Point::new(0, range.y)]).chain(goal_offset).chain(shaft_offsets);
        for offset in offsets {
            let segment = DigSegment { from: node.position, to: node.position + offset };
            let is_upward_shaft = -offset.y > range.y;
            let Some(constraints) =
                node.constraints.unwrap_or_default().apply_segment(offset, is_upward_shaft)
            else {
                continue;
            };
            step_count += SEGMENT_TEST_STEPS;
            let is_in_tunnel = node.constraints.is_some();
            if let Some(position) = views.find_landing(segment, is_upward_shaft, is_in_tunnel) {
                let jump_count = if is_upward_shaft { (shaft_height / range.y) as Cost } else { 0 };
                let segment_cost = dig_cost
                    + graph.cost_model.compute_walk_cost(range.x)
                    + jump_count * (dig_cost + Cost::from(gait.apex_ticks) * TICK_COST);
                let fall_cost = graph.cost_model.estimate_cost(segment.to, position);
                let successor = DigNode {
                    position,
                    cost: node.cost + segment_cost + fall_cost,
                    parent_index: Some(index),
                    segment: Some(segment),
                    constraints: (!views.current.is_supported(position)).then_some(constraints),
                };
                self.open_node(successor, graph);
            }
        }
        step_count
    }

    /// Adds `node` to the open list if it is the cheapest for its key, or if it is at the goal.
    fn open_node(&mut self, node: DigNode, graph: &NavGraph<Physics>) {
        let best_cost = self.best_costs.entry(self.compute_key(&node)).or_insert(INFINITE_COST);
        if node.cost < *best_cost || node.position == self.goal {
            *best_cost = node.cost.min(*best_cost);
            let total_cost = node.cost + graph.cost_model.estimate_cost(node.position, self.goal);
            self.open_list.push(Reverse((total_cost, self.nodes.len() as u32)));
            self.nodes.push(node);
        }
    }

    fn compute_key(&self, node: &DigNode) -> DigNodeKey {
        let Some(constraints) = node.constraints else {
            return DigNodeKey { cell: node.position, tunnel_state: None };
        };
        let range = self.params.range;
        DigNodeKey {
            cell: Point::new(
                node.position.x.div_euclid(range.x),
                node.position.y.div_euclid(range.y),
            ),
            tunnel_state: Some((constraints.direction, constraints.has_risen)),
        }
    }

    /// Returns the first run of consecutive segments on the path to `last_index`, in reverse.
    fn extract_first_tunnel(&self, last_index: Option<u32>) -> Vec<DigSegment> {
        let get_node = |index: Option<u32>| Some(self.nodes[index? as usize]);
        let reversed_path: Vec<_> =
            std::iter::successors(get_node(last_index), |node| get_node(node.parent_index))
                .collect();
        let mut tunnel: Vec<_> = reversed_path
            .iter()
            .rev()
            .skip_while(|node| node.segment.is_none())
            .map_while(|node| node.segment)
            .collect();
        tunnel.reverse();
        tunnel
    }
}

impl TunnelConstraints {
    /// Returns the constraints after a segment along `offset`, or `None` if they forbid that
    /// segment.
    fn apply_segment(self, offset: Point, is_upward_shaft: bool) -> Option<Self> {
        let x_sign = offset.x.signum();
        if is_upward_shaft {
            return Some(Self { direction: x_sign, has_risen: true, ..Self::default() });
        }
        let rises = offset.y < 0;
        let reverses = x_sign * self.direction < 0;
        let segments_until_rise = if reverses {
            SEGMENTS_BEFORE_RISE
        } else {
            self.segments_until_rise.saturating_sub(x_sign.unsigned_abs() as u8)
        };
        let direction = if x_sign == 0 { self.direction } else { x_sign };
        let has_risen = self.has_risen || rises;
        let can_reverse = x_sign == 0 && !has_risen;
        let is_allowed = (!reverses || self.can_reverse) && (!rises || segments_until_rise == 0);
        is_allowed.then_some(Self { direction, has_risen, can_reverse, segments_until_rise })
    }
}

impl DigCollisionViews<'_> {
    /// Returns the rest position after `segment`, or `None` if it cannot be dug or is unsafe.
    fn find_landing(
        &self,
        segment: DigSegment,
        is_upward_shaft: bool,
        is_in_tunnel: bool,
    ) -> Option<Point> {
        let start = segment.from;
        let rises = segment.to.y < segment.from.y;
        let passage = if is_upward_shaft { segment.to_horizontal() } else { segment };
        let shaft_height = start.y - passage.from.y;
        let iter_positions = || passage.iter_column_steps().flatten();
        let bounds = self.current.size().at(Point::ZERO);
        let leading_column =
            if passage.to.x < passage.from.x { bounds.left } else { bounds.right - 1 };
        let has_floor = |[_, end]: [Point; 2]| {
            self.current.terrain().blocks(end + Point::new(leading_column, 0), Layer::Bodies)
        };
        let is_valid = (is_in_tunnel
            || !iter_positions().all(|position| self.current.fits(position)))
            && iter_positions().all(|position| self.excavated.fits(position))
            && (!rises || passage.iter_column_steps().all(has_floor))
            && self.excavated.measure_clearance_above(start, shaft_height) == shaft_height;
        if !is_valid {
            return None;
        }
        let max_fall = self.current.terrain().bounds().bottom - passage.to.y;
        let fall = self.floor_probe.measure_clearance_below(passage.to, max_fall);
        let landing = passage.to + Point::new(0, fall);
        let is_safe = fall < max_fall
            && !self.current.touches_hazard(passage.to)
            && !self.current.touches_hazard(landing);
        is_safe.then_some(landing)
    }
}
