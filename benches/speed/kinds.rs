//! The table of the cost of each built-in enemy kind in the combat scenario.

use fixtures::terrain::TerrainFixture;

use crate::combat_scenario::{CombatScenario, compute_nanos_per_enemy};

pub fn print_table() {
    println!("| Kind | Each of 100, ns a tick | Each of 1,000 |");
    println!("|---|--:|--:|");
    let kinds = TerrainFixture::HILLS.generate_level().setup.kinds;
    for (_, kind) in kinds.iter().filter(|(_, kind)| !kind.player) {
        let name = &kind.name;
        println!("| {name} | {:.0} | {:.0} |", time_kind(name, 100), time_kind(name, 1000));
    }
}

/// Returns the mean nanoseconds per enemy per tick, with `enemy_count` enemies of one kind.
fn time_kind(kind_name: &str, enemy_count: usize) -> f64 {
    let scenario = CombatScenario {
        kind_names: &[kind_name],
        enemy_count,
        ..CombatScenario::new(TerrainFixture::HILLS)
    };
    compute_nanos_per_enemy(&scenario.sample_ticks())
}
