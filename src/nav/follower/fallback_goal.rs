//! The end of a partial path, where an agent waits while its goal is unreachable.

use serde::{Deserialize, Serialize};

use crate::base::{Atoms, Point};
use crate::body::Gait;
use crate::nav::status::PathFailure;
use crate::terrain::Space;

/// An unreachable goal is assumed to stay unreachable until it moves by more than this many atoms.
const SAME_GOAL_RADIUS: Atoms = 64;

#[derive(Clone, Copy, Hash, Serialize, Deserialize)]
pub struct FallbackGoal {
    /// The position at which the agent waits.
    #[serde(rename = "at")]
    pub position: Point,
    /// The nearest reachable position and the formation offset from which `position` was computed.
    #[serde(rename = "nearest")]
    source: (Point, Atoms),
    #[serde(rename = "why")]
    pub failure: PathFailure,
    #[serde(rename = "goal")]
    unreachable_goal: Point,
}

impl FallbackGoal {
    /// Creates a fallback goal up to `formation_offset` columns along the ledge from
    /// `nearest_position`. It lies on the side with the longer walk or, in a tie, on the side away
    /// from `unreachable_goal`.
    ///
    /// The position of `previous` is kept if it has the same source and is still supported.
    pub fn new(
        previous: Option<Self>,
        nearest_position: Point,
        formation_offset: Atoms,
        failure: PathFailure,
        unreachable_goal: Point,
        gait: &Gait,
        space: &Space,
    ) -> Self {
        let source = (nearest_position, formation_offset);
        let previous_position = previous
            .filter(|previous| previous.source == source && space.is_supported(previous.position))
            .map(|previous| previous.position);
        let position = previous_position.or_else(|| {
            let walk_ends = [-formation_offset, formation_offset].map(|x_offset| {
                let column = nearest_position.x + x_offset;
                space.walk_to_column(nearest_position, column, gait.step_height).last()
            });
            walk_ends.into_iter().flatten().max_by_key(|end| {
                ((end.x - nearest_position.x).abs(), (end.x - unreachable_goal.x).abs())
            })
        });
        Self { position: position.unwrap_or(nearest_position), source, failure, unreachable_goal }
    }

    /// Returns whether `goal` is near enough to the unreachable goal to use this fallback.
    pub fn applies_to(&self, goal: Point) -> bool {
        self.unreachable_goal.is_within(SAME_GOAL_RADIUS, goal)
    }
}
