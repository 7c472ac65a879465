//! The perception stage: collects the tick's stimuli, and updates each enemy's sight and hearing.

use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use bevy_ecs::system::SystemParam;

use super::agent::{AgentQuery, WorldContext};
use super::clock::Clock;
use super::death::CorpsesAndPickups;
use super::noise::RecentNoises;
use super::sleep::{Awake, Sleeping};
use crate::base::{AtomRect, Facing, Ticks};
use crate::body::Body;
use crate::brain::{
    AllyInfo, BreadcrumbTrail, Decision, Memory, NoisePropagation, Perception, PerceptionInput,
    PlayerStimulus, ProximityGrid, SightStimulus, compute_head_position,
};
use crate::combat::TeamId;
use crate::sim::components::{ActorEntityMap, Identity};
use crate::sim::definitions::kind::Kinds;

/// The visible state and the breadcrumb trail of each player on this tick, in id order.
#[derive(Resource, Default)]
pub(crate) struct PlayerStimuli(pub Vec<PlayerStimulus>);

/// The visible state, on this tick, of each enemy that is the target of another enemy.
#[derive(Resource, Default)]
pub(crate) struct InfightingTargets(Vec<SightStimulus>);

/// The spatial index in which enemies find their allies on this tick.
#[derive(Resource, Default)]
pub(crate) struct AllyGrid(ProximityGrid);

/// The components that determine what an enemy sees of an actor.
#[derive(QueryData)]
pub(crate) struct VisibleActorQuery {
    identity: &'static Identity,
    body: &'static Body,
    facing: &'static Facing,
}

impl VisibleActorQueryItem<'_, '_> {
    fn to_sight_stimulus(&self, kinds: &Kinds) -> SightStimulus {
        SightStimulus {
            actor: self.identity.id,
            at: self.body.at,
            size: kinds.get(self.identity.kind).size,
            velocity: self.body.velocity,
            facing: *self.facing,
            ground_position: self.body.is_supported().then_some(self.body.at),
        }
    }
}

/// Extends the players' breadcrumb trails, and rebuilds [`PlayerStimuli`] and
/// [`InfightingTargets`].
pub(crate) fn collect_targets(
    clock: Res<Clock>,
    kinds: Res<Kinds>,
    entity_map: Res<ActorEntityMap>,
    mut awake_actors: Query<(VisibleActorQuery, &Memory, &mut BreadcrumbTrail), Awake>,
    all_actors: Query<VisibleActorQuery>,
    mut players: ResMut<PlayerStimuli>,
    mut infighting_targets: ResMut<InfightingTargets>,
) {
    players.0.clear();
    infighting_targets.0.clear();
    for (actor, memory, mut trail) in &mut awake_actors {
        if let Some(target_id) = memory.infighting_target()
            && let Some(entity) = entity_map.get(target_id)
            && let Ok(target) = all_actors.get(entity)
        {
            infighting_targets.0.push(target.to_sight_stimulus(&kinds));
        }
        if actor.identity.team == TeamId::Players {
            trail.update(actor.body, clock.0, kinds.get(actor.identity.kind).stimuli.trail);
            players.0.push(PlayerStimulus {
                sight: actor.to_sight_stimulus(&kinds),
                trail: trail.clone(),
            });
        }
    }
    players.0.sort_unstable_by_key(|player| player.sight.actor);
}

