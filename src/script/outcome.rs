//! Win conditions, and the result of a level.

use serde::{Deserialize, Serialize};

use crate::base::AtomRect;

/// The condition under which the players win a level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WinCondition {
    /// The last enemy has died or been removed, and no enemy spawn is pending.
    #[default]
    KillAll,
    /// A player overlaps this exit rectangle.
    Reach(AtomRect),
    /// Only [`Action::End`](super::Action::End) wins the level.
    Event,
}

/// The result of a level, from the players' point of view.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// The win condition was met, or the script ended the level with a win.
    Won,
    /// All players died, or the script ended the level with a loss.
    Lost,
}
