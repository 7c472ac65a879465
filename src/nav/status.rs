//! The progress that a navigator reports after each tick.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::base::{Atoms, Point};

/// The arrival tolerance: a body has arrived when it is at rest within this many atoms of its goal
/// on each axis.
pub const ARRIVAL_REACH: Atoms = 2;

/// The distance on each axis by which a goal may be moved onto the ground, and still count as
/// reached there.
pub const MAX_GOAL_PROJECTION: Atoms = 24;

/// The height above the ground up to which a goal counts as reached on the ground directly below.
pub const MAX_GOAL_HEIGHT: Atoms = 128;

/// A navigator's progress toward its goal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Status {
    /// The navigator has no goal.
    #[default]
    Idle,
    /// The body is at rest within [`ARRIVAL_REACH`] of the goal, or of the position that supports it
    /// within [`MAX_GOAL_PROJECTION`] of the goal or [`MAX_GOAL_HEIGHT`] below it.
    Arrived,
    /// The body is moving toward the goal.
    OnTheWay,
    /// A path query is pending. Until it completes, the body makes only reversible moves.
    Thinking,
    /// No path to the goal is known on the current terrain.
    NoRoute(PathFailure),
}

impl Status {
    /// Returns the status of a body that has stopped at `projected_goal` in place of `goal`.
    pub(super) fn from_projection(goal: Point, projected_goal: Point) -> Self {
        let is_directly_below = projected_goal.x == goal.x && projected_goal.y > goal.y;
        let max_distance = if is_directly_below { MAX_GOAL_HEIGHT } else { MAX_GOAL_PROJECTION };
        if goal.axis_distance(projected_goal) <= max_distance {
            Self::Arrived
        } else {
            Self::NoRoute(PathFailure::NoGround)
        }
    }
}

/// The reason for [`Status::NoRoute`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum PathFailure {
    /// Reactive steering has stopped at a wall that the body cannot pass.
    Wall,
    /// Reactive steering has stopped at a gap or hazard that the body cannot jump.
    Gap,
    /// Reactive steering has stopped directly above or below the goal.
    OtherLevel,
    /// No known link leads to the goal, and the planner is still sampling more expensive maneuvers.
    StillLooking,
    /// The search is complete, and the goal is unreachable.
    CutOff,
    /// No position near enough for [`Status::Arrived`] supports the body safely. The body waits
    /// at the ground below the goal or nearest to it, if there is any.
    NoGround,
    /// The body overlaps solid terrain.
    Buried,
}

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Idle => "idle",
            Self::Arrived => "arrived",
            Self::OnTheWay => "on the way",
            Self::Thinking => "thinking",
            Self::NoRoute(PathFailure::Wall) => "no route: wall",
            Self::NoRoute(PathFailure::Gap) => "no route: gap",
            Self::NoRoute(PathFailure::OtherLevel) => "no route: other level",
            Self::NoRoute(PathFailure::StillLooking) => "no route: still looking",
            Self::NoRoute(PathFailure::CutOff) => "no route: cut off",
            Self::NoRoute(PathFailure::NoGround) => "no route: no ground",
            Self::NoRoute(PathFailure::Buried) => "no route: buried",
        })
    }
}
