//! Stage 2: tracks the actors that the agent has seen, selects a target and estimates its position.

pub(super) mod config;
mod debug_draw;
pub(super) mod state;
pub(super) mod target_estimate;
pub(super) mod tracked_target;

pub use config::MemoryConfig;
pub use state::Memory;
pub use target_estimate::{StimulusType, TargetEstimate};
pub use tracked_target::TrackedTarget;
