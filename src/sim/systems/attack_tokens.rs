//! The attack token pools, and the system that reclaims tokens. The firing stage grants them.

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};

use super::clock::Clock;
use crate::base::Ticks;
use crate::combat::{StatusEffects, TokenHolderStatus, TokenPool, WeaponState};
use crate::sim::components::{ActorEntityMap, Identity};
use crate::sim::definitions::kind::Kinds;
use crate::sim::definitions::rules::Rules;

/// The state that limits how many enemies attack at once.
#[derive(Resource, Clone, Default, Hash, Serialize, Deserialize)]
pub struct AttackTokens {
    /// One pool for each token type, in the order of [`Rules::tokens`].
    pub pools: Vec<TokenPool>,
    /// The tick before which no enemy starts an attack. A finisher sets it.
    #[serde(rename = "truce_until")]
    pub attacks_blocked_until: Ticks,
}

impl AttackTokens {
    pub(in crate::sim) fn new(token_type_count: usize) -> Self {
        Self {
            pools: vec![TokenPool::default(); token_type_count],
            attacks_blocked_until: Ticks(0),
        }
    }
}

/// Returns to its pool each token whose holder is no longer winding up a weapon that needs it.
pub(crate) fn reclaim_tokens(
    clock: Res<Clock>,
    kinds: Res<Kinds>,
    rules: Res<Rules>,
    entity_map: Res<ActorEntityMap>,
    actors: Query<(&Identity, &WeaponState, &StatusEffects)>,
    mut tokens: ResMut<AttackTokens>,
) {
    let now = clock.0;
    let get_holder_status = |holder_id, pool_index| {
        let holder = entity_map.get(holder_id).and_then(|entity| actors.get(entity).ok());
        let Some((identity, weapon_state, status_effects)) = holder else {
            return TokenHolderStatus::Stopped;
        };
        if let Some((weapon_id, _)) = weapon_state.winding()
            && let Some(weapon) = kinds.get(identity.kind).weapons.get(weapon_id)
            && let Some((required_pool_index, _)) = rules.find_token_type(weapon)
            && required_pool_index == pool_index
            && !status_effects.is_reeling()
        {
            TokenHolderStatus::WindingUp
        } else if weapon_state.last_attack_tick() == Some(now) {
            TokenHolderStatus::Attacked
        } else {
            TokenHolderStatus::Stopped
        }
    };
    let pools = tokens.pools.iter_mut().zip(rules.tokens.values());
    for (pool_index, (pool, token_type)) in pools.enumerate() {
        pool.reclaim_tokens(token_type, now, |holder_id| get_holder_status(holder_id, pool_index));
    }
}
