//! Edge costs and the search heuristic.

use serde::{Deserialize, Serialize};

use super::maneuver::Landing;
use crate::base::{Atoms, Fixed, Point};
use crate::body::Gait;

/// Travel time, in sixteenths of a tick.
pub type Cost = u32;

/// The cost of one tick.
pub const TICK_COST: Cost = 16;
/// The cost of a node that a search has not reached.
pub const INFINITE_COST: Cost = Cost::MAX;
/// The upper limit on the cost of one column, which applies to movers that can barely run.
const MAX_COLUMN_COST: Cost = 60 * TICK_COST;

/// Converts distances to travel time for one mover.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct CostModel {
    /// The cost of running one column at top speed.
    column_cost: Cost,
}

impl CostModel {
    pub fn from_gait(gait: &Gait) -> Self {
        let column_cost =
            (TICK_COST * Fixed::ATOM.0 as u32).div_ceil(gait.run_speed.0.max(1) as u32);
        Self { column_cost: column_cost.min(MAX_COLUMN_COST) }
    }

    /// Returns the cost of walking `x_offset` columns in either direction.
    pub fn compute_walk_cost(self, x_offset: Atoms) -> Cost {
        x_offset.unsigned_abs() * self.column_cost
    }

    /// Returns the cost from the start of an action to its rest position. The distance after
    /// touchdown is charged at top speed, with no braking.
    pub fn compute_action_cost(self, landing: &Landing) -> Cost {
        Cost::from(landing.ticks) * TICK_COST
            + self.compute_walk_cost(landing.rest_position.x - landing.touchdown.x)
    }

    /// Returns an approximate lower bound on the cost between two positions. A row costs a third of
    /// a column, because slopes and falls cover rows quickly.
    pub fn estimate_cost(self, from: Point, to: Point) -> Cost {
        self.compute_walk_cost(to.x - from.x).max(self.compute_walk_cost(to.y - from.y) / 3)
    }
}
