//! The stages of the physics step for one-way platforms, ladders, flight and dashes.

use std::iter::repeat_n;

use super::controls::Controls;
use super::physics::Physics;
use super::state::Body;
use crate::base::{Fixed, FixedVec2, Point};
use crate::terrain::{Space, StepResult};

/// The highest speed that a flying body reaches in one tick from rest: 2 atoms per tick. Inputs are
/// on or off, so with no limit the shortest move would be a whole tick at full speed, and most
/// positions would be impossible to stop at.
const MAX_INSTANT_FLIGHT_SPEED: Fixed = Fixed(2 * Fixed::ATOM.0);
/// The speed on the first tick of a flying body that would exceed [`MAX_INSTANT_FLIGHT_SPEED`].
pub(super) const FLIGHT_START_SPEED: Fixed = Fixed::ATOM;

impl Physics {
    /// Decides whether the body stands on a platform, drops through it, or climbs or flies.
    #[inline(always)]
    pub(super) fn update_platform_and_climb_state(
        &self,
        body: &mut Body,
        controls: Controls,
        space: &Space,
    ) {
        let was_supported = body.is_supported();
        let is_down_held = controls.climb > 0;

        // `move_under_gravity` lands a falling body, so one is handled here only if it is dropping.
        let needs_platform_test =
            body.velocity.y == Fixed::ZERO || (body.velocity.y > Fixed::ZERO && is_down_held);
        if !body.grounded && needs_platform_test && space.is_on_platform(body.at) {
            if is_down_held {
                // The body moves a whole row, so that one tick of input is enough to drop through.
                body.at.y += 1;
                body.coyote_ticks_left = 0;
            } else {
                body.grounded = true;
            }
        }

        let is_climb_requested = if self.flies() {
            true
        } else if body.can_cut_jump {
            // Holding up during a jump from a ladder must not cancel the jump.
            false
        } else {
            match controls.climb {
                ..0 => true,
                0 => body.is_climbing_or_flying && !body.grounded,
                1.. => !body.grounded,
            }
        };
        body.is_climbing_or_flying = is_climb_requested && space.can_climb_or_fly_at(body.at);
        body.grounded &= !body.is_climbing_or_flying;

        let grabbed_ladder = body.is_climbing_or_flying && !was_supported && !self.flies();
        if grabbed_ladder {
            body.stop_vertical_motion();
        }
    }

    /// Returns whether the body flies, and would reach `first_tick_speed` too abruptly to stop near
    /// a goal. It then moves at [`FLIGHT_START_SPEED`] on the first tick.
    #[inline(always)]
    pub(super) fn needs_start_tick(&self, first_tick_speed: Fixed) -> bool {
        self.flies() && first_tick_speed > MAX_INSTANT_FLIGHT_SPEED
    }

    /// Returns the vertical velocity of a climbing or flying `body` after one more tick of input in
    /// `direction` (-1, 0 or 1), ignoring knockback.
    pub(super) fn compute_climb_velocity(&self, body: &Body, direction: i32) -> Fixed {
        let is_starting = body.velocity.y.0.signum() != direction;
        if is_starting && self.needs_start_tick(self.climb_speed) {
            FLIGHT_START_SPEED * direction
        } else {
            self.climb_speed * direction
        }
    }

    /// Moves a climbing or flying body up or down. The vertical velocity changes instantly, except
    /// that a knockback faster than `climb_speed` decays at the horizontal acceleration.
    #[inline(never)]
    pub(super) fn climb_vertically(&self, body: &mut Body, climb_input: i8, space: &Space) {
        let target_velocity = self.compute_climb_velocity(body, climb_input.signum().into());
        let is_knocked_back = body.velocity.y.max(-body.velocity.y) > self.climb_speed;
        body.velocity.y = if is_knocked_back {
            body.velocity.y.move_toward(target_velocity, self.acceleration)
        } else {
            target_velocity
        };
        if body.velocity.y == Fixed::ZERO {
            body.remainder.y = Fixed::ZERO;
        }
        body.remainder.y += body.velocity.y;

        let dy = body.remainder.y.take_whole_atoms();
        let unit_step = Point::new(0, body.velocity.y.0.signum());
        for _ in 0..dy.abs() {
            if !space.can_climb_or_fly_at(body.at) || !space.fits(body.at + unit_step) {
                break;
            }
            body.at = body.at + unit_step;
        }

        body.is_climbing_or_flying = space.can_climb_or_fly_at(body.at);
        if !body.is_climbing_or_flying || !space.fits(body.at + unit_step) {
            body.stop_vertical_motion();
        }
        body.grounded = body.velocity.y == Fixed::ZERO && space.is_on_ground(body.at);
        body.is_climbing_or_flying &= !body.grounded;
    }

    /// Advances a dash by one tick. A dash crosses gaps and climbs steps. Any other collision ends
    /// it and stops the body.
    #[cold]
    pub(super) fn advance_dash(&self, body: &mut Body, controls: Controls, space: &Space) {
        debug_assert!(body.is_dashing(), "the body has no dash in progress");
        body.dash_ticks_left -= 1;
        body.jump_was_held = controls.jump;
        body.coyote_ticks_left = 0;

        body.remainder += body.velocity;
        let dx = body.remainder.x.take_whole_atoms();
        let dy = body.remainder.y.take_whole_atoms();
        let horizontal_steps = repeat_n(Point::new(dx.signum(), 0), dx.unsigned_abs() as usize);
        let vertical_steps = repeat_n(Point::new(0, dy.signum()), dy.unsigned_abs() as usize);
        for unit_step in horizontal_steps.chain(vertical_steps) {
            if space.fits(body.at + unit_step) {
                body.at = body.at + unit_step;
            } else if unit_step.x != 0
                && let StepResult::Moved(next_position) =
                    space.step_along_ground(body.at, unit_step.x, self.step_height)
            {
                body.at = next_position;
            } else {
                body.dash_ticks_left = 0;
                body.stop_horizontal_motion();
                body.stop_vertical_motion();
                break;
            }
        }

        if !body.is_dashing() {
            let exit_velocity_x = body.velocity.x.clamp(-self.run_speed, self.run_speed);
            body.velocity = FixedVec2 { x: exit_velocity_x, y: Fixed::ZERO };
        }
        body.grounded = space.is_on_ground(body.at);
        body.is_climbing_or_flying = self.flies() && !body.grounded;
    }
}
