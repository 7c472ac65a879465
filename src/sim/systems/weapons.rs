//! Turns fire input into melee strikes, projectiles, charges, digging, walls and spells.

use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use bevy_ecs::system::SystemParam;

use super::broad_phase::Hitboxes;
use super::charges::{ChargeQueue, ChargeTransition};
use super::clock::Clock;
use super::damage::DamageQueue;
use super::noise::RecentNoises;
use super::projectiles::Projectiles;
use super::sleep::Awake;
use super::summon::{SpellCast, SpellQueue};
use super::terrain::{EditQueue, TerrainResource};
use crate::base::{ActorId, AtomRect, Facing, Fixed, FixedVec2, Point, Size, Ticks, WeaponId};
use crate::body::{Body, Controls, DigSegment};
use crate::brain::Memory;
use crate::combat::{
    Attack, ChargeConfig, Projectile, StatusEffects, SweepConfig, TeamId, Trajectory, Weapon,
    WeaponAction, WeaponState, WeaponTransition,
};
use crate::sim::components::Identity;
use crate::sim::definitions::kind::{Kind, Kinds};
use crate::sim::events::{ActorEvent, EventLog};
use crate::terrain::{Edit, EditFilter, Layer};

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct AttackerQuery {
    identity: &'static Identity,
    body: &'static Body,
    controls: &'static Controls,
    facing: &'static Facing,
    memory: &'static Memory,
    weapon_state: &'static mut WeaponState,
    status_effects: &'static mut StatusEffects,
}

/// One use of a weapon, with the attacker's state at that moment.
struct AttackContext<'a> {
    attack: Attack,
    weapon: &'a Weapon,
    attacker_rect: AtomRect,
    facing: Facing,
    /// The aim vector, which is never zero.
    aim: Point,
    infighting_target: Option<ActorId>,
}

impl<'a> AttackContext<'a> {
    fn new(
        attacker: &AttackerQueryItem,
        kind: &Kind,
        weapon_id: WeaponId,
        weapon: &'a Weapon,
    ) -> Self {
        let facing = *attacker.facing;
        let aim = attacker.controls.aim;
        Self {
            attack: Attack {
                attacker: attacker.identity.id,
                origin: attacker.body.at,
                team: attacker.identity.team,
                kind: attacker.identity.kind,
                weapon: weapon_id,
                intended_target: attacker.memory.target_id(),
            },
            weapon,
            attacker_rect: kind.size.at(attacker.body.at),
            facing,
            aim: if aim == Point::ZERO { Point::new(facing.sign(), 0) } else { aim },
            infighting_target: attacker.memory.infighting_target(),
        }
    }
}

/// Applies each actor's passive weapons and advances its active weapon, in actor id order.
pub(crate) fn update_weapons(
    clock: Res<Clock>,
    kinds: Res<Kinds>,
    mut params: AttackParams,
    mut actors: Query<AttackerQuery, Awake>,
) {
    let now = clock.0;
    let mut attackers: Vec<_> = actors
        .iter_mut()
        .filter(|actor| {
            actor.controls.fire.is_some()
                || actor.weapon_state.is_attacking()
                || kinds.get(actor.identity.kind).weapons.has_passive()
        })
        .collect();
    attackers.sort_unstable_by_key(|attacker| attacker.identity.id);
    params.hitboxes.invalidate();

    for mut attacker in attackers {
        let kind = kinds.get(attacker.identity.kind);
        for (weapon_id, weapon) in kind.weapons.iter() {
            if weapon.is_passive()
                && !attacker.status_effects.is_reeling()
                && attacker.weapon_state.is_cooldown_over(weapon_id, now)
                && attacker.weapon_state.can_afford(weapon)
            {
                let context = AttackContext::new(&attacker, kind, weapon_id, weapon);
                let has_hit = params.apply_passive_weapon(&context, now);
                if has_hit {
                    attacker.weapon_state.record_use(weapon_id, weapon, now);
                }
            }
        }

        let transition =
            attacker.weapon_state.update_trigger(&kind.weapons, attacker.controls.fire, now);
        let Some(transition) = transition else { continue };
        let weapon_id = transition.weapon();
        let Some(weapon) = kind.weapons.get(weapon_id) else { continue };
        let context = AttackContext::new(&attacker, kind, weapon_id, weapon);
        match transition {
            WeaponTransition::WindUpStarted(_) => {
                params.events.emit_actor_event(attacker.identity.id, ActorEvent::WindUp(weapon_id));
            }
            WeaponTransition::Released(_) => {
                attacker.status_effects.is_provoked = false;
                let can_fly = kinds.physics(attacker.identity.kind).flies();
                params.release_attack(&context, &mut attacker.weapon_state, can_fly, now);
            }
            WeaponTransition::Charging(_) => {
                params.update_charge(&context, attacker.body, &mut attacker.weapon_state, now);
            }
        }
    }
}

