//! The table of rollback costs: restoring a snapshot and resimulating, as after a late packet.

use std::collections::VecDeque;

use fixtures::terrain::{TerrainFixture, parse_level};
use quarry2d::prelude::*;

use crate::combat_scenario::CombatScenario;
use crate::timing::{NANOS_PER_MICRO, NANOS_PER_MILLI, RUN_COUNT, compute_percentile, time_call};

/// The number of ticks that each rollback resimulates.
const ROLLBACK_TICKS: usize = 8;
const ENEMY_COUNT: usize = 100;
/// In atoms.
const TERRAIN_WIDTH: i32 = 4096;
const TERRAIN_HEIGHT: i32 = 2048;

/// The durations of each tick's operations, in nanoseconds.
#[derive(Default)]
struct RollbackSamples {
    snapshot: Vec<f64>,
    restore: Vec<f64>,
    /// The restore and the resimulation together.
    rollback: Vec<f64>,
}

pub fn print_table() {
    println!(
        "| Terrain | Snapshot, µs | Restore, µs | Rollback: median, ms | 95th percentile | Slowest |"
    );
    println!("|---|--:|--:|--:|--:|--:|");
    for fixture in TerrainFixture::ALL {
        let terrain = TerrainFixture { width: TERRAIN_WIDTH, height: TERRAIN_HEIGHT, ..fixture };
        let scenario = CombatScenario { enemy_count: ENEMY_COUNT, ..CombatScenario::new(terrain) };
        let samples = sample_rollbacks(scenario);
        println!(
            "| {} | {:.0} | {:.0} | {:.2} | {:.2} | {:.2} |",
            fixture.style,
            compute_percentile(&samples.snapshot, 50) / NANOS_PER_MICRO,
            compute_percentile(&samples.restore, 50) / NANOS_PER_MICRO,
            compute_percentile(&samples.rollback, 50) / NANOS_PER_MILLI,
            compute_percentile(&samples.rollback, 95) / NANOS_PER_MILLI,
            compute_percentile(&samples.rollback, 100) / NANOS_PER_MILLI,
        );
    }
}

/// Runs `scenario`, with a rollback after every tick that has enough history.
fn sample_rollbacks(scenario: CombatScenario) -> RollbackSamples {
    let mut level = parse_level(&scenario.to_level_text());
    level.setup.planning_budget = Planner::ROLLBACK_BUDGET;
    let mut sim = level.start();
    let mut history = VecDeque::new();
    let mut samples = RollbackSamples::default();

    for _ in 0..scenario.tick_count {
        samples.snapshot.push(time_call(|| history.push_back(sim.snapshot())));
        sim.tick();
        if history.len() < ROLLBACK_TICKS {
            continue;
        }
        let oldest = history.pop_front().expect("the history is full");
        let expected_hash = sim.hash();

        let mut fastest_rollback = f64::INFINITY;
        let mut fastest_rollback_restore = f64::INFINITY;
        for _ in 0..RUN_COUNT {
            let restore_nanos = time_call(|| sim.restore(&oldest));
            let rollback_nanos = restore_nanos + time_call(|| resimulate(&mut sim, &mut history));
            assert_eq!(sim.hash(), expected_hash, "resimulation changed the state hash");
            if rollback_nanos < fastest_rollback {
                fastest_rollback = rollback_nanos;
                fastest_rollback_restore = restore_nanos;
            }
        }
        samples.restore.push(fastest_rollback_restore);
        samples.rollback.push(fastest_rollback);
    }
    samples
}

/// Runs `ROLLBACK_TICKS` ticks. It rebuilds `history`, since a later packet may need any snapshot.
fn resimulate(sim: &mut Sim, history: &mut VecDeque<Snapshot>) {
    history.clear();
    for tick in 1..=ROLLBACK_TICKS {
        sim.tick();
        if tick < ROLLBACK_TICKS {
            history.push_back(sim.snapshot());
        }
    }
}
