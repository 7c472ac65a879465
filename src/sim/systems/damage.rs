//! Applies all damage, whatever its source: armor, health loss, hit reactions and aggro.

use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use bevy_ecs::system::SystemParam;
use serde::{Deserialize, Serialize};

use super::attack_tokens::AttackTokens;
use super::clock::Clock;
use super::death::{Kill, KillQueue};
use super::sleep::Sleeping;
use crate::base::{ActorId, Facing, KindId, Point, Ticks};
use crate::body::Body;
use crate::brain::{Firing, Memory, StimulusType};
use crate::combat::{
    DamageEvent, DamageSource, FactionResponse, FriendlyFireHistory, FriendlyFireRecord, Health,
    HitReaction, MaxHealth, StatusEffects, Weapon, WeaponState,
};
use crate::sim::components::{ActorEntityMap, Identity};
use crate::sim::definitions::kind::Kinds;
use crate::sim::definitions::rules::Rules;
use crate::sim::events::{ActorEvent, EventLog};

/// The damage that the next damage stage applies. Between ticks it holds only reported hits.
#[derive(Resource, Clone, Default, Hash, Serialize, Deserialize)]
pub(crate) struct DamageQueue(pub Vec<DamageEvent>);

/// The components of the victim or the attacker of a hit.
#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct CombatantQuery {
    identity: &'static Identity,
    facing: &'static Facing,
    health: &'static mut Health,
    max_health: &'static MaxHealth,
    body: &'static mut Body,
    status_effects: &'static mut StatusEffects,
    weapon_state: &'static mut WeaponState,
    memory: &'static mut Memory,
    friendly_fire_history: &'static mut FriendlyFireHistory,
    firing: &'static mut Firing,
}

/// The state of an attacker at the time of its attack.
#[derive(Clone, Copy)]
struct Attacker {
    id: ActorId,
    kind: KindId,
    position: Point,
    intended_target: Option<ActorId>,
}

/// A [`DamageEvent`] with its source resolved against the present actors and the kinds.
struct ResolvedHit<'a> {
    event: DamageEvent,
    /// `None` for a hazard, and for a reported hit whose attacker is unspecified or absent.
    attacker: Option<Attacker>,
    weapon: Option<&'a Weapon>,
    /// The horizontal direction of travel. Armor applies only if it is known.
    direction: Option<Facing>,
}

/// Drains the [`DamageQueue`] in order, and wakes the victims.
pub(crate) fn apply_damage(
    mut params: DamageParams,
    kinds: Res<Kinds>,
    entity_map: Res<ActorEntityMap>,
    mut damage_queue: ResMut<DamageQueue>,
    mut actors: Query<CombatantQuery>,
    sleeping_actors: Query<(), With<Sleeping>>,
    mut commands: Commands,
) {
    let now = params.clock.0;
    for event in damage_queue.0.drain(..) {
        let Some(victim_entity) = entity_map.get(event.victim) else { continue };
        let attacker_entity = event.source.get_attacker().and_then(|id| entity_map.get(id));
        let Ok(victim) = actors.get(victim_entity) else { continue };
        if victim.health.is_depleted() || now < victim.status_effects.invulnerable_until {
            continue;
        }
        let attacker = attacker_entity.and_then(|entity| actors.get(entity).ok());
        let hit = resolve_hit(event, &victim, attacker.as_ref(), &kinds);
        let victim_team = victim.identity.team;
        let is_finisher = hit.weapon.is_some_and(|weapon| weapon.finisher > Ticks(0))
            && victim.status_effects.reaction() == Some(HitReaction::Stagger);

        let Ok(mut victim) = actors.get_mut(victim_entity) else { continue };
        params.apply_hit(&mut victim, &hit, is_finisher);
        if sleeping_actors.contains(victim_entity) {
            commands.entity(victim_entity).try_remove::<Sleeping>();
        }

        // The remaining effects are those of a weapon on its user.
        let (Some(weapon), Some(Attacker { id, .. })) = (hit.weapon, hit.attacker) else {
            continue;
        };
        let finisher_end_tick = now + weapon.finisher;
        if is_finisher {
            params.events.emit_actor_event(event.victim, ActorEvent::Finished { by: id });
            let blocked_until = &mut params.tokens.attacks_blocked_until;
            *blocked_until = finisher_end_tick.max(*blocked_until);
        }
        let Some(attacker_entity) = attacker_entity else { continue };
        let Ok(mut attacker) = actors.get_mut(attacker_entity) else { continue };
        if weapon.siphon > 0 && attacker.identity.team != victim_team {
            let mana = attacker.weapon_state.mana.saturating_add(weapon.siphon);
            attacker.weapon_state.mana = mana.min(kinds.get(attacker.identity.kind).mana);
        }
        if is_finisher {
            let invulnerable_until = &mut attacker.status_effects.invulnerable_until;
            *invulnerable_until = finisher_end_tick.max(*invulnerable_until);
        }
    }
}

