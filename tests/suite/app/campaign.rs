//! Tests of the campaign's levels and of the saved progress.

#[path = "../../../src/bin/quarry/game/save_data.rs"]
mod save_data;

use std::collections::BTreeSet;

use quarry2d::base::{TICKS_PER_SECOND, Ticks};
use quarry2d::level::Level;
use quarry2d::scenario::Autopilot;
use quarry2d::sim::Outcome;
use serde_json::Value;

use save_data::SaveData;

const CAMPAIGN_TOML: &str = include_str!("../../../src/bin/quarry/game/campaign.toml");
const FORMAT_1_PROGRESS: &str = include_str!("../../fixtures/format_1/progress.json");
const AUTOPILOT_TIMEOUT: Ticks = Ticks(300 * TICKS_PER_SECOND);

#[test]
fn autopilot_wins_each_campaign_level_on_easy() {
    let campaign: toml::Table = CAMPAIGN_TOML.parse().unwrap();
    let entries = campaign["level"].as_array().unwrap();
    assert!(entries.len() >= 8, "the campaign has only {} levels", entries.len());

    let mut failures = Vec::new();
    for entry in entries {
        let name = entry["name"].as_str().unwrap();
        let mut sim = Level::built_in_with_overrides(name, "difficulty = 'easy'").unwrap().start();
        let mut autopilot = Autopilot::default();
        while sim.outcome().is_none() && sim.now() < AUTOPILOT_TIMEOUT {
            autopilot.drive(&mut sim);
            sim.tick();
        }
        if sim.outcome() != Some(Outcome::Won) {
            failures.push(format!("{name}: {:?} at tick {}", sim.outcome(), sim.now().0));
        }
    }
    assert!(failures.is_empty(), "{failures:?}");
}

#[test]
fn parses_and_rewrites_every_key_of_format_1_progress() {
    let save_data = SaveData::from_json(FORMAT_1_PROGRESS);
    assert_eq!(save_data.won_levels, BTreeSet::from(["perches".into(), "stealth".into()]));
    assert_eq!(save_data.best_round, 4);
    assert_eq!(save_data.difficulty, "hard");
    assert!(save_data.is_muted);

    let expected: Value = serde_json::from_str(FORMAT_1_PROGRESS).unwrap();
    let actual: Value = serde_json::from_str(&save_data.to_json()).unwrap();
    assert_eq!(actual, expected);
}

#[test]
fn treats_invalid_progress_as_new_game() {
    for json in ["", r#"{"won": 7"#, r#"{"difficulty": "unknown"}"#] {
        let save_data = SaveData::from_json(json);
        assert!(save_data.won_levels.is_empty(), "{json}");
        assert_eq!(save_data.difficulty, "normal", "{json}");
    }
}
