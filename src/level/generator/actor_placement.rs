//! Places a player and enemies on terrain that has none.
//!
//! An enemy position is accepted only if a simulated enemy reaches the player from it.

use crate::base::{AtomRect, Atoms, Facing, KindId, Point, SeededRng};
use crate::body::Body;
use crate::level::loaded_level::Level;
use crate::nav::{Planner, Status};
use crate::script::Spawn;
use crate::sim::Setup;

/// The label of the random stream. It is hashed into the seed.
const RNG_LABEL: &str = "populate";
const MAX_ENEMY_COUNT: usize = 6;
/// The number of random player positions that are tried.
const MAX_PLAYER_ATTEMPTS: usize = 40;
/// The number of random positions that are tried for each enemy.
const MAX_ENEMY_ATTEMPTS: usize = 24;
/// The maximum horizontal distance from the player to an enemy. The vertical maximum is half of it.
const MAX_SPAWN_RANGE: Atoms = 420;
/// The spawn range divided by this is the minimum distance from an enemy to the player.
const PLAYER_SPACING_DIVISOR: Atoms = 6;
/// The spawn range divided by this is the minimum distance from an enemy to any other actor.
const ACTOR_SPACING_DIVISOR: Atoms = 20;
/// An enemy position is rejected if reaching the player takes longer than this.
const TRAVEL_TIMEOUT_TICKS: u32 = 900;

impl Level {
    /// Adds a player, and up to six enemies that can reach the player, if the level has no actors.
    pub fn populate(&mut self) {
        if self.setup.cast.is_empty() {
            add_missing_actors(&mut self.setup);
        }
    }
}

/// Adds a player if `setup` has none, and enemies if it has none.
pub(crate) fn add_missing_actors(setup: &mut Setup) {
    // The initial actors must be a prefix of `setup.cast`, so none can follow scripted spawns.
    if setup.present < setup.cast.len() {
        return;
    }
    let mut spawns = std::mem::take(&mut setup.cast);
    let is_player = |spawn: &Spawn| setup.kinds.get(spawn.kind).player;
    match spawns.iter().find(|spawn| is_player(spawn)) {
        None if spawns.is_empty() => spawns = generate_player_and_enemies(setup),
        None => {
            let player = generate_player_and_enemies(setup).into_iter().next();
            spawns.extend(player);
        }
        Some(player) if spawns.iter().all(is_player) => {
            let space = setup.terrain.space(setup.kinds.physics(player.kind).hull());
            let player_position = space.project_goal(player.at).unwrap_or(player.at);
            let mut rng = SeededRng::new(setup.seed, RNG_LABEL);
            add_enemies(&mut spawns, player_position, setup, &mut rng, &mut Planner::default());
        }
        Some(_) => {}
    }
    setup.present = spawns.len();
    setup.cast = spawns;
}

/// Returns a player followed by enemies, for the sampled player position that yields the most
/// enemies. The result is empty if no kind is a player or the player cannot stand anywhere.
fn generate_player_and_enemies(setup: &Setup) -> Vec<Spawn> {
    let Some((player_kind_id, player_kind)) = setup.kinds.iter().find(|(_, kind)| kind.player)
    else {
        return Vec::new();
    };
    let bounds = setup.terrain.bounds();
    // Positions in the top row are on the roof of an enclosed map, so they are only a fallback.
    let (roof_positions, interior_positions): (Vec<_>, Vec<_>) = setup
        .terrain
        .space(player_kind.size)
        .standing_spots(bounds)
        .partition(|position| position.y == bounds.top);
    let candidates =
        if interior_positions.is_empty() { roof_positions } else { interior_positions };

    let player_name = format!("{}1", player_kind.name);
    let mut rng = SeededRng::new(setup.seed, RNG_LABEL);
    let mut planner = Planner::default();
    let mut best_spawns = Vec::new();
    for _ in 0..MAX_PLAYER_ATTEMPTS {
        let Some(&player_position) = rng.pick(&candidates) else { break };
        let mut spawns = vec![Spawn::new(&player_name, player_kind_id, player_position)];
        add_enemies(&mut spawns, player_position, setup, &mut rng, &mut planner);
        let enemy_count = spawns.len() - 1;
        if enemy_count == MAX_ENEMY_COUNT {
            return spawns;
        }
        if spawns.len() > best_spawns.len() {
            best_spawns = spawns;
        }
    }
    best_spawns
}

/// Appends up to [`MAX_ENEMY_COUNT`] enemies to `spawns`.
fn add_enemies(
    spawns: &mut Vec<Spawn>,
    player_position: Point,
    setup: &Setup,
    rng: &mut SeededRng,
    planner: &mut Planner,
) {
    let spawn_range = MAX_SPAWN_RANGE.min(setup.terrain.bounds().width());
    let spawn_area = AtomRect::from_atom(player_position).grown(spawn_range, spawn_range / 2);
    let player_spacing = spawn_range / PLAYER_SPACING_DIVISOR;
    let actor_spacing = spawn_range / ACTOR_SPACING_DIVISOR;
    // A map symbol marks a kind as a basic enemy.
    let enemy_kinds = setup.kinds.iter().filter(|(_, kind)| !kind.player && kind.symbol.is_some());
    for (kind_id, kind) in enemy_kinds.cycle().take(MAX_ENEMY_COUNT) {
        let candidates: Vec<_> =
            setup.terrain.space(kind.size).standing_spots(spawn_area).collect();
        for _ in 0..MAX_ENEMY_ATTEMPTS {
            let Some(&position) = rng.pick(&candidates) else { break };
            let is_too_close = position.is_within(player_spacing, player_position)
                || spawns.iter().any(|other| position.is_within(actor_spacing, other.at));
            if is_too_close {
                continue;
            }
            let status = simulate_travel(setup, planner, kind_id, position, player_position);
            if status == Status::Arrived {
                let name_suffix = spawns.iter().filter(|other| other.kind == kind_id).count() + 1;
                let name = format!("{}{name_suffix}", kind.name);
                let facing = Facing::Right.turn_toward(player_position.x - position.x);
                spawns.push(Spawn { facing, ..Spawn::new(&name, kind_id, position) });
                break;
            }
        }
    }
}

/// Steers one body of `kind` from `start` towards `target`, and returns the navigator's status
/// when it arrives, fails or times out.
fn simulate_travel(
    setup: &Setup,
    planner: &mut Planner,
    kind: KindId,
    start: Point,
    target: Point,
) -> Status {
    let physics = setup.kinds.physics(kind);
    let space = setup.terrain.space(physics.hull());
    let goal = space
        .nearest_standing(target)
        .filter(|position| position.is_within(physics.size().width(), target));
    let mut navigator = setup.kinds.create_navigator(kind);
    let mut body = Body::new(start, &space);
    for _ in 0..TRAVEL_TIMEOUT_TICKS {
        let controls = navigator.steer(planner, physics, &body, &space, goal);
        planner.think(&setup.terrain);
        physics.step(&mut body, controls, &space);
        if !matches!(navigator.status(), Status::OnTheWay | Status::Thinking) {
            break;
        }
    }
    navigator.status()
}
