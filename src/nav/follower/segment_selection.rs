//! Selects the next path segment from the field of the current, previous or fallback goal.

use super::fallback_goal::FallbackGoal;
use super::path_follower::{Follower, PathHandle, PathSegment};
use crate::base::{Atoms, Point};
use crate::body::Mover;
use crate::nav::graph::cost::{Cost, TICK_COST};
use crate::nav::graph::nav_graph::NavGraph;
use crate::nav::graph::node_id::NodeId;
use crate::nav::planner::Planner;
use crate::nav::query::agent_cache::AgentNavCache;
use crate::nav::query::distance_field::DistanceField;
use crate::nav::query::goal::ProjectedGoal;
use crate::nav::query::path_query::{PathQuery, RequestPriority};
use crate::nav::status::{ARRIVAL_REACH, PathFailure, Status};
use crate::terrain::Space;

/// An agent reverses for another path only if that saves more than this, plus a tenth of its cost.
const PATH_SWITCH_HYSTERESIS: Cost = 10 * TICK_COST;
/// This many agents with an unreachable goal may request a path on every tick.
const MAX_UNTHROTTLED_REQUESTS: u32 = 16;
/// Further agents with an unreachable goal request a path once in this many ticks.
const THROTTLED_REQUEST_INTERVAL_TICKS: u32 = 8;

/// The conditions that a flanking path must meet.
pub(crate) struct FlankRequest {
    /// The end of the path.
    pub flank_position: Point,
    /// The number of columns of the ledge at `flank_position` that the path must avoid.
    pub avoid_span: Atoms,
    /// The most that the path may exceed the current path by, in columns of walking.
    pub max_extra_columns: Atoms,
}

impl<M: Mover> Follower<M> {
    /// Updates `segment` to the best one from the body's predicted rest position. Returns the new
    /// status.
    pub(super) fn update_segment(
        &mut self,
        cache: &mut AgentNavCache<M>,
        state: &M::State,
        space: &Space,
        goal: ProjectedGoal,
    ) -> Status {
        if self.renew_path(cache, goal) {
            self.fallback_goal = None;
            return Status::OnTheWay;
        }
        if let Some(fallback_goal) = self.fallback_goal
            && fallback_goal.applies_to(goal.position)
            && self.should_skip_request(cache)
        {
            return Status::NoRoute(fallback_goal.failure);
        }
        let Some(rest_position) = self.predict_rest_position(&cache.graph, state, space) else {
            let was_at_goal =
                matches!(self.status, Status::Arrived | Status::NoRoute(PathFailure::NoGround));
            return if was_at_goal { Status::Thinking } else { self.status };
        };
        let start = cache.graph.get_or_insert_node(rest_position);
        self.fallback_goal.take_if(|fallback_goal| !fallback_goal.applies_to(goal.position));
        if self.request_next_segment(cache, start, goal) {
            self.fallback_goal = None;
            return Status::OnTheWay;
        }
        if let Some(query) = cache.queries.get(&goal.query_key)
            && let Some(set) = &query.reachable_set
            && let Some(fallback_node) = set.get_fallback_node(start)
        {
            let failure =
                if set.is_exhausted() { PathFailure::CutOff } else { PathFailure::StillLooking };
            self.fallback_goal = Some(FallbackGoal::new(
                self.fallback_goal,
                cache.graph.get_node(fallback_node).position,
                self.formation_offset,
                failure,
                goal.position,
                &cache.graph.gait,
                space,
            ));
        }
        let Some(FallbackGoal { position, failure, .. }) = self.fallback_goal else {
            return self.keep_previous_path(cache, start, goal);
        };
        self.is_at_fallback_goal = cache.graph.get_node(start).position.axis_distance(position)
            <= ARRIVAL_REACH.max(cache.graph.gait.min_move_distance);
        let has_partial_path = cache.project_goal(position, space).is_some_and(|fallback| {
            self.renew_path(cache, fallback) || self.request_next_segment(cache, start, fallback)
        });
        if !has_partial_path {
            self.clear_path();
        }
        Status::NoRoute(failure)
    }

