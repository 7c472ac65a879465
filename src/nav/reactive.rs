//! Local steering with no path: runs toward the goal, and jumps the obstacles directly ahead.

use serde::{Deserialize, Serialize};

use super::status::{ARRIVAL_REACH, PathFailure, Status};
use super::steering::{compute_run_direction, is_buried};
use crate::base::{Atoms, DebugCategory, DebugShape, Point};
use crate::body::{Body, Controls, Physics};
use crate::terrain::{Space, StepResult};

/// The ticks between jump searches at an obstacle that no jump has passed.
const RETRY_INTERVAL_TICKS: u8 = 8;
/// A jump, real or simulated, is abandoned after this many ticks.
const JUMP_TIMEOUT_TICKS: u16 = 600;
/// A body may be at rest for this many ticks at the start of a jump before it counts as stalled.
const STALL_GRACE_TICKS: u16 = 2;
/// Ticks at top speed that are added to the braking distance, to cover the delay before braking.
const BRAKING_MARGIN_TICKS: i32 = 2;

/// Runs horizontally toward the goal, and jumps the gaps and walls that a short probe finds.
///
/// It never takes a detour, so it cannot reach high ground that needs one.
#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub struct ReactiveNavigator {
    active_jump: Option<ReactiveJump>,
    /// The ticks until the next jump search is allowed.
    retry_cooldown: u8,
    /// The run direction on the last tick: -1, 0 or 1.
    direction: i32,
    status: Status,
    /// Whether the body jumps at a gap even if no simulated jump lands.
    pub is_reckless: bool,
}

impl ReactiveNavigator {
    pub fn new(is_reckless: bool) -> Self {
        Self { is_reckless, ..Self::default() }
    }

    pub fn status(&self) -> Status {
        self.status
    }

    pub fn steer(
        &mut self,
        physics: &Physics,
        body: &Body,
        space: &Space,
        goal: Option<Point>,
    ) -> Controls {
        if is_buried(physics, body, space) && goal.is_some() {
            *self = Self::new(self.is_reckless);
            self.status = Status::NoRoute(PathFailure::Buried);
            return Controls::default();
        }
        self.retry_cooldown = self.retry_cooldown.saturating_sub(1);
        if let Some(controls) = self.advance_jump(physics, body, space) {
            return controls;
        }
        self.active_jump = None;
        self.direction = 0;

        let Some(goal) = goal else {
            self.status = Status::Idle;
            return Controls::default();
        };
        if body.is_still() && body.at.axis_distance(goal) <= ARRIVAL_REACH {
            self.status = Status::Arrived;
            return Controls::default();
        }
        let direction = compute_run_direction(physics, body, goal.x);
        if let Some(climb) = select_climb_input(body, space, goal, direction) {
            self.status = Status::OnTheWay;
            return Controls { climb, ..Controls::default() };
        }
        let is_blocked_on_ladder = body.is_climbing_or_flying
            && direction != 0
            && !space.fits(body.at + Point::new(direction, 0));
        if is_blocked_on_ladder {
            self.status = Status::NoRoute(PathFailure::Wall);
            return Controls::default();
        }

        self.direction = direction;
        self.status = if direction == 0 && body.is_still() {
            Status::NoRoute(PathFailure::OtherLevel)
        } else {
            Status::OnTheWay
        };
        let max_distance = compute_probe_distance(physics).min((goal.x - body.at.x) * direction);
        let probe = probe_ground(physics, body, space, direction, max_distance);
        match probe.obstacle {
            Some(obstacle) => self.handle_obstacle(obstacle, probe.end, physics, body, space, goal),
            None => Controls::moving(direction, false),
        }
    }

    /// Returns the input of the active jump, or `None` if there is none or it has ended.
    fn advance_jump(&mut self, physics: &Physics, body: &Body, space: &Space) -> Option<Controls> {
        self.active_jump.as_mut()?.next_input(physics, body, space)
    }

    /// Starts a jump past the `obstacle` just beyond `edge` if a simulated jump lands. Otherwise,
    /// stops the body at `edge`.
    fn handle_obstacle(
        &mut self,
        obstacle: PathFailure,
        edge: Point,
        physics: &Physics,
        body: &Body,
        space: &Space,
        goal: Point,
    ) -> Controls {
        let stop_column = physics.predict_stop_column_after_run(body, self.direction);
        let can_stop_before_edge = (edge.x - stop_column) * self.direction > 0;
        if obstacle == PathFailure::Gap && can_stop_before_edge {
            return Controls::moving(self.direction, false);
        }

        if self.retry_cooldown == 0 {
            let run_off = ReactiveJump::new(edge.x, self.direction, goal.x);
            if obstacle == PathFailure::Wall {
                self.active_jump = find_jump_over_wall(run_off, physics, body, space, goal);
            } else {
                self.active_jump = find_jump_across_gap(run_off, physics, body, space, goal);
                if self.active_jump.is_none() && self.is_reckless {
                    self.active_jump = run_off.iter_jump_heights(physics).next();
                }
            }
            if let Some(controls) = self.advance_jump(physics, body, space) {
                return controls;
            }
            self.retry_cooldown = RETRY_INTERVAL_TICKS;
        }

        let direction = compute_run_direction(physics, body, edge.x);
        if direction == 0 && body.is_still() {
            self.status = Status::NoRoute(obstacle);
        }
        Controls::moving(direction, false)
    }

