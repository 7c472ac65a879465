//! The options that override keys of a level, shared by `play` and `run`.

use std::path::Path;

use anyhow::Result;
use quarry2d::level::Level;

use super::console::print_diagnostic;
use crate::platform::level_text::format_difficulty_override;

#[derive(clap::Args, Default)]
pub struct LevelOptions {
    /// Overrides the level's difficulty: easy, normal, hard or nightmare
    #[arg(long, value_name = "NAME")]
    pub difficulty: Option<String>,
}

impl LevelOptions {
    /// Returns the options as TOML to apply over a level.
    pub fn to_overrides(&self) -> String {
        self.difficulty.as_deref().map(format_difficulty_override).unwrap_or_default()
    }

    /// Loads a level with the overrides applied, and prints its warnings to standard error.
    pub fn load_level(&self, path: &Path) -> Result<Level> {
        let level = Level::open_with_overrides(path, &self.to_overrides())?;
        for warning in &level.warnings {
            print_diagnostic(format_args!("warning: {warning}"))?;
        }
        Ok(level)
    }
}
