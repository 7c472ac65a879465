//! Arenas: waves of heavy enemies, with minions that respawn until the last wave is dead.

use serde::{Deserialize, Serialize};

use super::action::Action;
use super::order::Order;
use super::trigger::{TriggerCondition, TriggerContext};
use crate::base::{ActorId, Point, SeededRng, Ticks};

/// The definition of an arena: its enemies and their spawn rates.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Arena {
    /// The condition that starts the arena.
    pub start_condition: TriggerCondition,
    /// The position that each spawned enemy is ordered to investigate.
    pub center: Point,
    /// The actors of each wave, with the captain first. A wave spawns when the previous one is
    /// dead.
    pub waves: Vec<Vec<ActorId>>,
    /// The reusable minion slots, in ascending order of id.
    pub minions: Vec<MinionSlot>,
    /// The maximum number of living minions.
    pub max_minions: usize,
    /// The minimum time between two minion spawns.
    pub minion_interval: Ticks,
    /// The minimum time between two melee minion spawns.
    pub melee_interval: Ticks,
}

/// An actor id that successive minions of an arena reuse.
#[derive(Clone, Copy, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub(crate) struct MinionSlot {
    pub id: ActorId,
    /// Whether the minion's kind has only melee weapons.
    pub is_melee: bool,
}

impl Arena {
    pub(super) fn has_minion(&self, actor: ActorId) -> bool {
        self.minions.binary_search_by_key(&actor, |slot| slot.id).is_ok()
    }

    fn iter_living_minions(&self, context: &impl TriggerContext) -> impl Iterator<Item = ActorId> {
        self.minions.iter().map(|slot| slot.id).filter(|&minion| context.is_alive(minion))
    }

    /// Appends the actions that spawn `actor` and send it to the arena's center.
    fn push_spawn_actions(&self, actor: ActorId, actions: &mut Vec<Action>) {
        actions.push(Action::Spawn(actor));
        actions.push(Action::Order(actor, Order::Alert(self.center)));
    }
}

/// The progress of an arena that has started.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub(super) struct ArenaState {
    /// Whether the last wave is dead.
    pub is_cleared: bool,
    pub spawned_wave_count: usize,
    next_minion_tick: Ticks,
    next_melee_tick: Ticks,
    rng: SeededRng,
}

impl ArenaState {
    /// Creates the initial state. `rng` selects the order of the minions.
    pub fn new(rng: SeededRng) -> Self {
        Self {
            is_cleared: false,
            spawned_wave_count: 0,
            next_minion_tick: Ticks(0),
            next_melee_tick: Ticks(0),
            rng,
        }
    }

    /// Appends this tick's spawns and orders to `actions`.
    pub fn update(
        &mut self,
        arena: &Arena,
        context: &impl TriggerContext,
        actions: &mut Vec<Action>,
    ) {
        debug_assert!(!self.is_cleared, "a cleared arena must not be updated");
        let current_wave = arena.waves[..self.spawned_wave_count].last();
        let is_wave_alive =
            current_wave.is_some_and(|wave| wave.iter().any(|&actor| context.is_alive(actor)));
        if !is_wave_alive {
            let Some(next_wave) = arena.waves.get(self.spawned_wave_count) else {
                // The remaining minions hunt, so that the players do not have to search for them.
                for minion in arena.iter_living_minions(context) {
                    actions.push(Action::Order(minion, Order::Hunt));
                }
                self.is_cleared = true;
                return;
            };
            for &actor in next_wave {
                arena.push_spawn_actions(actor, actions);
            }
            self.spawned_wave_count += 1;
        }
        self.spawn_minion_if_due(arena, context, actions);
    }

    fn spawn_minion_if_due(
        &mut self,
        arena: &Arena,
        context: &impl TriggerContext,
        actions: &mut Vec<Action>,
    ) {
        let now = context.now();
        if now < self.next_minion_tick
            || arena.iter_living_minions(context).count() >= arena.max_minions
        {
            return;
        }
        let is_melee_allowed = now >= self.next_melee_tick;
        let candidates: Vec<_> = arena
            .minions
            .iter()
            .copied()
            .filter(|slot| !context.is_alive(slot.id) && (!slot.is_melee || is_melee_allowed))
            .collect();
        let Some(&slot) = self.rng.pick(&candidates) else { return };
        arena.push_spawn_actions(slot.id, actions);
        self.next_minion_tick = now + arena.minion_interval;
        if slot.is_melee {
            self.next_melee_tick = now + arena.melee_interval;
        }
    }
}
