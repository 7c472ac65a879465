//! A sliced backward Dijkstra search from one goal, shared by all agents with that goal.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use serde::{Deserialize, Serialize};

use super::goal::QueryKey;
use crate::base::Point;
use crate::body::Mover;
use crate::nav::budget::NODE_SETTLE_STEPS;
use crate::nav::graph::cost::{Cost, INFINITE_COST};
use crate::nav::graph::nav_graph::{NavGraph, NavLink};
use crate::nav::graph::node_id::NodeId;
use crate::nav::graph::node_map::NodeMap;
use crate::terrain::Space;

/// The maximum number of nodes that one scan along a ledge updates before it uses the open list.
const MAX_LEDGE_SCAN_NODES: usize = 64;
/// The sentinel cost of a node that paths must avoid.
const AVOIDED_COST: Cost = INFINITE_COST - 1;

/// The cost to the goal from one node, and the next waypoint.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct FieldEntry {
    pub cost: Cost,
    /// The node at which the walk ends: the start of the next link, or the goal.
    pub walk_to: NodeId,
}

/// A cost and a node packed into one integer, which compares faster than a tuple.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct OpenListEntry(u64);

impl OpenListEntry {
    fn new(cost: Cost, id: NodeId) -> Self {
        Self((u64::from(cost) << u32::BITS) | u64::from(id.0))
    }

    fn cost(self) -> Cost {
        (self.0 >> u32::BITS) as Cost
    }

    fn node_id(self) -> NodeId {
        NodeId(self.0 as u32)
    }
}

/// The cost to the goal from each node over the known links. It is expanded only up to a requested
/// cost.
#[derive(Clone, Serialize, Deserialize)]
pub struct DistanceField {
    /// The graph's `version` when the field was created.
    pub graph_version: u32,
    /// The graph's `invalidation_count` when the field was created.
    pub invalidation_count: u32,
    entries: NodeMap<FieldEntry>,
    /// The nodes whose cost has decreased since they were last expanded.
    open_list: BinaryHeap<Reverse<OpenListEntry>>,
}

impl DistanceField {
    pub fn new<M: Mover>(graph: &mut NavGraph<M>, space: &Space, query_key: QueryKey) -> Self {
        let mut entries =
            NodeMap::new(FieldEntry { cost: INFINITE_COST, walk_to: NodeId::default() });
        for position in query_key.iter_avoided_positions(&graph.gait, space) {
            entries.get_mut(graph.get_or_insert_node(position)).cost = AVOIDED_COST;
        }
        let mut open_list = BinaryHeap::new();
        for position in query_key.collect_goal_positions(&graph.gait, space) {
            let id = graph.get_or_insert_node(position);
            *entries.get_mut(id) = FieldEntry { cost: 0, walk_to: id };
            open_list.push(Reverse(OpenListEntry::new(0, id)));
        }
        Self {
            graph_version: graph.version,
            invalidation_count: graph.invalidation_count,
            entries,
            open_list,
        }
    }

    /// Returns the entry for `id`, or `None` if the node is avoided or has not been reached.
    #[inline]
    pub fn get_entry(&self, id: NodeId) -> Option<FieldEntry> {
        Some(self.entries.get(id)).filter(|entry| entry.cost < AVOIDED_COST)
    }

    pub fn is_avoided(&self, id: NodeId) -> bool {
        self.entries.get(id).cost == AVOIDED_COST
    }

    /// Returns the cost to the goal from the node at `position`.
    pub fn get_cost_at<M: Mover>(&self, graph: &NavGraph<M>, position: Point) -> Option<Cost> {
        Some(self.get_entry(graph.find_node(position)?)?.cost)
    }

    /// Returns the cost to the goal from the start of `link`, on a path that takes it.
    pub fn get_cost_via_link<M: Mover>(&self, graph: &NavGraph<M>, link: &NavLink) -> Option<Cost> {
        let entry = self.get_entry(link.to)?;
        graph.get_node(link.to).is_supported.then(|| link.cost + entry.cost)
    }

