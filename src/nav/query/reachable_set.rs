//! The nodes that agents with no path can reach, and the expensive sampling that looks for an exit.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::forward_search::ForwardSearch;
use crate::base::{AtomRect, Atoms, Point};
use crate::body::Mover;
use crate::nav::budget::NODE_SETTLE_STEPS;
use crate::nav::graph::cost::TICK_COST;
use crate::nav::graph::link_builder::LinkBuilder;
use crate::nav::graph::link_sampling::{LADDER_NODE_SPACING, SamplingTier};
use crate::nav::graph::maneuver::LinkAction;
use crate::nav::graph::nav_graph::NavGraph;
use crate::nav::graph::node_id::NodeId;
use crate::nav::graph::node_map::NodeMap;
use crate::nav::search::input_search::{InputSearch, Scope};
use crate::terrain::Space;

/// The columns between the nodes from which input searches start, in addition to ledge ends.
const INPUT_SEARCH_SPACING: Atoms = 16;

/// The nodes that are reachable by the agents that have no path to one goal. An *exit* is a link
/// from a node in the set to a valid node outside it.
#[derive(Clone, Serialize, Deserialize)]
pub struct ReachableSet {
    /// The graph's `invalidation_count` when the set's first search was created.
    pub invalidation_count: u32,
    /// The last graph `version` for which the set was checked for exits.
    pub graph_version: u32,
    /// The tick on which the set was created or last revalidated.
    pub validated_tick: u32,
    /// Whether sampling has found an exit, which makes the set stale.
    pub has_exit: bool,
    is_member: NodeMap<bool>,
    members: Vec<NodeId>,
    components: Vec<StronglyConnectedComponent>,
    component_indices: NodeMap<Option<u32>>,
    /// The nodes that are still to be sampled, ordered by tier and then by squared distance to the
    /// goal.
    pending_samples: BinaryHeap<Reverse<(SamplingTier, i64, NodeId)>>,
}

/// Nodes that are all reachable from each other.
#[derive(Clone, Serialize, Deserialize)]
struct StronglyConnectedComponent {
    node_ids: Arc<[NodeId]>,
    nearest_to_goal: Option<NodeId>,
}

impl StronglyConnectedComponent {
    fn new<M: Mover>(node_ids: Arc<[NodeId]>, goal: Point, graph: &NavGraph<M>) -> Self {
        let nearest_to_goal = node_ids
            .iter()
            .copied()
            .min_by_key(|&id| (graph.get_node(id).position.distance_squared(goal), id));
        Self { node_ids, nearest_to_goal }
    }
}

impl ReachableSet {
    pub fn new(invalidation_count: u32, current_tick: u32) -> Self {
        Self {
            invalidation_count,
            graph_version: 0,
            validated_tick: current_tick,
            has_exit: false,
            is_member: NodeMap::new(false),
            members: Vec::new(),
            components: Vec::new(),
            component_indices: NodeMap::new(None),
            pending_samples: BinaryHeap::new(),
        }
    }

    /// Returns the node nearest to the goal that an agent at `start` can reach and return from.
    pub fn get_fallback_node(&self, start: NodeId) -> Option<NodeId> {
        self.components[self.component_indices.get(start)? as usize].nearest_to_goal
    }

    pub fn contains(&self, id: NodeId) -> bool {
        self.is_member.get(id)
    }

    pub fn node_count(&self) -> usize {
        self.members.len()
    }

    /// Returns whether no invalidation has occurred since the set was created, and its own sampling
    /// has found no exit.
    pub fn is_valid<M>(&self, graph: &NavGraph<M>) -> bool {
        self.invalidation_count == graph.invalidation_count && !self.has_exit
    }

    /// Returns whether the set has no exit, including among the links that other queries have
    /// added.
    pub fn is_closed<M: Mover>(&self, graph: &NavGraph<M>) -> bool {
        self.graph_version == graph.version
            || !self.members.iter().any(|&id| self.has_exit_from(id, graph))
    }

