//! Converts format 1, which the first release wrote, to format 2.
//!
//! A format 1 save is [`HEADER`], the state in postcard, and a checksum. Postcard is positional, so
//! the types here are frozen copies of that release's layout: never add, remove or reorder a field
//! or a variant, and never use a type from outside this module. A type that derives `Serialize`
//! writes the same value in format 2, under its field and variant names.

mod actor;
mod common;
pub mod navigation;
mod resources;
mod script;
pub mod snapshot;
pub mod terrain;

pub use common::HEADER;
