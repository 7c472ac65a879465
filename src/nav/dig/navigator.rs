//! Steering for digging bodies: walks to the entrance of the next tunnel, digs it, and replans.

use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

use super::params::DigParams;
use super::search::DigSearch;
use crate::base::{Atoms, Point};
use crate::body::{Body, Controls, DigSegment, Physics};
use crate::nav::follower::path_follower::Follower;
use crate::nav::planner::Planner;
use crate::nav::status::{ARRIVAL_REACH, Status};
use crate::nav::steering::{
    PlannedGoal, REPLAN_DISTANCE_DIVISOR, compute_run_direction, is_buried,
};
use crate::terrain::{Space, TerrainVersion};

/// With no tunnel planned, a terrain change starts a new search only after this many ticks.
const RETRY_INTERVAL_TICKS: u32 = 90;
/// A tunnel is abandoned if one segment takes this many ticks longer than the dig interval, or if
/// aligning with its entrance takes this many ticks.
const DIG_TIMEOUT_TICKS: u32 = 60;
/// Replaces [`DIG_TIMEOUT_TICKS`] for an upward shaft, which takes several jumps and dig actions.
const SHAFT_TIMEOUT_TICKS: u32 = 400;
/// A goal that has moved by at most this many atoms never starts a new search.
const MIN_REPLAN_DISTANCE: Atoms = 2 * ARRIVAL_REACH;
/// The ledge of an upward shaft is dug while the feet are level with it or up to this many atoms
/// above it.
const LEDGE_ROW_TOLERANCE: Atoms = 2;
/// The aim with which a buried body digs itself out.
const ESCAPE_AIM: Point = Point::new(1, 0);

/// The progress through the next tunnel.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
enum DigPhase {
    /// The follower is steering to the tunnel's entrance, or to the goal if there is no tunnel.
    #[default]
    Walking,
    /// The body is moving onto the entrance. The follower's arrival tolerance can leave it on a
    /// ladder or a platform just above or below.
    Aligning,
    Digging,
}

/// Follows the planner's paths, and digs tunnels where that is faster.
#[derive(Clone, Serialize, Deserialize)]
pub struct DigNavigator {
    follower: Follower,
    pub params: DigParams,
    status: Status,
    /// The search in progress, with its inputs.
    search: Option<(DigSearch, PlannedGoal)>,
    /// The remaining segments of the next tunnel, in reverse: the last is dug first.
    tunnel: Vec<DigSegment>,
    /// The goal for which `tunnel` was planned.
    planned_goal: Option<PlannedGoal>,
    phase: DigPhase,
    /// The ticks since the last completed search or segment. It is held at 0 while the body walks
    /// to a tunnel.
    ticks_since_progress: u32,
}

impl DigNavigator {
    pub fn new(params: DigParams) -> Self {
        Self {
            follower: Follower::default(),
            params: params.clamp_to_limits(),
            status: Status::Idle,
            search: None,
            tunnel: Vec::new(),
            planned_goal: None,
            phase: DigPhase::Walking,
            ticks_since_progress: 0,
        }
    }

    pub fn status(&self) -> Status {
        self.status
    }

    pub fn follower(&self) -> &Follower {
        &self.follower
    }

    /// Returns whether the body is at the end of a partial path and no search is pending.
    pub fn is_waiting(&self) -> bool {
        self.status != Status::Thinking && self.follower.is_waiting()
    }

    /// Returns the start and the end of each remaining segment, in order of travel.
    pub fn iter_tunnel_positions(&self) -> impl Iterator<Item = Point> {
        self.tunnel.iter().rev().flat_map(|segment| [segment.from, segment.to])
    }

