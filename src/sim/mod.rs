//! The complete simulation, as bevy_ecs components and systems built on the preceding modules.
//!
//! [`Sim`] owns a `World` and a `Schedule`, so a game needs no ECS of its own. [`install`] adds the
//! same simulation to any other `World`. [`Stage`] lists the steps of a tick in order.

mod actions;
mod components;
mod debug_draw;
mod definitions;
mod error;
mod events;
mod match_state;
#[cfg(feature = "bevy")]
pub mod plugin;
mod save;
mod schedule;
mod simulation;
mod spawn;
mod spawn_table;
mod systems;
mod validation;

pub use crate::base::revision::REVISION;
pub use crate::script::Outcome;
pub use components::{Actor, Identity, Overrides, TickDisplacement};
pub use definitions::kind::{Kind, Kinds};
pub use definitions::rules::Rules;
pub use definitions::setup::Setup;
pub use error::InputError;
pub use events::{ActorEvent, EventType, SimEvent};
pub use save::error::SnapshotMismatchError;
pub use save::snapshot::Snapshot;
pub use schedule::{Stage, install};
pub use simulation::Sim;
pub use systems::attack_tokens::AttackTokens;
pub use systems::death::CorpsesAndPickups;
pub use systems::sleep::SleepEnabled;
pub use systems::terrain::TerrainResource;
