//! View cone and line-of-sight tests.

use serde::{Deserialize, Serialize};

use super::config::PerceptionConfig;
use crate::base::save_format::{SaveError, validate_position, validate_vector};
use crate::base::{ActorId, AtomRect, Atoms, Facing, FixedVec2, Point, Size};
use crate::brain::agent::{AgentContext, compute_head_position};
use crate::terrain::Layer;

/// The limit of a stimulus's speed in a save, in atoms per tick. It only prevents overflow.
pub(in crate::brain) const MAX_SAVED_STIMULUS_SPEED: u32 = 16_000;

/// The visible state of another actor on one tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SightStimulus {
    /// The actor's id.
    pub actor: ActorId,
    /// The actor's foot position, in atoms.
    pub at: Point,
    /// The actor's width and height, in atoms.
    pub size: Size,
    /// The actor's velocity, in sub-atoms per tick.
    pub velocity: FixedVec2,
    /// The direction that the actor faces.
    pub facing: Facing,
    /// The foot position if the actor is supported. In a
    /// [`TrackedTarget`](crate::brain::TrackedTarget), the last position at which the actor was
    /// seen supported.
    #[serde(rename = "footing")]
    pub ground_position: Option<Point>,
}

impl SightStimulus {
    /// Returns the atoms that the actor's body covers.
    pub fn rect(&self) -> AtomRect {
        self.size.at(self.at)
    }

    /// Returns whether `position` is within `range` of the actor, on the side that the actor faces.
    pub(crate) fn has_in_front(&self, position: Point, range: Atoms) -> bool {
        position.is_within(range, self.at) && (position.x - self.at.x) * self.facing.sign() > 0
    }

    /// Returns the points to which sight rays are cast: the head, the centre and the feet.
    pub(super) fn get_ray_targets(&self) -> [Point; 3] {
        let rect = self.rect();
        // The foot position is in the row below the body.
        [compute_head_position(rect), rect.centre(), self.at - Point::new(0, 1)]
    }

    pub(crate) fn validate_saved(&self) -> Result<(), SaveError> {
        validate_position(self.at)?;
        self.ground_position.map_or(Ok(()), validate_position)?;
        validate_vector("velocity", self.velocity, MAX_SAVED_STIMULUS_SPEED)
    }
}

/// Returns whether `other` is in the agent's field of view, with at least one ray unobstructed.
pub(super) fn can_see_actor(
    agent: &AgentContext,
    config: &PerceptionConfig,
    is_alert: bool,
    other: &SightStimulus,
) -> bool {
    is_in_field_of_view(agent, config, is_alert, other.at)
        && other.get_ray_targets().into_iter().any(|target| has_line_of_sight(agent, target))
}

/// Returns whether `foot_position` is in the agent's sight range and view cone, ignoring terrain.
pub(super) fn is_in_field_of_view(
    agent: &AgentContext,
    config: &PerceptionConfig,
    is_alert: bool,
    foot_position: Point,
) -> bool {
    if !agent.body.at.is_within(config.sight, foot_position) {
        return false;
    }
    if is_alert || agent.body.at.is_within(config.arms_length, foot_position) {
        return true;
    }
    let offset = foot_position - agent.body.at;
    let forward_distance = f64::from(offset.x * agent.facing.sign());
    let angle_from_facing = libm::atan2(f64::from(offset.y.abs()), forward_distance).to_degrees();
    angle_from_facing <= config.cone / 2.0
}

/// Returns whether no terrain blocks sight between the agent's eye and `target`.
pub(super) fn has_line_of_sight(agent: &AgentContext, target: Point) -> bool {
    agent.terrain.cast_ray(agent.eye_position(), target, Layer::Sight).is_none()
}
