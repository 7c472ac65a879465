//! Tests that the reports of `quarry run` and `quarry reach` are true and complete.

use std::fs;

use quarry2d::level::Level;
use quarry2d::scenario::Timeline;
use quarry2d::sim::REVISION;
use serde_json::Value;

use super::test_directory::{
    EXIT_EXPECTATION_FAILED, EXIT_INVALID_INPUT, EXIT_SUCCESS, TestDirectory, assert_contains,
};

const SHORT_LEVEL: &str = "ticks = 3\nterrain = { scale = 8, map = '''\n....\n.h..\ndddd''' }\n";

fn get_counts(report: &Value) -> [Option<u64>; 3] {
    ["passed", "failed", "unverified"].map(|key| report[key].as_u64())
}

#[test]
fn reports_recording_as_unverified_if_hash_is_not_checked() {
    let directory = TestDirectory::new();
    let mut timeline = Timeline::new(Level::built_in("starter").unwrap());
    timeline.tick([]);
    let recording = timeline.recording().unwrap();
    directory.write_file("new.toml", &recording);
    let old_recording = recording.replace(&format!("revision = {REVISION}"), "revision = 1");
    directory.write_file("old.toml", &old_recording);

    for arguments in ["run new.toml", "run new.toml --difficulty Normal"] {
        let output = directory.run_quarry(arguments, EXIT_SUCCESS);
        assert_eq!(output, "ok   new.toml (1 ticks, 1 of 1 expectations met)\n");
    }
    let both_revisions = format!("from revision 1, and this is revision {REVISION}");
    for (arguments, expected_reason) in [
        ("run old.toml", both_revisions.as_str()),
        ("run new.toml --autopilot", "autopilot"),
        ("run new.toml --difficulty hard", "--difficulty"),
    ] {
        let output = directory.run_quarry(arguments, EXIT_SUCCESS);
        assert!(output.starts_with("unverified "), "{output}");
        assert_contains(&output, "0 of 0 expectations");
        assert_contains(&output, expected_reason);
    }
    let report = directory.run_quarry_for_json("run new.toml old.toml --json");
    assert_eq!(get_counts(&report), [Some(1), Some(0), Some(1)]);
    assert_eq!(report["levels"][1]["unverified"], true);

    directory.write_file("old.toml", &format!("{old_recording}[[expect]]\nevent = 'death'"));
    let output = directory.run_quarry("run new.toml old.toml", EXIT_EXPECTATION_FAILED);
    assert!(output.ends_with("1 passed, 1 failed\n"), "{output}");
}

#[test]
fn prints_json_if_one_directory_has_no_level() {
    let directory = TestDirectory::new();
    fs::create_dir(directory.get_path("empty")).unwrap();
    let output = directory.create_command("run empty level.toml --json").output().unwrap();
    assert_eq!(output.status.code(), Some(EXIT_INVALID_INPUT));
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(get_counts(&report), [Some(1), Some(1), Some(0)]);
    assert_contains(report["levels"][0]["error"].as_str().unwrap(), "no .toml level file");
}

#[test]
#[cfg(unix)]
fn runs_levels_of_symlinked_directory_once() {
    let directory = TestDirectory::new();
    for name in ["root", "shared"] {
        fs::create_dir(directory.get_path(name)).unwrap();
        directory.write_file(&format!("{name}/level.toml"), SHORT_LEVEL);
    }
    directory.write_file("shared/kinds.toml", "[Kind.hound]\nhealth = 1");
    let create_link =
        |target, name| std::os::unix::fs::symlink(target, directory.get_path(name)).unwrap();
    create_link("../shared", "root/first");
    create_link("../shared", "root/second");
    create_link("../root", "shared/cycle");
    create_link("missing", "root/notes.txt");
    assert_contains(&directory.run_quarry("run root", EXIT_SUCCESS), "2 passed, 0 failed");

    create_link("missing", "root/broken.toml");
    assert_contains(&directory.run_quarry("run root", EXIT_INVALID_INPUT), "2 passed, 1 failed");
}

#[test]
fn reach_prints_level_warnings() {
    let directory = TestDirectory::new();
    directory.write_file("late.toml", &format!("{SHORT_LEVEL}[[event]]\ntick = 9\nend = 'won'"));
    let output = directory.run_quarry("reach late.toml --pairs 1", EXIT_SUCCESS);
    assert_contains(&output, "warning: late.toml:6: the event is due on tick 9");
}
