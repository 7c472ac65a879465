//! A compile-time check that no name in the prelude is ambiguous beside macroquad's prelude.

#![expect(unused_imports, reason = "importing an ambiguous name is the error that this detects")]

mod both_preludes {
    pub use macroquad::prelude::*;
    pub use quarry2d::prelude::*;
}

use both_preludes::{
    Actor, ActorEvent, ActorId, Area, AtomRect, Body, Controls, Decision, Edit, Facing, Follower,
    Gait, Health, Intent, Layer, Level, MaterialId, Materials, Motion, Movement, Mover, Navigator,
    Order, Pacer, Physics, Planner, Point, Setup, Sim, SimEvent, Size, Snapshot, Space, Spawn,
    Stage, StateHasher, Status, Terrain, TerrainMaterial, TerrainResource,
};
