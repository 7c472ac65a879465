//! The physics step: jumping, running, gravity and penetration resolution.
//!
//! [`Physics::run_stages`] lists the stages of a tick in order. The stages for platforms, ladders,
//! flight and dashes are in `climb_dash.rs`.

use super::climb_dash::FLIGHT_START_SPEED;
use super::controls::Controls;
use super::physics::{JUMP_CUT_SCALE, Physics};
use super::state::Body;
use crate::base::{AtomRect, Atoms, Fixed, Point};
use crate::terrain::{Space, StepResult};

impl Physics {
    /// Advances `body` by one tick of `controls`, and returns whether it started a jump.
    ///
    /// `space` must have been created for the collider that [`Self::hull`] returns.
    #[inline(always)]
    pub fn step(&self, body: &mut Body, controls: Controls, space: &Space) -> bool {
        // The common case has its own instantiation of `run_stages`, compiled without any test for
        // platforms, ladders, flight or dashes.
        if let Some(solid_space) = space.as_solid_only() {
            let cached_space = solid_space.cache_chunk_at(body.at);
            if !body.is_climbing_or_flying
                && !body.is_dashing()
                && let Some(is_on_solid) = cached_space.probe_solid_ground(body.at)
            {
                return self.run_stages::<true>(body, is_on_solid, controls, &cached_space);
            }
        }
        self.step_general_case(body, controls, space)
    }

    #[inline(never)]
    fn step_general_case(&self, body: &mut Body, controls: Controls, space: &Space) -> bool {
        let cached_space = space.cache_chunk_at(body.at);
        if let Some(is_on_solid) = cached_space.probe_solid_ground(body.at) {
            return self.run_stages::<false>(body, is_on_solid, controls, &cached_space);
        }
        self.resolve_penetration(body, controls, *space);
        false
    }

    /// Runs one tick for a body that does not overlap terrain, and returns whether it started a jump.
    ///
    /// `SOLID_ONLY` asserts that `space` has only solid surfaces, and that `body` is not climbing,
    /// flying or dashing.
    #[inline(always)]
    fn run_stages<const SOLID_ONLY: bool>(
        &self,
        body: &mut Body,
        is_on_solid: bool,
        controls: Controls,
        space: &Space,
    ) -> bool {
        // Ground contact is recomputed, since the terrain may have been carved since the last tick.
        body.grounded = is_on_solid && body.velocity.y >= Fixed::ZERO;
        if !SOLID_ONLY {
            if body.is_dashing() {
                self.advance_dash(body, controls, space);
                return false;
            }
            self.update_platform_and_climb_state(body, controls, space);
        }

        let is_supported = body.grounded || (!SOLID_ONLY && body.is_climbing_or_flying);
        let started_jump = self.update_jump(body, controls.jump, is_supported);

        self.move_horizontally::<SOLID_ONLY>(body, controls.run, space);

        if !SOLID_ONLY && body.is_climbing_or_flying {
            self.climb_vertically(body, controls.climb, space);
        } else {
            let drops_through_platforms = !SOLID_ONLY && controls.climb > 0;
            self.move_under_gravity(body, drops_through_platforms, space);
        }
        started_jump
    }

    /// Updates the coyote and buffer timers, and starts or cuts a jump. Returns whether a jump started.
    #[inline(always)]
    fn update_jump(&self, body: &mut Body, is_jump_held: bool, is_supported: bool) -> bool {
        let is_new_press = is_jump_held && !body.jump_was_held;
        body.jump_was_held = is_jump_held;

        let mut is_jump_allowed = true;
        if is_supported {
            body.coyote_ticks_left = self.coyote_ticks;
            body.air_jump_count = 0;
        } else if body.coyote_ticks_left > 0 {
            body.coyote_ticks_left -= 1;
            body.air_jump_count = 0;
        } else {
            // An air jump needs a new press, so a buffered input never uses one up.
            is_jump_allowed = is_new_press && body.air_jump_count < self.air_jumps;
            body.air_jump_count += u8::from(is_jump_allowed);
        }

        // Fast path: most ticks have no jump input and no jump in progress.
        if !is_jump_held && !body.can_cut_jump && body.jump_buffer_ticks_left == 0 {
            return false;
        }

        let is_jump_requested = is_new_press || body.jump_buffer_ticks_left > 0;
        body.jump_buffer_ticks_left = if is_new_press {
            self.jump_buffer_ticks
        } else {
            body.jump_buffer_ticks_left.saturating_sub(1)
        };
        if is_jump_requested && is_jump_allowed && self.jump_height > 0 {
            self.start_jump(body);
            return true;
        }

        body.can_cut_jump &= body.velocity.y < Fixed::ZERO;
        if body.can_cut_jump && !is_jump_held {
            let cut_velocity = i64::from(body.velocity.y.0) * self.jump_cut / JUMP_CUT_SCALE;
            body.velocity.y = Fixed(cut_velocity as i32);
            body.can_cut_jump = false;
        }
        false
    }

