//! The list of all saved state, and its transfer to and from an ECS world.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use bevy_ecs::prelude::*;
use rustc_hash::FxHashMap;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::base::save_format::SaveError;
use crate::base::{ActorId, KindId, StateHasher, Ticks};
use crate::sim::components::{ActorEntityMap, ActorState, Identity, iter_actors};
use crate::sim::definitions::setup::{Seed, Setup};
use crate::sim::definitions::tuning::{BaseKinds, Tuning};
use crate::sim::events::EventLog;
use crate::sim::match_state::MatchState;
use crate::sim::spawn::{create_actor_state, despawn_actor, insert_actor};
use crate::sim::spawn_table::SpawnTable;
use crate::sim::systems::attack_tokens::AttackTokens;
use crate::sim::systems::clock::Clock;
use crate::sim::systems::damage::DamageQueue;
use crate::sim::systems::death::CorpsesAndPickups;
use crate::sim::systems::firing_positions::FiringPositions;
use crate::sim::systems::movement::TeamPlanners;
use crate::sim::systems::noise::RecentNoises;
use crate::sim::systems::projectiles::Projectiles;
use crate::sim::systems::script::{CommandQueue, ScriptState};
use crate::sim::systems::summon::MinionSlots;
use crate::sim::systems::terrain::{TerrainDynamics, TerrainResource};
use crate::sim::systems::triggers::EncounterState;
use crate::terrain::{Materials, SavedTerrain};

/// The material table of the setup. Its address tells a rollback from a restore into another setup.
#[derive(Resource, Clone)]
pub(super) struct SetupMaterials(pub Arc<Materials>);

