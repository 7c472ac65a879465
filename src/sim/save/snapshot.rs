//! The public snapshot type, for saved games and rollback.

use std::borrow::Cow;
use std::sync::Arc;

use bevy_ecs::prelude::World;

use super::definitions::{NameTable, SavedDefinitions, SavedNames};
use super::error::SnapshotMismatchError;
use super::id_map::IdMap;
use super::name_recovery::recover_names;
use super::remap::{Remapper, apply_kind_changes};
use super::state::{SetupMaterials, SimState};
use crate::base::Ticks;
use crate::sim::definitions::kind::Kinds;
use crate::sim::definitions::rules::Rules;
use crate::sim::definitions::tuning::Tuning;
use crate::sim::systems::terrain::TerrainResource;

/// The complete state of a simulation between two ticks.
///
/// It serializes as checksummed bytes in any serde format, which every later version reads. With
/// the same [`REVISION`](crate::sim::REVISION) and [`Setup`](crate::sim::Setup), a restored
/// simulation continues exactly as the original does. Kinds, weapons, materials and token types
/// are matched by name, so a snapshot also restores after those have been changed.
///
/// ```
/// use quarry2d::prelude::*;
///
/// let mut sim = Level::parse("example", "terrain = { scale = 32, map = 'dddd' }")?.start();
/// let snapshot = sim.snapshot();
/// sim.tick();
/// sim.restore(&snapshot)?;
/// assert_eq!(sim.hash(), snapshot.hash());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Snapshot {
    pub(super) state: SimState,
    origin: Origin,
}

/// The definitions to which the ids in a snapshot refer.
#[derive(Clone)]
enum Origin {
    /// Shared with a running simulation, so that taking a snapshot reads no names.
    Memory(LiveDefinitions),
    Save(Arc<SavedDefinitions>),
}

#[derive(Clone)]
struct LiveDefinitions {
    kinds: Kinds,
    rules: Rules,
    materials: SetupMaterials,
}

impl LiveDefinitions {
    fn from_world(world: &World) -> Option<Self> {
        Some(Self {
            kinds: world.get_resource::<Kinds>()?.clone(),
            rules: world.get_resource::<Rules>()?.clone(),
            materials: world.get_resource::<SetupMaterials>()?.clone(),
        })
    }

    fn shares_materials_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.materials.0, &other.materials.0)
    }

    fn shares_all_with(&self, other: &Self) -> bool {
        self.kinds.shares_storage_with(&other.kinds)
            && Arc::ptr_eq(&self.rules.tokens, &other.rules.tokens)
            && self.shares_materials_with(other)
    }
}

impl Snapshot {
    /// Copies the state of the simulation in `world`. Returns `None` if none is
    /// [installed](crate::sim::install).
    pub fn take(world: &World) -> Option<Self> {
        let origin = Origin::Memory(LiveDefinitions::from_world(world)?);
        Some(Self { state: SimState::from_world(world)?, origin })
    }

    pub(super) fn from_saved(state: SimState, definitions: SavedDefinitions) -> Self {
        Self { state, origin: Origin::Save(Arc::new(definitions)) }
    }

    /// Replaces the state of the simulation in `world` with this snapshot. Actor entities are
    /// reused where possible, so they keep the components that the game has added.
    ///
    /// # Errors
    ///
    /// Returns an error, and changes nothing, if `world` has no simulation, or lacks a kind or a
    /// material that a living actor, the terrain or a pending action needs.
    pub fn restore(&self, world: &mut World) -> Result<(), SnapshotMismatchError> {
        let current =
            LiveDefinitions::from_world(world).ok_or(SnapshotMismatchError::NoSimulation)?;
        let mut state = self.state.clone();
        match &self.origin {
            Origin::Memory(origin) if origin.shares_all_with(&current) => {
                apply_tuning(&state.tuning, world);
            }
            _ => self.adapt_state(&mut state, &current, world)?,
        }
        state.write_to_world(world);
        Ok(())
    }

    /// Returns the number of the last tick completed before the snapshot was taken.
    pub fn now(&self) -> Ticks {
        self.state.clock.0
    }

    /// Returns a hash of the state. Equal states have equal hashes on every platform.
    pub fn hash(&self) -> u64 {
        self.state.compute_hash()
    }

    pub(super) fn get_definitions(&self) -> Cow<'_, SavedDefinitions> {
        match &self.origin {
            Origin::Memory(origin) => {
                Cow::Owned(SavedDefinitions::new(&origin.kinds, &origin.rules))
            }
            Origin::Save(definitions) => Cow::Borrowed(definitions),
        }
    }

    /// Converts `state`, a copy of this snapshot's, to the `current` definitions, and applies its
    /// tuning to `world`. After an error, `world` is unchanged.
    fn adapt_state(
        &self,
        state: &mut SimState,
        current: &LiveDefinitions,
        world: &mut World,
    ) -> Result<(), SnapshotMismatchError> {
        let definitions = self.get_definitions();
        let new_names = NameTable::new(&current.kinds, &current.rules);
        let old_names = match &definitions.names {
            SavedNames::Table(table) => table,
            SavedNames::Hash(hash) => {
                &recover_names(*hash, &new_names).ok_or(SnapshotMismatchError::UnknownNames)?
            }
        };
        let terrain = match &self.origin {
            // The game may have replaced the terrain since, and a rollback must undo that exactly.
            Origin::Memory(origin) if origin.shares_materials_with(current) => &state.terrain,
            _ => world
                .get_resource::<TerrainResource>()
                .ok_or(SnapshotMismatchError::NoSimulation)?,
        };
        let new_materials = Arc::clone(terrain.0.materials());
        let ids = IdMap::new(old_names, &new_names);
        Remapper::new(state, &ids, new_materials).remap_state(state)?;

        apply_tuning(&state.tuning, world);
        let old_kind_ids = self.state.actors.iter().map(|actor| actor.identity.kind);
        let old_profiles = definitions.navigation_profiles.as_deref().unwrap_or_default();
        apply_kind_changes(state, world.resource(), old_kind_ids, old_names, old_profiles);
        Ok(())
    }
}

/// Rebuilds the kinds of `world`, unless they already have `tuning`.
fn apply_tuning(tuning: &Tuning, world: &mut World) {
    if world.get_resource::<Tuning>() != Some(tuning) {
        tuning.rebuild_kinds(world);
    }
}
