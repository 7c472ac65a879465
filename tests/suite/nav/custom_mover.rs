//! Runs the planner with a floating-point character controller that shares no code with `Physics`.

use quarry2d::base::{Fixed, Point, Size};
use quarry2d::body::{Controls, Gait, Mover};
use quarry2d::nav::{Follower, Planner, Status};
use quarry2d::terrain::Space;

use crate::support::load_scenario;

/// The vertical velocity at take-off, in atoms per tick.
const JUMP_VELOCITY: f32 = -2.45;

/// The downward acceleration, in atoms per tick squared.
const GRAVITY: f32 = 0.1;

/// A controller with one run speed, a fixed jump height, no step-up and no coyote time.
#[derive(Clone, PartialEq)]
struct FloatMover;

#[derive(Clone, Copy, PartialEq)]
struct FloatState {
    position: Point,
    /// The horizontal distance moved on the last tick, in atoms: -1, 0 or 1.
    velocity_x: i32,
    /// The vertical velocity in atoms per tick. Positive is down.
    velocity_y: f32,
    /// The fraction of an atom of vertical motion that is not yet in `position`.
    remainder_y: f32,
    is_supported: bool,
}

impl FloatState {
    /// Moves by `offset` if the collider fits there, and returns whether it moved.
    fn try_move(&mut self, offset: Point, space: &Space) -> bool {
        let fits = space.fits(self.position + offset);
        if fits {
            self.position = self.position + offset;
        }
        fits
    }
}

impl Mover for FloatMover {
    type State = FloatState;

    fn gait(&self) -> Gait {
        Gait {
            hull: Size::new(4, 6).into(),
            air_jumps: 0,
            step_height: 0,
            run_speed: Fixed::ATOM,
            acceleration_ticks: 1,
            jump_height: 30,
            apex_ticks: 25,
            coyote_ticks: 0,
            min_move_distance: 1,
        }
    }

    fn rest(&self, position: Point, _: &Space) -> FloatState {
        FloatState {
            position,
            velocity_x: 0,
            velocity_y: 0.0,
            remainder_y: 0.0,
            is_supported: true,
        }
    }

    fn advance(&self, state: &mut FloatState, controls: Controls, space: &Space) {
        let run = i32::from(controls.run);
        let has_moved = state.try_move(Point::new(run, 0), space);
        state.velocity_x = if has_moved { run } else { 0 };

        if controls.jump && state.is_supported {
            state.velocity_y = JUMP_VELOCITY;
        } else {
            state.velocity_y += GRAVITY;
        }
        state.remainder_y += state.velocity_y;
        let row_delta = state.remainder_y as i32;
        state.remainder_y = state.remainder_y.fract();

        let mut is_blocked = false;
        for _ in 0..row_delta.abs() {
            if !state.try_move(Point::new(0, row_delta.signum()), space) {
                is_blocked = true;
                break;
            }
        }

        state.is_supported = state.velocity_y >= 0.0 && space.is_supported(state.position);
        if is_blocked || state.is_supported {
            state.velocity_y = 0.0;
            state.remainder_y = 0.0;
        }
    }

    fn feet(&self, state: &FloatState) -> Point {
        state.position
    }

    fn is_supported(&self, state: &FloatState) -> bool {
        state.is_supported
    }

    fn is_still(&self, state: &FloatState) -> bool {
        state.is_supported && state.velocity_x == 0
    }

    fn stops_at(&self, state: &FloatState, run: i32) -> i32 {
        state.position.x + run
    }

    fn key(&self, state: &FloatState) -> u32 {
        // Quantises to a quarter of an atom per tick. The offset keeps upward velocities positive.
        (state.velocity_y * 4.0 + 20.0) as u32
    }

    fn get_candidate_inputs(&self, _: &FloatState, _: &Space) -> &[Controls] {
        const {
            &[
                Controls::moving(1, true),
                Controls::moving(-1, true),
                Controls::moving(1, false),
                Controls::moving(-1, false),
                Controls::moving(0, false),
            ]
        }
    }
}

#[test]
fn follower_reaches_goals_with_a_custom_mover() {
    for name in ["planner/overhang", "planner/drop-under", "reflex/gap", "reflex/wall"] {
        let setup = load_scenario(name).setup;
        let spawn = &setup.cast[0];
        let space = setup.terrain.space(FloatMover.gait().hull);
        let mut planner = Planner::default();
        let mut follower = Follower::default();
        let mut state = FloatMover.rest(spawn.at, &space);
        for _ in 0..400 {
            let controls = follower.steer(&mut planner, &FloatMover, &state, &space, spawn.goal);
            planner.think(&setup.terrain);
            FloatMover.advance(&mut state, controls, &space);
        }
        assert_eq!(follower.status(), Status::Arrived, "{name}");
        assert_eq!(Some(state.position), spawn.goal, "{name}");
    }
}