/// Generates [`SimState`] and the functions that copy, restore and hash it from one list of
/// resources, so that none of them can omit a resource. The order of the list is part of the
/// hash, and its names are part of the saved format.
macro_rules! define_sim_state {
    (
        hashed { $($(#[$attribute:meta])* $hashed_field:ident: $hashed_type:ty,)* }
        unhashed { $($unhashed_field:ident: $unhashed_type:ty,)* }
    ) => {
        /// An owned copy of every resource and actor that persists between ticks.
        #[derive(Clone, Serialize, Deserialize)]
        pub(super) struct SimState {
            $($(#[$attribute])* pub $hashed_field: $hashed_type,)*
            $(pub $unhashed_field: $unhashed_type,)*
            /// The present actors, in id order.
            pub actors: Vec<ActorState>,
        }

        impl SimState {
            /// Copies the state from `world`. Returns `None` if a resource is missing.
            pub fn from_world(world: &World) -> Option<Self> {
                Some(Self {
                    $($hashed_field: world.get_resource::<$hashed_type>()?.clone(),)*
                    $($unhashed_field: world.get_resource::<$unhashed_type>()?.clone(),)*
                    actors: iter_actors(world).map(|actor| actor.to_state()).collect(),
                })
            }

            /// Replaces the resources and actors in `world` with this state.
            pub fn write_to_world(self, world: &mut World) {
                let entities = reassign_entities(world, &self.actors);
                $(world.insert_resource(self.$hashed_field);)*
                $(world.insert_resource(self.$unhashed_field);)*
                for (actor, entity) in self.actors.into_iter().zip(entities) {
                    insert_actor(world, actor, entity);
                }
            }

            pub fn compute_hash(&self) -> u64 {
                let mut hasher = StateHasher::default();
                $(self.$hashed_field.hash(&mut hasher);)*
                for actor in &self.actors {
                    actor.hash(&mut hasher);
                }
                hasher.finish()
            }
        }

        /// Returns the same value as [`SimState::compute_hash`], without copying the state.
        pub(crate) fn hash_world(world: &World) -> u64 {
            let mut hasher = StateHasher::default();
            $(world.resource::<$hashed_type>().hash(&mut hasher);)*
            for actor in iter_actors(world) {
                actor.hash(&mut hasher);
            }
            hasher.finish()
        }
    };
}

define_sim_state! {
    hashed {
        seed: Seed,
        clock: Clock,
        #[serde(serialize_with = "serialize_terrain", deserialize_with = "deserialize_terrain")]
        terrain: TerrainResource,
        terrain_dynamics: TerrainDynamics,
        #[serde(skip, default = "create_placeholder_planners")]
        planners: TeamPlanners,
        noises: RecentNoises,
        command_queue: CommandQueue,
        encounters: EncounterState,
        projectiles: Projectiles,
        damage_queue: DamageQueue,
        tuning: Tuning,
        attack_tokens: AttackTokens,
        #[serde(skip)]
        firing_positions: FiringPositions,
        minion_slots: MinionSlots,
        corpses_and_pickups: CorpsesAndPickups,
        match_state: MatchState,
        spawn_table: SpawnTable,
    }
    unhashed {
        script: ScriptState,
        events: EventLog,
    }
}

/// Writes the terrain's fields directly, since the snapshot already has a container.
fn serialize_terrain<S: Serializer>(
    terrain: &TerrainResource,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    SavedTerrain::new(&terrain.0).serialize(serializer)
}

fn deserialize_terrain<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<TerrainResource, D::Error> {
    let saved = SavedTerrain::deserialize(deserializer)?;
    saved.into_validated_terrain().map(TerrainResource).map_err(|error| match error {
        SaveError::Inconsistent(message) => D::Error::custom(message),
        error => D::Error::custom(error),
    })
}

/// Returns planners that the loader replaces.
fn create_placeholder_planners() -> TeamPlanners {
    TeamPlanners::new(0)
}

impl SimState {
    /// Builds the state at tick 0.
    fn from_setup(setup: &Setup) -> Self {
        let initial_spawns = (0..).map(ActorId).zip(&setup.cast).take(setup.present);
        let actors = initial_spawns.map(|(id, spawn)| {
            create_actor_state(id, spawn, &setup.kinds, &setup.terrain, setup.seed, Ticks(0))
        });
        Self {
            seed: Seed(setup.seed),
            clock: Clock::default(),
            terrain: TerrainResource(setup.terrain.clone()),
            terrain_dynamics: TerrainDynamics::default(),
            planners: TeamPlanners::new(setup.planning_budget),
            noises: RecentNoises::default(),
            command_queue: CommandQueue::default(),
            script: ScriptState(setup.script.clone()),
            encounters: EncounterState(setup.encounters.clone()),
            projectiles: Projectiles::default(),
            damage_queue: DamageQueue::default(),
            tuning: Tuning::default(),
            attack_tokens: AttackTokens::new(setup.rules.tokens.len()),
            firing_positions: FiringPositions::default(),
            minion_slots: MinionSlots::default(),
            corpses_and_pickups: CorpsesAndPickups::default(),
            match_state: MatchState { win_condition: setup.win_condition, ..MatchState::default() },
            spawn_table: SpawnTable::new(&setup.cast),
            events: EventLog::default(),
            actors: actors.collect(),
        }
    }
}

/// Replaces any simulation in `world` with the initial state of `setup`.
pub(crate) fn reset_world(world: &mut World, setup: &Setup) {
    // Kind ids change meaning with the setup, so no entity of an earlier simulation is reused.
    reassign_entities(world, &[]);
    world.insert_resource(setup.kinds.clone());
    world.insert_resource(BaseKinds(setup.kinds.clone()));
    world.insert_resource(setup.rules.clone());
    world.insert_resource(SetupMaterials(Arc::clone(setup.terrain.materials())));
    SimState::from_setup(setup).write_to_world(world);
}

/// Empties the [`ActorEntityMap`], and returns an existing entity for each of `actors` that can
/// reuse one. The actors on the remaining entities are despawned.
///
/// An actor gets the entity that has the same id and kind, or else any unassigned entity of its
/// kind. Reuse preserves the components that the game has added.
fn reassign_entities(world: &mut World, actors: &[ActorState]) -> Vec<Option<Entity>> {
    let mut old_entities = std::mem::take(&mut world.get_resource_or_init::<ActorEntityMap>().0);
    let get_kind = |entity| world.get::<Identity>(entity).map(|identity| identity.kind);

    let mut assigned_entities = vec![None; actors.len()];
    for (actor, assigned_entity) in actors.iter().zip(&mut assigned_entities) {
        let Identity { id, kind, .. } = actor.identity;
        if old_entities.get(&id).is_some_and(|&entity| get_kind(entity) == Some(kind)) {
            *assigned_entity = old_entities.remove(&id);
        }
    }

    let mut unassigned_by_kind: FxHashMap<Option<KindId>, Vec<Entity>> = FxHashMap::default();
    for &entity in old_entities.values() {
        unassigned_by_kind.entry(get_kind(entity)).or_default().push(entity);
    }
    for (actor, assigned_entity) in actors.iter().zip(&mut assigned_entities) {
        if assigned_entity.is_none()
            && let Some(entities) = unassigned_by_kind.get_mut(&Some(actor.identity.kind))
        {
            *assigned_entity = entities.pop();
        }
    }

    for entity in unassigned_by_kind.into_values().flatten() {
        despawn_actor(world, entity);
    }
    assigned_entities
}
