//! The navigation graph, and the simulation that finds its links.
//!
//! A node is a position where the collider is supported. Neighboring nodes form a ledge, along
//! which the body walks. A link (an off-mesh connection) is a jump, drop or climb that landed
//! safely when it was simulated with the mover's own physics step.

pub mod cost;
pub mod link_builder;
pub mod link_sampling;
pub mod maneuver;
pub mod nav_graph;
pub mod node_id;
pub mod node_map;
mod paged_vec;