    pub fn steer(
        &mut self,
        planner: &mut Planner,
        physics: &Physics,
        body: &Body,
        space: &Space,
        goal: Option<Point>,
    ) -> Controls {
        if is_buried(physics, body, space) && goal.is_some() {
            self.clear_plan();
            self.follower.steer(planner, physics, body, space, goal);
            self.status = self.follower.status();
            return self.add_dig_input(Controls::default(), ESCAPE_AIM);
        }
        self.ticks_since_progress = self.ticks_since_progress.saturating_add(1);
        match goal {
            Some(goal) if space.fits(goal) => {
                let projected_goal = planner.project_goal(physics, space, goal).unwrap_or(goal);
                self.update_plan(planner, physics, body, space, projected_goal);
            }
            // A goal inside terrain is not projected, since a tunnel can reach it.
            Some(goal) => self.update_plan(planner, physics, body, space, goal),
            None => self.clear_plan(),
        }
        if let Some(controls) = self.follow_tunnel(physics, body, space) {
            self.status = Status::OnTheWay;
            return controls;
        }

        // The body waits for the first search result, since walking may lead away from the tunnel.
        let is_plan_pending = goal.is_some() && self.planned_goal.is_none();
        let entrance = self.tunnel.last().map(|segment| segment.from);
        let walk_goal = if is_plan_pending { None } else { entrance.or(goal) };
        let controls = self.follower.steer(planner, physics, body, space, walk_goal);

        // An edit may have removed the ground at the entrance since the search.
        let is_usable_entrance =
            |position: Point| space.is_on_ground(position) && !space.touches_hazard(position);
        match self.follower.status() {
            Status::Idle | Status::NoRoute(_) if is_plan_pending && space.fits(body.at) => {
                self.status = Status::Thinking;
            }
            Status::Arrived if entrance.is_some_and(is_usable_entrance) => {
                self.phase = DigPhase::Aligning;
                self.status = Status::OnTheWay;
            }
            Status::Arrived | Status::NoRoute(_) if !self.tunnel.is_empty() => {
                self.clear_plan();
                self.status = Status::Thinking;
            }
            Status::NoRoute(_) if self.search.is_some() => self.status = Status::Thinking,
            follower_status => self.status = follower_status,
        }
        controls
    }

    /// Starts a search if the plan is stale, and continues any search in progress.
    fn update_plan(
        &mut self,
        planner: &mut Planner,
        physics: &Physics,
        body: &Body,
        space: &Space,
        goal: Point,
    ) {
        let terrain_version = space.terrain().get_version();
        if self.search.is_none()
            && body.is_supported()
            && self.is_plan_stale(body, goal, terrain_version)
        {
            if self.phase == DigPhase::Digging {
                self.clear_plan();
            }
            let planned_goal = PlannedGoal { position: goal, terrain_version };
            self.search = Some((DigSearch::new(body.at, goal, self.params), planned_goal));
        }

        let Some((search, planned_goal)) = &mut self.search else { return };
        let Some(tunnel) = search.advance(planner, physics, space) else { return };
        self.planned_goal = Some(*planned_goal);
        self.tunnel = tunnel;
        self.search = None;
        self.phase = DigPhase::Walking;
        self.ticks_since_progress = 0;
    }

    fn is_plan_stale(&self, body: &Body, goal: Point, terrain_version: TerrainVersion) -> bool {
        let Some(planned_goal) = self.planned_goal else { return true };
        let tolerance =
            (body.at.axis_distance(goal) / REPLAN_DISTANCE_DIVISOR).max(MIN_REPLAN_DISTANCE);
        let has_goal_moved = planned_goal.position.axis_distance(goal) > tolerance;
        let is_retry_due = self.tunnel.is_empty()
            && planned_goal.terrain_version != terrain_version
            && self.ticks_since_progress > RETRY_INTERVAL_TICKS;
        has_goal_moved || is_retry_due
    }

    fn clear_plan(&mut self) {
        self.tunnel.clear();
        self.planned_goal = None;
        self.search = None;
        self.phase = DigPhase::Walking;
    }

