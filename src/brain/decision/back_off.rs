//! Selects the position to which an agent backs off from a nearby target.

use super::input::DecisionInput;
use crate::base::{Atoms, Point, WeaponId};
use crate::brain::agent::AgentContext;

/// An agent that can walk less than this distance away from its target stays and attacks.
const MIN_BACK_OFF_DISTANCE: Atoms = 8;

/// Returns the position to back off to, if the target is too close, weapon `weapon_id` cannot
/// attack yet, and the agent's ledge is long enough. `previous_goal` is the previous tick's move
/// goal.
pub(super) fn find_back_off_position(
    agent: &AgentContext,
    input: &DecisionInput,
    weapon_id: WeaponId,
    is_backing_off: bool,
    previous_goal: Option<Point>,
) -> Option<Point> {
    let position = agent.body.at;
    let target = input.memory.contact()?.last_sighting.at;
    // This early exit avoids computing the weapon's effective range for most agents.
    if !target.is_within(add_hysteresis(input.tactics.keep_distance), position) {
        return None;
    }

    let effective_range = agent.weapons.get(weapon_id)?.compute_effective_range();
    let keep_distance = input.tactics.keep_distance.min(effective_range / 2);
    let trigger_distance =
        if is_backing_off { add_hysteresis(keep_distance) } else { keep_distance };
    let can_attack = input.is_reaction_delay_over(agent.now)
        && agent.weapon_state.is_ready(agent.weapons, weapon_id, agent.now);
    if can_attack || keep_distance == 0 || !target.is_within(trigger_distance, position) {
        return None;
    }

    // If the target is almost in the agent's column, both sides are candidates. The side of
    // `previous_goal` is then preferred, so that the agent does not oscillate.
    let is_on_previous_side = |candidate: &Point| {
        is_backing_off
            && previous_goal.is_some_and(|goal| (goal.x - target.x) * (candidate.x - target.x) > 0)
    };
    let goal_distance = keep_distance + keep_distance / 2;
    [-1, 1]
        .into_iter()
        .filter(|side| (position.x - target.x) * side > -MIN_BACK_OFF_DISTANCE)
        .map(|side| agent.find_walk_limit(position, target.x + side * goal_distance))
        .filter(|candidate| (candidate.x - position.x).abs() >= MIN_BACK_OFF_DISTANCE)
        .max_by_key(|candidate| {
            let target_distance = (candidate.x - target.x).abs();
            let walk_distance = (candidate.x - position.x).abs();
            (is_on_previous_side(candidate), target_distance, -walk_distance)
        })
}

/// Adds 25% to `distance`, so that backing off does not start and stop at the same threshold.
fn add_hysteresis(distance: Atoms) -> Atoms {
    distance + distance / 4
}
