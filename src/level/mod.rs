//! Loads levels from TOML files, PNG images, Tiled and LDtk maps, and seeded generators.
//!
//! The game, the tests and the benchmarks all use the same level format. Start from [`Level`].

// The submodules are listed in dependency order: each group uses only the groups above it.

// Data types and errors.
mod error;
mod expectation;
mod file_io;
mod limits;
mod loaded_level;
mod schema;
mod source_map;
mod terrain_context;

// Sources of terrain and actors.
mod generator;
#[cfg(feature = "import")]
mod import;

// Conversion of level files to levels.
mod loader;

pub use error::{LevelError, format_unknown_name};
pub use expectation::{Assertion, Expectation, Predicate, TemporalOperator};
pub use loaded_level::Level;
pub use loader::BUILT_IN;
pub(crate) use loader::merge_source_texts;
pub(crate) use schema::FORMAT_VERSION;
