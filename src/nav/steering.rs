//! Steering primitives that the navigators share.

use serde::{Deserialize, Serialize};

use crate::base::{Atoms, Point};
use crate::body::Mover;
use crate::terrain::{Space, TerrainVersion};

/// A flying or digging agent replans when its goal has moved by more than the remaining distance
/// divided by this value, so a distant goal may move further than a near one.
pub const REPLAN_DISTANCE_DIVISOR: Atoms = 4;

/// The inputs of a flying or digging agent's search, for detecting a stale result.
#[derive(Clone, Copy, Hash, Serialize, Deserialize)]
pub struct PlannedGoal {
    pub position: Point,
    /// The terrain's version when the search started. The search may have missed any later edit.
    pub terrain_version: TerrainVersion,
}

/// Returns the run input (-1, 0 or 1) that brings the body to rest nearest to `target_column`.
///
/// The choice uses the predicted stop column, because steering by the current position overshoots
/// and oscillates.
#[inline]
pub fn compute_run_direction<M: Mover>(mover: &M, state: &M::State, target_column: Atoms) -> i32 {
    let error_if_coasting = target_column - mover.stops_at(state, 0);
    let direction = error_if_coasting.signum();
    if direction == 0 {
        return 0;
    }
    let error_if_running = target_column - mover.stops_at(state, direction);
    let overshoots = error_if_running * direction < 0;
    if !overshoots || error_if_running.abs() < error_if_coasting.abs() { direction } else { 0 }
}

/// Returns whether the body is unsupported and its collider overlaps solid terrain.
#[inline]
pub fn is_buried<M: Mover>(mover: &M, state: &M::State, space: &Space) -> bool {
    !mover.is_supported(state) && !space.fits(mover.feet(state))
}
