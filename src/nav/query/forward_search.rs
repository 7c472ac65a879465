//! A sliced A* search from one agent, which extends the graph toward the goal.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use serde::{Deserialize, Serialize};

use super::distance_field::DistanceField;
use crate::base::Point;
use crate::body::Mover;
use crate::nav::budget::NODE_SETTLE_STEPS;
use crate::nav::graph::cost::{Cost, INFINITE_COST};
use crate::nav::graph::link_sampling::SamplingTier;
use crate::nav::graph::nav_graph::NavGraph;
use crate::nav::graph::node_id::NodeId;
use crate::nav::graph::node_map::NodeMap;
use crate::terrain::Space;

/// An A* search that samples the sparse links of each node that it expands. It produces no path:
/// the [`DistanceField`] finds one over the links that the search adds.
#[derive(Clone, Serialize, Deserialize)]
pub struct ForwardSearch {
    pub start: NodeId,
    /// The lowest cost to the goal found so far.
    pub best_cost: Option<Cost>,
    /// The expanded nodes. If an unbounded search finds no path, these are all the nodes that are
    /// reachable from `start`.
    pub expanded_nodes: Vec<NodeId>,
    /// The graph's `invalidation_count` when the search was created.
    pub invalidation_count: u32,
    /// Paths with this cost or more are not explored.
    cost_limit: Cost,
    costs_from_start: NodeMap<Cost>,
    /// Ordered by cost plus heuristic, and then by heuristic.
    open_list: BinaryHeap<Reverse<(Cost, Cost, NodeId)>>,
}

impl ForwardSearch {
    pub fn new<M: Mover>(graph: &NavGraph<M>, start: NodeId, cost_limit: Cost) -> Self {
        let mut costs_from_start = NodeMap::new(INFINITE_COST);
        *costs_from_start.get_mut(start) = 0;
        Self {
            start,
            best_cost: None,
            expanded_nodes: Vec::new(),
            invalidation_count: graph.invalidation_count,
            cost_limit,
            costs_from_start,
            open_list: BinaryHeap::from([Reverse((0, 0, start))]),
        }
    }

    /// Returns whether the search has no cost limit, so that a failure proves that the sampled
    /// links contain no path.
    pub fn is_unbounded(&self) -> bool {
        self.cost_limit == INFINITE_COST
    }

    pub fn has_reached(&self, id: NodeId) -> bool {
        self.costs_from_start.get(id) != INFINITE_COST
    }

    /// Continues the search while `remaining_steps` is positive. Returns whether it is complete,
    /// which is when no open node can lead to a cheaper path.
    pub fn advance<M: Mover>(
        &mut self,
        graph: &mut NavGraph<M>,
        space: &Space,
        field: &DistanceField,
        goal: Point,
        remaining_steps: &mut i64,
    ) -> bool {
        let walk_cost = graph.cost_model.compute_walk_cost(graph.gait.min_move_distance);
        while *remaining_steps > 0 {
            let Some(Reverse((total_cost, heuristic, id))) = self.open_list.pop() else {
                return true;
            };
            if total_cost >= self.best_cost.unwrap_or(INFINITE_COST).min(self.cost_limit) {
                return true;
            }
            let cost = total_cost - heuristic;
            if self.costs_from_start.get(id) < cost
                || !graph.get_node(id).is_supported
                || field.is_avoided(id)
            {
                continue;
            }
            self.expanded_nodes.push(id);
            let cost_via_field = field.get_entry(id).map(|entry| cost + entry.cost);
            self.best_cost = self.best_cost.into_iter().chain(cost_via_field).min();
            *remaining_steps -=
                2 * NODE_SETTLE_STEPS + graph.sample_links(id, SamplingTier::Sparse, space);
            let neighbors = graph.get_walk_neighbors(id, space);
            let walks = neighbors.into_iter().flatten().map(|neighbor| (neighbor, walk_cost));
            let links = graph.get_links(id).iter().map(|link| (link.to, link.cost));
            for (next_id, edge_cost) in walks.chain(links) {
                let next_cost = cost + edge_cost;
                let stored_cost = self.costs_from_start.get_mut(next_id);
                if next_cost < *stored_cost {
                    *stored_cost = next_cost;
                    let heuristic =
                        graph.cost_model.estimate_cost(graph.get_node(next_id).position, goal);
                    self.open_list.push(Reverse((next_cost + heuristic, heuristic, next_id)));
                }
            }
        }
        false
    }

    /// Returns the strongly connected component of `start`: the reached nodes that have a path back
    /// to it.
    pub fn collect_start_component<M: Mover>(
        &self,
        graph: &mut NavGraph<M>,
        space: &Space,
    ) -> Vec<NodeId> {
        let mut component = vec![self.start];
        let mut is_in_component = NodeMap::new(false);
        *is_in_component.get_mut(self.start) = true;
        let mut next_index = 0;
        while let Some(&id) = component.get(next_index) {
            let neighbors = graph.get_walk_neighbors(id, space).into_iter().flatten();
            let link_starts = graph.get_incoming_links(id).iter().map(|(from, _)| *from);
            for from in neighbors.chain(link_starts) {
                let is_reached = self.has_reached(from) && graph.get_node(from).is_supported;
                if is_reached && !is_in_component.get(from) {
                    *is_in_component.get_mut(from) = true;
                    component.push(from);
                }
            }
            next_index += 1;
        }
        component
    }
}
