//! Attacks, and the damage events that they cause.

use serde::{Deserialize, Serialize};

use super::team::TeamId;
use crate::base::{ActorId, Facing, KindId, Point, WeaponId};

/// One use of a weapon. It copies the attacker's data, because a projectile can outlive the
/// attacker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Attack {
    /// The actor that used the weapon.
    #[serde(rename = "by")]
    pub attacker: ActorId,
    /// The attacker's foot position at release, in atoms.
    #[serde(rename = "from")]
    pub origin: Point,
    /// The attacker's team.
    #[serde(rename = "side")]
    pub team: TeamId,
    /// The attacker's kind.
    pub kind: KindId,
    /// The weapon's index among the weapons of `kind`.
    pub weapon: WeaponId,
    /// The attacker's target at release, if it had one.
    #[serde(rename = "meant_for")]
    pub intended_target: Option<ActorId>,
}

/// The cause of a [`DamageEvent`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum DamageSource {
    /// A simulated attack that travels in `direction`.
    Weapon { attack: Attack, direction: Facing },
    /// A hit that the game has reported.
    Reported { attacker: Option<ActorId> },
    /// Contact with a hazardous material.
    Hazard,
}

impl DamageSource {
    /// Returns the actor that is credited with the damage, which may no longer be present.
    pub fn get_attacker(self) -> Option<ActorId> {
        match self {
            Self::Weapon { attack, .. } => Some(attack.attacker),
            Self::Reported { attacker } => attacker,
            Self::Hazard => None,
        }
    }
}

/// Damage that has not been applied yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct DamageEvent {
    pub victim: ActorId,
    /// The hit points to subtract, before armor. It is not negative.
    pub amount: i32,
    pub source: DamageSource,
}

impl Attack {
    /// Returns the event for this attack dealing `amount` to `victim` while travelling in
    /// `direction`.
    pub(crate) fn to_damage_event(
        self,
        victim: ActorId,
        amount: i32,
        direction: Facing,
    ) -> DamageEvent {
        DamageEvent { victim, amount, source: DamageSource::Weapon { attack: self, direction } }
    }
}
