//! The box size and collision filter of a body.

use serde::{Deserialize, Serialize};

use crate::base::Size;

/// The properties of a body that determine how it collides with terrain.
///
/// A [`Size`] converts to a collider that cannot climb or dig, and is not a player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Collider {
    /// The size of the box.
    pub size: Size,
    /// Where the body is supported without ground.
    #[serde(rename = "grip")]
    pub climb_mode: ClimbMode,
    /// Whether the body passes through player-only doors.
    pub is_player: bool,
    /// Destructible materials up to this hardness do not block the collider. The planner sets it to
    /// search for tunnels. It is zero for a real body.
    #[serde(rename = "digs")]
    pub dig_strength: u8,
}

/// Where a body is supported without ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ClimbMode {
    /// The body needs ground everywhere.
    None,
    /// The body is supported wherever it overlaps a ladder.
    Ladders,
    /// The body flies, so it is supported everywhere.
    Air,
}

impl From<Size> for Collider {
    #[inline]
    fn from(size: Size) -> Self {
        Self { size, climb_mode: ClimbMode::None, is_player: false, dig_strength: 0 }
    }
}
