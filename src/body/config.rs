//! Movement parameters in the units that level files use, and their limits.

use serde::{Deserialize, Serialize};

use crate::base::validation::define_limits;
use crate::base::{Atoms, Seconds};
use crate::terrain::Space;

/// The limit of [`Movement::run_speed`], in atoms per second.
pub(crate) const MAX_RUN_SPEED: i32 = 3000;
/// The limit of [`Movement::max_fall_speed`], in atoms per second.
const MAX_FALL_SPEED: i32 = 6000;
/// The limit of [`Movement::climb_speed`], in atoms per second.
const MAX_CLIMB_SPEED: i32 = 240;
/// The limit of [`Movement::time_to_full_speed`].
pub(super) const MAX_ACCELERATION_SECONDS: i32 = 4;
/// The limit of [`Movement::time_to_apex`].
pub(super) const MAX_APEX_SECONDS: i32 = 2;
/// The limit of [`Movement::coyote_time`] and [`Movement::jump_buffer`].
pub(super) const MAX_JUMP_GRACE_SECONDS: i32 = 1;
/// The limit of [`Movement::jump_height`].
pub(crate) const MAX_JUMP_HEIGHT: Atoms = 1000;
/// The limit of [`Movement::air_jumps`].
pub(crate) const MAX_AIR_JUMPS: i32 = 3;

/// The movement parameters of a kind, in atoms and seconds.
///
/// Deserialization rejects values outside the ranges below. [`Physics::new`](super::Physics::new)
/// converts the parameters for the physics step.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Movement {
    /// The top horizontal speed, from 0 to 3,000 atoms per second.
    #[serde(deserialize_with = "deserialize_movement::run_speed")]
    pub run_speed: f64,
    /// The time to accelerate from rest to `run_speed` or to stop again, on the ground and in the
    /// air, from 0 to 4 seconds. A longer time feels slippery.
    #[serde(deserialize_with = "deserialize_movement::time_to_full_speed")]
    pub time_to_full_speed: Seconds,
    /// The exact height of a jump with the button held, from 0 to 1,000 atoms. Zero disables jumps.
    #[serde(deserialize_with = "deserialize_movement::jump_height")]
    pub jump_height: Atoms,
    /// The time from take-off to the top of a full jump, from 0 to 2 seconds. Together with
    /// `jump_height` it determines gravity. A longer time feels floaty.
    #[serde(deserialize_with = "deserialize_movement::time_to_apex")]
    pub time_to_apex: Seconds,
    /// The fraction of its upward speed that a jump keeps when the button is released, from 0 to 1.
    #[serde(deserialize_with = "deserialize_movement::jump_cut")]
    pub jump_cut: f64,
    /// The terminal velocity, from 1 to 6,000 atoms per second.
    #[serde(deserialize_with = "deserialize_movement::max_fall_speed")]
    pub max_fall_speed: f64,
    /// The maximum height that the body steps up or snaps down per column, from 0 to 24 atoms.
    #[serde(deserialize_with = "deserialize_movement::step_height")]
    pub step_height: Atoms,
    /// The time after leaving a ledge in which a jump is still allowed, from 0 to 1 second.
    #[serde(deserialize_with = "deserialize_movement::coyote_time")]
    pub coyote_time: Seconds,
    /// The time before landing in which a jump input is buffered, from 0 to 1 second.
    #[serde(deserialize_with = "deserialize_movement::jump_buffer")]
    pub jump_buffer: Seconds,
    /// The number of extra jumps allowed before landing, from 0 to 3.
    #[serde(deserialize_with = "deserialize_movement::air_jumps")]
    pub air_jumps: i32,
    /// The vertical speed on a ladder or in flight, from 0 to 240 atoms per second. Zero disables
    /// climbing.
    #[serde(deserialize_with = "deserialize_movement::climb_speed")]
    pub climb_speed: f64,
    /// Whether the body flies. A flying body can climb anywhere, and neither falls nor jumps.
    pub flies: bool,
}

define_limits!(Movement, mod deserialize_movement {
    run_speed: 0..=MAX_RUN_SPEED,
    time_to_full_speed: 0..=MAX_ACCELERATION_SECONDS,
    jump_height: 0..=MAX_JUMP_HEIGHT,
    time_to_apex: 0..=MAX_APEX_SECONDS,
    jump_cut: 0..=1,
    max_fall_speed: 1..=MAX_FALL_SPEED,
    step_height: 0..=Space::STEP_LIMIT,
    coyote_time: 0..=MAX_JUMP_GRACE_SECONDS,
    jump_buffer: 0..=MAX_JUMP_GRACE_SECONDS,
    air_jumps: 0..=MAX_AIR_JUMPS,
    climb_speed: 0..=MAX_CLIMB_SPEED,
});

impl Default for Movement {
    fn default() -> Self {
        Self {
            run_speed: 90.0,
            time_to_full_speed: 0.1,
            jump_height: 28,
            time_to_apex: 0.333,
            jump_cut: 0.5,
            max_fall_speed: 300.0,
            step_height: 3,
            coyote_time: 0.1,
            jump_buffer: 0.1,
            air_jumps: 0,
            climb_speed: 60.0,
            flies: false,
        }
    }
}
