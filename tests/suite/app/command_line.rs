//! Tests that run the `quarry` executable as a subprocess.

use std::fs::{self, File};

use serde_json::{Value, json};

use super::test_directory::{
    EXIT_EXPECTATION_FAILED, EXIT_INVALID_INPUT, EXIT_SUCCESS, TestDirectory, assert_contains,
};

#[test]
fn runs_starter_level_with_trace_and_picture() {
    let directory = TestDirectory::new();
    let report = directory
        .run_quarry_for_json("run level.toml --trace trace.jsonl --picture run.png --json");
    assert_eq!(report["passed"], 1);

    let trace = directory.read_file("trace.jsonl");
    let records: Vec<Value> =
        trace.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(records.len(), 400);
    assert_eq!(records[0]["tick"], 1);
    assert_eq!(records[399]["hash"], report["levels"][0]["hash"]);
    let expected_hound = json!({
        "id": "hound1", "kind": "hound", "x": 20, "y": 48, "size": [8, 7], "facing": "right",
        "grounded": true, "health": 20, "state": "idle", "target": null,
        "input": { "move": 0, "jump": false },
    });
    assert_eq!(records[0]["actors"][0], expected_hound);
    let expected_hit = json!({ "type": "hit", "actor": "player1", "by": "hound1", "damage": 10 });
    let mut events = records.iter().flat_map(|record| record["events"].as_array().unwrap());
    assert!(events.any(|event| *event == expected_hit));
    directory.assert_image_is_not_blank("run.png");
}

#[test]
fn writes_gif_delta_frame_for_every_third_tick() {
    let directory = TestDirectory::new();
    directory.run_quarry("run opening --picture chase.gif", EXIT_SUCCESS);
    let file = File::open(directory.get_path("chase.gif")).unwrap();
    let decoder = gif::DecodeOptions::new().read_info(file).unwrap();
    let frame_widths: Vec<_> = decoder.into_iter().map(|frame| frame.unwrap().width).collect();
    assert_eq!(frame_widths.len(), 201);
    assert_eq!(frame_widths[0], 960);
    assert!((2..960).contains(&frame_widths[40]));
}

#[test]
fn exit_status_distinguishes_failed_expectation_from_invalid_input() {
    let directory = TestDirectory::new();
    directory.write_file("kinds.toml", "[kind.hound]\nhealth = 1");
    directory.run_quarry("run .", EXIT_SUCCESS);

    let failing_level = directory.read_file("level.toml").replace("at_least = 1", "count = 0");
    directory.write_file("fails.toml", &failing_level);
    let output = directory.run_quarry("run .", EXIT_EXPECTATION_FAILED);
    assert_contains(&output, "actor `hound1`: expected no `jump`");

    directory.write_file("typo.toml", "\nsead = 1");
    let output = directory.run_quarry("run .", EXIT_INVALID_INPUT);
    assert_contains(&output, "typo.toml:2: unknown key `sead`");
    assert_contains(&output, "1 passed, 2 failed");

    let output = directory.run_quarry("run cavs", EXIT_INVALID_INPUT);
    assert_contains(&output, "did you mean `caves`?");
}

#[test]
fn refuses_to_overwrite_level_files() {
    let directory = TestDirectory::new();
    directory.run_quarry("run level.toml --picture map.png", EXIT_SUCCESS);
    let read_level_files =
        || ["level.toml", "map.png"].map(|name| fs::read(directory.get_path(name)).unwrap());
    let expected_contents = read_level_files();
    for arguments in
        ["new map.png", "run level.toml --trace level.toml", "run map.png --picture ./map.png"]
    {
        directory.run_quarry(arguments, EXIT_INVALID_INPUT);
    }
    assert_eq!(read_level_files(), expected_contents);
}

#[test]
#[cfg(all(feature = "app", target_os = "linux"))]
fn play_runs_autopilot_without_display() {
    let directory = TestDirectory::new();
    let output = directory.run_quarry("play level.toml", EXIT_SUCCESS);
    assert_contains(&output, "No display");
    assert_contains(&output, "won");
    directory.assert_image_is_not_blank("level-run-1.png");
}

#[test]
#[cfg(not(feature = "app"))]
fn play_reports_missing_app_feature() {
    let output = TestDirectory::new().run_quarry("play level.toml", EXIT_INVALID_INPUT);
    assert_contains(&output, "requires the Cargo feature `app`");
}

#[test]
fn reach_reports_higher_arrival_fraction_for_planner_than_reflex() {
    let directory = TestDirectory::new();
    let map = "......####\n..........\n..h.......\n##########";
    let level = format!(
        "terrain = {{ scale = 8, map = '''{map}''' }}\nkind.reactive = {{ navigator = 'reflex' }}"
    );
    directory.write_file("ledge.toml", &level);
    let run_reach = |kind: &str| {
        directory.run_quarry_for_json(&format!(
            "reach ledge.toml --json --picture reach.png --kind {kind}"
        ))
    };

    let planner_report = run_reach("Hound");
    assert_eq!(planner_report["pairs"], 200);
    assert_eq!(planner_report["share"], 1.0);
    assert_eq!(planner_report["reachable"], planner_report["spots"]);

    let reflex_report = run_reach("reactive");
    assert!(reflex_report["share"].as_f64().unwrap() < 0.9);
    assert!(reflex_report["misses"][0]["goal"].is_array());
    directory.assert_image_is_not_blank("reach.png");

    let output = directory.run_quarry("reach ledge.toml --kind hund", EXIT_INVALID_INPUT);
    assert_contains(&output, "did you mean `hound`?");
}
