//! An actor's hit points.

use serde::{Deserialize, Serialize};

/// The limit of a kind's or a spawn's health.
pub(crate) const MAX_HEALTH: i32 = 1_000_000_000;

/// An actor's remaining hit points. The actor dies when they reach 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Health(pub i32);

impl Health {
    /// Subtracts `damage`, and clamps the result to at least 0, or 1 if `is_immortal`.
    pub(crate) fn apply_damage(&mut self, damage: i32, is_immortal: bool) {
        let min_health = i32::from(is_immortal);
        self.0 = self.0.saturating_sub(damage).max(min_health);
    }

    /// Returns the remaining hit points as a fraction of `max_health`.
    #[inline]
    pub fn to_fraction(self, max_health: MaxHealth) -> f64 {
        f64::from(self.0) / f64::from(max_health.0)
    }

    /// Returns whether no hit points remain.
    pub fn is_depleted(self) -> bool {
        self.0 <= 0
    }
}

/// The hit points of an unhurt actor. Every fraction of health is a fraction of this value, and
/// healing stops at it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct MaxHealth(pub i32);