fn resolve_hit<'a>(
    event: DamageEvent,
    victim: &CombatantQueryReadOnlyItem,
    present_attacker: Option<&CombatantQueryReadOnlyItem>,
    kinds: &'a Kinds,
) -> ResolvedHit<'a> {
    match (event.source, present_attacker) {
        (DamageSource::Weapon { attack, direction }, _) => ResolvedHit {
            event,
            attacker: Some(Attacker {
                id: attack.attacker,
                kind: attack.kind,
                position: attack.origin,
                intended_target: attack.intended_target,
            }),
            weapon: kinds.get(attack.kind).weapons.get(attack.weapon),
            direction: Some(direction),
        },
        (DamageSource::Reported { .. }, Some(attacker)) => ResolvedHit {
            event,
            attacker: Some(Attacker {
                id: attacker.identity.id,
                kind: attacker.identity.kind,
                position: attacker.body.at,
                intended_target: attacker.memory.target_id(),
            }),
            weapon: None,
            direction: Some(victim.facing.turn_toward(victim.body.at.x - attacker.body.at.x)),
        },
        (DamageSource::Reported { .. }, None) | (DamageSource::Hazard, _) => {
            ResolvedHit { event, attacker: None, weapon: None, direction: None }
        }
    }
}

/// The resources that a hit reads and writes.
#[derive(SystemParam)]
pub(crate) struct DamageParams<'w> {
    clock: Res<'w, Clock>,
    kinds: Res<'w, Kinds>,
    rules: Res<'w, Rules>,
    kill_queue: ResMut<'w, KillQueue>,
    tokens: ResMut<'w, AttackTokens>,
    events: ResMut<'w, EventLog>,
}

