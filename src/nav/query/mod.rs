//! Sliced path queries on the navigation graph.
//!
//! All agents with one goal share a query. Its distance field expands backward from the goal over
//! known links. Forward searches add links for agents that the field does not cover, and a
//! reachable set records where agents with no path are confined.

pub mod agent_cache;
pub mod distance_field;
mod forward_search;
pub mod goal;
pub mod path_query;
mod reachable_set;