/// The resources that an attack reads, and the queues to which it writes its effects.
#[derive(SystemParam)]
pub(crate) struct AttackParams<'w, 's> {
    terrain: Res<'w, TerrainResource>,
    noises: ResMut<'w, RecentNoises>,
    hitboxes: Hitboxes<'w, 's>,
    projectiles: ResMut<'w, Projectiles>,
    damage_queue: ResMut<'w, DamageQueue>,
    edit_queue: ResMut<'w, EditQueue>,
    spell_queue: ResMut<'w, SpellQueue>,
    charge_queue: ResMut<'w, ChargeQueue>,
    events: ResMut<'w, EventLog>,
}

impl AttackParams<'_, '_> {
    /// Performs an attack whose wind-up has ended.
    fn release_attack(
        &mut self,
        context: &AttackContext,
        weapon_state: &mut WeaponState,
        can_fly: bool,
        now: Ticks,
    ) {
        let AttackContext { attack, weapon, attacker_rect, facing, aim, .. } = *context;
        let muzzle = Weapon::get_muzzle_position(attacker_rect);
        let event = if weapon.is_dig_tool() {
            ActorEvent::Dig(attack.weapon)
        } else {
            ActorEvent::Attack(attack.weapon, aim)
        };
        self.events.emit_actor_event(attack.attacker, event);
        if attack.team == TeamId::Players {
            self.noises.emit(attack.attacker, muzzle, weapon.noise, now, &mut self.events);
        }

        match &weapon.action {
            WeaponAction::Strike { is_fatal } => {
                let has_hit = self.apply_melee_strike(context);
                weapon_state.record_strike_result(weapon, has_hit, now);
                if *is_fatal {
                    self.queue_self_destruct(context);
                }
            }
            WeaponAction::Charge(charge) => {
                let velocity = charge.compute_velocity(aim, facing, can_fly);
                self.charge_queue.push(attack, ChargeTransition::Started(velocity));
                self.dig_ahead_of_charge(attacker_rect, charge, velocity);
            }
            WeaponAction::Dig { strength } => {
                let end_position = attack.origin + weapon.compute_dig_offset(aim);
                let segment = DigSegment { from: attack.origin, to: end_position };
                let body_size = Size::new(attacker_rect.width(), attacker_rect.height());
                for rect in segment.iter_carve_rects(body_size) {
                    self.edit_queue.0.push(Edit::remove(EditFilter::Diggable(*strength), rect));
                }
            }
            WeaponAction::Projectile { spread, .. } | WeaponAction::Beam { spread, .. } => {
                let Some(ballistics) = weapon.get_ballistics() else { return };
                for pellet_aim in spread.compute_pellet_aims(aim) {
                    let trajectory = Trajectory::new(&ballistics, muzzle, pellet_aim);
                    self.projectiles.0.push(Projectile { trajectory, attack });
                }
            }
            WeaponAction::Summon(_) | WeaponAction::Revive => {
                let spell = SpellCast { caster: attack.attacker, weapon: attack.weapon };
                self.spell_queue.0.push(spell);
            }
            WeaponAction::Build(wall) => {
                let distance = aim.x.abs().min(weapon.range.x);
                let edit = wall.build_edit(attacker_rect, facing, distance, &self.terrain.0);
                self.edit_queue.0.extend(edit);
            }
            // Passive weapons have no trigger, so they are never released.
            WeaponAction::Contact { .. } | WeaponAction::Sweep(_) => {}
        }
    }

    /// Advances a charge attack by one tick.
    fn update_charge(
        &mut self,
        context: &AttackContext,
        body: &Body,
        weapon_state: &mut WeaponState,
        now: Ticks,
    ) {
        let WeaponAction::Charge(charge) = &context.weapon.action else {
            // A restore can bring a charge into a simulation whose weapon has another action.
            weapon_state.interrupt();
            return;
        };
        let has_hit = self.apply_melee_strike(context);
        let has_stopped_early = !body.is_dashing() && weapon_state.has_charge_left(now);
        if charge.is_fatal && (has_hit || has_stopped_early) {
            self.queue_self_destruct(context);
        } else if has_hit {
            self.charge_queue.push(context.attack, ChargeTransition::HitActor);
        } else if has_stopped_early {
            weapon_state.interrupt();
            if body.velocity.x == Fixed::ZERO {
                self.charge_queue.push(context.attack, ChargeTransition::HitWall);
            }
        } else if body.is_dashing() {
            self.dig_ahead_of_charge(context.attacker_rect, charge, body.velocity);
        }
        weapon_state.record_strike_result(context.weapon, has_hit, now);
    }

