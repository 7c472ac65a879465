//! Steers along a ledge, and brakes in time to stay on it.

use serde::{Deserialize, Serialize};

use crate::base::{AtomRect, Atoms, Point};
use crate::body::Mover;
use crate::nav::graph::nav_graph::NavGraph;
use crate::nav::steering::compute_run_direction;
use crate::terrain::{Space, TerrainVersion};

/// The columns of ground that one probe checks beyond the predicted stop column.
const PROBE_DISTANCE: Atoms = 16;

/// The ground that the last probe found to be walkable.
#[derive(Clone, Copy, Hash, Serialize, Deserialize)]
struct GroundProbeCache {
    #[serde(rename = "sign")]
    direction: i32,
    start: Point,
    end: Point,
    /// Whether the ledge ends at `end`. Otherwise the probe reached its distance limit there.
    #[serde(rename = "is_last")]
    is_ledge_end: bool,
    terrain_version: TerrainVersion,
}

#[derive(Clone, Copy, Default, Hash, Serialize, Deserialize)]
pub struct LedgeGuard {
    #[serde(rename = "footing")]
    cached_probe: Option<GroundProbeCache>,
}

impl LedgeGuard {
    /// Returns the run direction toward `target_column`, or 0 if running for another tick would
    /// leave the body unable to stop on the current ledge.
    pub fn steer_to_column<M: Mover>(
        &mut self,
        graph: &NavGraph<M>,
        state: &M::State,
        space: &Space,
        target_column: Atoms,
    ) -> i32 {
        let direction = compute_run_direction(&graph.mover, state, target_column);
        let position = graph.mover.feet(state);
        if direction == 0 {
            return 0;
        }
        let stop_column = graph.mover.stops_at(state, direction);
        let terrain_version = space.terrain().get_version();
        let can_stop_within = |probe: &GroundProbeCache| {
            let margin = (probe.end.x - stop_column) * direction;
            let is_target_past_ledge =
                probe.is_ledge_end && (target_column - probe.end.x) * direction > 0;
            // For a target past the ledge, the body stops one column early, which prevents jitter.
            if is_target_past_ledge {
                margin > 0 && position.x + direction != probe.end.x
            } else {
                margin >= 0
            }
        };
        let has_edit_in_columns = |probe: &GroundProbeCache| {
            let ground = AtomRect::between(position, probe.end).grown(1, 0);
            !space.terrain().descends_from(probe.terrain_version)
                || space
                    .changes_since(probe.terrain_version.revision)
                    .any(|area| area.left < ground.right && ground.left < area.right)
        };
        // A knockback may have moved the body to another ledge, so a cached probe may stop the body
        // only if it started at the current position.
        let is_reusable = |probe: &GroundProbeCache| {
            probe.direction == direction
                && (probe.end.x - position.x) * direction >= 0
                && (can_stop_within(probe) || (probe.is_ledge_end && probe.start == position))
                && (probe.terrain_version == terrain_version || !has_edit_in_columns(probe))
        };
        let reused_probe = self
            .cached_probe
            .filter(is_reusable)
            .map(|probe| GroundProbeCache { terrain_version, ..probe });
        let probe = self.cached_probe.insert(reused_probe.unwrap_or_else(|| {
            let last_column =
                position.x + direction * ((stop_column - position.x).abs() + PROBE_DISTANCE);
            let end = space
                .walk_to_column(position, last_column, graph.gait.step_height)
                .last()
                .unwrap_or(position);
            let is_ledge_end = end.x != last_column;
            GroundProbeCache { direction, start: position, end, is_ledge_end, terrain_version }
        }));
        if can_stop_within(probe) { direction } else { 0 }
    }
}
