//! Triggers: actions that run once, after a condition on the simulation is met.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::action::Action;
use crate::base::{ActorId, AtomRect, Ticks};

/// The read access to a simulation that triggers and arenas need.
pub(crate) trait TriggerContext {
    /// Returns the current tick.
    fn now(&self) -> Ticks;
    /// Returns whether any player overlaps `area`.
    fn has_player_in(&self, area: AtomRect) -> bool;
    /// Returns the health of `actor` as a fraction of its initial health, or `None` if the actor is
    /// not present.
    fn get_health_fraction(&self, actor: ActorId) -> Option<f64>;
    /// Iterates over the indices of the alarm points that were activated on this tick.
    fn iter_activated_alarms(&self) -> impl Iterator<Item = usize>;

    /// Returns whether `actor` is present in the simulation.
    fn is_alive(&self, actor: ActorId) -> bool {
        self.get_health_fraction(actor).is_some()
    }
}

/// The condition that fires a trigger or starts an arena.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum TriggerCondition {
    /// The clock has reached this tick.
    Tick(Ticks),
    /// A player overlaps this rectangle.
    PlayerEnters(AtomRect),
    /// The alarm point with this index is activated. `None` matches any alarm point.
    Alarm(Option<usize>),
    /// One of these actors is dead, or has less than this fraction of its initial health.
    HealthBelow(Arc<[ActorId]>, f64),
    /// All of these actors have spawned, and then died or been removed.
    AllDead(Arc<[ActorId]>),
}

impl TriggerCondition {
    /// Evaluates the condition. Actors in `unspawned_actors` are absent, but do not count as dead.
    pub(super) fn is_met(
        &self,
        context: &impl TriggerContext,
        unspawned_actors: &BTreeSet<ActorId>,
    ) -> bool {
        let is_dead = |actor| !context.is_alive(actor) && !unspawned_actors.contains(&actor);
        match self {
            Self::Tick(tick) => context.now() >= *tick,
            Self::PlayerEnters(area) => context.has_player_in(*area),
            Self::Alarm(required_index) => context
                .iter_activated_alarms()
                .any(|index| required_index.is_none_or(|required| required == index)),
            Self::HealthBelow(actors, threshold) => actors.iter().any(|&actor| {
                is_dead(actor)
                    || context
                        .get_health_fraction(actor)
                        .is_some_and(|fraction| fraction < *threshold)
            }),
            Self::AllDead(actors) => actors.iter().copied().all(is_dead),
        }
    }

    /// Returns whether the condition depends only on time or on the players' positions. The
    /// `KillAll` win condition waits for such a condition, but not for one that may never be met.
    pub(super) fn is_always_satisfiable(&self) -> bool {
        matches!(self, Self::Tick(_) | Self::PlayerEnters(_))
    }
}

/// A list of actions that runs once, `delay` ticks after `condition` is first met.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Trigger {
    pub condition: TriggerCondition,
    pub delay: Ticks,
    pub actions: Vec<Action>,
}

impl Trigger {
    pub(super) fn has_spawn_action(&self) -> bool {
        self.actions.iter().any(|action| matches!(action, Action::Spawn(_)))
    }
}

/// The progress of one [`Trigger`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum TriggerState {
    /// The condition has not been met.
    Armed,
    /// The condition has been met, and the actions run on this tick.
    Scheduled(Ticks),
    /// The actions have run.
    Fired,
}
