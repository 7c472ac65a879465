//! The speed and jump limits of a character controller, as the planner uses them.

use serde::{Deserialize, Serialize};

use super::config::{MAX_AIR_JUMPS, MAX_JUMP_HEIGHT};
use super::state::Body;
use crate::base::{Atoms, Fixed};
use crate::terrain::{Collider, Space};

/// The limit of every duration in a [`Gait`], and the length of each simulation that measures one.
pub(super) const MAX_GAIT_TICKS: u16 = 600;
/// The limit of [`Gait::min_move_distance`].
const MIN_MOVE_DISTANCE_LIMIT: Atoms = 100;
/// Ticks at top speed that a braking distance allows for reaction time and rounding.
const BRAKING_MARGIN_TICKS: u16 = 2;

/// The movement capabilities of a [`Mover`](super::Mover), from which the planner derives its
/// candidate maneuvers. The planner clamps each field to the range given here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Gait {
    /// The collider, which includes the box size and the climb mode.
    pub hull: Collider,
    /// The maximum height that the mover steps up or down per column, from 0 to 24 atoms.
    pub step_height: Atoms,
    /// The top horizontal speed, from 0 to 100 atoms per tick.
    pub run_speed: Fixed,
    /// The time from rest to `run_speed`, from 0 to 600 ticks.
    #[serde(rename = "spin_up")]
    pub acceleration_ticks: u16,
    /// The height of a jump with the button held, from 0 to 1,000 atoms.
    pub jump_height: Atoms,
    /// The time from take-off to the top of that jump, from 1 to 600 ticks.
    #[serde(rename = "apex")]
    pub apex_ticks: u16,
    /// The time after leaving a ledge in which a jump is still allowed, from 0 to 600 ticks.
    #[serde(rename = "coyote")]
    pub coyote_ticks: u16,
    /// The number of extra jumps allowed before landing, from 0 to 3.
    pub air_jumps: u8,
    /// The shortest horizontal move from rest to rest, from 0 to 100 atoms. It is 1 for most movers,
    /// and 0 for a mover that cannot run.
    #[serde(rename = "stop_spacing")]
    pub min_move_distance: Atoms,
}

impl Gait {
    /// Clamps each field to its documented range.
    pub(crate) fn clamp_to_limits(self) -> Self {
        Self {
            hull: self.hull,
            step_height: self.step_height.clamp(0, Space::STEP_LIMIT),
            run_speed: self.run_speed.clamp(Fixed::ZERO, Body::SPEED_LIMIT),
            acceleration_ticks: self.acceleration_ticks.min(MAX_GAIT_TICKS),
            jump_height: self.jump_height.clamp(0, MAX_JUMP_HEIGHT),
            apex_ticks: self.apex_ticks.clamp(1, MAX_GAIT_TICKS),
            coyote_ticks: self.coyote_ticks.min(MAX_GAIT_TICKS),
            air_jumps: self.air_jumps.min(MAX_AIR_JUMPS as u8),
            min_move_distance: self.min_move_distance.clamp(0, MIN_MOVE_DISTANCE_LIMIT),
        }
    }

    /// Returns the distance covered in `tick_count` ticks at top speed, rounded down.
    pub(crate) fn compute_run_distance(&self, tick_count: u16) -> Atoms {
        (i64::from(self.run_speed.0) * i64::from(tick_count) / i64::from(Fixed::ATOM.0)) as Atoms
    }

    /// Returns an upper bound on the distance to stop from top speed, when braking starts one tick
    /// from now.
    pub(crate) fn compute_braking_distance(&self) -> Atoms {
        // Uniform deceleration covers half the distance that top speed would in the same time.
        self.compute_run_distance(self.acceleration_ticks / 2 + BRAKING_MARGIN_TICKS) + 1
    }
}