    #[inline(always)]
    fn start_jump(&self, body: &mut Body) {
        body.velocity.y = -self.jump_speed;
        body.remainder.y = Fixed::ZERO;
        body.coyote_ticks_left = 0;
        body.jump_buffer_ticks_left = 0;
        body.grounded = false;
        body.is_climbing_or_flying = false;
        body.can_cut_jump = true;
    }

    /// Accelerates toward `direction` (-1, 0 or 1), and returns the signed number of columns to move.
    #[inline]
    pub(super) fn accelerate_horizontally(&self, body: &mut Body, direction: i32) -> Atoms {
        let mut target_velocity = self.run_speed * direction;
        if self.needs_start_tick(self.acceleration.min(self.run_speed))
            && body.velocity.x == Fixed::ZERO
        {
            target_velocity = FLIGHT_START_SPEED * direction;
        }
        body.velocity.x = body.velocity.x.move_toward(target_velocity, self.acceleration);
        if body.velocity.x == Fixed::ZERO {
            body.remainder.x = Fixed::ZERO;
        }
        body.remainder.x += body.velocity.x;
        body.remainder.x.take_whole_atoms()
    }

    /// Moves one column at a time, so that speed causes no tunnelling and does not affect which
    /// slopes are walkable.
    #[inline(always)]
    fn move_horizontally<const SOLID_ONLY: bool>(
        &self,
        body: &mut Body,
        run_input: i8,
        space: &Space,
    ) {
        let dx = self.accelerate_horizontally(body, run_input.clamp(-1, 1).into());
        let direction = if dx < 0 { -1 } else { 1 };
        for _ in 0..dx.abs() {
            let adjacent_position = body.at + Point::new(direction, 0);
            let step_result = if body.grounded && SOLID_ONLY {
                space.step_along_solid_ground(body.at, direction, self.step_height)
            } else if body.grounded {
                space.step_along_ground(body.at, direction, self.step_height)
            } else if space.fits(adjacent_position) {
                // Moving through the air has the same effect as walking off a ledge.
                StepResult::Ledge
            } else {
                StepResult::Blocked
            };
            match step_result {
                StepResult::Moved(next_position) => body.at = next_position,
                StepResult::Ledge => {
                    body.at = adjacent_position;
                    body.grounded = false;
                }
                StepResult::Blocked => {
                    body.stop_horizontal_motion();
                    return;
                }
            }
        }
    }

    /// Applies gravity and moves vertically. Contact with a floor or ceiling stops vertical motion.
    #[inline(always)]
    fn move_under_gravity(&self, body: &mut Body, drops_through_platforms: bool, space: &Space) {
        if body.grounded {
            body.stop_vertical_motion();
            return;
        }

        body.velocity.y = (body.velocity.y + self.gravity).min(self.max_fall_speed);
        body.remainder.y += body.velocity.y;
        let dy = body.remainder.y.take_whole_atoms();

        if body.velocity.y < Fixed::ZERO {
            let clearance = space.measure_clearance_above(body.at, -dy);
            body.at.y -= clearance;
            let hit_ceiling = clearance != -dy;
            if hit_ceiling {
                body.stop_vertical_motion();
            }
        } else {
            // The extra row detects a floor directly below the end of the move.
            let clearance = space.measure_clearance_below(body.at, dy + 1);
            body.at.y += clearance.min(dy);
            // A body that is dropping keeps its speed, and passes the platform on the next tick.
            body.grounded = clearance <= dy
                && !(drops_through_platforms && space.fits(body.at + Point::new(0, 1)));
            if body.grounded {
                body.stop_vertical_motion();
            }
        }
    }

    /// Moves a body that overlaps terrain to the nearest free position, and stops it.
    ///
    /// The box at that position must overlap or share an edge with the current box, so the body
    /// never passes through a wall. With no such position, it stays until the terrain is removed.
    #[cold]
    fn resolve_penetration(&self, body: &mut Body, controls: Controls, space: Space) {
        let width = self.size().width();
        let height = self.size().height();
        let start = body.at;
        let touches_current_box = |position: &Point| {
            (position.x - start.x).abs() < width || (position.y - start.y).abs() < height
        };
        let resolved_position = space
            .iter_free_positions(AtomRect::from_atom(start).grown(width, height))
            .filter(touches_current_box)
            .min_by_key(|position| (position.distance_squared(start), position.y))
            .unwrap_or(start);
        *body = Body { jump_was_held: controls.jump, ..Body::new(resolved_position, &space) };
    }
}
