//! The two opposing teams.

use serde::{Deserialize, Serialize};

/// The team that an actor belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum TeamId {
    /// Actors whose kind sets `player = true`. Enemies target them.
    Players,
    /// All other actors.
    Enemies,
}

impl TeamId {
    /// Returns the opposing team.
    pub fn opposite(self) -> Self {
        match self {
            Self::Players => Self::Enemies,
            Self::Enemies => Self::Players,
        }
    }
}