/// Fills the [`AllyGrid`] with the awake enemies, and with the sleeping enemies that they could
/// see.
pub(crate) fn rebuild_ally_grid(
    kinds: Res<Kinds>,
    awake_actors: Query<(&Identity, &Body, &Memory), Awake>,
    sleeping_enemies: Query<(&Identity, &Body), With<Sleeping>>,
    mut ally_grid: ResMut<AllyGrid>,
) {
    let create_ally_info = |identity: &Identity, body: &Body, shared_estimate| AllyInfo {
        actor: identity.id,
        position: body.at,
        head_position: compute_head_position(kinds.get(identity.kind).size.at(body.at)),
        shared_estimate,
    };
    let iter_awake_enemies =
        || awake_actors.iter().filter(|(identity, ..)| identity.team == TeamId::Enemies);
    for (identity, body, memory) in iter_awake_enemies() {
        // A hunting enemy did not perceive its target, so it must not share the target's position.
        let shared_estimate = if identity.hunts { None } else { memory.shared_estimate() };
        ally_grid.0.insert(create_ally_info(identity, body, shared_estimate));
    }
    if !sleeping_enemies.is_empty() {
        // A sleeping enemy has no estimate to share, so it matters only within sight of an awake
        // one.
        let sight_bounds = iter_awake_enemies()
            .map(|(identity, body, _)| {
                ProximityGrid::compute_query_bounds(kinds.get(identity.kind).senses.sight, body.at)
            })
            .reduce(AtomRect::union);
        if let Some(sight_bounds) = sight_bounds {
            for (identity, body) in &sleeping_enemies {
                if sight_bounds.contains(body.at) {
                    ally_grid.0.insert(create_ally_info(identity, body, None));
                }
            }
        }
    }
    ally_grid.0.finish_update();
}

/// The resources that hold everything that an enemy can see.
#[derive(SystemParam)]
pub(crate) struct SightSources<'w> {
    players: Res<'w, PlayerStimuli>,
    infighting_targets: Res<'w, InfightingTargets>,
    ally_grid: Res<'w, AllyGrid>,
    corpses_and_pickups: Res<'w, CorpsesAndPickups>,
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct PerceptionQuery {
    entity: Entity,
    agent: AgentQuery,
    decision: &'static Decision,
    memory: &'static Memory,
    perception: &'static mut Perception,
    sleeping: Option<&'static mut Sleeping>,
}

/// Updates each enemy's [`Perception`], and wakes the sleeping enemies that perceive anything.
pub(crate) fn update_perception(
    context: WorldContext,
    sources: SightSources,
    mut noises: ResMut<RecentNoises>,
    mut actors: Query<PerceptionQuery>,
    mut commands: Commands,
) {
    let now = context.now();
    noises.remove_expired(now);
    let new_noises: Vec<_> = noises
        .0
        .iter()
        .filter(|noise| noise.heard_at == now)
        .copied()
        .map(NoisePropagation::new)
        .collect();
    let full_input = PerceptionInput {
        players: &sources.players.0,
        infighting_targets: &sources.infighting_targets.0,
        ally_grid: &sources.ally_grid.0,
        corpses: &sources.corpses_and_pickups.corpses,
        noises: &new_noises,
    };
    // The memory stage gives a hunting enemy its target, so it does not look or listen for players.
    let hunting_input = PerceptionInput { players: &[], noises: &[], ..full_input };

    for mut actor in &mut actors {
        let identity = actor.agent.identity;
        let is_sight_due =
            actor.sleeping.as_ref().is_none_or(|sleeping| now >= sleeping.next_sight_tick);
        let is_due = is_sight_due || !new_noises.is_empty();
        if !is_due || identity.team != TeamId::Enemies || actor.decision.ordered_goal.is_some() {
            continue;
        }
        let agent = context.create_agent_context(&actor.agent);
        let senses = &context.get_kind(&actor.agent).senses;
        let is_hunting = identity.hunts && actor.memory.infighting_target().is_none();
        let input = if is_hunting { &hunting_input } else { &full_input };
        // Marking a sleeping enemy's perception as changed would repeat its sleep test.
        actor.perception.bypass_change_detection().update(&agent, senses, actor.memory, input);
        match actor.sleeping {
            Some(mut sleeping) if actor.perception.is_empty() => {
                sleeping.next_sight_tick = senses.get_next_sight_tick(agent.id, now + Ticks(1));
            }
            Some(_) => {
                commands.entity(actor.entity).try_remove::<Sleeping>();
            }
            None => actor.perception.set_changed(),
        }
    }
}
