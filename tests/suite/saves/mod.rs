//! Tests of saves that are read after an update to the crate or to a game's definitions.

mod container;
mod content_patches;
mod invalid_content;
mod revisions;
mod terrains;
