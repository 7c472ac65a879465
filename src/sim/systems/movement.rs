//! The movement stage: turns move goals into controls, and runs the path planners.

use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use serde::{Deserialize, Serialize};

use super::agent::{AgentQuery, AgentQueryItem, WorldContext};
use super::sleep::Awake;
use super::terrain::TerrainResource;
use crate::base::ActorId;
use crate::body::Controls;
use crate::brain::{Decision, Formation, MovementContext, Perception, State, movement};
use crate::combat::{StatusEffects, TeamId};
use crate::nav::{Navigator, Planner, Status};
use crate::sim::components::{Identity, Overrides};
use crate::sim::definitions::kind::Kinds;
use crate::sim::events::{ActorEvent, EventLog};

/// The part of the planning budget that is reserved for each active enemy, in physics steps. It is
/// slightly more than the cost of all other systems for one enemy and one tick.
const RESERVED_STEPS_PER_ENEMY: i64 = 40;

/// One planner for each team. The players have their own, so that a player who has not been
/// perceived cannot affect the enemies' navigation data or budget.
#[derive(Resource, Clone, Hash, Serialize, Deserialize)]
pub(crate) struct TeamPlanners([Planner; 2]);

impl TeamPlanners {
    /// Creates planners that each simulate up to `step_budget` physics steps per tick.
    pub fn new(step_budget: u32) -> Self {
        Self([Planner::new(step_budget), Planner::new(step_budget)])
    }

    pub fn get(&self, team: TeamId) -> &Planner {
        &self.0[team as usize]
    }

    pub fn get_mut(&mut self, team: TeamId) -> &mut Planner {
        &mut self.0[team as usize]
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Planner> {
        self.0.iter_mut()
    }
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct MovementQuery {
    agent: AgentQuery,
    perception: &'static Perception,
    decision: &'static Decision,
    overrides: &'static Overrides,
    status_effects: &'static StatusEffects,
    navigator: &'static mut Navigator,
    formation: &'static mut Formation,
    controls: &'static mut Controls,
}

/// An actor to steer on this tick. This is smaller than the query item, so it is faster to sort.
struct SteeredActor<'w, 's> {
    id: ActorId,
    agent: AgentQueryItem<'w, 's>,
    perception: &'w Perception,
    decision: &'w Decision,
    navigator: &'w mut Navigator,
    formation: &'w mut Formation,
    controls: &'w mut Controls,
}

/// Sets the movement [`Controls`] of each actor that is under its brain's control.
pub(crate) fn steer_actors(
    context: WorldContext,
    kinds: Res<Kinds>,
    mut planners: ResMut<TeamPlanners>,
    mut events: ResMut<EventLog>,
    mut actors: Query<MovementQuery, Awake>,
) {
    let mut steered_actors = Vec::with_capacity(actors.iter().len());
    for mut actor in &mut actors {
        if movement::is_at_rest(actor.agent.body, actor.decision, &actor.navigator) {
            *actor.controls = Controls::default();
        } else if actor.agent.identity.team == TeamId::Players
            && actor.decision.state == State::Idle
        {
            // A navigator with no goal steers a falling body to safety, but a player must press
            // nothing without an order.
            *actor.controls = Controls::default();
            if !actor.navigator.is_idle() {
                *actor.navigator = kinds.create_navigator(actor.agent.identity.kind);
            }
        } else if actor.overrides.controls().is_none() && !actor.status_effects.is_reeling() {
            steered_actors.push(SteeredActor {
                id: actor.agent.identity.id,
                agent: actor.agent,
                perception: actor.perception,
                decision: actor.decision,
                navigator: actor.navigator.into_inner(),
                formation: actor.formation.into_inner(),
                controls: actor.controls.into_inner(),
            });
        }
    }
    // The order of path requests determines the order of the planner's work.
    steered_actors.sort_by_key(|actor| actor.id);

    for actor in steered_actors {
        let agent = context.create_agent_context(&actor.agent);
        let had_arrived = actor.navigator.status() == Status::Arrived;
        let movement_context = MovementContext {
            navigator: actor.navigator,
            formation: actor.formation,
            planner: planners.get_mut(actor.agent.identity.team),
        };
        *actor.controls = movement::steer_to_move_goal(
            &agent,
            &context.get_kind(&actor.agent).tactics,
            actor.perception,
            actor.decision,
            movement_context,
        );
        let has_arrived = actor.navigator.status() == Status::Arrived;
        if has_arrived && !had_arrived && actor.decision.ordered_goal.is_some() {
            events.emit_actor_event(actor.id, ActorEvent::Arrive);
        }
    }
}

/// Advances the pending path queries of both teams within their step budgets.
pub(crate) fn update_planners(
    terrain: Res<TerrainResource>,
    mut planners: ResMut<TeamPlanners>,
    awake_actors: Query<(&Identity, &Decision), Awake>,
) {
    // Idle enemies are not counted even while awake, so that sleep does not affect the budget.
    let enemy_count = awake_actors
        .iter()
        .filter(|(identity, decision)| identity.team == TeamId::Enemies && !decision.can_sleep())
        .count();
    let reserved_steps = enemy_count as i64 * RESERVED_STEPS_PER_ENEMY;
    planners.get_mut(TeamId::Enemies).update_with_reserved_steps(&terrain.0, reserved_steps);
    planners.get_mut(TeamId::Players).think(&terrain.0);
}
