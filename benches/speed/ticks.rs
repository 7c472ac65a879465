//! The comparison rows that time whole ticks with many enemies.

use fixtures::terrain::{TerrainFixture, sample_standing_positions};
use quarry2d::prelude::*;

use crate::character_step::time_rapier_step;
use crate::combat_scenario::{CombatScenario, compute_nanos_per_enemy};
use crate::comparison::Comparison;
use crate::timing::{compute_percentile, measure_min, time_call};

/// Idle enemies are more than this many atoms from the player, which is beyond their perception.
const IDLE_DISTANCE: i32 = 400;
/// Positions sampled per idle enemy, so that enough remain after those near the player are dropped.
const CANDIDATES_PER_ENEMY: usize = 10;

/// Compares one enemy's whole tick with one move of rapier2d's character controller.
pub fn compare_with_rapier(fixture: TerrainFixture) -> Comparison {
    Comparison {
        measured: time_enemy_tick(CombatScenario::new(fixture)),
        baseline: time_rapier_step(fixture),
    }
}

/// Compares one enemy's tick among 10,000 enemies with one enemy's tick among 1,000.
pub fn compare_enemy_counts(fixture: TerrainFixture) -> Comparison {
    let scenario = CombatScenario::new(fixture);
    Comparison {
        measured: time_enemy_tick(CombatScenario { enemy_count: 10_000, ..scenario }),
        baseline: time_enemy_tick(CombatScenario { enemy_count: 1000, ..scenario }),
    }
}

pub fn compare_slowest_with_median(fixture: TerrainFixture) -> Comparison {
    let samples = CombatScenario::new(fixture).sample_fastest_ticks();
    let nanos: Vec<_> = samples.iter().map(|sample| sample.nanos).collect();
    Comparison {
        measured: compute_percentile(&nanos, 100),
        baseline: compute_percentile(&nanos, 50),
    }
}

/// Compares one idle enemy's tick with one chasing enemy's tick, among equally many enemies.
pub fn compare_idle_with_chasing(fixture: TerrainFixture) -> Comparison {
    let scenario = CombatScenario::new(fixture);
    let level = fixture.generate_level();
    let mut sim = level.start();
    let create_spawn = |kind_name: &str, position| {
        let kind = level.setup.kinds.id(kind_name).expect("`kind_name` is a built-in kind");
        Spawn::new(kind_name, kind, position)
    };

    let candidate_count = CANDIDATES_PER_ENEMY * scenario.enemy_count;
    let positions = sample_standing_positions(sim.terrain(), candidate_count);
    let player_position = *positions.iter().min().expect("the terrain has a standing position");
    sim.spawn(Spawn { name: "p".into(), ..create_spawn("player", player_position) });
    let enemy_positions = positions
        .iter()
        .filter(|position| !position.is_within(IDLE_DISTANCE, player_position))
        .take(scenario.enemy_count);
    for (&position, kind_name) in enemy_positions.zip(scenario.kind_names.iter().cycle()) {
        sim.spawn(Spawn { settles: true, ..create_spawn(kind_name, position) });
    }

    let total_nanos = measure_min(|| {
        time_call(|| {
            for _ in 0..scenario.tick_count {
                sim.tick();
            }
        })
    });
    Comparison {
        measured: total_nanos / (scenario.tick_count * scenario.enemy_count) as f64,
        baseline: time_enemy_tick(scenario),
    }
}

/// Returns the mean nanoseconds per enemy per tick.
fn time_enemy_tick(scenario: CombatScenario) -> f64 {
    compute_nanos_per_enemy(&scenario.sample_fastest_ticks())
}
