//! Converts level files to [`Level`](super::Level) values.
//!
//! [`open`] has the public constructors, and [`pipeline`] runs the steps in order:
//!
//! 1. [`toml_reader`] merges the built-in bestiary, the includes, the level and the overrides.
//!    [`toml_batches`] defers the long arrays to step 4, and [`memory_budget`] limits the rest.
//! 2. [`inheritance`] expands `extends`, and [`references`] checks names between definitions.
//! 3. The merged tree is deserialized to the [schema](super::schema).
//! 4. The remaining modules convert the schema's tables to simulation types.

mod actors;
mod arenas;
mod definitions;
mod difficulty;
mod expectations;
mod inheritance;
mod memory_budget;
mod open;
mod pipeline;
mod png;
mod references;
mod script;
mod terrain;
mod toml_batches;
mod toml_reader;
mod toml_tree;
mod triggers;

pub use open::BUILT_IN;
pub(crate) use toml_reader::merge_source_texts;
