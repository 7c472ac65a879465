//! A target's last known position, which agents share with their allies.

use serde::{Deserialize, Serialize};

use crate::base::save_format::{SaveError, validate_position, validate_vector};
use crate::base::{ActorId, Fixed, FixedVec2, Point, Ticks};
use crate::brain::perception::sight::MAX_SAVED_STIMULUS_SPEED;

/// The origin of a [`TargetEstimate`], ordered from most to least reliable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum StimulusType {
    /// The target is in view.
    Sight,
    /// One of the target's breadcrumbs was in view.
    Trail,
    /// The target was in view, and is now hidden.
    #[serde(rename = "LastPlace")]
    LastKnownPosition,
    /// An attack came from the position.
    Hit,
    /// A noise came from the position.
    Sound,
}

/// An agent's best estimate of its target's position.
///
/// Only a stimulus sets `sensed_at`; sharing an estimate copies it unchanged. An agent accepts an
/// ally's estimate only if it is newer than every estimate that the agent has had. Each estimate
/// therefore reaches each agent at most once, and a cycle of allies cannot sustain an alert.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TargetEstimate {
    /// The target, or `None` if the source of the stimulus is unidentified.
    pub actor: Option<ActorId>,
    /// The estimated position, in atoms.
    pub at: Point,
    /// The target's horizontal velocity, in sub-atoms per tick. It is 0 if unknown.
    pub velocity: Fixed,
    /// The tick to which the position applies.
    pub sensed_at: Ticks,
    /// The type of stimulus that produced the estimate.
    pub source: StimulusType,
    /// The agent that perceived the stimulus.
    pub witness: ActorId,
}

impl TargetEstimate {
    pub(crate) fn validate_saved(&self) -> Result<(), SaveError> {
        validate_position(self.at)?;
        let velocity = FixedVec2 { x: self.velocity, y: Fixed::ZERO };
        validate_vector("velocity", velocity, MAX_SAVED_STIMULUS_SPEED)
    }
}

/// Returns the horizontal velocity of a target that has moved from `start` to `end`. Its magnitude
/// is that of `last_velocity`, and at least one atom per tick; it is 0 if both are in one column.
pub(super) fn estimate_velocity(last_velocity: Fixed, start: Point, end: Point) -> Fixed {
    let speed = last_velocity.max(-last_velocity).max(Fixed::ATOM);
    speed * (end.x - start.x).signum()
}
