//! Settings for memory timeouts and reaction delays.

use serde::Deserialize;

use crate::base::validation::{MAX_SECONDS, define_limits};
use crate::base::{Atoms, Ticks};

/// Memory timeouts and reaction delays: a kind's `memory` table.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MemoryConfig {
    /// The time for which a target stays tracked while out of view, before the agent searches or
    /// selects another target: 0 to 3,600 seconds.
    #[serde(deserialize_with = "deserialize_memory::patience")]
    pub patience: Ticks,
    /// The age at which a target estimate expires: 0 to 3,600 seconds.
    #[serde(deserialize_with = "deserialize_memory::forget_after")]
    pub forget_after: Ticks,
    /// The duration of the search after the agent reaches the estimated position: 0 to 3,600
    /// seconds.
    #[serde(deserialize_with = "deserialize_memory::search_time")]
    pub search_time: Ticks,
    /// The delay from acquiring a target to the first wind-up: 0 to 3,600 seconds.
    #[serde(deserialize_with = "deserialize_memory::reaction")]
    pub reaction: Ticks,
    /// The delay before an agent with no target accepts an ally's estimate: 0 to 3,600 seconds.
    #[serde(deserialize_with = "deserialize_memory::alarm_delay")]
    pub alarm_delay: Ticks,
    /// A visible player within this distance ends the agent's infighting: 0 to 10,000 atoms.
    #[serde(deserialize_with = "deserialize_memory::attention")]
    pub attention: Atoms,
}

define_limits!(MemoryConfig, mod deserialize_memory {
    patience: 0..=MAX_SECONDS,
    forget_after: 0..=MAX_SECONDS,
    search_time: 0..=MAX_SECONDS,
    reaction: 0..=MAX_SECONDS,
    alarm_delay: 0..=MAX_SECONDS,
    attention: 0..=10_000,
});

impl Default for MemoryConfig {
    fn default() -> Self {
        Self {
            patience: Ticks::from_seconds(0.5),
            forget_after: Ticks::from_seconds(12.0),
            search_time: Ticks::from_seconds(3.0),
            reaction: Ticks::from_seconds(0.25),
            alarm_delay: Ticks::from_seconds(0.4),
            attention: 30,
        }
    }
}
