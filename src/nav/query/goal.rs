//! Projects an arbitrary goal position onto the nodes from which a distance field starts.

use serde::{Deserialize, Serialize};

use crate::base::{AtomRect, Atoms, Point};
use crate::body::Gait;
use crate::nav::status::ARRIVAL_REACH;
use crate::terrain::Space;

/// Ledges are divided into buckets of this many columns. Goals in one bucket share a path query.
pub const GOAL_BUCKET_WIDTH: Atoms = 16;

/// A goal after projection onto a supported position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ProjectedGoal {
    /// The position at which the body should stop.
    #[serde(rename = "spot")]
    pub position: Point,
    #[serde(rename = "anchor")]
    pub query_key: QueryKey,
}

/// Identifies the path query that nearby goals share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct QueryKey {
    /// The leftmost position of the bucket, or the goal itself if it needs an exact query.
    #[serde(rename = "at")]
    pub position: Point,
    /// The columns of the goal's ledge that paths must avoid: to the left if negative.
    #[serde(rename = "shuns")]
    pub avoid_span: Atoms,
}

impl ProjectedGoal {
    /// Projects `goal` onto the ladder at that position, or else onto the safe ground below it, or
    /// else onto the nearest safe ground.
    pub fn from_position(goal: Point, gait: &Gait, space: &Space) -> Option<Self> {
        let position = space.project_goal(goal)?;
        let first_column = if needs_exact_query(position, gait, space) {
            position.x
        } else {
            position.x - position.x.rem_euclid(GOAL_BUCKET_WIDTH)
        };
        let bucket_start = space
            .walk_to_column(position, first_column, gait.step_height)
            .last()
            .unwrap_or(position);
        Some(Self { position, query_key: QueryKey { position: bucket_start, avoid_span: 0 } })
    }

    /// Returns this goal with paths restricted to avoid `avoid_span` columns of its ledge.
    pub fn with_avoid_span(self, avoid_span: Atoms) -> Self {
        Self { query_key: QueryKey { avoid_span, ..self.query_key }, ..self }
    }
}

impl QueryKey {
    /// Returns the positions that paths must avoid. They start one bucket width from `position`.
    pub fn iter_avoided_positions<'a>(
        self,
        gait: &Gait,
        space: &Space<'a>,
    ) -> impl Iterator<Item = Point> + use<'a> {
        space
            .walk_to_column(self.position, self.position.x + self.avoid_span, gait.step_height)
            .skip(GOAL_BUCKET_WIDTH as usize)
    }

    /// Returns the positions that have zero cost. From each, the goal is at most a short walk away.
    pub fn collect_goal_positions(self, gait: &Gait, space: &Space) -> Vec<Point> {
        if needs_exact_query(self.position, gait, space) {
            let arrival_area =
                AtomRect::from_atom(self.position).grown(ARRIVAL_REACH, ARRIVAL_REACH);
            let positions = arrival_area.points();
            return positions.filter(|&position| space.is_safely_supported(position)).collect();
        }
        let last_column =
            self.position.x - self.position.x.rem_euclid(GOAL_BUCKET_WIDTH) + GOAL_BUCKET_WIDTH - 1;
        let walk = space.walk_to_column(self.position, last_column, gait.step_height);
        let bucket = [self.position].into_iter().chain(walk);
        bucket.take_while(|&position| space.is_supported(position)).collect()
    }
}

/// Returns whether a goal at `position` needs its own query, because the body cannot stop on every
/// column or row there.
pub fn needs_exact_query(position: Point, gait: &Gait, space: &Space) -> bool {
    gait.min_move_distance != 1 || !space.is_on_ground(position)
}