    /// Returns the cheapest link that ends at a node of lower cost than `from`. If an edit has
    /// removed all such links, any other link would make the path a cycle.
    fn find_best_link<'g, M: Mover>(
        &self,
        graph: &'g NavGraph<M>,
        from: NodeId,
    ) -> Option<&'g NavLink> {
        let lowers_cost =
            |link: &&NavLink| self.entries.get(link.to).cost < self.entries.get(from).cost;
        let links = graph.get_links(from).iter().filter(lowers_cost);
        let costs = links.filter_map(|link| Some((self.get_cost_via_link(graph, link)?, link)));
        costs.min_by_key(|(cost, _)| *cost).map(|(_, link)| link)
    }

    /// Returns the segments of the path from `start` to the goal. Each is the node at which a walk
    /// ends, and the link taken there. The last segment of a complete path has no link.
    pub fn iter_segments<'g, M: Mover>(
        &self,
        graph: &'g NavGraph<M>,
        start: NodeId,
    ) -> impl Iterator<Item = (NodeId, Option<&'g NavLink>)> {
        let mut next_start = Some(start);
        std::iter::from_fn(move || {
            let walk_to = self.get_entry(next_start?)?.walk_to;
            let is_last = self.get_entry(walk_to)?.cost == 0;
            let link = if is_last { None } else { Some(self.find_best_link(graph, walk_to)?) };
            next_start = link.map(|link| link.to);
            Some((walk_to, link))
        })
    }

    /// Returns whether every node with a cost of up to `max_cost` is settled.
    pub fn is_expanded_to(&self, max_cost: Cost) -> bool {
        self.open_list.peek().is_none_or(|Reverse(cheapest)| cheapest.cost() > max_cost)
    }

    /// Settles nodes with a cost of up to `max_cost` while `remaining_steps` is positive.
    pub fn expand_to_cost<M: Mover>(
        &mut self,
        graph: &mut NavGraph<M>,
        space: &Space,
        max_cost: Cost,
        remaining_steps: &mut i64,
    ) {
        while !self.is_expanded_to(max_cost) && *remaining_steps > 0 {
            let Some(Reverse(open_entry)) = self.open_list.pop() else { break };
            let cost = open_entry.cost();
            let id = open_entry.node_id();
            if self.entries.get(id).cost == cost && graph.get_node(id).is_supported {
                *remaining_steps -= self.relax_incoming_links(id, cost, graph);
                *remaining_steps -= self.scan_ledge(id, 0, graph, space);
                *remaining_steps -= self.scan_ledge(id, 1, graph, space);
            }
        }
    }

    /// Relaxes consecutive walk neighbors of `id` for as long as their costs decrease. `side_index`
    /// is 0 for left and 1 for right. Returns the steps spent.
    ///
    /// The scan runs ahead of the open list. Some nodes are therefore updated twice, but most never
    /// enter the heap.
    #[inline]
    fn scan_ledge<M: Mover>(
        &mut self,
        mut id: NodeId,
        side_index: usize,
        graph: &mut NavGraph<M>,
        space: &Space,
    ) -> i64 {
        let mut entry = self.entries.get(id);
        let walk_cost = graph.cost_model.compute_walk_cost(graph.gait.min_move_distance);
        let mut step_count = 0;
        for node_count in 1.. {
            entry.cost += walk_cost;
            let Some(neighbor) = graph.get_walk_neighbors(id, space)[side_index] else { break };
            let is_improved = self.relax_node(neighbor, entry);
            if !is_improved {
                break;
            }
            if node_count == MAX_LEDGE_SCAN_NODES || !graph.get_node(neighbor).is_supported {
                self.open_list.push(Reverse(OpenListEntry::new(entry.cost, neighbor)));
                break;
            }
            step_count += self.relax_incoming_links(neighbor, entry.cost, graph);
            id = neighbor;
        }
        step_count
    }

    /// Relaxes the start node of each link that ends at `id`. Returns the steps spent.
    #[inline(always)]
    fn relax_incoming_links<M: Mover>(
        &mut self,
        id: NodeId,
        cost: Cost,
        graph: &NavGraph<M>,
    ) -> i64 {
        let incoming_links = graph.get_incoming_links(id);
        for &(from, link_cost) in incoming_links {
            if self.relax_node(from, FieldEntry { cost: cost + link_cost, walk_to: from }) {
                self.open_list.push(Reverse(OpenListEntry::new(cost + link_cost, from)));
            }
        }
        NODE_SETTLE_STEPS - 1 + incoming_links.len() as i64 / 4
    }

    /// Stores `entry` if it lowers the cost of a node that is not avoided. Returns whether it did.
    #[inline(always)]
    fn relax_node(&mut self, id: NodeId, entry: FieldEntry) -> bool {
        let stored_entry = self.entries.get_mut(id);
        let is_improved = entry.cost < stored_entry.cost && stored_entry.cost != AVOIDED_COST;
        if is_improved {
            *stored_entry = entry;
        }
        is_improved
    }
}
