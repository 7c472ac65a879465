//! The format 1 layout of navigators, followers and planners. Only their configuration is kept.

#![expect(dead_code, reason = "postcard can skip a value only by reading it")]

use serde::{Deserialize, Serialize};

use super::common::{AtomRect, Controls, Method, Point, Size};
use crate::base::save_format::{SaveError, Sections};

pub const PLANNER_FIELDS: &[&str] =
    &["atlases", "budget", "debt", "straining_for", "spent", "ticks", "loans"];
pub const FOLLOWER_FIELDS: &[&str] = &[
    "berth",
    "shuns",
    "status",
    "route",
    "leg",
    "flight",
    "refuge",
    "is_at_refuge",
    "walker",
    "attempts",
];
/// The first field of a follower that a game saved. Only a simulation sets it to another value.
pub const FOLLOWER_TAG: i32 = 0;

pub fn convert_navigator(state: &[u8]) -> Result<Sections, SaveError> {
    let mut config = NavigatorConfig { method: Method::Planner, flies: false, dig_params: None };
    match postcard::from_bytes(state)? {
        NavigatorPrefix::Walk => {}
        NavigatorPrefix::Reactive { is_reckless, .. } => {
            config.method = if is_reckless { Method::Reckless } else { Method::Reflex };
        }
        NavigatorPrefix::Fly { uses_pathfinding } => {
            config.flies = true;
            config.method = if uses_pathfinding { Method::Planner } else { Method::Reflex };
        }
        NavigatorPrefix::Dig { params, .. } => config.dig_params = Some(params),
    }
    Sections::encode(&config)
}

pub fn convert_planner(budget: u32) -> Result<Sections, SaveError> {
    Sections::encode(&PlannerState { budget })
}

pub fn convert_follower() -> Result<Sections, SaveError> {
    Sections::encode(&FollowerState {})
}

#[derive(Serialize)]
struct NavigatorConfig {
    method: Method,
    flies: bool,
    dig_params: Option<DigParams>,
}

#[derive(Serialize)]
struct PlannerState {
    budget: u32,
}

#[derive(Serialize)]
struct FollowerState {}

/// The fields of a navigator, up to the last one that is configuration.
#[derive(Deserialize)]
enum NavigatorPrefix {
    Walk,
    Reactive {
        active_jump: Option<ReactiveJump>,
        retry_cooldown: u8,
        direction: i32,
        status: Status,
        is_reckless: bool,
    },
    Fly {
        uses_pathfinding: bool,
    },
    Dig {
        berth: i32,
        path: Box<FollowerPath>,
        params: DigParams,
    },
}

#[derive(Deserialize, Serialize)]
struct DigParams {
    weapon: u8,
    digs: u8,
    reach: Point,
    time: u32,
}

/// The fields of a planner after the first, which is its graphs as nested bytes.
#[derive(Deserialize)]
pub struct PlannerCounters {
    pub budget: u32,
    debt: i64,
    straining_for: u32,
    spent: u64,
    ticks: u32,
    loans: AuxiliaryBudget,
}

/// The fields of a follower after the first.
#[derive(Deserialize)]
pub struct FollowerPath {
    shuns: i32,
    status: Status,
    route: Option<PathHandle>,
    leg: Option<PathSegment>,
    flight: Vec<u8>,
    refuge: Option<FallbackGoal>,
    is_at_refuge: bool,
    walker: LedgeGuard,
    attempts: LinkFailureTracker,
}

#[derive(Deserialize)]
enum Status {
    Idle,
    Arrived,
    OnTheWay,
    Thinking,
    NoRoute(PathFailure),
}

#[derive(Deserialize)]
enum PathFailure {
    Wall,
    Gap,
    OtherLevel,
    StillLooking,
    CutOff,
    NoGround,
    Buried,
}

#[derive(Deserialize)]
struct PathHandle {
    destination: ProjectedGoal,
    edition: u32,
    era: u32,
    cost: u32,
}

#[derive(Deserialize)]
struct ProjectedGoal {
    spot: Point,
    anchor: QueryKey,
}

#[derive(Deserialize)]
struct QueryKey {
    at: Point,
    shuns: i32,
}

#[derive(Deserialize)]
struct PathSegment {
    walk_to: u32,
    link: Option<NavLink>,
}

#[derive(Deserialize)]
struct NavLink {
    to: u32,
    cost: u32,
    tier: SamplingTier,
    played: LinkAction,
}

#[derive(Deserialize)]
enum SamplingTier {
    Basic,
    Rich,
    Deep,
}

#[derive(Deserialize)]
enum LinkAction {
    Tape(Maneuver),
    Recording(Vec<Controls>),
}

#[derive(Deserialize)]
struct Maneuver {
    run_up: (i32, u16),
    hold: u16,
    via: (i32, u16),
    aim: i32,
    again: (u16, u8),
    climb: ClimbAction,
}

#[derive(Deserialize)]
enum ClimbAction {
    No,
    To(i8, i32),
    Grab(u16),
}

#[derive(Deserialize)]
struct FallbackGoal {
    at: Point,
    nearest: (Point, i32),
    why: PathFailure,
    goal: Point,
}

#[derive(Deserialize)]
struct LedgeGuard {
    footing: Option<GroundProbeCache>,
}

#[derive(Deserialize)]
struct GroundProbeCache {
    sign: i32,
    start: Point,
    end: Point,
    is_last: bool,
    revision: u32,
}

#[derive(Deserialize)]
struct LinkFailureTracker {
    link: Option<(u32, u32)>,
    strays: u8,
    last_missed: Option<Point>,
}

#[derive(Deserialize)]
struct ReactiveJump {
    edge_column: i32,
    direction: i32,
    target_column: i32,
    remaining_hold_ticks: u32,
    waits_for_edge: bool,
    has_left_ground: bool,
    elapsed_ticks: u16,
}

#[derive(Deserialize)]
struct AuxiliaryBudget {
    lent: i64,
    askers: [i64; 2],
}

#[derive(Deserialize)]
pub struct FiringPositionCache {
    candidate_sets: Vec<(CandidateSetKey, CandidateSet)>,
    ray_cursor: u64,
}

#[derive(Deserialize)]
struct CandidateSetKey {
    target: u32,
    kind_index: u16,
}

#[derive(Deserialize)]
struct CandidateSet {
    target_rect: AtomRect,
    agent_size: Size,
    range: [i32; 2],
    last_query_tick: u32,
    last_build: Option<BuildInputs>,
    candidates: Vec<FiringPosition>,
    ray_cursor: u64,
}

#[derive(Deserialize)]
struct BuildInputs {
    target_centre: Point,
    terrain_revision: u32,
    tick: u32,
}

#[derive(Deserialize)]
struct FiringPosition {
    position: Point,
    visibility: u8,
    reservation: Option<Reservation>,
}

#[derive(Deserialize)]
struct Reservation {
    actor: u32,
    tick: u32,
}
