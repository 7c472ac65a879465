//! Level scripting: spawns, orders, timed actions, triggers and arenas.
//!
//! These types are plain data. The [`sim`](crate::sim) module executes them.

mod action;
mod arena;
mod encounters;
mod order;
mod outcome;
mod spawn;
mod timeline;
mod trigger;

pub use action::{Action, Parameter, Setting};
pub(crate) use arena::{Arena, MinionSlot};
pub use encounters::Encounters;
pub use order::Order;
pub use outcome::{Outcome, WinCondition};
pub use spawn::{Spawn, SpawnRegion};
pub use timeline::Script;
pub(crate) use trigger::{Trigger, TriggerCondition, TriggerContext};
