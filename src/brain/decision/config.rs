//! Settings for patrolling, positioning, retreating and pack movement.

use serde::Deserialize;

use crate::base::validation::{MAX_SECONDS, define_limits};
use crate::base::{Atoms, Ticks};

/// Behaviour settings for the decision and movement stages: a kind's `tactics` table.
///
/// A value of 0 disables the behaviour that it controls.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tactics {
    /// Whether an agent with no patrol points uses [`Patrol::Pace`](crate::brain::Patrol::Pace).
    pub paces: bool,
    /// Whether the agent runs to an alarm point when it acquires a target.
    pub raises_alarm: bool,
    /// The distance that the agent paces to each side of its home position: 0 to 10,000 atoms.
    #[serde(deserialize_with = "deserialize_tactics::pace_reach")]
    pub pace_reach: Atoms,
    /// The wait at each patrol waypoint: 0 to 3,600 seconds.
    #[serde(deserialize_with = "deserialize_tactics::pause")]
    pub pause: Ticks,
    /// The radius of the search around the target's estimated position: 0 to 10,000 atoms.
    #[serde(deserialize_with = "deserialize_tactics::search_reach")]
    pub search_reach: Atoms,
    /// Between attacks, the agent backs off from a target within this distance: 0 to 10,000 atoms.
    #[serde(deserialize_with = "deserialize_tactics::keep_distance")]
    pub keep_distance: Atoms,
    /// An agent with no shot moves to a firing position at about this distance from its target,
    /// instead of chasing it: 0 to 10,000 atoms.
    #[serde(deserialize_with = "deserialize_tactics::preferred_distance")]
    pub preferred_distance: Atoms,
    /// At this fraction of full health or below, the agent retreats to an ally: 0 to 1.
    #[serde(deserialize_with = "deserialize_tactics::retreat_below")]
    pub retreat_below: f64,
    /// The maximum offset of a pack member to either side of the pack's goal: 0 to 1,000 atoms.
    #[serde(deserialize_with = "deserialize_tactics::spread")]
    pub spread: Atoms,
    /// The distance from the target to the position from which a flanking agent approaches it: 0 to
    /// 1,000 atoms. The agent accepts a detour of up to three times this distance.
    #[serde(deserialize_with = "deserialize_tactics::flank")]
    pub flank: Atoms,
}

define_limits!(Tactics, mod deserialize_tactics {
    pace_reach: 0..=10_000,
    pause: 0..=MAX_SECONDS,
    search_reach: 0..=10_000,
    keep_distance: 0..=10_000,
    preferred_distance: 0..=10_000,
    retreat_below: 0..=1,
    spread: 0..=1000,
    flank: 0..=1000,
});

impl Default for Tactics {
    fn default() -> Self {
        Self {
            paces: false,
            raises_alarm: false,
            pace_reach: 100,
            pause: Ticks::from_seconds(1.5),
            search_reach: 60,
            keep_distance: 0,
            preferred_distance: 0,
            retreat_below: 0.0,
            spread: 12,
            flank: 0,
        }
    }
}
