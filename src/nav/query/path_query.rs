//! The sliced query for one goal, which coordinates its distance field and forward searches.

use std::cell::LazyCell;
use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::distance_field::DistanceField;
use super::forward_search::ForwardSearch;
use super::goal::QueryKey;
use super::reachable_set::{PendingInputSearch, ReachableSet};
use crate::base::{CowArc, Point};
use crate::body::Mover;
use crate::nav::graph::cost::{Cost, INFINITE_COST, TICK_COST};
use crate::nav::graph::link_sampling::SamplingTier;
use crate::nav::graph::nav_graph::NavGraph;
use crate::nav::graph::node_id::NodeId;
use crate::terrain::Space;

/// The field expands by this cost beyond the furthest agent, so that nearby landings have costs
/// too.
const FIELD_MARGIN: Cost = 60 * TICK_COST;
/// The ticks before a field is rebuilt when links have only been added.
const REFRESH_INTERVAL_TICKS: u32 = 20;
/// After an invalidation, the maximum ticks to wait for graph repairs before rebuilding a field.
const REPAIR_TIMEOUT_TICKS: u32 = 4;
/// A path is not optimized if its cost exceeds the heuristic by less than this.
const DETOUR_TOLERANCE: Cost = 8 * TICK_COST;
/// Forward searches run round-robin in slices of this many steps, so a long one cannot starve
/// others.
const SEARCH_SLICE_STEPS: i64 = 10_000;
/// An optimization search that adds no link delays the next by one tick for each this many steps.
const BACKOFF_STEPS_PER_TICK: i64 = 1200;
/// The maximum number of concurrent forward searches for the pending requests of one query.
const MAX_FORWARD_SEARCHES: usize = 8;

/// The priority of a request from an agent that has no path.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum RequestPriority {
    /// The goal was unreachable on the agent's last request, and the agent has a fallback goal.
    Low,
    High,
}

/// The search state that all agents with one [`QueryKey`] share.
#[derive(Clone, Serialize, Deserialize)]
pub struct PathQuery {
    key: QueryKey,
    /// The exact goal position of the latest request.
    goal: Point,
    /// The last tick on which an agent had this goal. Only queries requested on the current tick
    /// are updated.
    pub last_requested_tick: u32,
    /// The last tick on which an agent had this goal, or followed the field while waiting for
    /// another.
    pub last_used_tick: u32,
    /// The published field, which agents follow.
    pub field: Option<CowArc<DistanceField>>,
    /// The number of fields that have been published.
    pub field_revision: u32,
    /// The replacement for `field`, until it is expanded to `required_cost`.
    next_field: Option<CowArc<DistanceField>>,
    /// The cost up to which the field must be expanded.
    required_cost: Cost,
    /// For an agent on a sampled node, the field expands up to this cost before a forward search
    /// starts.
    max_speculative_cost: Cost,
    /// The tick since which the field has been older than the graph.
    stale_since_tick: Option<u32>,
    /// The start nodes of this tick's agents that the field does not cover.
    pending_requests: Vec<(NodeId, RequestPriority)>,
    /// The largest excess of a path's cost over its heuristic, and the start of that path. Links
    /// that are not yet sampled may shorten it.
    longest_detour: Option<(Cost, NodeId)>,
    /// The earliest tick for the next search, if `key` has an avoided span.
    next_flank_search_tick: u32,
    /// The searches for `pending_requests`.
    forward_searches: VecDeque<CowArc<ForwardSearch>>,
    /// The search for `longest_detour`.
    detour_search: Option<CowArc<ForwardSearch>>,
    pub reachable_set: Option<CowArc<ReachableSet>>,
}

/// The shared state that a query borrows during an update.
pub struct QueryContext<'a, M: Mover> {
    pub graph: &'a mut NavGraph<M>,
    pub pending_input_search: &'a mut CowArc<Option<PendingInputSearch<M>>>,
    pub space: Space<'a>,
    pub current_tick: u32,
}

