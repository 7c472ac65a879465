//! The decision stage: runs each actor's state machine, and emits its state and alarm events.

use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;

use super::agent::{AgentQuery, WorldContext};
use super::noise::RecentNoises;
use super::sleep::Awake;
use super::triggers::ActivatedAlarms;
use crate::base::Atoms;
use crate::brain::{Decision, DecisionInput, Firing, Memory, movement};
use crate::combat::{Health, MaxHealth};
use crate::nav::{Navigator, Status};
use crate::sim::definitions::rules::Rules;
use crate::sim::events::{ActorEvent, EventLog};

/// The range of the noise that an activated alarm point makes.
const ALARM_NOISE_RANGE: Atoms = 400;

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct DecisionQuery {
    agent: AgentQuery,
    memory: &'static Memory,
    health: &'static Health,
    max_health: &'static MaxHealth,
    navigator: &'static Navigator,
    firing: &'static Firing,
    decision: &'static mut Decision,
}

pub(crate) fn update_decisions(
    context: WorldContext,
    rules: Res<Rules>,
    mut alarms: ResMut<ActivatedAlarms>,
    mut noises: ResMut<RecentNoises>,
    mut events: ResMut<EventLog>,
    mut actors: Query<DecisionQuery, Awake>,
) {
    alarms.0.clear();
    let noise_start_index = noises.0.len();
    events.emit_sorted_by_actor(|events| {
        for actor in &mut actors {
            let agent = context.create_agent_context(&actor.agent);
            let kind = context.get_kind(&actor.agent);
            let decision = actor.decision.into_inner();
            let input = DecisionInput {
                memory: actor.memory,
                memory_config: &kind.memory,
                tactics: &kind.tactics,
                alarm_points: &rules.alarms,
                health_fraction: actor.health.to_fraction(*actor.max_health),
                returns_home: !kind.player,
                reached_goal: movement::get_reached_goal(&agent, decision, actor.navigator),
                is_goal_unreachable: matches!(actor.navigator.status(), Status::NoRoute(_)),
                fire_block_reason: actor.firing.block_reason,
            };
            let has_state_changed = decision.update(&agent, input);
            if has_state_changed {
                let event = ActorEvent::State(decision.state, decision.reason);
                events.emit_actor_event(agent.id, event);
            }
            if let Some(alarm_index) = decision.alarm_task.triggered_index {
                events.emit_actor_event(agent.id, ActorEvent::Alarm(alarm_index));
                alarms.0.push(alarm_index);
                noises.emit(agent.id, agent.eye_position(), ALARM_NOISE_RANGE, agent.now, events);
            }
        }
    });
    noises.sort_from(noise_start_index);
}
