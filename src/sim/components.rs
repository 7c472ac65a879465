//! The components of an actor, and the map from actor ids to entities.

use std::collections::BTreeMap;

use bevy_ecs::component::{Mutable, StorageType};
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use serde::{Deserialize, Serialize};

use super::match_state::MatchState;
use crate::base::{ActorId, Facing, KindId, Point};
use crate::body::{Body, Controls};
use crate::brain::{BreadcrumbTrail, Decision, Firing, Formation, Memory, Perception};
use crate::combat::{FriendlyFireHistory, Health, MaxHealth, StatusEffects, TeamId, WeaponState};
use crate::nav::Navigator;

/// The id, kind and team of an actor. An entity is an actor while it has this component.
#[derive(Component, Clone, Copy, Debug, Hash, Serialize, Deserialize)]
#[component(on_remove = unregister_actor)]
pub struct Identity {
    /// The id by which all state refers to the actor. Unlike an `Entity`, it survives a restore.
    pub id: ActorId,
    /// The actor's kind.
    pub kind: KindId,
    /// The actor's team.
    #[serde(rename = "side")]
    pub team: TeamId,
    /// Whether the actor always knows the position of the nearest player.
    pub hunts: bool,
    /// Whether the game controls the actor's lifetime. See
    /// [`Spawn::immortal`](crate::script::Spawn::immortal).
    pub is_immortal: bool,
}

/// Removes an actor from the [`ActorEntityMap`] and updates the [`MatchState`]. This is a component
/// hook because the game can despawn an actor at any time.
fn unregister_actor(mut world: DeferredWorld, context: HookContext) {
    let Some(&Identity { id, team, .. }) = world.get(context.entity) else { return };
    let Some(mut entity_map) = world.get_resource_mut::<ActorEntityMap>() else { return };
    // A restore empties the map first, so the actors that it discards do not count as despawned.
    let was_registered = entity_map.0.remove(&id).is_some();
    if let Some(mut match_state) = world.get_resource_mut::<MatchState>() {
        match_state.has_enemy_despawned |= was_registered && team == TeamId::Enemies;
    }
}

/// Controls from outside the brain, which replace the brain's output.
#[derive(Component, Clone, Copy, Debug, Default, Hash, Serialize, Deserialize)]
pub struct Overrides {
    /// The controls set by [`Order::Hold`](crate::script::Order::Hold). They apply until released.
    pub script: Option<Controls>,
    /// The controls from player input or the autopilot. They apply to the next tick only, and take
    /// precedence over `script`.
    pub driver: Option<Controls>,
}

impl Overrides {
    /// Returns the controls that replace the brain's output, if there are any.
    pub fn controls(&self) -> Option<Controls> {
        self.driver.or(self.script)
    }
}

/// The change in a body's position during the last physics step, in atoms.
#[derive(Component, Clone, Copy, Debug, Default, Hash, Serialize, Deserialize)]
pub struct TickDisplacement(pub Point);

/// Implements `Component` for types of other modules, which keeps those modules free of the ECS.
macro_rules! impl_component {
    ($($component:ty),*) => {$(
        impl Component for $component {
            const STORAGE_TYPE: StorageType = StorageType::Table;
            type Mutability = Mutable;
        }
    )*};
}

impl_component!(Body, Facing, Controls);
impl_component!(Health, MaxHealth, WeaponState, StatusEffects, FriendlyFireHistory);
impl_component!(BreadcrumbTrail, Perception, Memory, Decision, Navigator, Formation, Firing);

/// Generates [`ActorState`] and [`Actor`] from one list of components, so that every component that
/// is spawned is also saved and hashed. The order of the list is part of the hash, and its names are
/// part of the saved format. An attribute after `=>` applies to the field of [`ActorState`].
macro_rules! define_actor_components {
    ($($(#[$doc:meta])* $visibility:vis $field:ident: $component:ty $(=> $serde:meta)?,)*) => {
        /// An owned copy of all components of one actor.
        #[derive(Bundle, Clone, Hash, Serialize, Deserialize)]
        pub(crate) struct ActorState {
            $($(#[$serde])? pub $field: $component,)*
        }

        /// A read-only view of all components of one present actor.
        #[derive(Clone, Copy, Hash)]
        pub struct Actor<'a> {
            $($(#[$doc])* $visibility $field: &'a $component,)*
        }

        impl<'a> Actor<'a> {
            fn from_entity(world: &'a World, entity: Entity) -> Option<Self> {
                let entity = world.get_entity(entity).ok()?;
                Some(Self { $($field: entity.get()?,)* })
            }

            pub(super) fn to_state(self) -> ActorState {
                ActorState { $($field: self.$field.clone(),)* }
            }
        }
    };
}

define_actor_components! {
    /// The id, kind and team.
    pub identity: Identity,
    /// The position, velocity and contact state.
    pub body: Body,
    /// The displacement during the last physics step.
    pub moved: TickDisplacement,
    /// The facing direction.
    pub facing: Facing,
    /// The input of the last physics step.
    pub controls: Controls,
    /// The controls that replace the brain's output.
    pub overrides: Overrides,
    /// The remaining health.
    pub health: Health,
    /// The health of the actor when it is unhurt.
    pub max_health: MaxHealth,
    /// The weapon timers, mana and minion count.
    pub arsenal: WeaponState,
    /// The current hit reaction and other status effects.
    pub condition: StatusEffects,
    /// The recent hits by allies, on which faction rules are evaluated.
    pub(crate) friendly_fire_history: FriendlyFireHistory,
    /// The recent positions of a player, which enemies follow. It is empty for an enemy.
    pub(crate) breadcrumb_trail: BreadcrumbTrail,
    /// The stimuli from the perception stage.
    pub perception: Perception,
    /// The target and its estimated position, from the memory stage.
    pub memory: Memory,
    /// The state and goals from the decision stage.
    pub decision: Decision,
    /// The path-following state of the movement stage.
    pub navigator: Navigator => serde(skip, default = "Navigator::create_placeholder"),
    /// The spacing and flanking state of the movement stage.
    pub(crate) formation: Formation,
    /// The aiming state of the firing stage.
    pub firing: Firing,
}

/// The entity of each present actor. A restore rebuilds it, so saved state must never hold an
/// `Entity`.
#[derive(Resource, Default)]
pub(crate) struct ActorEntityMap(pub BTreeMap<ActorId, Entity>);

impl ActorEntityMap {
    pub fn get(&self, id: ActorId) -> Option<Entity> {
        self.0.get(&id).copied()
    }

    pub fn contains(&self, id: ActorId) -> bool {
        self.0.contains_key(&id)
    }

    /// Iterates over the entities in actor id order.
    pub fn iter_entities(&self) -> impl Iterator<Item = Entity> {
        self.0.values().copied()
    }
}

/// Returns the actor `id`, or `None` if it is not present.
pub(super) fn get_actor(world: &World, id: ActorId) -> Option<Actor<'_>> {
    Actor::from_entity(world, world.resource::<ActorEntityMap>().get(id)?)
}

/// Iterates over the present actors in id order.
pub(super) fn iter_actors(world: &World) -> impl Iterator<Item = Actor<'_>> {
    let entities = world.resource::<ActorEntityMap>().iter_entities();
    entities.filter_map(|entity| Actor::from_entity(world, entity))
}
