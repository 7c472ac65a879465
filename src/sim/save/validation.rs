//! Checks the invariants on which the systems rely, in state that was read from a save.

use super::state::SimState;
use crate::base::save_format::{SaveError, ensure_consistent};
use crate::sim::components::ActorState;

pub(super) fn validate_state(state: &SimState) -> Result<(), SaveError> {
    state.spawn_table.validate_saved()?;
    state.script.0.validate_saved()?;
    state.encounters.0.validate_saved()?;
    ensure_consistent!(
        state.actors.is_sorted_by(|first, second| first.identity.id < second.identity.id),
        "`actors` is not in ascending order of id"
    );
    for actor in &state.actors {
        validate_actor(actor, state)?;
    }
    for projectile in &state.projectiles.0 {
        projectile.trajectory.validate_saved()?;
    }
    Ok(())
}

fn validate_actor(actor: &ActorState, state: &SimState) -> Result<(), SaveError> {
    let id = actor.identity.id;
    ensure_consistent!(
        state.spawn_table.get(id).is_some(),
        "actor {} is not in the spawn table",
        id.0
    );
    ensure_consistent!(
        actor.max_health.0 >= 0,
        "`max_health` of actor {} is {}, and must not be negative",
        id.0,
        actor.max_health.0
    );
    actor.perception.validate_saved()?;
    actor.memory.validate_saved()?;
    actor.formation.validate_saved()?;
    if let Some(goal) = &actor.decision.attack_goal {
        goal.target.validate_saved()?;
    }
    actor.body.validate_saved()
}
