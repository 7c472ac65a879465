//! The timeline of actions that run at fixed ticks.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::action::Action;
use crate::base::Ticks;
use crate::base::save_format::{SaveError, ensure_consistent};

/// A list of actions sorted by tick, with the playback position.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Script {
    actions: Arc<[(Ticks, Action)]>,
    /// The index of the first element of `actions` that has not run.
    #[serde(rename = "done")]
    next_index: usize,
}

impl Script {
    /// Creates a script from pairs of tick and action. Actions with equal ticks keep their order.
    pub fn new(mut actions: Vec<(Ticks, Action)>) -> Self {
        actions.sort_by_key(|(tick, _)| *tick);
        Self { actions: actions.into(), ..Self::default() }
    }

    /// Returns the timed actions that have not run yet.
    pub fn pending_actions(&self) -> &[(Ticks, Action)] {
        &self.actions[self.next_index..]
    }

    /// Removes and returns the next action that is due at or before tick `now`.
    pub(crate) fn pop_due_action(&mut self, now: Ticks) -> Option<Action> {
        let (tick, action) = self.actions.get(self.next_index)?;
        if *tick > now {
            return None;
        }
        self.next_index += 1;
        Some(action.clone())
    }

    /// Replaces each action that has not run with the result of `map_action`, or drops it.
    pub(crate) fn remap_pending_actions<E>(
        &mut self,
        map_action: impl Fn(&Action) -> Result<Option<Action>, E>,
    ) -> Result<(), E> {
        let mut actions = self.actions[..self.next_index].to_vec();
        for (tick, action) in self.pending_actions() {
            actions.extend(map_action(action)?.map(|action| (*tick, action)));
        }
        self.actions = actions.into();
        Ok(())
    }

    pub(crate) fn validate_saved(&self) -> Result<(), SaveError> {
        ensure_consistent!(
            self.next_index <= self.actions.len(),
            "the timeline has run {} of {} actions",
            self.next_index,
            self.actions.len()
        );
        Ok(())
    }
}