impl DamageParams<'_> {
    /// Subtracts health, and then either queues the kill, or applies the reaction, the knockback
    /// and the aggro.
    fn apply_hit(&mut self, victim: &mut CombatantQueryItem, hit: &ResolvedHit, is_finisher: bool) {
        let victim_id = victim.identity.id;
        let attacker_id = hit.event.source.get_attacker();
        let kind = self.kinds.get(victim.identity.kind);
        let health_before = *victim.health;
        let is_self_inflicted = attacker_id == Some(victim_id);
        let is_self_destruct = is_self_inflicted && hit.weapon.is_some();
        let damage = match hit.direction {
            _ if is_finisher || is_self_destruct => health_before.0,
            Some(direction) => {
                kind.hit_reactions.scale_damage(hit.event.amount, direction, *victim.facing)
            }
            None => hit.event.amount,
        };
        victim.health.apply_damage(damage, victim.identity.is_immortal);
        victim.firing.high_ground_ticks = Ticks(0);
        let event = match attacker_id {
            Some(by) => ActorEvent::Hit { by, damage },
            None => ActorEvent::EnvironmentDamage(damage),
        };
        self.events.emit_actor_event(victim_id, event);

        if victim.health.is_depleted() {
            self.kill_queue.0.push(Kill {
                victim: victim_id,
                killer: attacker_id,
                overkill: if is_self_destruct { i32::MAX } else { damage - health_before.0 },
                is_finisher,
            });
            return;
        }

        // The reaction depends on `damage` and not on the health lost, which is 0 for an immortal
        // actor at 1 health.
        let damage_reaction = kind.hit_reactions.select_reaction(
            damage,
            health_before.to_fraction(*victim.max_health),
            victim.health.to_fraction(*victim.max_health),
            &mut victim.status_effects.rng,
        );
        let forced_reaction = hit.weapon.and_then(|weapon| weapon.forces.get(&kind.name).copied());
        let backward = victim.facing.turn_toward(-victim.facing.sign());
        let direction = hit.direction.unwrap_or(backward);
        if let Some(reaction) = damage_reaction.max(forced_reaction) {
            self.start_reaction(victim, reaction, direction);
        }
        if let Some(knockback) = hit.weapon.and_then(|weapon| weapon.compute_knockback(direction)) {
            victim.body.apply_knockback(knockback);
        }
        match hit.attacker {
            Some(attacker) if !is_self_inflicted => self.update_aggro(victim, attacker),
            // With no origin to investigate, the victim searches around its own position.
            _ => {
                let position = victim.body.at;
                victim.memory.report_stimulus(victim_id, position, StimulusType::Hit, self.clock.0);
            }
        }
    }

    /// Starts `reaction` unless a stronger one is active, and rolls for a counter-attack.
    fn start_reaction(
        &mut self,
        victim: &mut CombatantQueryItem,
        reaction: HitReaction,
        direction: Facing,
    ) {
        let config = &self.kinds.get(victim.identity.kind).hit_reactions;
        let status_effects = &mut *victim.status_effects;
        let now = self.clock.0;
        let has_started =
            status_effects.start_reaction(reaction, config, direction, &mut victim.body, now);
        if !has_started {
            return;
        }

        self.events.emit_actor_event(victim.identity.id, ActorEvent::React(reaction));
        if status_effects.is_reeling() {
            victim.weapon_state.interrupt();
        }
        if reaction < HitReaction::Stagger {
            let should_counterattack = status_effects.rng.chance(config.counter);
            if should_counterattack {
                status_effects.is_provoked = true;
                victim.weapon_state.reset_cooldowns();
            }
        }
    }

    /// Reports the hit to the memory of `victim`. Friendly fire is also recorded and evaluated
    /// against the rules of the victim's faction, which can start infighting.
    fn update_aggro(&mut self, victim: &mut CombatantQueryItem, attacker: Attacker) {
        let now = self.clock.0;
        let victim_id = victim.identity.id;
        let victim_kind = self.kinds.get(victim.identity.kind);
        let attacker_kind = self.kinds.get(attacker.kind);
        let Attacker { id: attacker, position: origin, intended_target, .. } = attacker;
        if victim_kind.team() != attacker_kind.team() {
            victim.memory.report_hit(victim_id, attacker, origin, now);
            return;
        }

        let is_intentional = intended_target == Some(victim_id);
        let record = FriendlyFireRecord { attacker, tick: now, is_intentional };
        let triggered_rule = match self.rules.factions.get(&victim_kind.faction) {
            Some(faction) => {
                victim.friendly_fire_history.record_hit(record, faction, &attacker_kind.faction)
            }
            None => None,
        };
        match triggered_rule {
            Some((_, rule)) if rule.response == FactionResponse::Grudge => {
                victim.memory.set_aggro_target(victim_id, attacker, origin, now, rule.lasts);
            }
            _ => victim.memory.report_stimulus(victim_id, origin, StimulusType::Hit, now),
        }
        if let Some((rule_index, rule)) = triggered_rule {
            let event =
                ActorEvent::Rule { by: attacker, rule: rule_index, response: rule.response };
            self.events.emit_actor_event(victim_id, event);
        }
    }
}
