//! Death settings, corpses and health pickups. Corpses and pickups have no collision.

use serde::{Deserialize, Serialize};

use super::team::TeamId;
use crate::base::validation::define_limits;
use crate::base::{ActorId, Atoms, Facing, Point, Ticks};

/// The effects of an actor's death: a kind's `death` table.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DeathConfig {
    /// The overkill damage at which the body bursts and leaves no corpse: 0 to 1,000,000,000.
    /// 0 disables bursting.
    #[serde(deserialize_with = "deserialize_death::burst")]
    pub burst: i32,
    /// The radius of the crater carved at the death position: 0 to 1,000 atoms.
    #[serde(deserialize_with = "deserialize_death::crater")]
    pub crater: Atoms,
    /// The hit points dropped for a player at full health: 0 to 1,000,000.
    #[serde(deserialize_with = "deserialize_death::drop")]
    pub drop: i32,
    /// The probability of a drop: 0 to 1. A kill by a finisher always drops.
    #[serde(deserialize_with = "deserialize_death::drop_chance")]
    pub drop_chance: f64,
    /// The multiplier on `drop` for a player at zero health: 1 to 100. It falls linearly to 1 at
    /// full health.
    #[serde(deserialize_with = "deserialize_death::mercy")]
    pub mercy: f64,
}

define_limits!(DeathConfig, mod deserialize_death {
    burst: 0..=1_000_000_000,
    crater: 0..=1000,
    drop: 0..=1_000_000,
    drop_chance: 0..=1,
    mercy: 1..=100,
});

impl Default for DeathConfig {
    fn default() -> Self {
        Self { burst: 0, crater: 0, drop: 0, drop_chance: 0.15, mercy: 3.0 }
    }
}

impl DeathConfig {
    /// Returns the hit points to drop for a player who has `health_fraction` of full health.
    pub(crate) fn compute_health_drop(&self, health_fraction: f64) -> i32 {
        let missing_fraction = 1.0 - health_fraction.min(1.0);
        let multiplier = 1.0 + (self.mercy - 1.0) * missing_fraction;
        (f64::from(self.drop) * multiplier).round() as i32
    }
}

/// The body of a dead actor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Corpse {
    /// The actor that died.
    pub actor: ActorId,
    /// The actor's team.
    #[serde(rename = "side")]
    pub team: TeamId,
    /// The bottom centre of the corpse, in atoms.
    #[serde(rename = "at")]
    pub position: Point,
    /// The direction that the actor faced when it died.
    pub facing: Facing,
    /// The tick on which the actor died.
    #[serde(rename = "since")]
    pub died_at: Ticks,
}

/// A health pickup, which a player collects on contact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Pickup {
    /// The bottom centre of the pickup, in atoms.
    #[serde(rename = "at")]
    pub position: Point,
    /// The hit points that the pickup restores.
    pub health: i32,
    /// The tick on which the pickup was dropped.
    #[serde(rename = "since")]
    pub dropped_at: Ticks,
}
