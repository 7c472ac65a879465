//! The table of the combat scenario's tick time through each of Quarry's interfaces.

use std::process::Command;
use std::time::Duration;

use bevy_app::App;
use bevy_time::Time;
use fixtures::terrain::{TerrainFixture, parse_level};
use quarry2d::prelude::*;

use crate::browser;
use crate::combat_scenario::CombatScenario;
use crate::timing::{NANOS_PER_MICRO, measure_min, time_call};

/// `benches/run` builds this binary.
const BINARY_PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../target/release/quarry");
const LEVEL_FILE_NAME: &str = "combat.toml";
/// 1/60 s, rounded up so that every frame runs one tick.
const FRAME_DURATION: Duration = Duration::from_nanos(16_666_667);

pub fn print_table() {
    println!(
        "| Enemies | Library, µs a tick | Bevy plugin | Command line | With a trace | Browser |"
    );
    println!("|--:|--:|--:|--:|--:|--:|");
    for enemy_count in [10, 1000] {
        let scenario = CombatScenario { enemy_count, ..CombatScenario::new(TerrainFixture::HILLS) };
        let text = scenario.to_level_text();
        let total_nanos = [
            scenario.time_all_ticks(),
            measure_min(|| time_bevy_plugin(scenario)),
            time_command_line_ticks(&text, &[]),
            time_command_line_ticks(&text, &["--trace", "trace"]),
            browser::time_level(&text),
        ];
        let cells = total_nanos
            .map(|nanos| format!("{:.0}", nanos / scenario.tick_count as f64 / NANOS_PER_MICRO));
        println!("| {enemy_count} | {} |", cells.join(" | "));
    }
}

/// Returns the total nanoseconds of one frame per tick, including transforms and messages.
fn time_bevy_plugin(scenario: CombatScenario) -> f64 {
    let setup = parse_level(&scenario.to_level_text()).setup;
    let mapping = CoordinateMapping::centred(setup.terrain.bounds(), 1.0);
    let mut clock = Time::<()>::default();
    clock.advance_by(FRAME_DURATION);
    let mut app = App::new();
    app.add_plugins(QuarryPlugin { setup, frame: mapping }).insert_resource(clock);
    time_call(|| {
        for _ in 0..scenario.tick_count {
            app.update();
        }
    })
}

/// Returns the nanoseconds of `quarry run`, minus those of the same level with no ticks.
fn time_command_line_ticks(level_text: &str, options: &[&str]) -> f64 {
    let (_, other_lines) = level_text.split_once('\n').expect("the first line is `ticks = N`");
    let zero_tick_text = format!("ticks = 0\n{other_lines}");
    time_command_line(level_text, options) - time_command_line(&zero_tick_text, options)
}

fn time_command_line(level_text: &str, options: &[&str]) -> f64 {
    let directory = tempfile::tempdir().expect("cannot create a temporary directory");
    std::fs::write(directory.path().join(LEVEL_FILE_NAME), level_text)
        .expect("cannot write the level file");
    let mut command = Command::new(BINARY_PATH);
    command.current_dir(&directory).args(["run", LEVEL_FILE_NAME]).args(options);
    measure_min(|| {
        time_call(|| {
            let status = command.output().expect("cannot start target/release/quarry").status;
            assert!(status.success(), "`quarry run` failed with {status}");
        })
    })
}
