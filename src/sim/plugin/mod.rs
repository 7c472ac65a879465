//! The Bevy plugin. It requires the `bevy` feature.
//!
//! Add [`QuarryPlugin`], insert [`Target`] on the player and [`Enemy`] on each enemy, and read
//! [`SimEventMessage`]. An actor's state is stored on its entity, so queries such as `Query<&Body>`
//! and `Query<&Decision>` work. The terrain is in [`TerrainResource`](super::TerrainResource), and
//! [`Snapshot`](super::Snapshot) saves and restores the whole simulation.

mod coordinates;
pub(super) mod markers;
mod messages;
mod quarry_plugin;
mod send_order;
mod timestep;
mod transform_sync;

pub use coordinates::CoordinateMapping;
pub use markers::{Enemy, Target};
pub use messages::SimEventMessage;
pub use quarry_plugin::{QuarryPlugin, QuarrySet};
pub use send_order::SendOrder;
pub use timestep::QuarryTick;
