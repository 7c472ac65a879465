//! Strings that both the command line and the game derive for a level.

use std::borrow::Cow;
use std::path::Path;

use quarry2d::level::Level;

/// Returns the level's name without directory or extension, as the prefix of output file names.
pub fn get_file_stem(level: &Level) -> Cow<'_, str> {
    Path::new(&level.name).file_stem().unwrap_or_default().to_string_lossy()
}

/// Returns the TOML that overrides a level's difficulty.
pub fn format_difficulty_override(difficulty: &str) -> String {
    format!("difficulty = {}", toml::Value::from(difficulty))
}
