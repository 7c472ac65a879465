//! The components with which a game marks its entities as enemies and targets.

use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bevy_transform::components::Transform;

use crate::sim::components::ActorState;
use crate::sim::systems::sleep::Sleeping;

/// Marks an entity as an enemy. The plugin writes its `Transform`, and despawns it when it dies.
///
/// The plugin also inserts this component on the enemies that the simulation spawns, so a query for
/// `Added<Enemy>` finds every enemy that needs a sprite.
#[derive(Component, Clone, Debug)]
#[require(Transform)]
#[component(on_remove = remove_actor_components)]
pub struct Enemy {
    /// The name of an enemy kind. An unknown name is logged as an error, and the component is
    /// removed.
    pub kind: String,
    /// Whether the enemy always knows the position of the nearest target.
    pub hunt: bool,
    /// Whether `Health` is clamped to 1, so that only the game despawns the entity.
    pub immortal: bool,
}

impl Enemy {
    /// Creates a mortal enemy of the kind called `kind`, which must perceive a target to attack it.
    pub fn new(kind: &str) -> Self {
        Self { kind: kind.into(), hunt: false, immortal: false }
    }
}

/// Marks an entity as an AI target. The game writes its `Transform`. Each hit emits
/// [`ActorEvent::Hit`](crate::sim::ActorEvent::Hit); `Health` is clamped to 1, so the plugin never
/// despawns the entity.
#[derive(Component, Clone, Debug)]
#[require(Transform)]
#[component(on_remove = remove_actor_components)]
pub struct Target {
    /// The name of a player kind, which determines the collider size. The default is `"player"`.
    pub kind: String,
}

impl Default for Target {
    fn default() -> Self {
        Self { kind: "player".into() }
    }
}

/// Removes [`Enemy`] and [`Target`] from `entity`, if it still exists. Without this, the plugin
/// would register the entity of a removed actor again on the next frame.
pub(crate) fn remove_markers(world: &mut World, entity: Entity) {
    if let Ok(mut entity) = world.get_entity_mut(entity) {
        entity.remove::<(Enemy, Target)>();
    }
}

/// Takes an entity out of the simulation when its marker is removed.
fn remove_actor_components(mut world: DeferredWorld, context: HookContext) {
    world.commands().entity(context.entity).try_remove::<(ActorState, Sleeping)>();
}
