//! The format 1 layout of an actor.

use serde::{Deserialize, Serialize};

use super::common::{Controls, Facing, FixedVec2, HitReaction, Point, Size, TeamId};

#[derive(Deserialize, Serialize)]
pub struct Actor {
    identity: Identity,
    body: Body,
    moved: Point,
    facing: Facing,
    controls: Controls,
    overrides: Overrides,
    health: i32,
    /// Zero, which a restore replaces with the value for the actor's spawn and kind.
    #[serde(skip_deserializing)]
    max_health: i32,
    arsenal: WeaponState,
    condition: StatusEffects,
    friendly_fire_history: Vec<FriendlyFireRecord>,
    breadcrumb_trail: Vec<Breadcrumb>,
    perception: Perception,
    memory: Memory,
    decision: Decision,
    #[serde(skip_serializing)]
    _navigator: Vec<u8>,
    formation: Formation,
    firing: Firing,
}

#[derive(Deserialize, Serialize)]
pub struct Identity {
    id: u32,
    kind: u16,
    side: TeamId,
    hunts: bool,
    is_immortal: bool,
}

#[derive(Deserialize, Serialize)]
pub struct Body {
    at: Point,
    velocity: FixedVec2,
    grounded: bool,
    hangs: bool,
    remainder: FixedVec2,
    coyote_left: u8,
    buffer_left: u8,
    jump_was_held: bool,
    jumping: bool,
    air_jumps_made: u8,
    dash_left: u8,
}

#[derive(Deserialize, Serialize)]
pub struct Overrides {
    script: Option<Controls>,
    driver: Option<Controls>,
}

#[derive(Deserialize, Serialize)]
pub struct WeaponState {
    minion_count: u8,
    mana: u16,
    cooldown_end_ticks: Vec<u32>,
    wind_up: Option<AttackPhase>,
    charge: Option<AttackPhase>,
    last_attack_tick: Option<u32>,
    recovery_end_tick: u32,
}

#[derive(Deserialize, Serialize)]
pub struct AttackPhase {
    weapon: u8,
    end_tick: u32,
}

#[derive(Deserialize, Serialize)]
pub struct StatusEffects {
    rng: u64,
    invulnerable_until: u32,
    #[serde(skip_serializing)]
    _next_hazard_tick: u32,
    #[serde(skip_deserializing)]
    hazard_remainder: u8,
    is_provoked: bool,
    active_reaction: Option<ActiveReaction>,
}

#[derive(Deserialize, Serialize)]
pub struct ActiveReaction {
    reaction: HitReaction,
    end_tick: u32,
}

#[derive(Deserialize, Serialize)]
pub struct FriendlyFireRecord {
    attacker: u32,
    tick: u32,
    is_intentional: bool,
}

#[derive(Deserialize, Serialize)]
pub struct Breadcrumb {
    position: Point,
    created_at: u32,
}

#[derive(Deserialize, Serialize)]
pub struct Perception {
    threats: Vec<SightStimulus>,
    allies: Vec<AllyInfo>,
    scanned_all_allies: bool,
    ally_scan_tick: u32,
    breadcrumb: Option<Breadcrumb>,
    revivable_corpse: Option<u32>,
    removed_actors: Vec<u32>,
    sight_tick: u32,
    heard: Option<Point>,
}

#[derive(Deserialize, Serialize)]
pub struct SightStimulus {
    actor: u32,
    at: Point,
    size: Size,
    velocity: FixedVec2,
    facing: Facing,
    footing: Option<Point>,
}

#[derive(Deserialize, Serialize)]
pub struct AllyInfo {
    actor: u32,
    at: Point,
    head: Point,
    news: Option<TargetEstimate>,
}

#[derive(Deserialize, Serialize)]
pub struct TargetEstimate {
    actor: Option<u32>,
    at: Point,
    velocity: i32,
    sensed_at: u32,
    source: StimulusType,
    witness: u32,
}

#[derive(Deserialize, Serialize)]
pub enum StimulusType {
    Sight,
    Trail,
    LastPlace,
    Hit,
    Sound,
}

