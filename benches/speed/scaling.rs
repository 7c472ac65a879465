//! The table of how time and memory scale when one parameter of the scenario grows tenfold.

use fixtures::terrain::{TerrainFixture, parse_level};

use crate::combat_scenario::CombatScenario;
use crate::timing::{NANOS_PER_MILLI, measure_min, time_call};

const BYTES_PER_MEGABYTE: f64 = 1e6;

struct ScenarioCost {
    load_nanos: f64,
    run_nanos: f64,
    /// The peak heap memory that running adds to the loaded level.
    peak_bytes: f64,
}

pub fn print_table() {
    println!("| Scaled 10x | Terrain | Time to load | Time to run | Peak memory, running |");
    println!("|---|---|--:|--:|--:|");
    for fixture in TerrainFixture::ALL {
        let style = fixture.style;
        let base = CombatScenario::new(fixture);
        let base_cost = measure_cost(base);
        println!(
            "| Baseline | {style} | {:.0} ms | {:.0} ms | {:.1} MB |",
            base_cost.load_nanos / NANOS_PER_MILLI,
            base_cost.run_nanos / NANOS_PER_MILLI,
            base_cost.peak_bytes / BYTES_PER_MEGABYTE
        );

        let print_row = |parameter_name: &str, scenario| {
            let cost = measure_cost(scenario);
            println!(
                "| {parameter_name} | {style} | {:.1}x | {:.1}x | {:.1}x |",
                cost.load_nanos / base_cost.load_nanos,
                cost.run_nanos / base_cost.run_nanos,
                cost.peak_bytes / base_cost.peak_bytes
            );
        };
        let crater_interval_ticks = base.crater_interval_ticks / 10;
        print_row("World", CombatScenario { terrain: fixture.with_tenfold_width(), ..base });
        print_row("Enemies", CombatScenario { enemy_count: 10 * base.enemy_count, ..base });
        print_row("Craters", CombatScenario { crater_interval_ticks, ..base });
        print_row("Ticks", CombatScenario { tick_count: 10 * base.tick_count, ..base });
    }
}

fn measure_cost(scenario: CombatScenario) -> ScenarioCost {
    let text = scenario.to_level_text();
    let load_nanos = measure_min(|| time_call(|| parse_level(&text)));
    let level = parse_level(&text);
    let allocations = allocation_counter::measure(|| {
        let mut sim = level.start();
        for _ in 0..scenario.tick_count {
            sim.tick();
        }
    });
    ScenarioCost {
        load_nanos,
        run_nanos: scenario.time_all_ticks(),
        peak_bytes: allocations.bytes_max as f64,
    }
}
