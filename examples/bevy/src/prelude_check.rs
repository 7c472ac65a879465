//! A compile-time check that no name in Quarry's prelude is ambiguous beside Bevy's prelude.

#![expect(unused_imports, reason = "importing an ambiguous name is the error that this detects")]

mod both_preludes {
    pub use bevy::prelude::*;
    pub use quarry2d::prelude::*;
}

use both_preludes::{
    Actor, ActorEvent, ActorId, Area, AtomRect, Body, Controls, CoordinateMapping, Decision, Edit,
    Enemy, Facing, Follower, Gait, Health, Intent, Layer, Level, MaterialId, Materials, Motion,
    Movement, Mover, Navigator, Order, Pacer, Physics, Planner, Point, QuarryPlugin, QuarrySet,
    QuarryTick, SendOrder, Setup, Sim, SimEvent, SimEventMessage, Size, Snapshot, Space, Stage,
    StateHasher, Status, Target, Terrain, TerrainMaterial, TerrainResource,
};

/// Both preludes have a type named `Spawn`, but only Bevy's is also a constructor.
#[test]
fn bevy_spawn_constructor_is_usable() {
    use bevy::prelude::*;
    use quarry2d::prelude::*;

    let mut world = World::new();
    let parent = world.spawn(Children::spawn(Spawn(Transform::default()))).id();
    assert_eq!(world.get::<Children>(parent).unwrap().len(), 1);
}
