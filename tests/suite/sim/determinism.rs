//! Checks state hashes and snapshots. web/test.mjs compares the same fight with the WASM build.

use quarry2d::base::{Point, Ticks};
use quarry2d::body::Controls;
use quarry2d::level::Level;
use quarry2d::scenario::Run;
use quarry2d::sim::{Setup, Sim, SimEvent};
use quarry2d::terrain::Edit;

use crate::support::{load_scenario, parse_level, run_ticks};

/// The player's input on one tick, and the state hash and events that resulted.
struct TickRecord {
    controls: Controls,
    hash: u64,
    events: Vec<SimEvent>,
}

fn record_run(level: &Level) -> Vec<TickRecord> {
    let mut run = Run::new(level);
    let mut records = Vec::new();
    while let Some(sim) = run.tick() {
        records.push(TickRecord {
            controls: *sim.player().unwrap().controls,
            hash: sim.hash(),
            events: sim.events().to_vec(),
        });
    }
    records
}

/// Replays `records` from the current tick of `sim` to `end_tick`, and asserts that every tick has
/// the recorded hash and events.
fn assert_replay_matches(sim: &mut Sim, records: &[TickRecord], end_tick: Ticks) {
    let player = sim.id("p").unwrap();
    for record in &records[sim.now().0 as usize..end_tick.0 as usize] {
        sim.drive(player, record.controls);
        sim.tick();
        assert_eq!(sim.events(), record.events, "tick {}", sim.now().0);
        assert_eq!(sim.hash(), record.hash, "tick {}", sim.now().0);
    }
}

#[test]
fn restored_snapshot_matches_uninterrupted_run() {
    let level = load_scenario("determinism/web-fight");
    let records = record_run(&level);
    let snapshot_tick = Ticks(1777);
    let mut sim = level.start();
    assert_replay_matches(&mut sim, &records, snapshot_tick);
    let snapshot = sim.snapshot();

    // Restore into the same simulation after it has diverged.
    sim.edit(Edit::crater(sim.player().unwrap().body.at, 60));
    run_ticks(&mut sim, 200);
    sim.restore(&snapshot).unwrap();
    assert_eq!(sim.now(), snapshot_tick);
    assert_replay_matches(&mut sim, &records, level.ticks);

    // Restore into a simulation of another level that has the same kinds and rules.
    let mut other_sim = Sim::new(&Setup {
        kinds: level.setup.kinds.clone(),
        rules: level.setup.rules.clone(),
        ..load_scenario("body/ramp-1").setup
    });
    run_ticks(&mut other_sim, 50);
    other_sim.restore(&snapshot).unwrap();
    assert_eq!(other_sim.now(), snapshot_tick);
    assert_replay_matches(&mut other_sim, &records, level.ticks);
}

#[test]
fn collecting_debug_shapes_does_not_change_state() {
    let level = Level { ticks: Ticks(600), ..load_scenario("determinism/web-fight") };
    let records = record_run(&level);
    let mut sim = level.start();
    let mut shape_count = 0;
    for tick in 1..=level.ticks.0 {
        shape_count += sim.explain(sim.terrain().bounds()).len();
        assert_replay_matches(&mut sim, &records, Ticks(tick));
    }
    assert!(shape_count > 600);
}

#[test]
fn hash_changes_after_single_atom_edit() {
    let mut sim = load_scenario("body/ramp-1").start();
    let initial_hash = sim.hash();
    sim.edit(Edit::crater(Point::new(30, 12), 0));
    assert_ne!(sim.hash(), initial_hash);
}

#[test]
fn hash_depends_on_atom_contents() {
    // No edit is applied, so the revision counter cannot account for a difference.
    let compute_hash = |map: &str| parse_level(&format!("terrain.map = '{map}'")).start().hash();
    assert_eq!(compute_hash("###"), compute_hash("###"));
    assert_ne!(compute_hash("###"), compute_hash("#.#"));
    assert_ne!(compute_hash("###"), compute_hash("#d#"));
}