#[derive(Deserialize, Serialize)]
pub struct Memory {
    informant: Option<u32>,
    last_ally_position: Option<Point>,
    revivable_corpse: Option<u32>,
    tracked_targets: Vec<TrackedTarget>,
    estimate: Option<TargetEstimate>,
    search_start_tick: Option<u32>,
    latest_stimulus_tick: u32,
    pending_alert: Option<PendingAlert>,
    aggro_override: Option<AggroOverride>,
    alerted_at: u32,
    is_ambusher: bool,
    is_ambusher_alerted: bool,
}

#[derive(Deserialize, Serialize)]
pub struct TrackedTarget {
    last: SightStimulus,
    seen_at: u32,
    is_in_view: bool,
}

#[derive(Deserialize, Serialize)]
pub struct PendingAlert {
    ally: AllyInfo,
    accept_tick: u32,
}

#[derive(Deserialize, Serialize)]
pub struct AggroOverride {
    target: u32,
    end_tick: u32,
}

#[derive(Deserialize, Serialize)]
pub struct Decision {
    state: State,
    reason: Reason,
    ordered_goal: Option<Point>,
    intent: Option<Intent>,
    patrol_state: PatrolState,
    move_goal: Option<Point>,
    attack_goal: Option<AttackGoal>,
    requested_facing: Option<Facing>,
    reposition: RepositionState,
    needs_firing_position: bool,
    alarm_task: AlarmTask,
    weapon_selector: WeaponSelector,
    has_retreated: bool,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Idle,
    Patrol,
    Travel,
    Chase,
    Attack,
    Position,
    Taunt,
    BackOff,
    RaiseAlarm,
    Retreat,
    Search,
    Return,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Calm,
    Ordered,
    Directed,
    ClearShot,
    NoShot,
    BetterPost,
    NoToken,
    Intruder,
    Rushed,
    Hurt,
    Trail,
    LostSight,
    WasHit,
    Heard,
    Alarm,
    NobodyThere,
}

#[derive(Deserialize, Serialize)]
pub enum Intent {
    Wait,
    Patrol,
    Go(Point),
    Search,
    Chase,
    Attack,
}

#[derive(Deserialize, Serialize)]
pub struct PatrolState {
    home_position: Point,
    home_facing: Facing,
    patrol: Patrol,
    rng: u64,
    waypoint: Option<Point>,
    waypoint_index: u32,
    pause_end_tick: Option<u32>,
}

#[derive(Deserialize, Serialize)]
pub enum Patrol {
    None,
    Pace,
    Points(Vec<Point>),
}

#[derive(Deserialize, Serialize)]
pub struct AttackGoal {
    weapon: u8,
    target: SightStimulus,
}

#[derive(Deserialize, Serialize)]
pub struct RepositionState {
    firing_position: Option<Point>,
    failed_positions: Vec<Point>,
    next_query_tick: u32,
}

#[derive(Deserialize, Serialize)]
pub struct AlarmTask {
    triggered_index: Option<u64>,
    destination: Option<AlarmPoint>,
    unreachable_positions: Vec<Point>,
    is_complete: bool,
}

#[derive(Deserialize, Serialize)]
pub struct AlarmPoint {
    index: u64,
    position: Point,
}

#[derive(Deserialize, Serialize)]
pub struct WeaponSelector {
    selected_weapon: Option<u8>,
    next_selection_tick: u32,
    token_denial: Option<TokenDenial>,
}

#[derive(Deserialize, Serialize)]
pub struct TokenDenial {
    weapon: u8,
    end_tick: u32,
}

#[derive(Deserialize, Serialize)]
pub struct Formation {
    side: i32,
    flank_state: FlankState,
    slot: Option<Slot>,
    yield_end_tick: u32,
    last_view_position: Option<Point>,
}

#[derive(Deserialize, Serialize)]
pub enum FlankState {
    Inactive,
    Moving(Point),
    Finished,
}

#[derive(Deserialize, Serialize)]
pub struct Slot {
    pack_goal: Point,
    position: Point,
}

#[derive(Deserialize, Serialize)]
pub struct Firing {
    block_reason: Option<FireBlockReason>,
    token_wait_start: Option<u32>,
    high_ground_ticks: u32,
    shot_retry_tick: u32,
    rng: u64,
}

#[derive(Deserialize, Serialize)]
pub enum FireBlockReason {
    NothingToAttack,
    Moving,
    CoolingDown,
    NoToken(u8),
    Turning,
    NoClearShot,
}
