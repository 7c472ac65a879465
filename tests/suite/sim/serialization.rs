//! Checks that state survives serde round trips, and that invalid snapshots are rejected.

use quarry2d::base::StateHasher;
use quarry2d::prelude::*;
use quarry2d::scenario::Autopilot;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::support::{load_scenario, parse_level};

/// The number of ticks between saves. It is prime, so that saves fall on different phases of the
/// periodic systems.
const SAVE_INTERVAL: u32 = 61;

/// Serialises and deserialises `state` with a text format and then with a binary format.
fn round_trip<T: Serialize + DeserializeOwned>(state: &T) -> T {
    let json = serde_json::to_string(state).unwrap();
    let from_json: T = serde_json::from_str(&json).unwrap();
    let bytes = postcard::to_allocvec(&from_json).unwrap();
    postcard::from_bytes(&bytes).unwrap()
}

#[test]
fn repeatedly_reloaded_simulation_matches_uninterrupted_run() {
    for name in [
        "determinism/web-fight",
        "trigger/arena",
        "level/enemy-in-a-doorway",
        "level/sand-falls",
        "planner/enclosed-player",
    ] {
        let level = load_scenario(name);
        let mut reference_sim = level.start();
        let mut reloaded_sim = level.start();
        let mut autopilot = Autopilot::default();
        for tick in 0..level.ticks.0.min(900) {
            if tick % SAVE_INTERVAL == 3 {
                let snapshot = round_trip(&reloaded_sim.snapshot());
                reloaded_sim = level.start();
                reloaded_sim.restore(&snapshot).unwrap();
                assert_eq!(snapshot.hash(), reference_sim.hash(), "{name}, tick {tick}");
            }
            if level.autopilot {
                autopilot.clone().drive(&mut reloaded_sim);
                autopilot.drive(&mut reference_sim);
            }
            reference_sim.tick();
            reloaded_sim.tick();
            assert_eq!(reloaded_sim.events(), reference_sim.events(), "{name}, tick {tick}");
            assert_eq!(reloaded_sim.hash(), reference_sim.hash(), "{name}, tick {tick}");
        }
    }
}

/// The state that a game saves when it uses a navigator without a `Sim`.
#[derive(Clone, Hash, Serialize, Deserialize)]
struct NavigationState {
    terrain: Terrain,
    body: Body,
    navigator: Navigator,
    planner: Planner,
}

impl NavigationState {
    fn run_tick(&mut self, physics: &Physics, goal: Option<Point>) {
        let space = self.terrain.space(physics.hull());
        let controls = self.navigator.steer(&mut self.planner, physics, &self.body, &space, goal);
        self.planner.think(&self.terrain);
        physics.step(&mut self.body, controls, &space);
    }
}

#[test]
fn standalone_navigator_round_trips_on_every_tick() {
    let Setup { terrain, cast, kinds, .. } = load_scenario("planner/overhang").setup;
    let spawn = &cast[0];
    let physics = kinds.physics(spawn.kind);
    let body = Body::new(spawn.at, &terrain.space(physics.hull()));
    // The small budget spreads the search over many ticks, so that it is saved in progress.
    let planner = Planner::new(500);
    let mut reference =
        NavigationState { terrain, body, navigator: Navigator::new(physics), planner };
    let mut reloaded = reference.clone();

    for tick in 0..400 {
        reloaded = round_trip(&reloaded);
        reference.run_tick(physics, spawn.goal);
        reloaded.run_tick(physics, spawn.goal);
        assert_eq!(StateHasher::of(&reloaded), StateHasher::of(&reference), "tick {tick}");
    }
    assert_eq!(reloaded.navigator.status(), Status::Arrived);
}

#[test]
fn corrupt_snapshot_is_rejected() {
    let snapshot = load_scenario("reflex/gap").start().snapshot();
    let mut bytes = postcard::to_allocvec(&snapshot).unwrap();
    assert!(postcard::from_bytes::<Snapshot>(&bytes).is_ok());
    bytes[200] ^= 1;
    assert!(postcard::from_bytes::<Snapshot>(&bytes).is_err());

    let error = serde_json::from_str::<Snapshot>("[1, 2, 3]").err().unwrap();
    assert!(error.to_string().contains("damaged"), "{error}");
}

#[test]
fn snapshot_restores_after_a_kind_is_added() {
    let snapshot = round_trip(&load_scenario("reflex/gap").start().snapshot());
    let mut sim = parse_level("terrain.map = '.'\nkind.extra.health = 3").start();
    sim.restore(&snapshot).unwrap();
    assert_eq!(sim.hash(), snapshot.hash());
}
