//! The [`Mover`] implementation of the built-in controller, and its search key.
//!
//! The search key packs these fields. A flying body's key is its horizontal velocity bucket alone.
//!
//! | Bits | Grounded | Climbing | Airborne |
//! |---|---|---|---|
//! | 0 | 1 | 1 | 0 |
//! | 1 | Jump held | Jump held | In coyote time |
//! | 2 to 4 | Sub-atom x bucket | Horizontal velocity bucket | Horizontal velocity bucket |
//! | 5 to 15 | Horizontal velocity bucket | 0 | Vertical motion bucket |
//! | 16 and up | 0 | 1 | Air jumps left, and jump held |

use super::capabilities::{Gait, MAX_GAIT_TICKS};
use super::controls::Controls;
use super::mover::{CANDIDATE_INPUTS, FIRST_CLIMB_INPUT, FIRST_RUN_INPUT, Mover};
use super::physics::Physics;
use super::state::Body;
use crate::base::{Atoms, Fixed, Point};
use crate::terrain::Space;

const KEY_SUPPORTED_BIT: u32 = 1;
const KEY_JUMP_HELD_SHIFT: u32 = 1;
const KEY_COYOTE_SHIFT: u32 = 1;
const KEY_SUB_ATOM_SHIFT: u32 = 2;
const KEY_AIR_VELOCITY_SHIFT: u32 = 2;
const KEY_GROUND_VELOCITY_SHIFT: u32 = 5;
const KEY_VERTICAL_MOTION_SHIFT: u32 = 5;
const KEY_AIR_JUMP_SHIFT: u32 = 16;
const KEY_CLIMBING_BIT: u32 = 1 << 16;

/// Horizontal velocity buckets on each side of zero, for a grounded body: 13 in total.
const GROUND_BUCKETS_PER_DIRECTION: f32 = 6.0;
/// Horizontal velocity buckets on each side of zero, for a climbing or airborne body: 5 in total.
const AIR_BUCKETS_PER_DIRECTION: f32 = 2.0;
/// Horizontal velocity buckets on each side of zero, for a flying body: 3 in total.
const FLIGHT_BUCKETS_PER_DIRECTION: f32 = 1.0;
/// The buckets per atom of a grounded body's horizontal sub-atom remainder.
const SUB_ATOM_BUCKETS: i32 = 4;
/// The vertical motion buckets of a falling body. Those of a rising body follow them.
const FALL_BUCKET_COUNT: u32 = 8;
/// A fall at the take-off speed is in this bucket. Buckets follow the square root of the speed, so
/// they are finest near the apex.
const FALL_BUCKET_AT_JUMP_SPEED: f32 = 5.0;
/// The largest remaining rise, in atoms, that the key distinguishes.
const MAX_KEYED_RISE: u32 = 500;
/// Added to the remaining rise, in atoms, so that float error cannot round a whole number down.
const RISE_EPSILON: f32 = 0.01;

impl Mover for Physics {
    type State = Body;

    fn gait(&self) -> Gait {
        let acceleration_ticks = (self.run_speed.0 as u32).div_ceil(self.acceleration.0 as u32);
        Gait {
            hull: self.collider,
            step_height: self.step_height,
            run_speed: self.run_speed,
            acceleration_ticks: acceleration_ticks as u16,
            jump_height: self.jump_height,
            apex_ticks: self.time_to_apex.0 as u16,
            coyote_ticks: self.coyote_ticks.into(),
            air_jumps: self.air_jumps,
            min_move_distance: self.compute_min_move_distance(),
        }
    }

    fn rest(&self, foot_position: Point, space: &Space) -> Body {
        Body::new(foot_position, space)
    }

    #[inline(always)]
    fn advance(&self, body: &mut Body, controls: Controls, space: &Space) {
        self.step(body, controls, space);
    }

    #[inline]
    fn feet(&self, body: &Body) -> Point {
        body.at
    }

    #[inline]
    fn is_supported(&self, body: &Body) -> bool {
        body.is_supported()
    }

    #[inline]
    fn is_still(&self, body: &Body) -> bool {
        body.is_still()
    }

    #[inline]
    fn stops_at(&self, body: &Body, run_direction: i32) -> Atoms {
        if run_direction == 0 {
            self.predict_stop_column(body)
        } else {
            self.predict_stop_column_after_run(body, run_direction)
        }
    }

