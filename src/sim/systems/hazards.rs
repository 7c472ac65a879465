//! Queues the damage of hazardous terrain materials.

use bevy_ecs::prelude::*;

use super::clock::Clock;
use super::damage::DamageQueue;
use super::terrain::TerrainResource;
use crate::body::Body;
use crate::combat::{DamageEvent, DamageSource, StatusEffects};
use crate::sim::components::Identity;
use crate::sim::definitions::kind::Kinds;

/// Queues one tick of damage for each actor that touches a hazard, whether it is awake or sleeping.
pub(crate) fn queue_hazard_damage(
    clock: Res<Clock>,
    terrain: Res<TerrainResource>,
    kinds: Res<Kinds>,
    mut damage_queue: ResMut<DamageQueue>,
    mut actors: Query<(&Identity, &Body, &mut StatusEffects)>,
) {
    let terrain = &terrain.0;
    if !terrain.has_hazards() {
        return;
    }
    let start_index = damage_queue.0.len();
    for (identity, body, mut status_effects) in &mut actors {
        let collider = kinds.physics(identity.kind).hull();
        if terrain.space(collider).touches_hazard(body.at)
            && clock.0 >= status_effects.invulnerable_until
        {
            let damage_per_second = terrain.compute_hazard_damage(collider.size.at(body.at));
            let amount = status_effects.accumulate_hazard_damage(damage_per_second);
            if amount > 0 {
                let source = DamageSource::Hazard;
                damage_queue.0.push(DamageEvent { victim: identity.id, amount, source });
            }
        }
    }
    damage_queue.0[start_index..].sort_unstable_by_key(|event| event.victim);
}
