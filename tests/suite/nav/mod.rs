//! Tests of `quarry2d::nav`.

mod custom_mover;
mod flight;
mod pathfinding;
mod terrain_changes;
