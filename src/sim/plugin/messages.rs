//! Publishes each tick's events as Bevy messages.

use bevy_ecs::prelude::*;
use rustc_hash::FxHashMap;

use crate::base::ActorId;
use crate::sim::components::{ActorEntityMap, Identity};
use crate::sim::events::{EventLog, SimEvent};

/// A [`SimEvent`] as a Bevy message, with its actor ids resolved to entities.
#[derive(Message, Clone, Copy, Debug)]
pub struct SimEventMessage {
    /// The event.
    pub event: SimEvent,
    /// The entity of [`SimEvent::actor`]. If that actor has died, the entity is already despawned.
    pub actor: Option<Entity>,
    /// The entity of [`SimEvent::by`], which is the attacker.
    pub by: Option<Entity>,
}

/// The former entities of the actors that have been removed since events were last published.
#[derive(Resource, Default)]
pub(super) struct DespawnedActors(FxHashMap<ActorId, Entity>);

pub(super) fn record_despawn(
    removal: On<Remove<Identity>>,
    identities: Query<&Identity>,
    mut despawned_actors: ResMut<DespawnedActors>,
) {
    if let Ok(identity) = identities.get(removal.entity) {
        despawned_actors.0.insert(identity.id, removal.entity);
    }
}

pub(super) fn publish_events(
    events: Res<EventLog>,
    entity_map: Res<ActorEntityMap>,
    mut despawned_actors: ResMut<DespawnedActors>,
    mut messages: MessageWriter<SimEventMessage>,
) {
    let find_entity = |id| entity_map.get(id).or_else(|| despawned_actors.0.get(&id).copied());
    messages.write_batch(events.get_published().iter().map(|&event| SimEventMessage {
        event,
        actor: event.actor().and_then(find_entity),
        by: event.by().and_then(find_entity),
    }));
    despawned_actors.0.clear();
}
