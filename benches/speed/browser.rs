//! Times the combat scenario in Chromium, through web/speed.mjs.

use std::io::Write;
use std::process::{Command, Stdio};

use fixtures::terrain::TerrainFixture;

use crate::combat_scenario::CombatScenario;
use crate::comparison::Comparison;
use crate::timing::RUN_COUNT;

const SCRIPT_PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../web/speed.mjs");

/// Compares the mean tick in the browser with the mean native tick.
pub fn compare_with_native(fixture: TerrainFixture) -> Comparison {
    let scenario = CombatScenario::new(fixture);
    let tick_count = scenario.tick_count as f64;
    let mut best = Comparison::INFINITY;
    // The machine's speed can drift within one run, so the two sides alternate.
    for _ in 0..RUN_COUNT {
        let baseline = scenario.time_all_ticks() / tick_count;
        let measured = time_level(&scenario.to_level_text()) / tick_count;
        best = best.min(Comparison { measured, baseline });
    }
    best
}

/// Returns the nanoseconds that Chromium takes to run all ticks of the level.
pub fn time_level(level_text: &str) -> f64 {
    let mut node = Command::new("node")
        .arg(SCRIPT_PATH)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("cannot start `node`");
    let stdin = node.stdin.as_mut().expect("standard input is piped");
    stdin.write_all(level_text.as_bytes()).expect("cannot send the level to web/speed.mjs");
    let output = node.wait_with_output().expect("cannot read the output of web/speed.mjs");
    String::from_utf8_lossy(&output.stdout)
        .trim()
        .parse()
        .expect("web/speed.mjs printed no duration; it needs Chromium and the web build")
}