impl PathQuery {
    pub fn new(key: QueryKey, current_tick: u32) -> Self {
        Self {
            key,
            goal: key.position,
            last_requested_tick: current_tick,
            last_used_tick: current_tick,
            field: None,
            field_revision: 0,
            next_field: None,
            required_cost: 0,
            max_speculative_cost: 0,
            stale_since_tick: None,
            pending_requests: Vec::new(),
            longest_detour: None,
            next_flank_search_tick: 0,
            forward_searches: VecDeque::new(),
            detour_search: None,
            reachable_set: None,
        }
    }

    /// Records that an agent has this goal on `current_tick`.
    #[inline]
    pub fn mark_requested(&mut self, current_tick: u32) {
        self.last_requested_tick = current_tick;
        self.last_used_tick = current_tick;
    }

    /// Requests a path from `start` to `goal`, with an expected cost of about `estimated_cost`.
    pub fn request_path(
        &mut self,
        start: NodeId,
        goal: Point,
        estimated_cost: Cost,
        priority: RequestPriority,
    ) {
        self.goal = goal;
        self.required_cost = self.required_cost.max(estimated_cost + FIELD_MARGIN);
        if self.key.avoid_span == 0 {
            self.pending_requests.push((start, priority));
            self.max_speculative_cost =
                self.max_speculative_cost.max(estimated_cost.saturating_mul(2));
        } else if self.last_requested_tick >= self.next_flank_search_tick {
            // A flanking path is useful only if it is cheap, so it gets a periodic bounded search.
            self.longest_detour = Some((estimated_cost, start));
            self.next_flank_search_tick = self.last_requested_tick + REFRESH_INTERVAL_TICKS;
        }
    }

    /// Records that an agent at `start` has a path of `cost`, for which the estimate is
    /// `heuristic`.
    pub fn record_path_cost(&mut self, start: NodeId, cost: Cost, heuristic: Cost) {
        self.required_cost = self.required_cost.max(cost + FIELD_MARGIN);
        let detour = cost.checked_sub(heuristic + DETOUR_TOLERANCE).map(|excess| (excess, start));
        self.longest_detour = self.longest_detour.max(detour);
    }

    pub fn end_tick(&mut self) {
        self.pending_requests.clear();
    }

    /// Returns whether the query has pending requests and no reachable set.
    pub fn needs_reachable_set(&self) -> bool {
        self.reachable_set.is_none() && !self.pending_requests.is_empty()
    }

