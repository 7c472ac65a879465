//! Builds a [`Setup`] from a game's own terrain and TOML definitions.

use std::path::Path;

use super::pipeline::load_level;
use crate::level::error::LevelError;
use crate::level::file_io::read_referenced_bytes;
use crate::sim::Setup;
use crate::terrain::Terrain;

/// Satisfies the loader's requirement of a `[terrain]` table. The resulting terrain is discarded.
const PLACEHOLDER_TERRAIN: &str = "terrain.map = '.'";

impl Setup {
    /// Creates a setup with the game's own `terrain`, the built-in kinds and no actors.
    ///
    /// `definitions` is TOML text with level keys such as `kind`, `difficulty` and `seed`, and may
    /// be empty. The simulation does not edit the terrain: it emits craters, digging and sand
    /// movement as [`SimEvent::Request`](crate::sim::SimEvent::Request) events.
    ///
    /// # Errors
    ///
    /// Returns an error if `definitions` is invalid or exceeds a limit.
    pub fn on(terrain: Terrain, definitions: &str) -> Result<Self, LevelError> {
        let level = load_level(
            Path::new("definitions"),
            definitions,
            PLACEHOLDER_TERRAIN,
            &read_referenced_bytes,
        )?;
        let mut setup = Self { terrain, ..level.setup };
        setup.rules.game_edits_terrain = true;
        Ok(setup)
    }
}