    /// Removes the diggable terrain that a charge at `velocity` can reach on the next tick.
    fn dig_ahead_of_charge(
        &mut self,
        attacker_rect: AtomRect,
        charge: &ChargeConfig,
        velocity: FixedVec2,
    ) {
        if charge.dig_strength > 0 {
            // The body's sub-atom remainder can add one atom to the displacement on each axis.
            let get_max_displacement = |speed: Fixed| speed.whole() + speed.0.signum();
            let displacement =
                Point::new(get_max_displacement(velocity.x), get_max_displacement(velocity.y));
            let swept_rect = attacker_rect.union(attacker_rect.translated(displacement));
            self.edit_queue
                .0
                .push(Edit::remove(EditFilter::Diggable(charge.dig_strength), swept_rect));
        }
    }

    /// Applies a weapon that needs no fire input. Returns whether it hit any actor.
    fn apply_passive_weapon(&mut self, context: &AttackContext, now: Ticks) -> bool {
        let has_hit = match context.weapon.action {
            WeaponAction::Sweep(sweep) => self.apply_sweep_beams(context, sweep, now),
            _ => self.apply_melee_strike(context),
        };
        if has_hit {
            let event = ActorEvent::Attack(context.attack.weapon, context.aim);
            self.events.emit_actor_event(context.attack.attacker, event);
            if context.weapon.action.is_fatal() {
                self.queue_self_destruct(context);
            }
        }
        has_hit
    }

    /// Queues damage for each opponent that a beam intersects. Returns whether there was any.
    fn apply_sweep_beams(
        &mut self,
        context: &AttackContext,
        sweep: SweepConfig,
        now: Ticks,
    ) -> bool {
        let AttackContext { attack, weapon, attacker_rect, facing, .. } = *context;
        let beams: Vec<_> =
            sweep.cast_beams(attacker_rect, facing, weapon.range.x, &self.terrain.0, now).collect();
        let bounds = beams.iter().fold(attacker_rect, |bounds, beam| bounds.union(beam.bounds()));
        let mut has_hit = false;
        for victim in self.hitboxes.find_overlapping(attack.team.opposite(), bounds) {
            if beams.iter().any(|beam| beam.intersects(victim.rect)) {
                self.damage_queue.0.push(attack.to_damage_event(
                    victim.actor,
                    weapon.damage,
                    facing,
                ));
                has_hit = true;
            }
        }
        has_hit
    }

    /// Queues damage for each opponent in the weapon's strike area that is not behind terrain. The
    /// only teammate that can be hit is the infighting target. Returns whether any actor was hit.
    fn apply_melee_strike(&mut self, context: &AttackContext) -> bool {
        let AttackContext { attack, weapon, attacker_rect, facing, .. } = *context;
        let area = weapon.compute_strike_area(attacker_rect, facing);
        let mut victims = self.hitboxes.find_overlapping(attack.team.opposite(), area);
        if let Some(target) = context.infighting_target {
            let teammates = self.hitboxes.find_overlapping(attack.team, area);
            victims.extend(teammates.into_iter().filter(|teammate| teammate.actor == target));
        }

        let muzzle = Weapon::get_muzzle_position(attacker_rect);
        let mut has_hit = false;
        for victim in victims {
            let closest_point = victim.rect.clamp_point(muzzle);
            if self.terrain.0.cast_ray(muzzle, closest_point, Layer::Bodies).is_some() {
                continue;
            }
            // A self-destruct pushes its victims outward. Any other strike pushes them forward.
            let direction = if weapon.action.is_fatal() {
                facing.turn_toward(victim.rect.centre().x - muzzle.x)
            } else {
                facing
            };
            self.damage_queue.0.push(attack.to_damage_event(
                victim.actor,
                weapon.damage,
                direction,
            ));
            has_hit = true;
        }
        has_hit
    }

    /// Queues the hit with which a `fatal` weapon kills its own user.
    fn queue_self_destruct(&mut self, context: &AttackContext) {
        let attack = context.attack;
        self.damage_queue.0.push(attack.to_damage_event(attack.attacker, i32::MAX, context.facing));
    }
}
