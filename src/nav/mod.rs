//! Navigation: converts a goal position into the [`Controls`](crate::body::Controls) for each tick.
//!
//! Each agent owns a [`Navigator`], which walks, flies or digs. All navigators on one terrain share
//! a [`Planner`], which builds the navigation graph on demand and runs the searches within a step
//! budget. A game with its own [`Mover`](crate::body::Mover) uses a [`Follower`] in place of a
//! `Navigator`. docs/navigation.md describes the algorithms.

mod budget;
mod debug_draw;
mod dig;
mod fly;
mod follower;
mod graph;
mod navigator;
mod planner;
mod query;
mod reactive;
mod search;
mod serialization;
mod status;
mod steering;
#[cfg(test)]
mod tests;

pub use dig::params::DigParams;
pub use follower::path_follower::Follower;
pub(crate) use follower::segment_selection::FlankRequest;
pub(crate) use navigator::NavigatorConfig;
pub use navigator::{Method, Navigator};
pub use planner::Planner;
pub use search::input_search::{InputSearch, Scope};
pub use status::{ARRIVAL_REACH, MAX_GOAL_HEIGHT, MAX_GOAL_PROJECTION, PathFailure, Status};
pub(crate) use steering::compute_run_direction;
