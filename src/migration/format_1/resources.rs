//! The format 1 layout of projectiles, tokens, corpses, doors, sand and events.

use serde::{Deserialize, Serialize};

use super::actor::{Reason, State};
use super::common::{AtomRect, Edit, Facing, FixedVec2, HitReaction, Point, TeamId};
use super::script::Outcome;

#[derive(Deserialize, Serialize)]
pub struct TerrainDynamics {
    doors: OpenDoors,
    sand: SandSimulation,
}

#[derive(Deserialize, Serialize)]
pub struct OpenDoors(Vec<OpenDoor>);

#[derive(Deserialize, Serialize)]
pub struct OpenDoor {
    bounds: AtomRect,
    close_tick: u32,
}

#[derive(Deserialize, Serialize)]
pub struct SandSimulation {
    revision: Option<u32>,
    held_up: Vec<AtomRect>,
}

#[derive(Deserialize, Serialize)]
pub struct NoiseEvent {
    pub position: Point,
    pub range: i32,
    pub heard_at: u32,
}

#[derive(Deserialize, Serialize)]
pub struct Projectile {
    flight: Trajectory,
    attack: Attack,
}

#[derive(Deserialize, Serialize)]
pub struct Trajectory {
    at: Point,
    velocity: FixedVec2,
    remainder: FixedVec2,
    pull: i32,
    ticks_left: u32,
}

#[derive(Deserialize, Serialize)]
pub struct Attack {
    by: u32,
    from: Point,
    side: TeamId,
    kind: u16,
    weapon: u8,
    meant_for: Option<u32>,
}

#[derive(Deserialize)]
pub struct ReportedHit {
    pub victim: u32,
    pub attacker: Option<u32>,
    pub damage: i32,
}

#[derive(Deserialize, Serialize)]
pub struct AttackTokens {
    pools: Vec<TokenPool>,
    truce_until: u32,
}

#[derive(Deserialize, Serialize)]
pub struct TokenPool {
    granted_requests: Vec<TokenRequest>,
    cooldown_end_ticks: Vec<u32>,
}

#[derive(Deserialize, Serialize)]
pub struct TokenRequest {
    actor: u32,
    has_priority: bool,
    waiting_since: u32,
}

#[derive(Deserialize, Serialize)]
pub struct CorpsesAndPickups {
    corpses: Vec<Corpse>,
    pickups: Vec<Pickup>,
}

#[derive(Deserialize, Serialize)]
pub struct Corpse {
    actor: u32,
    side: TeamId,
    at: Point,
    facing: Facing,
    since: u32,
}

#[derive(Deserialize, Serialize)]
pub struct Pickup {
    at: Point,
    health: i32,
    since: u32,
}

#[derive(Deserialize, Serialize)]
pub enum SimEvent {
    Actor(u32, ActorEvent),
    Edit(Edit),
    Request(Edit),
    Slide(AtomRect),
    Opened(AtomRect),
    Shut(AtomRect),
    Ended(Outcome),
}

#[derive(Deserialize, Serialize)]
pub enum ActorEvent {
    Spawn,
    State(State, Reason),
    Jump,
    Arrive,
    WindUp(u8),
    Attack(u8, Point),
    Dig(u8),
    Impact(Point),
    Noise { at: Point, range: i32 },
    Hit { by: u32, damage: i32 },
    Harmed(i32),
    Alarm(u64),
    Summon(u32),
    React(HitReaction),
    SecondWind,
    Rule { by: u32, rule: u64, response: FactionResponse },
    Finished { by: u32 },
    Drop(i32),
    Heal(i32),
    Death { by: Option<u32>, at: Point, burst: bool },
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FactionResponse {
    Snarl,
    Grudge,
}