    /// Returns the input from the tunnel's entrance to its end, or `None` if the follower steers on
    /// this tick.
    fn follow_tunnel(&mut self, physics: &Physics, body: &Body, space: &Space) -> Option<Controls> {
        let &segment = self.tunnel.last()?;
        if self.phase != DigPhase::Digging {
            let is_at_entrance = is_grounded_near(segment.from, physics, body, space);
            if !is_at_entrance && self.phase == DigPhase::Aligning {
                if self.ticks_since_progress <= DIG_TIMEOUT_TICKS {
                    return Some(steer_onto_entrance(segment.from, physics, body, space));
                }
                self.clear_plan();
            }
            self.ticks_since_progress = 0;
            if !is_at_entrance {
                return None;
            }
            self.phase = DigPhase::Digging;
            self.follower = Follower::default();
        }

        let is_upward_shaft = segment.from.y - segment.to.y > self.params.range.y;
        let passage = if is_upward_shaft { segment.to_horizontal() } else { segment };
        let is_cleared = passage.iter_column_steps().flatten().all(|position| space.fits(position));
        let is_at_end_row =
            if is_upward_shaft { body.at.y <= segment.to.y } else { body.at.y >= segment.to.y };
        if is_cleared && body.grounded && body.at.x == segment.to.x && is_at_end_row {
            self.tunnel.pop();
            self.ticks_since_progress = 0;
            if self.tunnel.last().is_none_or(|next_segment| next_segment.from != body.at) {
                self.clear_plan();
            }
            return self.follow_tunnel(physics, body, space);
        }

        let timeout_ticks = if is_upward_shaft { SHAFT_TIMEOUT_TICKS } else { DIG_TIMEOUT_TICKS };
        if self.ticks_since_progress > self.params.interval.0 + timeout_ticks && body.grounded {
            self.clear_plan();
            return None;
        }
        if is_upward_shaft {
            return Some(self.dig_upward_shaft(segment, is_cleared, physics, body, space));
        }

        let target_column = if is_cleared { segment.to.x } else { segment.from.x };
        let controls = Controls::moving(compute_run_direction(physics, body, target_column), false);
        let should_dig = !is_cleared
            && body.at == segment.from
            && physics.predict_stop_column(body) == body.at.x;
        if should_dig {
            Some(self.add_dig_input(controls, segment.to - segment.from))
        } else {
            Some(controls)
        }
    }

    /// Returns the input for an upward shaft. The body jumps to dig the shaft overhead, then to dig
    /// a ledge in its side, and finally onto the ledge.
    fn dig_upward_shaft(
        &self,
        segment: DigSegment,
        has_ledge: bool,
        physics: &Physics,
        body: &Body,
        space: &Space,
    ) -> Controls {
        let is_in_shaft_column =
            body.at.x == segment.from.x && physics.predict_stop_column(body) == segment.from.x;
        let can_enter_ledge = has_ledge && body.at.y <= segment.to.y;
        let target_column = if can_enter_ledge { segment.to.x } else { segment.from.x };
        let should_jump = if can_enter_ledge {
            false
        } else if body.grounded {
            is_in_shaft_column && body.can_press_jump()
        } else {
            // The input is held while the body rises, for a jump of full height.
            body.velocity.y.0 < 0
        };
        let controls =
            Controls::moving(compute_run_direction(physics, body, target_column), should_jump);
        if !is_in_shaft_column {
            return controls;
        }

        // A dig action starts from the position after this tick's physics step.
        let mut next_body = *body;
        physics.step(&mut next_body, controls, space);
        let remaining_rise = next_body.at.y - segment.to.y;
        let clearance = space.measure_clearance_above(next_body.at, remaining_rise.max(0));
        // Waiting until the ceiling is within half of the range makes each action remove more.
        if clearance < remaining_rise && clearance <= self.params.range.y / 2 {
            let aim = Point::new(0, -remaining_rise.min(self.params.range.y));
            self.add_dig_input(controls, aim)
        } else if !has_ledge && (-LEDGE_ROW_TOLERANCE..=0).contains(&remaining_rise) {
            self.add_dig_input(controls, segment.to - next_body.at)
        } else {
            controls
        }
    }

    fn add_dig_input(&self, controls: Controls, aim: Point) -> Controls {
        Controls { aim, fire: Some(self.params.weapon), ..controls }
    }
}

impl Hash for DigNavigator {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (&self.follower, self.status, self.tunnel.last(), self.planned_goal).hash(hasher);
        (self.phase, self.ticks_since_progress).hash(hasher);
    }
}

/// Returns whether the body is on the ground, and at most [`ARRIVAL_REACH`] columns of walking from
/// `target`.
fn is_grounded_near(target: Point, physics: &Physics, body: &Body, space: &Space) -> bool {
    let mut nearby_positions =
        space.walk_to_column(body.at, target.x, physics.step_height).take(ARRIVAL_REACH as usize);
    body.grounded && (body.at == target || nearby_positions.any(|position| position == target))
}

/// Returns the input that climbs, drops or jumps the last few atoms to `entrance`.
fn steer_onto_entrance(entrance: Point, physics: &Physics, body: &Body, space: &Space) -> Controls {
    let climb = (entrance.y - body.at.y).signum() as i8;
    let should_jump = climb < 0 && !space.can_climb_or_fly_at(body.at) && body.can_press_jump();
    let direction = compute_run_direction(physics, body, entrance.x);
    Controls { climb, ..Controls::moving(direction, should_jump) }
}
