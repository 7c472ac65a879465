//! The memory stage: updates each enemy's target and its estimate of the target's position.

use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;

use super::agent::{AgentQuery, WorldContext};
use super::perception::PlayerStimuli;
use super::sleep::Awake;
use crate::brain::{Decision, Memory, Perception, movement};
use crate::nav::Navigator;

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct MemoryQuery {
    agent: AgentQuery,
    perception: &'static Perception,
    decision: &'static Decision,
    navigator: &'static Navigator,
    memory: &'static mut Memory,
}

pub(crate) fn update_memory(
    context: WorldContext,
    players: Res<PlayerStimuli>,
    mut actors: Query<MemoryQuery, Awake>,
) {
    for mut actor in &mut actors {
        let agent = context.create_agent_context(&actor.agent);
        let kind = context.get_kind(&actor.agent);
        if kind.player || actor.decision.ordered_goal.is_some() {
            actor.memory.clear_targets();
        } else if actor.agent.identity.hunts && actor.memory.infighting_target().is_none() {
            let sight_stimuli = players.0.iter().map(|player| player.sight);
            actor.memory.reveal_nearest_player(&agent, actor.perception, sight_stimuli);
        } else {
            let reached_goal = movement::get_reached_goal(&agent, actor.decision, actor.navigator);
            actor.memory.update(&agent, &kind.memory, actor.perception, reached_goal);
        }
    }
}
