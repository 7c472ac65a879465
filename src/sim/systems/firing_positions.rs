//! Assigns firing positions to ranged enemies.

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};

use super::agent::{AgentQuery, WorldContext};
use super::clock::Clock;
use super::sleep::Awake;
use super::terrain::TerrainResource;
use crate::base::{Atoms, Ticks};
use crate::brain::{AgentContext, Decision, FiringPositionCache, Memory, PositionQuery};
use crate::combat::Weapon;

/// The minimum time between two firing position queries by one enemy.
const QUERY_INTERVAL: Ticks = Ticks(4);

/// The scored candidate positions that all ranged enemies share.
#[derive(Resource, Clone, Default, Hash, Serialize, Deserialize)]
pub(crate) struct FiringPositions(pub FiringPositionCache);

/// Reserves the best available firing position for each enemy that needs one, in id order.
pub(crate) fn query_firing_positions(
    context: WorldContext,
    mut firing_positions: ResMut<FiringPositions>,
    mut actors: Query<(AgentQuery, &Memory, &mut Decision), Awake>,
) {
    let mut requesters: Vec<_> =
        actors.iter_mut().filter(|(.., decision)| decision.needs_firing_position).collect();
    requesters.sort_unstable_by_key(|(actor, ..)| actor.identity.id);
    for (actor, memory, mut decision) in requesters {
        let agent = context.create_agent_context(&actor);
        let Some(target) = memory.contact() else { continue };
        let Some(weapon) = find_longest_range_weapon(&agent) else { continue };
        let max_distance = compute_max_preferred_distance(weapon);
        let preferred_distance = context.get_kind(&actor).tactics.preferred_distance;
        let query = PositionQuery {
            kind: actor.identity.kind,
            target: target.last_sighting.actor,
            target_rect: target.last_sighting.rect(),
            range: weapon.range,
            preferred_distance: preferred_distance.min(max_distance),
            failed_positions: &decision.reposition.failed_positions,
        };
        let position = firing_positions.0.reserve_best_position(&agent, query);
        decision.reposition.firing_position = position;
        decision.reposition.next_query_tick = agent.now + QUERY_INTERVAL;
    }
}

/// Returns the projectile weapon with the longest range among those that `agent` has the mana for.
fn find_longest_range_weapon<'a>(agent: &AgentContext<'a>) -> Option<&'a Weapon> {
    agent
        .weapons
        .iter()
        .map(|(_, weapon)| weapon)
        .filter(|weapon| weapon.get_ballistics().is_some() && agent.weapon_state.can_afford(weapon))
        .max_by_key(|weapon| weapon.compute_effective_range())
}

/// Returns three quarters of the effective range of `weapon`. The margin keeps a target in range
/// when it moves a short distance.
fn compute_max_preferred_distance(weapon: &Weapon) -> Atoms {
    weapon.compute_effective_range() * 3 / 4
}

pub(crate) fn score_firing_positions(
    clock: Res<Clock>,
    terrain: Res<TerrainResource>,
    mut firing_positions: ResMut<FiringPositions>,
) {
    firing_positions.0.update_scores(&terrain.0, clock.0);
}
