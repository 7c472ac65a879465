//! The reasons for which the firing stage does not attack.

use serde::{Deserialize, Serialize};

use crate::base::WeaponId;

/// The reason that an agent is not holding a trigger.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum FireBlockReason {
    /// The decision stage has set no attack goal.
    NothingToAttack,
    /// The agent is moving, and the weapon requires standing still.
    Moving,
    /// The weapon is not [ready](crate::combat::WeaponState::is_ready).
    CoolingDown,
    /// The agent has no attack token for this weapon.
    NoToken(WeaponId),
    /// The target has moved behind the agent, which turns and restarts the wind-up.
    Turning,
    /// Terrain or an ally blocks every trajectory to the target.
    NoClearShot,
}