    /// Counts this agent as having an unreachable goal, and returns whether its request is
    /// throttled on this tick. A throttled agent renews its partial path instead.
    fn should_skip_request(&mut self, cache: &mut AgentNavCache<M>) -> bool {
        cache.unreachable_follower_count += 1;
        let staggered_tick = cache.current_tick.wrapping_add(cache.unreachable_follower_count);
        cache.unreachable_follower_count > MAX_UNTHROTTLED_REQUESTS
            && !staggered_tick.is_multiple_of(THROTTLED_REQUEST_INTERVAL_TICKS)
            && self.path.is_some_and(|path| self.renew_path(cache, path.goal))
    }

    /// If the path belongs to the query for `goal`, marks that query as requested. Returns whether
    /// `segment` comes from its latest field, which is the case on most ticks.
    fn renew_path(&mut self, cache: &mut AgentNavCache<M>, goal: ProjectedGoal) -> bool {
        let path = self.path.as_mut().filter(|path| path.goal.query_key == goal.query_key);
        let Some((path, query)) = path.zip(cache.queries.get_mut(&goal.query_key)) else {
            return false;
        };
        query.mark_requested(cache.current_tick);
        path.goal = goal;
        self.segment.is_some() && path.field_revision == query.field_revision
    }

    /// Selects a segment from the field for `goal`, or requests a path if the field does not cover
    /// `start`. Returns whether a segment was selected.
    fn request_next_segment(
        &mut self,
        cache: &mut AgentNavCache<M>,
        start: NodeId,
        goal: ProjectedGoal,
    ) -> bool {
        let graph = &cache.graph;
        let current_tick = cache.current_tick;
        let query = cache
            .queries
            .entry(goal.query_key)
            .or_insert_with(|| PathQuery::new(goal.query_key, current_tick));
        query.mark_requested(current_tick);
        let heuristic =
            graph.cost_model.estimate_cost(graph.get_node(start).position, goal.position);
        let Some(cost) =
            query.field.as_ref().and_then(|field| self.select_segment(graph, field, start))
        else {
            let has_other_fallback =
                self.fallback_goal.is_some_and(|fallback| fallback.position != goal.position);
            let priority =
                if has_other_fallback { RequestPriority::Low } else { RequestPriority::High };
            let estimated_cost = self.path.map_or(0, |path| path.cost).max(heuristic);
            query.request_path(start, goal.position, estimated_cost, priority);
            return false;
        };
        query.record_path_cost(start, cost, heuristic);
        self.path = Some(PathHandle {
            goal,
            field_revision: query.field_revision,
            graph_generation: cache.graph_generation,
            cost,
        });
        true
    }

    /// Follows the field of the previous goal, if possible, while the query for `goal` is pending.
    fn keep_previous_path(
        &mut self,
        cache: &mut AgentNavCache<M>,
        start: NodeId,
        goal: ProjectedGoal,
    ) -> Status {
        let previous_key =
            self.path.map(|path| path.goal.query_key).filter(|&key| key != goal.query_key);
        let previous_query = previous_key.and_then(|key| cache.queries.get_mut(&key));
        let previous_field = previous_query.and_then(|query| {
            query.last_used_tick = cache.current_tick;
            query.field.as_ref()
        });
        if previous_field.is_some_and(|field| {
            self.segment.is_some() || self.select_segment(&cache.graph, field, start).is_some()
        }) {
            return Status::OnTheWay;
        }
        // Keeping `path` holds the agent in position until an invalidated field is rebuilt. If it
        // walked away, the stale field could lead it back here repeatedly.
        let is_invalidated =
            |field: &DistanceField| field.invalidation_count != cache.graph.invalidation_count;
        let is_rebuild_pending =
            previous_key.is_none() && cache.get_field(goal.query_key).is_some_and(is_invalidated);
        if !is_rebuild_pending {
            self.path = None;
        }
        self.segment = None;
        Status::Thinking
    }

