//! Applies the effects of charge attacks to the attackers' own bodies.
//!
//! These are queued because the weapons system reads every body, and so cannot write to any.

use bevy_ecs::prelude::*;

use super::clock::Clock;
use crate::base::{Facing, FixedVec2};
use crate::body::Body;
use crate::combat::{Attack, StatusEffects, WeaponAction};
use crate::sim::components::ActorEntityMap;
use crate::sim::definitions::kind::Kinds;
use crate::sim::events::{ActorEvent, EventLog};

/// A change in the state of a charge attack.
#[derive(Clone, Copy)]
pub(crate) enum ChargeTransition {
    /// The attacker starts to dash with this velocity.
    Started(FixedVec2),
    /// The attacker hit an actor, and stops.
    HitActor,
    /// Terrain stopped the attacker, which triggers the weapon's `crash` reaction.
    HitWall,
}

struct QueuedChargeTransition {
    attack: Attack,
    transition: ChargeTransition,
}

/// The charge transitions of this tick.
#[derive(Resource, Default)]
pub(crate) struct ChargeQueue(Vec<QueuedChargeTransition>);

impl ChargeQueue {
    pub fn push(&mut self, attack: Attack, transition: ChargeTransition) {
        self.0.push(QueuedChargeTransition { attack, transition });
    }
}

pub(crate) fn apply_charge_transitions(
    clock: Res<Clock>,
    kinds: Res<Kinds>,
    entity_map: Res<ActorEntityMap>,
    mut charge_queue: ResMut<ChargeQueue>,
    mut events: ResMut<EventLog>,
    mut actors: Query<(&mut Body, &mut StatusEffects, &Facing)>,
) {
    for QueuedChargeTransition { attack, transition } in charge_queue.0.drain(..) {
        let kind = kinds.get(attack.kind);
        let Some(weapon) = kind.weapons.get(attack.weapon) else { continue };
        let WeaponAction::Charge(charge) = weapon.action else { continue };
        let Some(entity) = entity_map.get(attack.attacker) else { continue };
        let Ok((mut body, mut status_effects, facing)) = actors.get_mut(entity) else { continue };
        match transition {
            ChargeTransition::Started(velocity) => body.start_dash(velocity, charge.duration),
            // A knockback with zero velocity ends the dash.
            ChargeTransition::HitActor => body.apply_knockback(FixedVec2::default()),
            ChargeTransition::HitWall => {
                let Some(reaction) = charge.crash else { continue };
                let backward = facing.turn_toward(-facing.sign());
                let config = &kind.hit_reactions;
                let has_started =
                    status_effects.start_reaction(reaction, config, backward, &mut body, clock.0);
                if has_started {
                    events.emit_actor_event(attack.attacker, ActorEvent::React(reaction));
                }
            }
        }
    }
}