    /// Returns a copy, for this goal, of the largest of `candidates` that contains the start of a
    /// pending request and excludes the goal.
    pub fn find_reusable_set<'a, M: Mover>(
        &self,
        candidates: impl Iterator<Item = &'a ReachableSet>,
        graph: &NavGraph<M>,
        space: &Space,
        remaining_steps: &mut i64,
    ) -> Option<ReachableSet> {
        if *remaining_steps <= 0 {
            return None;
        }
        let goal_positions = LazyCell::new(|| self.key.collect_goal_positions(&graph.gait, space));
        let is_reusable = |set: &&ReachableSet| {
            set.is_valid(graph)
                && self.pending_requests.iter().any(|&(id, _)| set.get_fallback_node(id).is_some())
                && goal_positions
                    .iter()
                    .all(|&goal| !graph.find_node(goal).is_some_and(|id| set.contains(id)))
        };
        let largest_set = candidates.filter(is_reusable).max_by_key(|set| set.node_count())?;
        *remaining_steps -= largest_set.node_count() as i64;
        largest_set.is_closed(graph).then(|| largest_set.clone_for_goal(self.goal, graph))
    }

    /// Spends `remaining_steps` on the requests with at least `min_priority`. Returns whether all
    /// of them are resolved, with either a path or a fallback node.
    pub fn find_paths<M: Mover>(
        &mut self,
        min_priority: RequestPriority,
        context: &mut QueryContext<M>,
        remaining_steps: &mut i64,
    ) -> bool {
        if min_priority == RequestPriority::High {
            self.expire_stale_results(context);
        }
        loop {
            if !self.expand_field(context, remaining_steps) {
                return false;
            }
            let is_resolved = |start: NodeId| {
                self.field.as_ref().is_some_and(|field| field.get_entry(start).is_some())
                    || self
                        .reachable_set
                        .as_ref()
                        .is_some_and(|set| set.get_fallback_node(start).is_some())
                    || !context.graph.get_node(start).is_supported
            };
            self.forward_searches.retain(|search| !is_resolved(search.start));
            let unresolved_starts = self
                .pending_requests
                .iter()
                .filter(|&&(start, priority)| priority >= min_priority && !is_resolved(start))
                .map(|&(start, _)| start);
            if unresolved_starts.clone().next().is_none() {
                return true;
            }
            if *remaining_steps <= 0 {
                return false;
            }
            *remaining_steps -= 1 + self.pending_requests.len() as i64 / 2;
            let is_sampled = |start: NodeId| context.graph.is_sampled(start, SamplingTier::Sparse);
            if self.required_cost < self.max_speculative_cost
                && self.forward_searches.is_empty()
                && unresolved_starts.clone().any(is_sampled)
            {
                self.required_cost += FIELD_MARGIN;
                continue;
            }
            // New searches alternate between the agent nearest to the goal, which matters most, and
            // the furthest, whose search adds links that other agents can use.
            let distance_sign = if self.forward_searches.len().is_multiple_of(2) { 1 } else { -1 };
            let new_start = unresolved_starts
                .filter(|&start| {
                    !self.forward_searches.iter().any(|search| search.has_reached(start))
                })
                .min_by_key(|&start| {
                    distance_sign
                        * context.graph.get_node(start).position.distance_squared(self.goal)
                });
            let search = match new_start {
                Some(start) if self.forward_searches.len() < MAX_FORWARD_SEARCHES => {
                    Some(ForwardSearch::new(context.graph, start, INFINITE_COST).into())
                }
                _ => self.forward_searches.pop_front(),
            };
            let mut slice_steps = SEARCH_SLICE_STEPS.min(*remaining_steps);
            *remaining_steps -= slice_steps;
            let unfinished_search =
                search.and_then(|search| self.advance_search(search, context, &mut slice_steps));
            self.forward_searches.extend(unfinished_search);
            *remaining_steps += slice_steps;
        }
    }

    /// Spends `remaining_steps` on shortening the longest detour. Except for a flanking path, no
    /// new search starts before `next_search_tick`. A search that adds no link postpones that tick.
    pub fn optimize_paths<M: Mover>(
        &mut self,
        context: &mut QueryContext<M>,
        next_search_tick: &mut u32,
        remaining_steps: &mut i64,
    ) {
        if self.detour_search.is_none()
            && (context.current_tick >= *next_search_tick || self.key.avoid_span != 0)
            && let Some((_, start)) = self.longest_detour.take()
        {
            self.detour_search =
                Some(ForwardSearch::new(context.graph, start, self.required_cost).into());
        }
        let steps_before = *remaining_steps;
        let old_version = context.graph.version;
        if let Some(search) = self.detour_search.take() {
            self.detour_search = self.advance_search(search, context, remaining_steps);
        }
        if context.graph.version == old_version {
            let backoff_ticks = ((steps_before - *remaining_steps) / BACKOFF_STEPS_PER_TICK) as u32;
            *next_search_tick = context.current_tick.max(*next_search_tick) + backoff_ticks;
        }
        self.expand_field(context, remaining_steps);
    }

    /// Spends `remaining_steps` on low-priority requests, and then on finding an exit from the
    /// reachable set.
    pub fn expand_reachability<M: Mover>(
        &mut self,
        context: &mut QueryContext<M>,
        remaining_steps: &mut i64,
    ) {
        let are_requests_resolved = self.find_paths(RequestPriority::Low, context, remaining_steps);
        if !are_requests_resolved || self.pending_requests.is_empty() {
            return;
        }
        let Some(set) = &mut self.reachable_set else { return };
        // If `reachable_set` was built on this tick, continue sampling after an exit link is found.
        // Fragmented terrain has many dead-end exits, and rebuilding the set for each costs more.
        let is_new = set.validated_tick == context.current_tick;
        while *remaining_steps > 0 && set.has_pending_samples() && (is_new || !set.has_exit) {
            set.sample_next_exit(
                context.graph,
                context.pending_input_search,
                &context.space,
                remaining_steps,
            );
        }
    }

    /// Drops the reachable set and starts a new field if graph changes have made them stale.
    /// Searches in progress continue, since an edit on every tick would otherwise starve them.
    fn expire_stale_results<M: Mover>(&mut self, context: &mut QueryContext<M>) {
        let graph = &*context.graph;
        let is_refresh_due = |invalidation_count: u32, graph_version: u32, since_tick: u32| {
            let age = context.current_tick - since_tick;
            if invalidation_count != graph.invalidation_count {
                !graph.has_pending_repairs() || age >= REPAIR_TIMEOUT_TICKS
            } else {
                graph_version != graph.version && age >= REFRESH_INTERVAL_TICKS
            }
        };
        let is_stale = |set: &CowArc<ReachableSet>| {
            set.has_exit
                || is_refresh_due(set.invalidation_count, set.graph_version, set.validated_tick)
        };
        if let Some(mut set) = self.reachable_set.take_if(|set| is_stale(set))
            && set.is_valid(graph)
            && set.is_closed(graph)
        {
            set.graph_version = graph.version;
            set.validated_tick = context.current_tick;
            self.reachable_set = Some(set);
        }
        let Some(field) = &self.field else { return self.start_next_field(context) };
        self.stale_since_tick = (field.graph_version != graph.version)
            .then(|| self.stale_since_tick.unwrap_or(context.current_tick));
        if self
            .stale_since_tick
            .is_some_and(|tick| is_refresh_due(field.invalidation_count, field.graph_version, tick))
        {
            self.start_next_field(context);
        }
    }

    fn start_next_field<M: Mover>(&mut self, context: &mut QueryContext<M>) {
        if self.next_field.is_none() {
            self.next_field =
                Some(DistanceField::new(context.graph, &context.space, self.key).into());
        }
    }

    /// Expands the newest field to `required_cost`, and then publishes it. Returns whether that is
    /// complete.
    fn expand_field<M: Mover>(
        &mut self,
        context: &mut QueryContext<M>,
        remaining_steps: &mut i64,
    ) -> bool {
        let Some(field) = self.next_field.as_mut().or(self.field.as_mut()) else { return false };
        // Mutable access copies a field that a snapshot shares, so the read-only tests come first.
        if !field.is_expanded_to(self.required_cost) && *remaining_steps > 0 {
            field.expand_to_cost(
                context.graph,
                &context.space,
                self.required_cost,
                remaining_steps,
            );
        }
        if !field.is_expanded_to(self.required_cost) {
            return false;
        }
        if let Some(field) = self.next_field.take() {
            self.field = Some(field);
            self.stale_since_tick = None;
            self.field_revision += 1;
        }
        true
    }

    /// Continues `search`, and applies its result if it completes. Returns the search otherwise.
    fn advance_search<M: Mover>(
        &mut self,
        mut search: CowArc<ForwardSearch>,
        context: &mut QueryContext<M>,
        remaining_steps: &mut i64,
    ) -> Option<CowArc<ForwardSearch>> {
        let field = self.field.as_ref()?;
        if !search.advance(context.graph, &context.space, field, self.goal, remaining_steps) {
            return Some(search);
        }
        if let Some(cost) = search.best_cost {
            self.required_cost = self.required_cost.max(cost + FIELD_MARGIN);
            if field.graph_version != context.graph.version {
                self.start_next_field(context);
            }
        } else if search.is_unbounded() {
            let set = self.reachable_set.get_or_insert_with(|| {
                ReachableSet::new(search.invalidation_count, context.current_tick).into()
            });
            *remaining_steps -=
                set.merge_failed_search(&search, self.goal, context.graph, &context.space);
        }
        None
    }
}
