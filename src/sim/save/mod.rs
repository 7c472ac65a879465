//! Copies, hashes, serializes and restores the state of a simulation.

mod definitions;
pub(super) mod error;
mod id_map;
mod name_recovery;
mod remap;
mod serialization;
pub(super) mod snapshot;
pub(super) mod state;
mod validation;
