//! The data that configures a simulation: the setup, actor kinds, combat rules and run-time tuning.

pub(super) mod kind;
pub(super) mod rules;
pub(super) mod setup;
pub(super) mod tuning;
