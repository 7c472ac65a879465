//! The states of the decision state machine, and the reasons for entering them.
//!
//! Traces and level expectations use the variant names, in snake case.

use serde::{Deserialize, Serialize};

/// The current behaviour of an agent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// Standing still.
    #[default]
    Idle,
    /// Walking between patrol waypoints.
    Patrol,
    /// Moving to a goal that the level or the game set.
    Travel,
    /// Approaching a target that no weapon can hit from the current position.
    Chase,
    /// Using a weapon on the target.
    Attack,
    /// Moving to a firing position.
    Position,
    /// Waiting for an attack token.
    Taunt,
    /// Moving away from the target between attacks.
    BackOff,
    /// Running to an alarm point.
    RaiseAlarm,
    /// Running to the last known position of an ally.
    Retreat,
    /// Moving to the target's estimated position, or searching around it.
    Search,
    /// Returning to the home position.
    Return,
}

/// The condition that selected an agent's [`State`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    /// The agent has no target estimate.
    #[default]
    Calm,
    /// The agent has an ordered goal.
    Ordered,
    /// The game set an [`Intent`](crate::brain::Intent).
    Directed,
    /// A weapon can hit the target from the current position.
    ClearShot,
    /// The target is tracked, but is out of range or behind cover.
    NoShot,
    /// The agent has reserved a firing position.
    BetterPost,
    /// No attack token is available for the selected weapon.
    NoToken,
    /// The agent has acquired a target, and has not raised the alarm yet.
    Intruder,
    /// The target is within [`Tactics::keep_distance`](crate::brain::Tactics::keep_distance).
    Rushed,
    /// Health is at or below [`Tactics::retreat_below`](crate::brain::Tactics::retreat_below).
    Hurt,
    /// The estimate is from one of the target's breadcrumbs.
    Trail,
    /// The estimate is from the last sighting of the target.
    LostSight,
    /// The estimate is the origin of an attack that hit the agent.
    WasHit,
    /// The estimate is the origin of a noise.
    Heard,
    /// The estimate is from an ally.
    Alarm,
    /// The agent has reached the estimated position without finding the target.
    NobodyThere,
}
