//! Settings for an enemy's senses, and for the stimuli that a player emits.

use serde::Deserialize;

use crate::base::validation::{MAX_SECONDS, define_limits};
use crate::base::{ActorId, Atoms, Fixed, Ticks};
use crate::combat::MAX_NOISE_RANGE;

pub(crate) const MAX_SIGHT_RANGE: Atoms = 100_000;
pub(crate) const MAX_CONE_DEGREES: i32 = 360;

/// Sight and hearing settings: a kind's `senses` table.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PerceptionConfig {
    /// The sight range: 0 to 100,000 atoms.
    #[serde(deserialize_with = "deserialize_perception::sight")]
    pub sight: Atoms,
    /// The full angle of the view cone: 0 to 360 degrees. An alert agent sees in all directions.
    #[serde(deserialize_with = "deserialize_perception::cone")]
    pub cone: f64,
    /// The radius within which the agent also sees outside its view cone: 0 to 100,000 atoms.
    #[serde(deserialize_with = "deserialize_perception::arms_length")]
    pub arms_length: Atoms,
    /// The interval between sight checks: 0 to 3,600 seconds. A longer interval costs less CPU
    /// time, and delays reactions.
    #[serde(deserialize_with = "deserialize_perception::look_every")]
    pub look_every: Ticks,
    /// Whether the agent hears noises.
    pub hears: bool,
}

define_limits!(PerceptionConfig, mod deserialize_perception {
    sight: 0..=MAX_SIGHT_RANGE,
    cone: 0..=MAX_CONE_DEGREES,
    arms_length: 0..=MAX_SIGHT_RANGE,
    look_every: 0..=MAX_SECONDS,
});

impl Default for PerceptionConfig {
    fn default() -> Self {
        Self {
            sight: 260,
            cone: 180.0,
            arms_length: 16,
            look_every: Ticks::from_seconds(0.1),
            hears: true,
        }
    }
}

impl PerceptionConfig {
    /// Returns the tick of `actor`'s first scheduled sight check at or after `now`. Checks are
    /// staggered by id, to spread their cost over ticks.
    #[inline]
    pub(crate) fn get_next_sight_tick(&self, actor: ActorId, now: Ticks) -> Ticks {
        let interval = self.look_every.0.max(1);
        let phase = now.0.wrapping_add(actor.0) % interval;
        now + Ticks(if phase == 0 { 0 } else { interval - phase })
    }
}

/// The breadcrumbs and landing noise that a player emits: a kind's `tracks` table.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StimulusConfig {
    /// The lifetime of a breadcrumb: 0 to 3,600 seconds.
    #[serde(deserialize_with = "deserialize_stimulus::trail")]
    pub trail: Ticks,
    /// The fall speed above which a landing makes a noise: 0 to 6,000 atoms per second.
    #[serde(deserialize_with = "deserialize_stimulus::hard_landing")]
    pub hard_landing: Fixed,
    /// The range of a landing's noise: 0 to 10,000 atoms.
    #[serde(deserialize_with = "deserialize_stimulus::landing_noise")]
    pub landing_noise: Atoms,
}

define_limits!(StimulusConfig, mod deserialize_stimulus {
    trail: 0..=MAX_SECONDS,
    hard_landing: 0..=6000,
    landing_noise: 0..=MAX_NOISE_RANGE,
});

impl Default for StimulusConfig {
    fn default() -> Self {
        Self {
            trail: Ticks::from_seconds(6.0),
            hard_landing: Fixed::from_atoms_per_second(220.0),
            landing_noise: 120,
        }
    }
}