    /// Returns a copy of the set for another `goal`, which must be outside it.
    pub fn clone_for_goal<M: Mover>(&self, goal: Point, graph: &NavGraph<M>) -> Self {
        let pending_samples = self
            .pending_samples
            .iter()
            .filter(|Reverse((tier, _, id))| !graph.is_sampled(*id, *tier))
            .map(|&Reverse((tier, _, id))| {
                Reverse((tier, graph.get_node(id).position.distance_squared(goal), id))
            });
        let components = self.components.iter().map(|component| {
            StronglyConnectedComponent::new(component.node_ids.clone(), goal, graph)
        });
        Self {
            graph_version: graph.version,
            is_member: self.is_member.clone(),
            members: self.members.clone(),
            components: components.collect(),
            component_indices: self.component_indices.clone(),
            pending_samples: pending_samples.collect(),
            ..*self
        }
    }

    fn has_exit_from<M: Mover>(&self, from: NodeId, graph: &NavGraph<M>) -> bool {
        let mut links = graph.get_links(from).iter();
        links.any(|link| !self.contains(link.to) && graph.get_node(link.to).is_supported)
    }

    pub fn has_pending_samples(&self) -> bool {
        !self.pending_samples.is_empty()
    }

    /// Returns whether every tier has been sampled with no exit found, so the goal is unreachable.
    pub fn is_exhausted(&self) -> bool {
        self.pending_samples.is_empty() && !self.has_exit
    }

    /// Adds the nodes of a `search` that found no path. Returns the steps spent.
    pub fn merge_failed_search<M: Mover>(
        &mut self,
        search: &ForwardSearch,
        goal: Point,
        graph: &mut NavGraph<M>,
        space: &Space,
    ) -> i64 {
        let component = search.collect_start_component(graph, space);
        for &id in &component {
            *self.component_indices.get_mut(id) = Some(self.components.len() as u32);
        }
        self.components.push(StronglyConnectedComponent::new(component.into(), goal, graph));
        let compute_distance = |id: NodeId| graph.get_node(id).position.distance_squared(goal);
        for &id in &search.expanded_nodes {
            if !self.contains(id) {
                *self.is_member.get_mut(id) = true;
                self.members.push(id);
                let tiers = [SamplingTier::Dense, SamplingTier::InputSearch]
                    .into_iter()
                    .filter(|&tier| !graph.is_sampled(id, tier));
                self.pending_samples
                    .extend(tiers.map(|tier| Reverse((tier, compute_distance(id), id))));
            }
        }
        self.graph_version = graph.version;
        3 * NODE_SETTLE_STEPS * search.expanded_nodes.len() as i64
    }

    /// Continues `pending_search` if there is one, and otherwise processes the first pending
    /// sample. Subtracts the steps spent from `remaining_steps`.
    pub fn sample_next_exit<M: Mover>(
        &mut self,
        graph: &mut NavGraph<M>,
        pending_search: &mut Option<PendingInputSearch<M>>,
        space: &Space,
        remaining_steps: &mut i64,
    ) {
        let old_version = graph.version;
        let sampled_node = if let Some(pending) = pending_search {
            if !pending.search.advance(&graph.mover, space, remaining_steps) {
                return;
            }
            pending_search.take().map(|pending| pending.store_links(graph, space, remaining_steps))
        } else {
            self.pending_samples.pop().and_then(|Reverse((tier, _, id))| {
                *remaining_steps -= 1;
                if tier == SamplingTier::Dense {
                    *remaining_steps -= graph.sample_links(id, tier, space);
                } else if self.should_run_input_search(id, graph, space, remaining_steps) {
                    *pending_search = Some(PendingInputSearch::new(id, graph, space));
                    // The sample stays pending until the graph marks this tier as sampled.
                    self.pending_samples.push(Reverse((tier, 0, id)));
                    return None;
                }
                Some(id)
            })
        };
        self.has_exit |=
            sampled_node.is_some_and(|id| self.contains(id) && self.has_exit_from(id, graph));
        if self.graph_version == old_version {
            self.graph_version = graph.version;
        }
    }