    /// Sets `segment` from `field`, with hysteresis against reversing. Returns the remaining cost.
    fn select_segment(
        &mut self,
        graph: &NavGraph<M>,
        field: &DistanceField,
        start: NodeId,
    ) -> Option<Cost> {
        let entry = field.get_entry(start)?;
        let compute_x_offset =
            |id: NodeId| graph.get_node(id).position.x - graph.get_node(start).position.x;
        let current_cost = self.segment.as_ref().and_then(|segment| {
            let link = segment
                .link
                .as_ref()
                .filter(|link| graph.get_links(segment.walk_to).contains(link))?;
            let walk_cost = graph.cost_model.compute_walk_cost(compute_x_offset(segment.walk_to));
            Some(walk_cost + field.get_cost_via_link(graph, link)?)
        });
        // A cost below the field's optimum means that an edit has blocked the walk to the link.
        let is_within_hysteresis = |cost: Cost| {
            (entry.cost..=entry.cost + entry.cost / 10 + PATH_SWITCH_HYSTERESIS).contains(&cost)
        };
        let would_reverse = |segment: &PathSegment| {
            compute_x_offset(segment.walk_to).signum() * compute_x_offset(entry.walk_to).signum()
                < 0
        };
        if let Some(cost) = current_cost
            && is_within_hysteresis(cost)
            && self.segment.as_ref().is_some_and(would_reverse)
        {
            return Some(cost);
        }
        let (walk_to, link) = field.iter_segments(graph, start).next()?;
        self.segment = Some(PathSegment { walk_to, link: link.cloned() });
        Some(entry.cost)
    }

    /// Returns whether a known path satisfies `request`.
    ///
    /// The call also requests such a path, so a later call may return a different result.
    pub(crate) fn query_flank_path(
        &self,
        planner: &mut Planner<M>,
        mover: &M,
        state: &M::State,
        space: &Space,
        request: FlankRequest,
    ) -> bool {
        let FlankRequest { flank_position, avoid_span, max_extra_columns } = request;
        let cache = planner.get_or_create_cache(mover, space);
        let mut compare_costs = || {
            let path = self.path.filter(|path| {
                self.status == Status::OnTheWay && path.graph_generation == cache.graph_generation
            })?;
            let rest_position = self.predict_rest_position(&cache.graph, state, space)?;
            let start = cache.graph.get_or_insert_node(rest_position);
            let max_cost = cache.get_field(path.goal.query_key)?.get_entry(start)?.cost
                + cache.graph.cost_model.compute_walk_cost(max_extra_columns);
            let flank_goal = cache.project_goal(flank_position, space)?.with_avoid_span(avoid_span);
            let mut trial_follower =
                Self { path: Some(PathHandle { cost: max_cost, ..path }), ..Self::default() };
            let has_path = trial_follower.request_next_segment(cache, start, flank_goal);
            Some(has_path && trial_follower.path?.cost <= max_cost)
        };
        compare_costs().unwrap_or(false)
    }

    /// Returns the position at which the body stops if it finishes any traversal and then coasts.
    fn predict_rest_position(
        &self,
        graph: &NavGraph<M>,
        state: &M::State,
        space: &Space,
    ) -> Option<Point> {
        let position = graph.mover.feet(state);
        let find_coast_end = || {
            let stop_column = graph.mover.stops_at(state, 0);
            space.walk_to_column(position, stop_column, graph.gait.step_height).last()
        };
        match &self.traversal {
            Some(traversal) => Some(traversal.landing.rest_position),
            None => space.is_supported(position).then(|| find_coast_end().unwrap_or(position)),
        }
    }
}
