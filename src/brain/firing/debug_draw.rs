//! Debug shapes for weapon ranges and the attack goal.

use crate::base::{DebugCategory, DebugShape};
use crate::brain::agent::AgentContext;
use crate::brain::decision::state_machine::AttackGoal;
use crate::combat::Weapon;

/// Adds the range of each of the agent's weapons, and a line to the target of `goal`.
pub(crate) fn collect_firing_debug_shapes(
    agent: &AgentContext,
    goal: Option<AttackGoal>,
    shapes: &mut Vec<DebugShape>,
) {
    for (_, weapon) in agent.weapons.iter() {
        let range_bounds = weapon.range.compute_bounds(agent.rect());
        shapes.push(DebugCategory::AttackRange.create_rect(range_bounds));
    }
    if let Some(goal) = goal {
        let muzzle = Weapon::get_muzzle_position(agent.rect());
        shapes.push(DebugCategory::AttackAttempt.create_line(muzzle, goal.target.rect().centre()));
    }
}
