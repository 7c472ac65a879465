//! Enemies for 2D platformers on destructible pixel terrain. They need no waypoints, and move with
//! the same inputs and physics as the player.
//!
//! ```
//! use quarry2d::prelude::*;
//!
//! let level = Level::parse("example", r#"
//!     [terrain]
//!     scale = 8
//!     map = """
//!     ....................
//!     .h................P.
//!     dddddddd....dddddddd
//!     """
//! "#)?;
//! let mut sim = level.start();
//! let mut jump_count = 0;
//! for _ in 0..180 {
//!     sim.tick();
//!     for event in sim.events() {
//!         if let SimEvent::Actor(_, ActorEvent::Jump) = event {
//!             jump_count += 1;
//!         }
//!     }
//! }
//! // The hound jumped the gap and bit the player.
//! assert_eq!(jump_count, 1);
//! assert!(sim.player().unwrap().health.0 < 100);
//! # Ok::<(), quarry2d::level::LevelError>(())
//! ```
//!
//! [`prelude`] has the names that most games need, and [`guide`] shows each way to integrate the library: plain values in
//! your own loop, your own character controller, Bevy, your own physics and damage, or your own
//! behaviour tree. Each module uses only those above it.
//!
//! | Module | Contents |
//! |---|---|
//! | [`base`] | Units, geometry, ids, seeded random numbers, debug shapes |
//! | [`terrain`] | Atoms, materials, edits, ray and shape casts |
//! | [`body`] | Controls, movement parameters, the physics step |
//! | [`nav`] | Navigators that walk, fly and dig: each turns a goal into controls |
//! | [`combat`] | Health, weapons, projectiles, hit reactions, attack tokens, factions |
//! | [`brain`] | Perception, memory, decision, movement, firing |
//! | [`script`] | Orders, timed actions, triggers, arenas |
//! | [`sim`] | The tick, as bevy_ecs systems; snapshots and hashes; the Bevy plugin |
//! | [`level`] | Level files, images, generators |
//! | [`scenario`] | Checking of expectations, traces, recordings, replay, the autopilot |
//!
//! The library never draws or prints. It emits [events](sim::SimEvent), and computes
//! [debug shapes](sim::Sim::explain) on request.

pub mod base;
pub mod body;
pub mod brain;
pub mod combat;
#[doc = include_str!("../docs/guide.md")]
pub mod guide {}
pub mod level;
mod migration;
pub mod nav;
pub mod prelude;
pub mod scenario;
pub mod script;
pub mod sim;
pub mod terrain;
