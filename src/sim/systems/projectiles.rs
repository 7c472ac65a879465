//! Moves projectiles, and queues the damage and craters of their impacts.

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};

use super::broad_phase::Hitboxes;
use super::clock::Clock;
use super::damage::DamageQueue;
use super::noise::RecentNoises;
use super::terrain::{EditQueue, TerrainResource};
use crate::base::Facing;
use crate::combat::{
    Attack, Ballistics, Projectile, Splash, TeamId, remove_intercepted_projectiles,
};
use crate::sim::definitions::kind::Kinds;
use crate::sim::events::{ActorEvent, EventLog};
use crate::terrain::Edit;

/// The projectiles in flight, oldest first.
#[derive(Resource, Clone, Default, Hash, Serialize, Deserialize)]
pub(crate) struct Projectiles(pub Vec<Projectile>);

/// Advances each projectile by one tick, and removes those that collide or expire.
///
/// No body has moved since the weapons system invalidated `hitboxes`, so they are reused.
#[expect(clippy::too_many_arguments, reason = "an impact writes to four resources")]
pub(crate) fn update_projectiles(
    clock: Res<Clock>,
    terrain: Res<TerrainResource>,
    kinds: Res<Kinds>,
    mut projectiles: ResMut<Projectiles>,
    mut damage_queue: ResMut<DamageQueue>,
    mut edit_queue: ResMut<EditQueue>,
    mut noises: ResMut<RecentNoises>,
    mut events: ResMut<EventLog>,
    mut hitboxes: Hitboxes,
) {
    let is_fragile = |projectile: &Projectile| {
        get_ballistics(projectile, &kinds).is_some_and(|ballistics| ballistics.fragile)
    };
    for projectile in remove_intercepted_projectiles(&mut projectiles.0, is_fragile) {
        let event = ActorEvent::Impact(projectile.trajectory.position);
        events.emit_actor_event(projectile.attack.attacker, event);
    }

    projectiles.0.retain_mut(|projectile| {
        let attack = projectile.attack;
        let Some(weapon) = kinds.get(attack.kind).weapons.get(attack.weapon) else { return false };
        let Some(ballistics) = weapon.get_ballistics() else { return false };
        let Attack { attacker, team, .. } = attack;
        let can_hit_allies = team == TeamId::Enemies && ballistics.friendly_fire;
        hitboxes.prepare_for_queries(team.opposite(), 1);
        if can_hit_allies {
            hitboxes.prepare_for_queries(team, 1);
        }
        let opponents = hitboxes.get_broad_phase(team.opposite());
        let allies = can_hit_allies.then(|| hitboxes.get_broad_phase(team));
        let Some(impact) = projectile.advance(&terrain.0, opponents, allies) else {
            return !projectile.trajectory.is_expired(&terrain.0);
        };

        let damage = weapon.damage;
        let travel_direction = Facing::Right.turn_toward(projectile.trajectory.velocity.x.0);
        if let Some(victim) = impact.victim {
            damage_queue.0.push(attack.to_damage_event(victim, damage, travel_direction));
        }
        if ballistics.crater > 0 {
            let origin = if impact.victim.is_some() {
                impact.position
            } else {
                projectile.trajectory.position
            };
            let splash = Splash { center: impact.position, origin, radius: ballistics.crater };
            for victim in opponents.find_overlapping(splash.bounds()) {
                if Some(victim.actor) != impact.victim && splash.reaches(victim.rect, &terrain.0) {
                    let direction =
                        travel_direction.turn_toward(victim.rect.centre().x - splash.center.x);
                    damage_queue.0.push(attack.to_damage_event(victim.actor, damage, direction));
                }
            }
        }
        let chip_radius = if impact.victim.is_none() { ballistics.chip } else { 0 };
        let crater_radius = ballistics.crater.max(chip_radius);
        if crater_radius > 0 {
            edit_queue.0.push(Edit::crater(impact.position, crater_radius));
        }
        if team == TeamId::Players {
            let position = projectile.trajectory.position;
            noises.emit(attacker, position, ballistics.noise, clock.0, &mut events);
        }
        events.emit_actor_event(attacker, ActorEvent::Impact(impact.position));
        false
    });
}

fn get_ballistics(projectile: &Projectile, kinds: &Kinds) -> Option<Ballistics> {
    kinds.get(projectile.attack.kind).weapons.get(projectile.attack.weapon)?.get_ballistics()
}
