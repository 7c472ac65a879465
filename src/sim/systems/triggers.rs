//! Evaluates the level's triggers and arenas against the ECS world.

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};

use super::clock::Clock;
use super::perception::PlayerStimuli;
use crate::base::{ActorId, AtomRect, Ticks};
use crate::body::Body;
use crate::combat::{Health, MaxHealth};
use crate::script::{Action, Encounters, TriggerContext};
use crate::sim::components::ActorEntityMap;
use crate::sim::definitions::setup::Seed;

/// The level's triggers and arenas, with their progress.
#[derive(Resource, Clone, Hash, Serialize, Deserialize)]
pub(crate) struct EncounterState(pub Encounters);

/// The indices of the alarm points that were activated on this tick, in an unspecified order.
#[derive(Resource, Default)]
pub(crate) struct ActivatedAlarms(pub Vec<usize>);

/// Advances the triggers and arenas by one tick, and returns the actions to execute.
pub(super) fn evaluate_encounters(world: &mut World) -> Vec<Action> {
    if world.resource::<EncounterState>().0.is_finished() {
        return Vec::new();
    }
    // The state is moved out of `world` during the update, which borrows all of `world`.
    let mut encounters = std::mem::take(&mut world.resource_mut::<EncounterState>().0);
    let actions = encounters.update(&*world, world.resource::<Seed>().0);
    world.resource_mut::<EncounterState>().0 = encounters;
    actions
}

impl TriggerContext for World {
    fn now(&self) -> Ticks {
        self.resource::<Clock>().0
    }

    fn has_player_in(&self, area: AtomRect) -> bool {
        // The stimuli list the players, but hold their positions from before the physics step.
        let players = self.resource::<PlayerStimuli>().0.iter();
        players.map(|player| player.sight).any(|player| {
            let entity = self.resource::<ActorEntityMap>().get(player.actor);
            let body = entity.and_then(|entity| self.get::<Body>(entity));
            body.is_some_and(|body| player.size.at(body.at).overlaps(area))
        })
    }

    fn get_health_fraction(&self, actor: ActorId) -> Option<f64> {
        let entity = self.resource::<ActorEntityMap>().get(actor)?;
        Some(self.get::<Health>(entity)?.to_fraction(*self.get::<MaxHealth>(entity)?))
    }

    fn iter_activated_alarms(&self) -> impl Iterator<Item = usize> {
        self.resource::<ActivatedAlarms>().0.iter().copied()
    }
}
