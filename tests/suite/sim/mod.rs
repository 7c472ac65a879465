//! Tests of `quarry2d::sim`.

mod combat;
mod damage;
mod determinism;
mod extreme_inputs;
mod host_integration;
mod inputs;
mod perception_isolation;
mod serialization;
mod sleep_and_scaling;
mod sleep_equivalence;
