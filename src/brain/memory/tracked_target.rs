//! The record of an actor that an agent sees, or has seen recently.

use serde::{Deserialize, Serialize};

use crate::base::{AtomRect, Point, Ticks};
use crate::body::Physics;
use crate::brain::perception::sight::SightStimulus;

/// A player or infighting target that is in view, or was within
/// [`MemoryConfig::patience`](crate::brain::MemoryConfig::patience).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TrackedTarget {
    /// The actor's state when it was last seen.
    #[serde(rename = "last")]
    pub last_sighting: SightStimulus,
    /// The tick of `last_sighting`.
    pub seen_at: Ticks,
    /// Whether the actor was visible in the most recent sight check.
    pub is_in_view: bool,
}

impl TrackedTarget {
    /// Predicts the actor's rect on `tick` from its vertical motion alone, using the gravity of
    /// `physics`. The predicted fall stops at the height of the actor's last ground position.
    pub(crate) fn predict_rect(&self, tick: Ticks, physics: &Physics) -> AtomRect {
        let sighting = self.last_sighting;
        let position = sighting.at;
        let ground_row =
            sighting.ground_position.map_or(position.y, |ground| ground.y.max(position.y));
        let fall_distance =
            physics.predict_fall_distance(sighting.velocity.y, tick.since(self.seen_at));
        sighting.size.at(Point::new(position.x, (position.y + fall_distance).min(ground_row)))
    }
}