    #[inline]
    fn key(&self, body: &Body) -> u32 {
        if self.flies() {
            return self.quantize_velocity_x(body, FLIGHT_BUCKETS_PER_DIRECTION);
        }

        let jump_held = u32::from(body.jump_was_held);
        if body.grounded {
            // The remainder is between -1 and 1 atom, so the offset makes the bucket non-negative.
            let bucket_width = Fixed::ATOM.0 / SUB_ATOM_BUCKETS;
            let sub_atom_bucket = (body.remainder.x.0 / bucket_width + SUB_ATOM_BUCKETS) as u32;
            let velocity_bucket = self.quantize_velocity_x(body, GROUND_BUCKETS_PER_DIRECTION);
            return KEY_SUPPORTED_BIT
                | jump_held << KEY_JUMP_HELD_SHIFT
                | sub_atom_bucket << KEY_SUB_ATOM_SHIFT
                | velocity_bucket << KEY_GROUND_VELOCITY_SHIFT;
        }

        let velocity_bucket = self.quantize_velocity_x(body, AIR_BUCKETS_PER_DIRECTION);
        if body.is_climbing_or_flying {
            return KEY_SUPPORTED_BIT
                | jump_held << KEY_JUMP_HELD_SHIFT
                | velocity_bucket << KEY_AIR_VELOCITY_SHIFT
                | KEY_CLIMBING_BIT;
        }

        // With no air jump left, the button cannot start a jump, so it is left out of this field.
        let air_jumps_left = u32::from(self.air_jumps.saturating_sub(body.air_jump_count));
        let air_jump_state = if air_jumps_left > 0 { air_jumps_left << 1 | jump_held } else { 0 };
        u32::from(body.coyote_ticks_left > 0) << KEY_COYOTE_SHIFT
            | velocity_bucket << KEY_AIR_VELOCITY_SHIFT
            | self.quantize_vertical_motion(body) << KEY_VERTICAL_MOTION_SHIFT
            | air_jump_state << KEY_AIR_JUMP_SHIFT
    }

    #[inline]
    fn get_candidate_inputs(&self, body: &Body, space: &Space) -> &[Controls] {
        let is_jump_available = body.is_supported()
            || body.coyote_ticks_left > 0
            || body.air_jump_count < self.air_jumps;
        let can_start_jump = is_jump_available && !body.jump_was_held && !self.flies();
        let can_climb_or_drop = !space.has_only_solid_surfaces()
            && (space.can_climb_or_fly_at(body.at) || space.is_on_platform(body.at));

        let start = if can_start_jump || body.can_cut_jump { 0 } else { FIRST_RUN_INPUT };
        let end = if can_climb_or_drop { CANDIDATE_INPUTS.len() } else { FIRST_CLIMB_INPUT };
        &CANDIDATE_INPUTS[start..end]
    }
}

impl Physics {
    /// Computes [`Gait::min_move_distance`] by running from rest until releasing the input would
    /// stop the body in another column.
    fn compute_min_move_distance(&self) -> Atoms {
        let mut body = Body::default();
        for _ in 0..MAX_GAIT_TICKS {
            let dx = self.accelerate_horizontally(&mut body, 1);
            body.at.x += dx;
            let stop_column = self.predict_stop_column(&body);
            if stop_column > 0 {
                return stop_column;
            }
        }
        0
    }

    /// Maps the horizontal velocity, from `-run_speed` to `run_speed`, to the nearest bucket in
    /// `0..=2 * buckets_per_direction`.
    #[inline(always)]
    fn quantize_velocity_x(&self, body: &Body, buckets_per_direction: f32) -> u32 {
        let run_speed_fraction = body.velocity.x.0 as f32 / self.run_speed.0.max(1) as f32;
        ((run_speed_fraction.clamp(-1.0, 1.0) + 1.0) * buckets_per_direction + 0.5) as u32
    }

    /// Buckets a rising body by the whole atoms that it has left to rise and by whether its jump can
    /// be cut, and a falling body by its speed.
    #[inline(always)]
    fn quantize_vertical_motion(&self, body: &Body) -> u32 {
        let velocity_y = body.velocity.y.0 as f32;
        let gravity = self.gravity.0 as f32;
        let rises_on_next_tick = velocity_y + gravity < 0.0;
        if rises_on_next_tick {
            // rise = velocity² / (2 * gravity), with the velocity taken half a tick ahead.
            let midpoint_velocity = velocity_y + gravity / 2.0;
            let rise_sub_atoms = midpoint_velocity * midpoint_velocity / (2.0 * gravity);
            let rise_atoms =
                (rise_sub_atoms - body.remainder.y.0 as f32) / Fixed::ATOM.0 as f32 + RISE_EPSILON;
            let rise_bucket = (rise_atoms as u32).min(MAX_KEYED_RISE);
            FALL_BUCKET_COUNT + rise_bucket * 2 + u32::from(body.can_cut_jump)
        } else {
            let jump_speed_fraction = velocity_y.max(0.0) / self.jump_speed.0 as f32;
            let scale = FALL_BUCKET_AT_JUMP_SPEED * FALL_BUCKET_AT_JUMP_SPEED;
            ((jump_speed_fraction * scale).sqrt() as u32).min(FALL_BUCKET_COUNT - 1)
        }
    }
}
