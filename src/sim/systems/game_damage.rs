//! Disables simulated damage while [`Rules::game_deals_damage`] is set.

use bevy_ecs::prelude::*;

use super::damage::DamageQueue;
use super::projectiles::Projectiles;
use crate::combat::DamageSource;
use crate::sim::definitions::rules::Rules;

/// The run condition that holds while the game owns damage.
pub(crate) fn game_deals_damage(rules: Res<Rules>) -> bool {
    rules.game_deals_damage
}

/// Discards the projectiles and the hits that weapons have produced, and keeps the reported hits.
pub(crate) fn discard_simulated_attacks(
    mut projectiles: ResMut<Projectiles>,
    mut damage_queue: ResMut<DamageQueue>,
) {
    projectiles.0.clear();
    damage_queue.0.retain(|event| matches!(event.source, DamageSource::Reported { .. }));
}
