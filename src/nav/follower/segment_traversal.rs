//! Executes a path segment: the walk, the start of its link, and the traversal until landing.

use std::cell::Cell;

use super::ledge_guard::LedgeGuard;
use super::link_traversal::{LinkTraversal, TraversalPlanner};
use super::path_follower::{Follower, PathSegment};
use crate::base::AtomRect;
use crate::body::Mover;
use crate::nav::query::agent_cache::AgentNavCache;
use crate::nav::query::distance_field::DistanceField;
use crate::nav::query::goal::{ProjectedGoal, needs_exact_query};
use crate::nav::status::{ARRIVAL_REACH, Status};
use crate::terrain::Space;

impl<M: Mover> Follower<M> {
    /// Ends a finished traversal, replaces an invalidated one, and starts one if the body is
    /// falling without any.
    pub(super) fn update_link_traversal(
        &mut self,
        cache: &mut AgentNavCache<M>,
        state: &M::State,
        space: &Space,
        goal: Option<ProjectedGoal>,
    ) {
        let is_supported = cache.graph.mover.is_supported(state);
        let needs_no_change = match &mut self.traversal {
            Some(traversal) => {
                !traversal.is_finished()
                    && traversal.revalidate(state, space, cache.follower_budget > 0)
            }
            None => is_supported,
        };
        if needs_no_change {
            return;
        }
        if self.traversal.as_ref().is_some_and(|traversal| traversal.has_deviated(state)) {
            self.failure_tracker.record_deviation();
        }
        let invalidated = self.traversal.take().filter(|traversal| !traversal.is_finished());
        self.segment = None;
        self.ledge_guard = LedgeGuard::default();
        if invalidated.is_some() || !is_supported {
            self.traversal = self.plan_traversal(cache, state, space, |planner| {
                planner.plan_recovery(invalidated, goal.map(|goal| goal.position))
            });
        }
        if self.traversal.is_none() && is_supported {
            let field = self.get_path_field(cache);
            let position = cache.graph.mover.feet(state);
            if let Some((from, to)) =
                self.failure_tracker.end_attempt(position, &cache.graph, field)
            {
                cache.graph.invalidate_links(from, |link| link.to == to);
            }
        }
    }

    /// Walks along the current segment, and starts its link when possible. Returns the run
    /// direction, which the caller ignores if a traversal has started.
    pub(super) fn follow_segment(
        &mut self,
        cache: &mut AgentNavCache<M>,
        state: &M::State,
        space: &Space,
        goal: ProjectedGoal,
    ) -> i32 {
        let graph = &cache.graph;
        let mover = &graph.mover;
        let position = mover.feet(state);
        let is_still = mover.is_still(state);
        let (Some(segment), Some(path)) = (&self.segment, self.path) else {
            // A walk along the current ledge is reversible, so it is safe without a path.
            let should_wait = self.fallback_goal.is_some() || self.path.is_some();
            let target_column = if should_wait { position.x } else { goal.position.x };
            return self.ledge_guard.steer_to_column(graph, state, space, target_column);
        };
        let walk_end = graph.get_node(segment.walk_to).position;
        let Some(link) = &segment.link else {
            let target =
                if self.fallback_goal.is_some() { path.goal.position } else { goal.position };
            let target_column =
                if needs_exact_query(target, &graph.gait, space) { walk_end.x } else { target.x };
            let direction = self.ledge_guard.steer_to_column(graph, state, space, target_column);
            let arrival_area = AtomRect::from_atom(target).grown(ARRIVAL_REACH, ARRIVAL_REACH);
            if direction == 0 && is_still && !arrival_area.contains(position) {
                self.segment = None;
                if (target.x - position.x).abs() <= graph.gait.compute_run_distance(2)
                    && cache.follower_budget > 0
                {
                    self.traversal = self.plan_traversal(cache, state, space, |planner| {
                        planner.search_fine_positioning(arrival_area)
                    });
                }
                // The path was for a previous goal, or an edit has blocked its last walk.
                if self.traversal.is_none() && self.status == Status::OnTheWay {
                    self.status = Status::Thinking;
                }
            }
            return direction;
        };
        let x_offset = walk_end.x - position.x;
        // Simulating the link is expensive, so a moving body tries it on alternate ticks, and on
        // the last tick before it would brake.
        if x_offset.abs() <= graph.gait.compute_braking_distance()
            && (is_still
                || cache.current_tick.is_multiple_of(2)
                || mover.stops_at(state, x_offset.signum()) == walk_end.x)
        {
            self.traversal = self.plan_traversal(cache, state, space, |planner| {
                planner.plan_link(walk_end, link, path.goal.position)
            });
            if self.traversal.is_some() {
                self.failure_tracker.begin_attempt(segment.walk_to, link.to);
                self.segment = None;
                return 0;
            }
        }
        let direction = self.ledge_guard.steer_to_column(&cache.graph, state, space, walk_end.x);
        if direction == 0 && is_still {
            self.handle_stall(cache, state, space);
        }
        direction
    }

    /// Handles a body that has stopped without starting its link. Either a graph repair is pending,
    /// or steering cannot stop the body on the start node, or the link is invalid for this body.
    #[cold]
    fn handle_stall(&mut self, cache: &mut AgentNavCache<M>, state: &M::State, space: &Space) {
        let Some(PathSegment { walk_to, link: Some(link) }) = self.segment.take() else { return };
        let is_field_valid = self
            .get_path_field(cache)
            .is_some_and(|field| field.invalidation_count == cache.graph.invalidation_count);
        if is_field_valid && !cache.graph.has_pending_repairs() && cache.follower_budget > 0 {
            let link_start = AtomRect::from_atom(cache.graph.get_node(walk_to).position);
            self.traversal = self.plan_traversal(cache, state, space, |planner| {
                planner.search_fine_positioning(link_start)
            });
            if self.traversal.is_none() {
                cache.graph.invalidate_links(walk_to, |candidate| *candidate == link);
            }
        } else if self.status == Status::OnTheWay {
            self.status = Status::Thinking;
        }
    }

    /// Returns the distance field to which `path` refers.
    fn get_path_field<'a>(&self, cache: &'a AgentNavCache<M>) -> Option<&'a DistanceField> {
        cache.get_field(self.path?.goal.query_key)
    }

    /// Calls `select_traversal` with a [`TraversalPlanner`], and charges its simulations to the
    /// follower budget.
    fn plan_traversal(
        &self,
        cache: &mut AgentNavCache<M>,
        state: &M::State,
        space: &Space,
        select_traversal: impl FnOnce(&TraversalPlanner<M>) -> Option<LinkTraversal<M>>,
    ) -> Option<LinkTraversal<M>> {
        let planner = TraversalPlanner {
            graph: &cache.graph,
            field: self.get_path_field(cache),
            space: *space,
            state: *state,
            remaining_steps: Cell::new(cache.follower_budget),
        };
        let traversal = select_traversal(&planner);
        cache.follower_budget = planner.remaining_steps.get();
        traversal
    }
}