    /// Appends the arc of the active jump to `shapes`, or else the ground probe. A vertical line at
    /// the end of the probe points up for a wall and down for a gap.
    pub fn collect_debug_shapes(
        &self,
        physics: &Physics,
        body: &Body,
        space: &Space,
        shapes: &mut Vec<DebugShape>,
    ) {
        let mut positions = vec![body.at];
        if let Some(jump) = self.active_jump {
            jump.simulate_to_rest(physics, body, space, |position| positions.push(position));
        } else if self.direction != 0 {
            let max_distance = compute_probe_distance(physics);
            let probe = probe_ground(physics, body, space, self.direction, max_distance);
            positions.push(probe.end);
            if let Some(obstacle) = probe.obstacle {
                let y_sign = if obstacle == PathFailure::Gap { 1 } else { -1 };
                positions.push(probe.end + Point::new(0, y_sign * physics.jump_height));
            }
        }
        shapes.extend(DebugCategory::Probe.create_polyline(&positions));
    }
}

/// Returns the climb input toward `goal` if the body is already at a ladder or on a platform that
/// it can drop through. The body descends only once `run_direction` is 0, in the goal's column.
fn select_climb_input(body: &Body, space: &Space, goal: Point, run_direction: i32) -> Option<i8> {
    let y_offset = goal.y - body.at.y;
    let y_sign = y_offset.signum();
    let can_climb =
        space.can_climb_or_fly_at(body.at) || (y_sign > 0 && space.is_on_platform(body.at));
    let tolerance = if body.is_climbing_or_flying { 0 } else { ARRIVAL_REACH };
    let should_climb = can_climb
        && y_offset.abs() > tolerance
        && (y_sign < 0 || run_direction == 0)
        && space.fits(body.at + Point::new(0, y_sign));
    should_climb.then_some(y_sign as i8)
}

/// The result of [`probe_ground`].
struct GroundProbe {
    /// The last position that the collider reached.
    end: Point,
    /// [`PathFailure::Wall`] or [`PathFailure::Gap`], if one stopped the probe. A hazard is a gap.
    obstacle: Option<PathFailure>,
}

/// Returns a distance that lets the body brake before a gap, and that lets a jump gain most of its
/// height before the body reaches a wall.
fn compute_probe_distance(physics: &Physics) -> Atoms {
    let braking_ticks = physics.run_speed.0 / physics.acceleration.0;
    // Uniform braking covers the same distance as half of its duration at top speed.
    let gap_ticks = braking_ticks / 2 + BRAKING_MARGIN_TICKS;
    let wall_ticks = physics.time_to_apex.0 as i32 / 2;
    (physics.run_speed * gap_ticks.max(wall_ticks)).whole() + 1
}

/// Moves the collider along the ground for up to `max_distance` columns in `direction`. An airborne
/// body finds no obstacle.
fn probe_ground(
    physics: &Physics,
    body: &Body,
    space: &Space,
    direction: i32,
    max_distance: Atoms,
) -> GroundProbe {
    let mut end = body.at;
    if !body.grounded {
        return GroundProbe { end, obstacle: None };
    }
    for _ in 0..max_distance {
        match space.step_along_ground(end, direction, physics.step_height) {
            StepResult::Moved(next) if !space.is_move_forbidden(end, next) => end = next,
            StepResult::Moved(_) | StepResult::Ledge => {
                return GroundProbe { end, obstacle: Some(PathFailure::Gap) };
            }
            StepResult::Blocked => return GroundProbe { end, obstacle: Some(PathFailure::Wall) },
        }
    }
    GroundProbe { end, obstacle: None }
}

/// Returns the first variant of `run_off` that starts immediately and lands past a wall's edge.
fn find_jump_over_wall(
    run_off: ReactiveJump,
    physics: &Physics,
    body: &Body,
    space: &Space,
    goal: Point,
) -> Option<ReactiveJump> {
    let toward_goal = ReactiveJump { waits_for_edge: false, ..run_off };
    // The second target is the top of the wall, in case there is no ground behind it.
    [toward_goal, toward_goal.with_target_past_edge()]
        .into_iter()
        .flat_map(|jump| jump.iter_jump_heights(physics))
        .find(|jump| jump.find_landing(physics, body, space, goal).is_some())
}

