//! Identifiers of actors, kinds and weapons.

use serde::{Deserialize, Serialize};

/// The unique id of an actor. Ids are never reused, and break ties wherever order matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ActorId(pub u32);

/// The index of a kind in its level's list of kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct KindId(pub u16);

impl KindId {
    /// A sentinel that is past the end of every list of kinds.
    pub(crate) const UNKNOWN: Self = Self(u16::MAX);
}

/// The index of a weapon in its kind's list of weapons.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct WeaponId(pub u8);
