//! The format 1 layout of a snapshot, and its conversion.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::actor::Actor;
use super::common::HEADER;
use super::navigation::{FiringPositionCache, PlannerCounters};
use super::resources::{
    ActorEvent, AttackTokens, CorpsesAndPickups, NoiseEvent, Projectile, ReportedHit, SimEvent,
    TerrainDynamics,
};
use super::script::{Action, Encounters, MatchState, Script, SpawnTable, TuningEntry};
use super::terrain::{Terrain, read_terrain};
use crate::base::save_format::{SaveError, Sections, verify_checksum};

pub fn convert_snapshot(bytes: &[u8]) -> Result<Sections, SaveError> {
    let mut state: State = postcard::from_bytes(bytes)?;
    let terrain_payload = verify_checksum(&state.terrain_bytes)?;
    let terrain_state = terrain_payload.strip_prefix(HEADER).ok_or(SaveError::UnknownFormat)?;
    state.terrain = Some(read_terrain(terrain_state)?);

    state.command_queue = std::mem::take(&mut state.script.added);
    for &ReportedHit { victim, attacker, damage } in &state.reported_hits {
        let source = DamageSource::Reported { attacker };
        state.damage_queue.push(DamageEvent { victim, amount: damage, source });
    }
    // Format 1 turned noise events into noises at the start of the next tick.
    let heard_at = state.clock.saturating_add(1);
    for event in &state.last_events {
        if let SimEvent::Actor(_, ActorEvent::Noise { at, range }) = *event {
            state.noises.push(NoiseEvent { position: at, range, heard_at });
        }
    }
    state.noises.sort_by_key(|noise| (noise.heard_at, noise.position, noise.range));
    let events = std::mem::take(&mut state.last_events);
    state.events = EventLog { published_count: events.len(), events };

    let [_, (_, enemy_planner)] = &state.planners;
    Sections::encode(&StateSection {
        names: SavedNames::Hash(state.vocabulary),
        planning_budget: enemy_planner.budget,
        simulation: &state,
    })
}

/// A field with `skip_serializing` is only in format 1, and one with `skip_deserializing` is only
/// in format 2.
#[derive(Deserialize, Serialize)]
struct State {
    seed: u64,
    clock: u32,
    #[serde(skip_serializing)]
    terrain_bytes: Vec<u8>,
    #[serde(skip_deserializing)]
    terrain: Option<Terrain>,
    terrain_dynamics: TerrainDynamics,
    /// For each team, the graphs as nested bytes, and the other fields of its planner.
    #[serde(skip_serializing)]
    planners: [(Vec<u8>, PlannerCounters); 2],
    noises: Vec<NoiseEvent>,
    script: Script,
    #[serde(skip_deserializing)]
    command_queue: Vec<Action>,
    encounters: Encounters,
    projectiles: Vec<Projectile>,
    #[serde(skip_serializing)]
    reported_hits: Vec<ReportedHit>,
    #[serde(skip_deserializing)]
    damage_queue: Vec<DamageEvent>,
    tuning: Vec<TuningEntry>,
    attack_tokens: AttackTokens,
    #[serde(skip_serializing)]
    _firing_positions: FiringPositionCache,
    minion_slots: BTreeMap<u32, Vec<u32>>,
    corpses_and_pickups: CorpsesAndPickups,
    match_state: MatchState,
    spawn_table: SpawnTable,
    #[serde(skip_serializing)]
    last_events: Vec<SimEvent>,
    #[serde(skip_deserializing)]
    events: EventLog,
    actors: Vec<Actor>,
    /// The hash of the names of the kinds, weapons and token types.
    #[serde(skip_serializing)]
    vocabulary: u64,
}

#[derive(Serialize)]
struct StateSection<'a> {
    names: SavedNames,
    planning_budget: u32,
    simulation: &'a State,
}

#[derive(Serialize)]
enum SavedNames {
    Hash(u64),
}

#[derive(Serialize)]
struct DamageEvent {
    victim: u32,
    amount: i32,
    source: DamageSource,
}

#[derive(Serialize)]
enum DamageSource {
    Reported { attacker: Option<u32> },
}

#[derive(Default, Serialize)]
struct EventLog {
    events: Vec<SimEvent>,
    published_count: usize,
}
