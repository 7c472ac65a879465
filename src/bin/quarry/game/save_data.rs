//! The saved progress and settings, and their JSON format.
//!
//! The test suite includes this file by path, so it must not import from the rest of the binary.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

pub const DIFFICULTIES: [&str; 4] = ["easy", "normal", "hard", "nightmare"];
pub const DEFAULT_DIFFICULTY: &str = "normal";

/// The data that persists between sessions. No level is locked by it.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SaveData {
    /// The names of the levels that the player has won.
    #[serde(rename = "won")]
    pub won_levels: BTreeSet<String>,
    /// The highest endless round that the player has won, or 0.
    pub best_round: u32,
    /// One of [`DIFFICULTIES`].
    pub difficulty: String,
    pub is_muted: bool,
}

impl SaveData {
    /// Parses saved JSON. Empty or invalid JSON gives the data of a new game.
    pub fn from_json(json: &str) -> Self {
        let mut save_data: Self = serde_json::from_str(json).unwrap_or_default();
        if !DIFFICULTIES.contains(&save_data.difficulty.as_str()) {
            save_data.difficulty = DEFAULT_DIFFICULTY.into();
        }
        save_data
    }

    pub fn to_json(&self) -> String {
        serde_json::json!(self).to_string()
    }
}
