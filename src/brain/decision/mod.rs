//! Stage 3: a finite state machine whose only outputs are a move goal and an attack goal.
//!
//! `state.rs` lists the states and the reasons for entering them, and `state_machine.rs` holds the
//! transitions. The other files implement the behaviour of individual states.

mod alarm_task;
mod back_off;
pub(super) mod config;
mod firing_position;
mod input;
mod intent;
mod patrol;
pub(super) mod state;
pub(super) mod state_machine;
mod weapon_selector;

pub use config::Tactics;
pub(crate) use firing_position::{FiringPositionCache, PositionQuery};
pub(crate) use input::DecisionInput;
pub use intent::Intent;
pub use patrol::Patrol;
pub(crate) use patrol::PatrolState;
pub use state::{Reason, State};
pub use state_machine::{AttackGoal, Decision};
