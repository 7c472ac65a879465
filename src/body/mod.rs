//! The character controller: inputs, movement parameters and the physics step shared by all bodies.
//!
//! [`Physics::step`] advances a [`Body`] by one tick of [`Controls`]. A game that has a controller
//! of its own implements [`Mover`] for it, or reports its results as a [`Motion`].

mod calibration;
mod capabilities;
mod climb_dash;
mod config;
mod controls;
mod dig_segment;
mod external_motion;
mod mover;
mod physics;
mod physics_mover;
mod prediction;
mod state;
mod step;

pub use capabilities::Gait;
pub use config::Movement;
pub(crate) use config::{MAX_AIR_JUMPS, MAX_JUMP_HEIGHT, MAX_RUN_SPEED};
pub use controls::Controls;
pub(crate) use dig_segment::DigSegment;
pub use external_motion::Motion;
pub use mover::Mover;
pub use physics::Physics;
pub use state::Body;
