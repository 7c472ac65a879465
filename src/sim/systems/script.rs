//! Executes the actions of the command queue, and of the level's timeline, triggers and arenas.

use std::collections::VecDeque;
use std::hash::{Hash, Hasher};

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use serde::{Deserialize, Serialize};

use super::clock::Clock;
use super::triggers::evaluate_encounters;
use crate::base::ActorId;
use crate::script::{Action, Script};
use crate::sim::actions::execute_action;

/// The level's timeline and its playback position.
///
/// It is not hashed. The position is a function of the clock, and a live run, which queues its
/// actions, must have the same hash as its recording, which lists them.
#[derive(Resource, Clone, Serialize, Deserialize)]
pub(crate) struct ScriptState(pub Script);

/// The game's actions that the next tick executes, after that tick's timed actions. This is the
/// order that they would have if they were appended to the level file.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub(crate) struct CommandQueue(pub VecDeque<Action>);

// An action can contain floats, so its serialized form is hashed.
impl Hash for CommandQueue {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.len().hash(hasher);
        for action in &self.0 {
            postcard::to_allocvec(action).ok().hash(hasher);
        }
    }
}

/// The timed and the queued actions that have not run yet.
#[derive(SystemParam)]
pub(crate) struct PendingActions<'w> {
    script: Res<'w, ScriptState>,
    command_queue: Res<'w, CommandQueue>,
}

impl PendingActions<'_> {
    /// Iterates over the actor ids of the [`Action::Spawn`] actions.
    pub fn iter_spawns(&self) -> impl Iterator<Item = ActorId> {
        let timed_actions = self.script.0.pending_actions().iter().map(|(_, action)| action);
        timed_actions.chain(&self.command_queue.0).filter_map(|action| match action {
            Action::Spawn(id) => Some(*id),
            _ => None,
        })
    }
}

/// Executes the timed actions that are due on this tick, and then drains the [`CommandQueue`].
pub(crate) fn run_due_actions(world: &mut World) {
    let now = world.resource::<Clock>().0;
    while let Some(action) = world.resource_mut::<ScriptState>().0.pop_due_action(now) {
        execute_action(world, action);
    }
    while let Some(action) = world.resource_mut::<CommandQueue>().0.pop_front() {
        execute_action(world, action);
    }
}

/// Executes the actions that triggers and arenas produce on this tick.
pub(crate) fn run_encounters(world: &mut World) {
    for action in evaluate_encounters(world) {
        execute_action(world, action);
    }
}
