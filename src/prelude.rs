//! The names that most games need, including every name that the [guide](crate::guide) uses.
//!
//! It can be imported beside Bevy's or macroquad's prelude. Bevy also has a type named `Spawn`: its
//! `Spawn(bundle)` constructor is unaffected, and Quarry's then needs `use quarry2d::script::Spawn`.

pub use crate::base::{ActorId, AtomRect, Facing, Pacer, Point, Size, StateHasher};
pub use crate::body::{Body, Controls, Gait, Motion, Movement, Mover, Physics};
pub use crate::brain::{Decision, Intent};
pub use crate::combat::{Health, MaxHealth};
pub use crate::level::Level;
pub use crate::nav::{Follower, Navigator, Planner, Status};
pub use crate::script::{Order, Spawn};
#[cfg(feature = "bevy")]
pub use crate::sim::plugin::{
    CoordinateMapping, Enemy, QuarryPlugin, QuarrySet, QuarryTick, SendOrder, SimEventMessage,
    Target,
};
pub use crate::sim::{
    Actor, ActorEvent, InputError, Setup, Sim, SimEvent, Snapshot, Stage, TerrainResource,
};
pub use crate::terrain::{
    Area, Edit, Layer, MaterialId, Materials, Space, Terrain, TerrainMaterial,
};
