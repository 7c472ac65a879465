//! The `[difficulties.NAME]` table.

use indexmap::IndexMap;
use serde::Deserialize;

use crate::base::Ticks;
use crate::base::validation::{deserialize_f64, deserialize_seconds};

/// The adjustments that one difficulty applies to every kind that is not a player.
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct DifficultyTable {
    /// Multiplies the reaction time.
    #[serde(rename = "reaction", deserialize_with = "deserialize_f64::<0, 10, _>")]
    pub reaction_factor: f64,
    /// Multiplies the aim error.
    #[serde(rename = "miss", deserialize_with = "deserialize_f64::<0, 10, _>")]
    pub miss_factor: f64,
    /// Multiplies the speed of projectiles.
    #[serde(rename = "projectile_speed", deserialize_with = "deserialize_f64::<0, 4, _>")]
    pub projectile_speed_factor: f64,
    /// The number of attack tokens of each type. A type with no entry is unlimited.
    #[serde(rename = "tokens")]
    pub token_counts: IndexMap<String, u16>,
    /// The delay after which dead enemies revive; 0 disables revival.
    #[serde(deserialize_with = "deserialize_seconds")]
    pub rise_after: Ticks,
}

impl Default for DifficultyTable {
    fn default() -> Self {
        Self {
            reaction_factor: 1.0,
            miss_factor: 1.0,
            projectile_speed_factor: 1.0,
            token_counts: IndexMap::new(),
            rise_after: Ticks(0),
        }
    }
}
