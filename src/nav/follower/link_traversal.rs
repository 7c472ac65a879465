//! Selects, executes and repairs a jump, drop or climb from a body's actual state.

use std::cell::Cell;
use std::hash::{Hash, Hasher};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::base::{AtomRect, Point};
use crate::body::{Controls, Mover};
use crate::nav::graph::cost::{Cost, TICK_COST};
use crate::nav::graph::maneuver::{
    ActionCursor, ClimbAction, Landing, LinkAction, Maneuver, TrajectorySimulator,
    UNBOUNDED_DISTANCE,
};
use crate::nav::graph::nav_graph::{NavGraph, NavLink};
use crate::nav::query::distance_field::DistanceField;
use crate::nav::query::goal::GOAL_BUCKET_WIDTH;
use crate::nav::search::input_search::{InputSearch, Scope};
use crate::terrain::Space;

/// A jump at speed may exceed the planned cost by this much, since stopping first also takes time.
const RUNNING_JUMP_TOLERANCE: Cost = 5 * TICK_COST;
/// The budget of one fine-positioning search, in physics steps.
const FINE_POSITIONING_STEPS: i64 = 20_000;
/// The maximum duration of the inputs that a fine-positioning search expands.
const FINE_POSITIONING_TICKS: u32 = 16;
/// A landing within this many columns of walking from the planned landing is equivalent to it.
const LANDING_TOLERANCE_COLUMNS: usize = 2;
/// Added to the cost of a landing that the distance field does not cover.
const OFF_FIELD_PENALTY: Cost = 1 << 28;
/// The number of upcoming waypoints that are tried as alternative targets for a jump.
const MAX_RETARGET_WAYPOINTS: usize = 3;

/// An action in progress, which was simulated from the body's actual state.
#[derive(Clone, Serialize, Deserialize)]
#[serde(bound(serialize = "M::State: Serialize", deserialize = "M::State: DeserializeOwned"))]
pub struct LinkTraversal<M: Mover> {
    pub landing: Landing,
    pub cursor: ActionCursor,
    /// The body's state if no external force has acted on it.
    expected_state: M::State,
    /// Whether this is only the first safe action found, to be replaced when the budget allows.
    is_provisional: bool,
    /// A terrain edit inside these bounds invalidates the traversal.
    dependency_bounds: AtomRect,
    /// The terrain's revision when the traversal was last validated.
    terrain_revision: u32,
}

/// Selects a [`LinkTraversal`] for one body by simulating candidates.
pub struct TraversalPlanner<'a, M: Mover> {
    pub graph: &'a NavGraph<M>,
    /// The field that the body follows, which gives each landing a cost.
    pub field: Option<&'a DistanceField>,
    pub space: Space<'a>,
    pub state: M::State,
    /// The remaining follower budget. Optional candidates are simulated only while it is positive.
    pub remaining_steps: Cell<i64>,
}

impl<M: Mover> LinkTraversal<M> {
    pub fn is_finished(&self) -> bool {
        self.cursor.tick >= self.landing.ticks
    }

    pub fn has_deviated(&self, state: &M::State) -> bool {
        *state != self.expected_state
    }

    /// Records the terrain's revision, and returns whether the traversal should continue. It should
    /// not after a deviation or an edit in its bounds, or if it is provisional and `can_replan`.
    pub fn revalidate(&mut self, state: &M::State, space: &Space, can_replan: bool) -> bool {
        let old_revision =
            std::mem::replace(&mut self.terrain_revision, space.terrain().revision());
        let has_edit_in_bounds = || {
            let mut changed_areas = space.changes_since(old_revision);
            changed_areas.any(|area| area.overlaps(self.dependency_bounds))
        };
        !(self.has_deviated(state)
            || (self.is_provisional && can_replan)
            || (old_revision != self.terrain_revision && has_edit_in_bounds()))
    }

    /// Advances by one tick and returns that tick's input.
    pub fn next_input(&mut self, mover: &M, space: &Space) -> Controls {
        let controls = self.cursor.next_input(mover, &self.expected_state);
        mover.advance(&mut self.expected_state, controls, space);
        controls
    }
}

impl<M: Mover> Hash for LinkTraversal<M> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.landing, &self.cursor).hash(hasher);
    }
}

