//! Ends hit reactions, and heals the actors that survive a stagger.

use bevy_ecs::prelude::*;

use super::clock::Clock;
use super::sleep::Awake;
use crate::combat::{Health, HitReaction, MaxHealth, StatusEffects};
use crate::sim::components::Identity;
use crate::sim::definitions::kind::Kinds;
use crate::sim::events::{ActorEvent, EventLog};

/// Raises the health of each actor whose stagger expires to its `second_wind` fraction.
pub(crate) fn apply_second_wind(
    clock: Res<Clock>,
    kinds: Res<Kinds>,
    mut actors: Query<(&Identity, &StatusEffects, &MaxHealth, &mut Health), Awake>,
) {
    for (identity, status_effects, max_health, mut health) in &mut actors {
        let expired_reaction = status_effects.get_expired_reaction(clock.0);
        if expired_reaction == Some(HitReaction::Stagger) && !health.is_depleted() {
            let fraction = kinds.get(identity.kind).hit_reactions.second_wind;
            health.0 = health.0.max((f64::from(max_health.0) * fraction) as i32);
        }
    }
}

/// Ends the hit reactions that have expired.
pub(crate) fn expire_hit_reactions(
    clock: Res<Clock>,
    mut events: ResMut<EventLog>,
    mut actors: Query<(&Identity, &mut StatusEffects, &Health), Awake>,
) {
    events.emit_sorted_by_actor(|events| {
        for (identity, mut status_effects, health) in &mut actors {
            let expired_reaction = status_effects.take_expired_reaction(clock.0);
            if expired_reaction == Some(HitReaction::Stagger) && !health.is_depleted() {
                events.emit_actor_event(identity.id, ActorEvent::SecondWind);
            }
        }
    });
}
