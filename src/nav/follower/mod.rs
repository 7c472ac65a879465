//! Path following: selects the next path segment for one agent, and produces its inputs.

mod fallback_goal;
mod ledge_guard;
mod link_failure;
mod link_traversal;
pub mod path_follower;
pub mod segment_selection;
mod segment_traversal;
