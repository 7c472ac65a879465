//! The state from which the outcome of a level is decided.

use bevy_ecs::prelude::Resource;
use serde::{Deserialize, Serialize};

use super::events::{EventLog, SimEvent};
use crate::script::{Outcome, WinCondition};

/// The win condition, the progress toward it, and the outcome.
#[derive(Resource, Clone, Default, Hash, Serialize, Deserialize)]
pub(crate) struct MatchState {
    pub win_condition: WinCondition,
    pub outcome: Option<Outcome>,
    /// Whether any player has died. This keeps a level that has no players from being lost at once.
    pub has_player_died: bool,
    /// Whether any enemy has died or been removed. This keeps a level that has no enemies from
    /// being won at once.
    pub has_enemy_despawned: bool,
}

impl MatchState {
    /// Sets the outcome and emits [`SimEvent::Ended`], unless the level has already ended.
    pub fn end_level(&mut self, outcome: Outcome, events: &mut EventLog) {
        if self.outcome.is_none() {
            self.outcome = Some(outcome);
            events.emit(SimEvent::Ended(outcome));
        }
    }
}
