//! The format 1 layout of the timeline, triggers, arenas and spawn table.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::actor::{Intent, Patrol};
use super::common::{AtomRect, Controls, Edit, Facing, Method, Point};

#[derive(Deserialize, Serialize)]
pub struct Script {
    actions: Vec<(u32, Action)>,
    done: u64,
    #[serde(skip_serializing)]
    pub added: Vec<Action>,
    #[serde(skip_serializing)]
    _added_done: u64,
}

#[derive(Deserialize, Serialize)]
pub enum Action {
    Edit(Edit),
    Spawn(u32),
    Add(Spawn),
    Tune(u16, Setting),
    Order(u32, Order),
    End(Outcome),
}

#[derive(Deserialize, Serialize)]
pub struct Spawn {
    name: String,
    group: Option<String>,
    kind: u16,
    at: Point,
    settles: bool,
    scatter: Option<SpawnRegion>,
    facing: Facing,
    goal: Option<Point>,
    health: Option<i32>,
    hunt: bool,
    immortal: bool,
    ambush: bool,
    patrol: Option<Patrol>,
}

#[derive(Deserialize, Serialize)]
pub enum SpawnRegion {
    Within(AtomRect),
    Among(Vec<Point>),
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Setting {
    RunSpeed(u16),
    JumpHeight(u8),
    AirJumps(u8),
    Sight(u16),
    Cone(u16),
    Navigator(Method),
}

#[derive(Deserialize, Serialize)]
pub enum Order {
    Hold(Controls),
    Release,
    Intend(Intent),
    Report(Motion),
    Hit { by: Option<u32>, damage: i32 },
    Teleport(Point),
    Go(Point),
    Alert(Point),
    Hunt,
    Noise(i32),
    Remove,
}

#[derive(Deserialize, Serialize)]
pub struct Motion {
    feet: [f32; 2],
    velocity: [f32; 2],
    grounded: bool,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Won,
    Lost,
}

#[derive(Deserialize, Serialize)]
pub struct Encounters {
    triggers: Vec<Trigger>,
    arenas: Vec<Arena>,
    trigger_states: Vec<TriggerState>,
    arena_states: Vec<Option<ArenaState>>,
    unspawned_actors: Vec<u32>,
}

#[derive(Deserialize, Serialize)]
pub struct Trigger {
    condition: TriggerCondition,
    delay: u32,
    actions: Vec<Action>,
}

#[derive(Deserialize, Serialize)]
pub enum TriggerCondition {
    Tick(u32),
    PlayerEnters(AtomRect),
    Alarm(Option<u64>),
    HealthBelow(Vec<u32>, f64),
    AllDead(Vec<u32>),
}

#[derive(Deserialize, Serialize)]
pub struct Arena {
    start_condition: TriggerCondition,
    center: Point,
    waves: Vec<Vec<u32>>,
    minions: Vec<MinionSlot>,
    max_minions: u64,
    minion_interval: u32,
    melee_interval: u32,
}

#[derive(Deserialize, Serialize)]
pub struct MinionSlot {
    id: u32,
    is_melee: bool,
}

#[derive(Deserialize, Serialize)]
pub enum TriggerState {
    Armed,
    Scheduled(u32),
    Fired,
}

#[derive(Deserialize, Serialize)]
pub struct ArenaState {
    is_cleared: bool,
    spawned_wave_count: u64,
    next_minion_tick: u32,
    next_melee_tick: u32,
    rng: u64,
}

#[derive(Deserialize, Serialize)]
pub struct SpawnTable {
    static_entries: Vec<Spawn>,
    dynamic_entries: BTreeMap<u32, Spawn>,
    next_id: u32,
}

#[derive(Deserialize, Serialize)]
pub struct TuningEntry {
    kind_id: u16,
    setting: Setting,
}

#[derive(Deserialize, Serialize)]
pub struct MatchState {
    win_condition: WinCondition,
    outcome: Option<Outcome>,
    has_player_died: bool,
    has_enemy_despawned: bool,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum WinCondition {
    KillAll,
    Reach(AtomRect),
    Event,
}
