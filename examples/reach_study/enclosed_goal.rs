//! Measures how often a sapper digs to a player that is enclosed in dirt.

use quarry2d::base::{ActorId, Point, SeededRng, TICKS_PER_SECOND, Ticks};
use quarry2d::body::Body;
use quarry2d::level::Level;
use quarry2d::scenario::reach::Survey;
use quarry2d::script::Spawn;
use quarry2d::sim::{EventType, Setup, Sim, SimEvent};
use quarry2d::terrain::{Area, Edit};
use rayon::prelude::*;

use crate::report::{compute_percentile, describe_final_state, format_percentage};

const PLAYER_ID: ActorId = ActorId(0);
const SAPPER_ID: ActorId = ActorId(1);
const TRIALS_PER_MAP: usize = 8;
const TIMEOUT: Ticks = Ticks(120 * TICKS_PER_SECOND);

/// The thickness of the dirt around the player, in atoms.
const WALL_THICKNESS: i32 = 20;
/// In odd-numbered trials, the player is this many atoms below the ground.
const BURIAL_DEPTH: i32 = 2 * WALL_THICKNESS;
/// The minimum distance from the player to the edge of the map, in atoms.
const EDGE_MARGIN: i32 = 2 * WALL_THICKNESS;
/// The player is more than this many atoms from the sapper's start.
const MIN_START_DISTANCE: i32 = 3 * WALL_THICKNESS;

pub fn print_report(maps: &[Level]) {
    let results: Vec<_> = maps.par_iter().map(run_map_trials).collect();
    let trial_count = results.iter().map(|result| result.trial_count).sum();
    let map_count = results.iter().filter(|result| !result.hit_seconds.is_empty()).count();
    let mut hit_seconds: Vec<_> =
        results.into_iter().flat_map(|result| result.hit_seconds).collect();
    println!(
        "sealed: {} hit the player, on {map_count} of {} maps; {} s median",
        format_percentage(hit_seconds.len(), trial_count),
        maps.len(),
        compute_percentile(&mut hit_seconds, 50)
    );
}

#[derive(Default)]
struct MapResult {
    trial_count: usize,
    /// The time of the first hit, for each trial that had one.
    hit_seconds: Vec<u32>,
}

fn run_map_trials(map: &Level) -> MapResult {
    let mut result = MapResult::default();
    for trial_index in 0..TRIALS_PER_MAP {
        let Some(setup) = create_setup(map, trial_index) else { continue };
        result.trial_count += 1;
        if let Some(hit_tick) = run_until_hit(&setup, &map.name) {
            result.hit_seconds.push(hit_tick.0 / TICKS_PER_SECOND);
        }
    }
    result
}

/// Encloses a player at or below ground that the sapper could walk to. Returns `None` if the map
/// has no suitable position.
fn create_setup(map: &Level, trial_index: usize) -> Option<Setup> {
    let Setup { terrain, kinds, seed, .. } = &map.setup;
    let mut rng = SeededRng::new(*seed, (&map.name, trial_index));
    let sapper_kind = kinds.id("sapper").expect("`sapper` is a built-in kind");
    let player_kind = kinds.id("player").expect("`player` is a built-in kind");
    let dirt = terrain.materials().id("dirt").expect("`dirt` is a built-in material");

    let physics = kinds.physics(sapper_kind);
    let space = terrain.space(physics.hull());
    let start_positions: Vec<_> = space.standing_spots(terrain.bounds().grown(0, -1)).collect();
    let start = *rng.pick(&start_positions)?;

    let depth = if trial_index.is_multiple_of(2) { 0 } else { BURIAL_DEPTH };
    let interior = terrain.bounds().grown(-EDGE_MARGIN, -EDGE_MARGIN);
    let candidates: Vec<_> = Survey::from_body(Body::new(start, &space), physics, terrain)
        .spots()
        .map(|position| position + Point::new(0, depth))
        .filter(|&position| interior.contains(position))
        .filter(|position| !position.is_within(MIN_START_DISTANCE, start))
        .collect();
    let player_position = *rng.pick(&candidates)?;

    let mut setup = map.setup.clone();
    let cavity = kinds.get(player_kind).size.at(player_position);
    setup.terrain.apply(Edit::fill(Area::Rect(cavity.grown(WALL_THICKNESS, WALL_THICKNESS)), dirt));
    setup.terrain.apply(Edit::carve(Area::Rect(cavity)));
    setup.cast = vec![
        Spawn::new("player", player_kind, player_position),
        Spawn { hunt: true, ..Spawn::new("sapper", sapper_kind, start) },
    ];
    setup.present = setup.cast.len();
    Some(setup)
}

/// Returns the tick at which the player is first hit, or logs a miss after `TIMEOUT`.
fn run_until_hit(setup: &Setup, map_name: &str) -> Option<Ticks> {
    let is_player_hit =
        |event: &SimEvent| event.event_type() == EventType::Hit && event.actor() == Some(PLAYER_ID);
    let mut sim = Sim::new(setup);
    while sim.now() < TIMEOUT {
        sim.tick();
        if sim.events().iter().any(is_player_hit) {
            return Some(sim.now());
        }
    }

    let start = setup.cast[SAPPER_ID.0 as usize].at;
    let goal = setup.cast[PLAYER_ID.0 as usize].at;
    let final_state = describe_final_state(&sim, SAPPER_ID);
    eprintln!("  missed on {map_name}: {start} to {goal}, {final_state}");
    None
}
