//! The error for an invalid setup, order or action.

use crate::base::{ActorId, KindId, ValueError, WeaponId};
use crate::terrain::MaterialId;

/// The reason that a simulation refuses an input.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum InputError {
    /// The actor is not present, or for a spawn action, is not in the spawn table.
    #[error("there is no actor with id {}", .0.0)]
    UnknownActor(ActorId),
    /// The kind id is past the end of the list of kinds.
    #[error("kind id {} must be less than the number of kinds, {kind_count}", id.0)]
    UnknownKind {
        /// The invalid id.
        id: KindId,
        /// The number of kinds.
        kind_count: usize,
    },
    /// A weapon summons a kind that is not in the list of kinds.
    #[error("kind `{summoner}` summons `{name}`, but no kind has that name")]
    UnknownSummonedKind {
        /// The name of the kind that has the weapon.
        summoner: String,
        /// The invalid name.
        name: String,
    },
    /// The material id is past the end of the terrain's materials.
    #[error("material id {} must be less than the number of materials, {material_count}", id.0)]
    UnknownMaterial {
        /// The invalid id.
        id: MaterialId,
        /// The number of materials.
        material_count: usize,
    },
    /// The weapon id is past the end of the actor's weapons.
    #[error("weapon id {} must be less than the number of weapons, {weapon_count}", id.0)]
    UnknownWeapon {
        /// The invalid id.
        id: WeaponId,
        /// The number of weapons of the actor's kind.
        weapon_count: usize,
    },
    /// A number is outside the limit that it has in a level file.
    #[error(transparent)]
    InvalidValue(#[from] ValueError),
}
