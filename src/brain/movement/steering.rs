//! Converts the decision's move goal to a navigator goal, and returns the navigator's inputs.

use super::formation::Formation;
use crate::base::{Atoms, Point};
use crate::body::{Body, Controls};
use crate::brain::agent::AgentContext;
use crate::brain::decision::config::Tactics;
use crate::brain::decision::state::{Reason, State};
use crate::brain::decision::state_machine::Decision;
use crate::brain::perception::state::Perception;
use crate::nav::{Follower, Navigator, Planner, Status, compute_run_direction};

/// An attacker with no pack stops when its goal is within these horizontal and vertical margins of
/// its body.
const CONTACT_MARGIN: Point = Point::new(2, 1);
/// Pack members with no path wait up to this multiple of [`Tactics::spread`] apart.
const WAITING_SPREAD_MULTIPLIER: Atoms = 3;

/// The state that the movement stage modifies.
pub(crate) struct MovementContext<'a> {
    pub navigator: &'a mut Navigator,
    pub formation: &'a mut Formation,
    /// The planner of the agent's team.
    pub planner: &'a mut Planner,
}

/// Returns the inputs that move the agent toward the move goal of `decision` on this tick.
#[inline]
pub(crate) fn steer_to_move_goal(
    agent: &AgentContext,
    tactics: &Tactics,
    perception: &Perception,
    decision: &Decision,
    context: MovementContext,
) -> Controls {
    if agent.body.is_dashing() {
        return Controls::default();
    }
    let MovementContext { navigator, formation, planner } = context;

    let is_pursuing =
        matches!(decision.state, State::Chase | State::Attack | State::Taunt | State::Search);
    if is_pursuing && tactics.spread > 0 {
        formation.join_pack(agent, perception);
    } else {
        formation.leave_pack();
    }
    // During a search around the estimate, each agent has its own waypoints.
    let is_in_formation = formation.is_in_pack() && decision.reason != Reason::NobodyThere;

    let flank_goal = match decision.move_goal {
        Some(goal) if is_in_formation => {
            formation.update_flank(agent, tactics, goal, navigator, planner)
        }
        _ => None,
    };
    let goal = match decision.move_goal {
        _ if agent.weapon_state.is_movement_locked(agent.weapons, agent.now) => None,
        Some(goal) if is_in_formation => {
            formation.update_yield(agent, perception, goal);
            if formation.is_yielding(agent.now) {
                None
            } else if flank_goal.is_some() {
                flank_goal
            } else {
                Some(formation.select_slot_goal(agent, tactics, goal))
            }
        }
        Some(goal) if decision.attack_goal.is_some() && is_in_contact(agent, goal) => None,
        goal => goal,
    };

    if let Some(follower) = navigator.follower_mut() {
        follower.formation_offset = if is_in_formation {
            agent.hash_id_into(WAITING_SPREAD_MULTIPLIER * tactics.spread)
        } else {
            0
        };
        update_fallback_position(agent, perception, formation, follower);
        follower.avoid_span =
            if flank_goal.is_some() { formation.compute_avoid_span(tactics) } else { 0 };
    }

    let mut controls = navigator.steer(planner, agent.physics, agent.body, &agent.space(), goal);
    // The navigator's arrival tolerance could leave two attackers in the same column.
    if is_in_formation && navigator.status() == Status::Arrived && decision.attack_goal.is_some() {
        controls.run =
            goal.map_or(0, |goal| compute_run_direction(agent.physics, agent.body, goal.x)) as i8;
    }
    if let Some(facing) = decision.requested_facing {
        controls.aim = Point::new(facing.sign(), 0);
    }
    controls
}

fn is_in_contact(agent: &AgentContext, goal: Point) -> bool {
    agent.rect().grown(CONTACT_MARGIN.x, CONTACT_MARGIN.y).contains(goal)
}

/// Makes an agent with no path wait at the last position from which it saw its target. The default
/// end of a partial path can be directly under the target's ledge, where the target is hidden.
#[inline]
fn update_fallback_position(
    agent: &AgentContext,
    perception: &Perception,
    formation: &mut Formation,
    follower: &mut Follower,
) {
    if perception.sight_tick != agent.now {
        return;
    }
    if perception.threats.is_empty() {
        if let Some(position) = formation.last_view_position.take() {
            follower.set_fallback_position(position);
        }
    } else if agent.body.grounded {
        let has_no_path = matches!(follower.status(), Status::NoRoute(_));
        formation.last_view_position = has_no_path.then_some(agent.body.at);
    }
}

/// Returns whether the agent is idle and stationary, so that [`steer_to_move_goal`] would return no
/// input.
#[inline]
pub(crate) fn is_at_rest(body: &Body, decision: &Decision, navigator: &Navigator) -> bool {
    decision.state == State::Idle
        && decision.requested_facing.is_none()
        && body.is_still()
        && navigator.is_idle()
}

/// Returns the move goal if the agent has reached it, or has stopped at the end of a partial path.
pub(crate) fn get_reached_goal(
    agent: &AgentContext,
    decision: &Decision,
    navigator: &Navigator,
) -> Option<Point> {
    let has_finished =
        navigator.status() == Status::Arrived || (navigator.is_waiting() && agent.body.is_still());
    if has_finished { decision.move_goal } else { None }
}