/// Returns a variant of `run_off` that lands past a gap's edge. Running off the edge is preferred,
/// unless it ends in a pit that a jump clears.
fn find_jump_across_gap(
    run_off: ReactiveJump,
    physics: &Physics,
    body: &Body,
    space: &Space,
    goal: Point,
) -> Option<ReactiveJump> {
    let evaluate_jump = |jump: ReactiveJump| {
        let landing = jump.find_landing(physics, body, space, goal)?;
        Some(JumpCandidate { jump, landing })
    };
    let find_highest_jump = || run_off.iter_jump_heights(physics).find_map(evaluate_jump);

    let drop_candidate =
        evaluate_jump(run_off).or_else(|| evaluate_jump(run_off.with_target_past_edge()));
    let Some(drop_candidate) = drop_candidate else {
        return find_highest_jump().map(|candidate| candidate.jump);
    };
    let drop_row = drop_candidate.landing.y;
    if drop_row > body.at.y + physics.step_height
        && let Some(JumpCandidate { jump, landing }) = find_highest_jump()
    {
        let lands_higher = landing.y + physics.step_height < drop_row;
        let lands_above_goal = landing.x == goal.x && goal.y >= drop_row;
        if lands_higher && !lands_above_goal {
            return Some(jump);
        }
    }
    Some(drop_candidate.jump)
}

/// A jump whose simulation came to rest at `landing`.
struct JumpCandidate {
    jump: ReactiveJump,
    landing: Point,
}

/// A jump or drop past one obstacle. The same value drives the simulation and then the real body.
#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
struct ReactiveJump {
    /// The last column before the obstacle.
    edge_column: Atoms,
    /// The side on which the obstacle lies: -1 or 1.
    direction: i32,
    target_column: Atoms,
    /// The ticks for which the jump input is still to be held.
    remaining_hold_ticks: u32,
    /// Whether the jump input is delayed until the last safe tick on the ground.
    waits_for_edge: bool,
    has_left_ground: bool,
    elapsed_ticks: u16,
}

impl ReactiveJump {
    /// Creates a move that runs off the edge with no jump input.
    fn new(edge_column: Atoms, direction: i32, target_column: Atoms) -> Self {
        Self {
            edge_column,
            direction,
            target_column,
            remaining_hold_ticks: 0,
            waits_for_edge: true,
            has_left_ground: false,
            elapsed_ticks: 0,
        }
    }

    fn with_target_past_edge(self) -> Self {
        Self { target_column: self.edge_column + self.direction, ..self }
    }

    /// Returns this move with four jump heights, highest first. The lower jumps suit a low ceiling
    /// or a short landing area.
    fn iter_jump_heights(self, physics: &Physics) -> impl Iterator<Item = Self> + use<> {
        let apex_ticks = physics.time_to_apex.0;
        [apex_ticks, apex_ticks / 2, apex_ticks / 4, 1]
            .into_iter()
            .map(move |remaining_hold_ticks| Self { remaining_hold_ticks, ..self })
    }

    fn is_past_edge(&self, position: Point) -> bool {
        (position.x - self.edge_column) * self.direction > 0
    }

    /// Advances by one tick and returns that tick's input, or `None` if the move has ended.
    fn next_input(&mut self, physics: &Physics, body: &Body, space: &Space) -> Option<Controls> {
        self.has_left_ground |= !body.is_supported();
        self.elapsed_ticks += 1;
        let is_stalled = body.is_still() && self.elapsed_ticks > STALL_GRACE_TICKS;
        let has_ended = body.is_supported()
            && (self.has_left_ground || self.is_past_edge(body.at) || is_stalled);
        if has_ended || self.elapsed_ticks > JUMP_TIMEOUT_TICKS {
            return None;
        }

        let direction = compute_run_direction(physics, body, self.target_column);
        let mut controls = Controls::moving(direction, false);
        if self.remaining_hold_ticks == 0 {
            return Some(controls);
        }
        if self.waits_for_edge {
            let mut next_body = *body;
            physics.step(&mut next_body, controls, space);
            self.waits_for_edge =
                next_body.grounded && !space.is_move_forbidden(body.at, next_body.at);
        }
        if !self.waits_for_edge && (self.has_left_ground || body.can_press_jump()) {
            controls.jump = true;
            self.remaining_hold_ticks -= 1;
        }
        Some(controls)
    }

    /// Simulates the rest of the move on a copy of `body`, and calls `visit_position` after each
    /// tick. Returns the rest position, or `None` after a forbidden move or a timeout.
    fn simulate_to_rest(
        mut self,
        physics: &Physics,
        body: &Body,
        space: &Space,
        mut visit_position: impl FnMut(Point),
    ) -> Option<Point> {
        let mut body = *body;
        let mut has_ended = false;
        for _ in 0..JUMP_TIMEOUT_TICKS {
            let controls = if has_ended { None } else { self.next_input(physics, &body, space) };
            has_ended = controls.is_none();
            if has_ended && body.is_still() {
                return Some(body.at);
            }
            let previous_position = body.at;
            physics.step(&mut body, controls.unwrap_or_default(), space);
            visit_position(body.at);
            if space.is_move_forbidden(previous_position, body.at) {
                break;
            }
        }
        None
    }

    /// Returns the simulated rest position if it is past the edge, and at most one jump height
    /// below the lower of `body` and `goal`.
    fn find_landing(
        self,
        physics: &Physics,
        body: &Body,
        space: &Space,
        goal: Point,
    ) -> Option<Point> {
        let lowest_row = body.at.y.max(goal.y) + physics.jump_height;
        let landing = self.simulate_to_rest(physics, body, space, |_| ())?;
        (self.is_past_edge(landing) && landing.y <= lowest_row).then_some(landing)
    }
}
