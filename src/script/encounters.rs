//! The run-time state of all of a level's triggers and arenas.

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::action::Action;
use super::arena::{Arena, ArenaState};
use super::trigger::{Trigger, TriggerContext, TriggerState};
use crate::base::save_format::{SaveError, ensure_consistent};
use crate::base::{ActorId, SeededRng};

/// A level's triggers and arenas, with the progress of each. The default value has none.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Encounters {
    triggers: Arc<[Trigger]>,
    arenas: Arc<[Arena]>,
    /// One state for each element of `triggers`.
    trigger_states: Vec<TriggerState>,
    /// One state for each element of `arenas`; `None` until the arena starts.
    arena_states: Vec<Option<ArenaState>>,
    /// The actors that have not spawned yet. They are absent, but do not count as dead.
    unspawned_actors: BTreeSet<ActorId>,
}

impl Encounters {
    /// Creates the initial state. `unspawned_actors` yields every actor that is absent at tick 0.
    pub(crate) fn new(
        triggers: Vec<Trigger>,
        arenas: Vec<Arena>,
        unspawned_actors: impl Iterator<Item = ActorId>,
    ) -> Self {
        let has_conditions = !triggers.is_empty() || !arenas.is_empty();
        let unspawned_actors =
            if has_conditions { unspawned_actors.collect() } else { BTreeSet::new() };
        Self {
            trigger_states: vec![TriggerState::Armed; triggers.len()],
            arena_states: vec![None; arenas.len()],
            triggers: triggers.into(),
            arenas: arenas.into(),
            unspawned_actors,
        }
    }

    /// Returns whether every trigger has fired and every arena is cleared.
    pub(crate) fn is_finished(&self) -> bool {
        self.trigger_states.iter().all(|state| *state == TriggerState::Fired)
            && self.iter_uncleared_arenas().next().is_none()
    }

    /// Returns whether more actors will spawn, given only time and the players' movement.
    pub(crate) fn has_pending_spawns(&self) -> bool {
        let will_trigger_spawn =
            self.triggers.iter().zip(&self.trigger_states).any(|(trigger, state)| {
                let will_fire = match state {
                    TriggerState::Armed => trigger.condition.is_always_satisfiable(),
                    TriggerState::Scheduled(_) => true,
                    TriggerState::Fired => false,
                };
                will_fire && trigger.has_spawn_action()
            });
        will_trigger_spawn
            || self.iter_uncleared_arenas().any(|(arena, state)| {
                state.is_some() || arena.start_condition.is_always_satisfiable()
            })
    }

    /// Records that `actor` has spawned, so that its absence counts as death from now on.
    pub(crate) fn record_spawn(&mut self, actor: ActorId) {
        // A minion id respawns until its arena is cleared, so it must not count as dead before
        // then.
        let can_respawn = self.iter_uncleared_arenas().any(|(arena, _)| arena.has_minion(actor));
        if !can_respawn {
            self.unspawned_actors.remove(&actor);
        }
    }

    /// Updates the arenas and then the triggers, and returns the actions to execute on this tick.
    pub(crate) fn update(&mut self, context: &impl TriggerContext, seed: u64) -> Vec<Action> {
        let mut actions = Vec::new();
        self.update_arenas(context, seed, &mut actions);
        self.update_triggers(context, &mut actions);
        actions
    }

    fn update_arenas(
        &mut self,
        context: &impl TriggerContext,
        seed: u64,
        actions: &mut Vec<Action>,
    ) {
        for (index, (arena, state)) in self.arenas.iter().zip(&mut self.arena_states).enumerate() {
            if state.is_none() && arena.start_condition.is_met(context, &self.unspawned_actors) {
                *state = Some(ArenaState::new(SeededRng::new(seed, ("arena", index))));
            }
            if let Some(state) = state
                && !state.is_cleared
            {
                state.update(arena, context, actions);
                if state.is_cleared {
                    self.unspawned_actors.retain(|&actor| !arena.has_minion(actor));
                }
            }
        }
    }

    fn update_triggers(&mut self, context: &impl TriggerContext, actions: &mut Vec<Action>) {
        let now = context.now();
        for (trigger, state) in self.triggers.iter().zip(&mut self.trigger_states) {
            if *state == TriggerState::Armed
                && trigger.condition.is_met(context, &self.unspawned_actors)
            {
                *state = TriggerState::Scheduled(now + trigger.delay);
            }
            if *state == TriggerState::Scheduled(now) {
                *state = TriggerState::Fired;
                actions.extend_from_slice(&trigger.actions);
            }
        }
    }

    /// Iterates over the arenas that are not cleared, each with its state if it has started.
    fn iter_uncleared_arenas(&self) -> impl Iterator<Item = (&Arena, Option<&ArenaState>)> {
        let states = self.arena_states.iter().map(Option::as_ref);
        self.arenas
            .iter()
            .zip(states)
            .filter(|(_, state)| state.is_none_or(|state| !state.is_cleared))
    }

    /// Replaces each action of the triggers that have not fired with the result of `map_action`, or
    /// drops it.
    pub(crate) fn remap_pending_actions<E>(
        &mut self,
        map_action: impl Fn(&Action) -> Result<Option<Action>, E>,
    ) -> Result<(), E> {
        let triggers = Arc::make_mut(&mut self.triggers);
        for (trigger, state) in triggers.iter_mut().zip(&self.trigger_states) {
            if *state != TriggerState::Fired {
                for action in std::mem::take(&mut trigger.actions) {
                    trigger.actions.extend(map_action(&action)?);
                }
            }
        }
        Ok(())
    }

    /// Iterates over the actors that an arena may still spawn.
    pub(crate) fn iter_pending_arena_actors(&self) -> impl Iterator<Item = ActorId> {
        self.iter_uncleared_arenas().flat_map(|(arena, state)| {
            let waves = &arena.waves[state.map_or(0, |state| state.spawned_wave_count)..];
            waves.iter().flatten().copied().chain(arena.minions.iter().map(|slot| slot.id))
        })
    }

    pub(crate) fn validate_saved(&self) -> Result<(), SaveError> {
        ensure_consistent!(
            self.trigger_states.len() == self.triggers.len()
                && self.arena_states.len() == self.arenas.len(),
            "each of the {} triggers and {} arenas must have one state",
            self.triggers.len(),
            self.arenas.len()
        );
        for (arena, state) in self.arenas.iter().zip(&self.arena_states) {
            let spawned_count = state.as_ref().map_or(0, |state| state.spawned_wave_count);
            ensure_consistent!(
                spawned_count <= arena.waves.len(),
                "an arena has spawned {spawned_count} of {} waves",
                arena.waves.len()
            );
        }
        Ok(())
    }
}

// The definitions are constant, so only the progress is hashed.
impl Hash for Encounters {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.trigger_states.hash(hasher);
        self.arena_states.hash(hasher);
        self.unspawned_actors.len().hash(hasher);
    }
}