impl<M: Mover> TraversalPlanner<'_, M> {
    /// Returns a traversal of `link`, which starts at `link_start`, from the body's current
    /// position and velocity. Returns `None` if no candidate lands about as well as the link does.
    pub fn plan_link(
        &self,
        link_start: Point,
        link: &NavLink,
        goal: Point,
    ) -> Option<LinkTraversal<M>> {
        let traversal = self.adapt_link(link_start, link)?;
        Some(self.retarget_to_waypoint(traversal, goal))
    }

    /// Returns the cheapest of `traversal` and its variants that target the path's next waypoints.
    /// Links are independent of the goal, so a link can overshoot the next waypoint.
    fn retarget_to_waypoint(&self, traversal: LinkTraversal<M>, goal: Point) -> LinkTraversal<M> {
        let (&LinkAction::Maneuver(maneuver), Some(field)) = (&traversal.cursor.action, self.field)
        else {
            return traversal;
        };
        let graph = self.graph;
        let rest_position = traversal.landing.rest_position;
        let segments = graph
            .find_node(rest_position)
            .into_iter()
            .flat_map(|id| field.iter_segments(graph, id));
        let waypoints = segments.flat_map(|(walk_to, link)| match link {
            Some(link) => [walk_to, link.to].map(|id| Some(graph.get_node(id).position)),
            None => [Some(goal), None],
        });
        // A maneuver with an unbounded target already travels as far as it can.
        let is_beyond_range = |waypoint: &Point| {
            maneuver.target_column.abs_diff(rest_position.x) > UNBOUNDED_DISTANCE as u32 / 2
                && (waypoint.x - rest_position.x)
                    * (maneuver.target_column - rest_position.x).signum()
                    >= 0
        };
        let targets = waypoints.flatten().take(MAX_RETARGET_WAYPOINTS).filter(|waypoint| {
            !is_beyond_range(waypoint)
                && waypoint.x != maneuver.target_column
                && self.remaining_steps.get() > 0
        });
        let variants = targets.filter_map(|target| {
            self.simulate_maneuver(Maneuver { target_column: target.x, ..maneuver })
        });
        let max_field_cost = field.get_cost_at(graph, rest_position);
        let compute_cost = |candidate: &LinkTraversal<M>| {
            // A landing further from the goal is rejected, or the body could repeat a move forever.
            let entry = field
                .get_entry(graph.find_node(candidate.landing.rest_position)?)
                .filter(|entry| Some(entry.cost) <= max_field_cost)?;
            let is_last_segment = field.get_entry(entry.walk_to)?.cost == 0;
            let remaining_cost = if is_last_segment {
                graph.cost_model.compute_walk_cost(goal.x - candidate.landing.rest_position.x)
            } else {
                entry.cost + graph.cost_model.compute_walk_cost(GOAL_BUCKET_WIDTH)
            };
            Some(remaining_cost + graph.cost_model.compute_action_cost(&candidate.landing))
        };
        variants.fold(traversal, |best, variant| {
            let is_cheaper =
                compute_cost(&variant).is_some_and(|cost| Some(cost) < compute_cost(&best));
            if is_cheaper { variant } else { best }
        })
    }

    /// Returns the link's own action if the body is at rest on `link_start`, and otherwise a
    /// variant whose run-up and target suit the body's state.
    fn adapt_link(&self, link_start: Point, link: &NavLink) -> Option<LinkTraversal<M>> {
        let cost_model = self.graph.cost_model;
        let position = self.get_foot_position();
        let link_end = self.graph.get_node(link.to).position;
        if position == link_start
            && self.graph.mover.is_still(&self.state)
            && let Some(traversal) = self.simulate_action(ActionCursor::new(link.action.clone()))
            && traversal.landing.rest_position == link_end
        {
            return Some(traversal);
        }
        if self.remaining_steps.get() <= 0 {
            return None;
        }
        let field = self.field?;
        let LinkAction::Maneuver(maneuver) = &link.action else { return None };
        let planned_cost = field.get_cost_via_link(self.graph, link)?;
        let max_cost = planned_cost
            + cost_model.compute_walk_cost(link_start.x - position.x)
            + RUNNING_JUMP_TOLERANCE;
        let is_acceptable = |traversal: &LinkTraversal<M>| {
            let remaining_cost = field.get_cost_at(self.graph, traversal.landing.rest_position);
            // The remaining cost must decrease, or the body could jump in a cycle.
            remaining_cost.is_some_and(|cost| {
                cost < planned_cost
                    && cost + cost_model.compute_action_cost(&traversal.landing) <= max_cost
            })
        };
        let (direction, run_up_ticks) = self.compute_run_up(link_start, maneuver);
        let short_run_up_ticks =
            run_up_ticks.saturating_sub(self.graph.gait.acceleration_ticks.div_ceil(2));
        let variants = [
            (run_up_ticks, maneuver.target_column),
            (run_up_ticks, link_end.x),
            (short_run_up_ticks, maneuver.target_column),
            (short_run_up_ticks, link_end.x),
        ];
        let distinct_indices =
            (0..variants.len()).filter(|&index| !variants[..index].contains(&variants[index]));
        let maneuvers = distinct_indices.map(|index| {
            let (ticks, target_column) = variants[index];
            Maneuver { run_up: (direction, ticks), target_column, ..*maneuver }
        });
        maneuvers.filter_map(|maneuver| self.simulate_maneuver(maneuver)).find(is_acceptable)
    }

    /// Returns the traversal with the best landing for a body that is airborne with no traversal,
    /// or whose traversal was `invalidated`.
    pub fn plan_recovery(
        &self,
        invalidated: Option<LinkTraversal<M>>,
        goal: Option<Point>,
    ) -> Option<LinkTraversal<M>> {
        let position = self.get_foot_position();
        let gait = &self.graph.gait;
        let planned_landing = invalidated
            .as_ref()
            .filter(|traversal| !traversal.is_provisional)
            .map(|traversal| traversal.landing.rest_position);
        let continuation = invalidated.and_then(|traversal| self.simulate_action(traversal.cursor));
        if let Some(traversal) = &continuation
            && let Some(planned_landing) = planned_landing
        {
            let landing = traversal.landing.rest_position;
            let mut nearby_positions = self
                .space
                .walk_to_column(landing, planned_landing.x, gait.step_height)
                .take(LANDING_TOLERANCE_COLUMNS);
            if landing == planned_landing
                || nearby_positions.any(|nearby| nearby == planned_landing)
            {
                return continuation;
            }
        }
        let stop_column = self.graph.mover.stops_at(&self.state, 0);
        let coasting = self.simulate_maneuver(Maneuver::new(0, stop_column));
        if goal.is_none() && coasting.is_some() {
            return coasting;
        }
        let range = gait.compute_run_distance(2 * gait.apex_ticks);
        let distances =
            [UNBOUNDED_DISTANCE, range * 3 / 4, range / 2, range / 3, range / 5, range / 10];
        let target_columns = distances
            .into_iter()
            .flat_map(|distance| [position.x + distance, position.x - distance])
            .chain(planned_landing.or(goal).map(|target| target.x));
        let candidate_inputs = self.graph.mover.get_candidate_inputs(&self.state, &self.space);
        let can_jump = candidate_inputs.iter().any(|controls| controls.jump);
        let hold_durations = [0, gait.apex_ticks].into_iter().take(1 + usize::from(can_jump));
        let jumps = hold_durations.flat_map(|hold_ticks| {
            target_columns.clone().map(move |column| Maneuver::new(hold_ticks, column))
        });
        let max_grab_count = if self.space.has_only_solid_surfaces() { 0 } else { usize::MAX };
        let ladder_grabs = target_columns.clone().take(max_grab_count).map(|column| Maneuver {
            climb: ClimbAction::GrabLadder(0),
            ..Maneuver::new(0, column)
        });
        let alternatives =
            jumps.chain(ladder_grabs).filter_map(|maneuver| self.simulate_maneuver(maneuver));
        let mut candidates = continuation.into_iter().chain(coasting).chain(alternatives);
        if self.remaining_steps.get() <= 0 {
            let traversal = candidates.next()?;
            return Some(LinkTraversal { is_provisional: true, ..traversal });
        }
        candidates.min_by_key(|traversal| {
            let cost_model = self.graph.cost_model;
            let landing = traversal.landing.rest_position;
            let field_cost = self.field.and_then(|field| field.get_cost_at(self.graph, landing));
            // Outside the field, a higher landing is preferred, since more nodes are reachable from
            // it. The bias keeps the height difference positive.
            let estimate_cost = || {
                let biased_drop = landing.y - position.y + UNBOUNDED_DISTANCE / 64;
                OFF_FIELD_PENALTY
                    + cost_model.estimate_cost(landing, goal.unwrap_or(position))
                    + cost_model.compute_walk_cost(biased_drop * 4)
            };
            field_cost.unwrap_or_else(estimate_cost)
                + cost_model.compute_action_cost(&traversal.landing)
                - Cost::from(traversal.cursor.tick) * TICK_COST
        })
    }

    /// Searches for short ground inputs that stop the body in `area`. This serves a mover whose
    /// normal steering stops on either side of the target.
    pub fn search_fine_positioning(&self, area: AtomRect) -> Option<LinkTraversal<M>> {
        let mover = &self.graph.mover;
        let scope = Scope::GroundOnly { tick_limit: FINE_POSITIONING_TICKS };
        let mut search = InputSearch::new(mover, self.state, &self.space, scope);
        let mut unused_steps = FINE_POSITIONING_STEPS;
        search.advance(mover, &self.space, &mut unused_steps);
        self.remaining_steps.update(|steps| steps + unused_steps - FINE_POSITIONING_STEPS);
        let (rest_position, _) = search
            .rests()
            .filter(|&(position, _)| area.contains(position))
            .min_by_key(|&(_, ticks)| ticks)?;
        let inputs = search.build_input_sequence(rest_position);
        self.simulate_action(ActionCursor::new(LinkAction::InputSequence(inputs.into())))
    }

    fn simulate_maneuver(&self, maneuver: Maneuver) -> Option<LinkTraversal<M>> {
        self.simulate_action(ActionCursor::new(LinkAction::Maneuver(maneuver)))
    }

    /// Simulates from `cursor` and the body's state, and charges the steps. Returns `None` if the
    /// action does not land or has no ticks left.
    fn simulate_action(&self, cursor: ActionCursor) -> Option<LinkTraversal<M>> {
        let mut simulator =
            TrajectorySimulator::new(&self.graph.mover, self.space, self.get_foot_position());
        let landing = simulator.simulate_to_rest(self.state, cursor.clone(), |_| ());
        self.remaining_steps.update(|steps| steps - simulator.step_count);
        let traversal = LinkTraversal {
            landing: landing?,
            cursor,
            expected_state: self.state,
            is_provisional: false,
            dependency_bounds: self.graph.add_walk_margin(simulator.dependency_bounds),
            terrain_revision: self.space.terrain().revision(),
        };
        (!traversal.is_finished()).then_some(traversal)
    }

    /// Returns the direction and the ticks of the run that brings the body to the column where
    /// `maneuver` launches when it starts from rest at `link_start`.
    fn compute_run_up(&self, link_start: Point, maneuver: &Maneuver) -> (i32, u16) {
        let mover = &self.graph.mover;
        let iter_run_columns = |mut state: M::State, direction: i32| {
            std::iter::repeat_with(move || {
                let column = mover.feet(&state).x;
                mover.advance(&mut state, Controls::moving(direction, false), &self.space);
                column
            })
        };
        let (link_direction, link_ticks) = maneuver.run_up;
        let launch_column = iter_run_columns(mover.rest(link_start, &self.space), link_direction)
            .nth(link_ticks.into())
            .unwrap_or(link_start.x);
        let current_column = self.get_foot_position().x;
        let direction = (launch_column - current_column).signum();
        let is_moving_away = (mover.stops_at(&self.state, 0) - current_column) * direction < 0;
        let max_ticks = if is_moving_away {
            0
        } else {
            usize::from(link_ticks + 4 * self.graph.gait.acceleration_ticks + 8)
        };
        let ticks = iter_run_columns(self.state, direction)
            .take(max_ticks)
            .position(|column| (launch_column - column) * direction <= 0)
            .unwrap_or(0);
        (direction, ticks as u16)
    }

    fn get_foot_position(&self) -> Point {
        self.graph.mover.feet(&self.state)
    }
}