    /// Returns whether `id` is an unsampled start node for an input search, with a supported
    /// position outside the set in jump range. Subtracts the cost of the test from
    /// `remaining_steps`.
    fn should_run_input_search<M: Mover>(
        &self,
        id: NodeId,
        graph: &mut NavGraph<M>,
        space: &Space,
        remaining_steps: &mut i64,
    ) -> bool {
        let start = graph.get_node(id).position;
        let gait = graph.gait;
        let is_sample_column = start.x.rem_euclid(INPUT_SEARCH_SPACING) < gait.min_move_distance;
        if graph.is_sampled(id, SamplingTier::InputSearch)
            || (!is_sample_column && !graph.get_walk_neighbors(id, space).contains(&None))
        {
            return false;
        }
        let max_fall = space.terrain().bounds().bottom - start.y;
        let jump_count = 1 + u16::from(gait.air_jumps);
        // A long fall extends the horizontal range.
        let x_range = gait
            .compute_run_distance(3 * jump_count * gait.apex_ticks + gait.coyote_ticks)
            + INPUT_SEARCH_SPACING
            + max_fall / 2;
        let max_rise = gait.jump_height * Atoms::from(jump_count) + INPUT_SEARCH_SPACING;
        let area = AtomRect::from_atom(start).grown(x_range, max_rise);
        let area = AtomRect { bottom: start.y + max_fall, ..area };
        *remaining_steps -= i64::from(area.width()) * 4;
        let ladder_positions = space
            .iter_ladder_positions(area)
            .filter(|position| position.y % LADDER_NODE_SPACING == 0);
        let mut positions = space.standing_spots(area).chain(ladder_positions);
        positions.any(|position| !graph.find_node(position).is_some_and(|id| self.contains(id)))
    }
}

/// An input search from one node. It can take many ticks, so it belongs to the mover's cache and
/// outlives the query that started it.
#[derive(Clone, Serialize, Deserialize)]
#[serde(bound(serialize = "M::State: Serialize", deserialize = "M::State: DeserializeOwned"))]
pub struct PendingInputSearch<M: Mover> {
    start: NodeId,
    search: InputSearch<M>,
    /// The terrain's revision when the search was created.
    terrain_revision: u32,
}

impl<M: Mover> PendingInputSearch<M> {
    fn new(start: NodeId, graph: &NavGraph<M>, space: &Space) -> Self {
        let start_state = graph.mover.rest(graph.get_node(start).position, space);
        let walk_ticks = graph.cost_model.compute_walk_cost(INPUT_SEARCH_SPACING / 2) / TICK_COST;
        let tick_limit = walk_ticks + 2 * u32::from(graph.gait.acceleration_ticks);
        Self {
            start,
            search: InputSearch::new(&graph.mover, start_state, space, Scope::Jumps { tick_limit }),
            terrain_revision: space.terrain().revision(),
        }
    }

    /// Adds a link to each ledge that the completed search reached. Returns the start node.
    fn store_links(
        self,
        graph: &mut NavGraph<M>,
        space: &Space,
        remaining_steps: &mut i64,
    ) -> NodeId {
        let mover = graph.mover.clone();
        let start_position = graph.get_node(self.start).position;
        let mut builder = LinkBuilder::new(&mover, graph.gait, *space, start_position);
        let mut arrivals: Vec<_> = self.search.rests().collect();
        arrivals.sort_by_key(|(_, ticks)| *ticks);
        let mut linked_positions = vec![start_position];
        for (position, _) in arrivals {
            if !linked_positions.iter().any(|&linked| builder.can_walk(linked, position)) {
                linked_positions.push(position);
                let inputs = self.search.build_input_sequence(position);
                builder.sample_action(LinkAction::InputSequence(inputs.into()));
            }
        }
        let swept_bounds = self.search.swept_bounds();
        builder.simulator.dependency_bounds =
            builder.simulator.dependency_bounds.union(swept_bounds);
        let is_up_to_date = !space
            .changes_since(self.terrain_revision)
            .any(|changed_area| changed_area.overlaps(swept_bounds));
        *remaining_steps -=
            graph.store_links(self.start, SamplingTier::InputSearch, builder, is_up_to_date);
        self.start
    }
}
