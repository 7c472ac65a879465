//! Detects links that fail repeatedly because the real body differs from the planner's mover.

use serde::{Deserialize, Serialize};

use crate::base::{Atoms, Point};
use crate::body::Mover;
use crate::nav::graph::nav_graph::NavGraph;
use crate::nav::graph::node_id::NodeId;
use crate::nav::query::distance_field::DistanceField;

/// The deviations in one traversal that indicate an inaccurate mover. A knockback causes one or
/// two, whereas inaccurate movement parameters cause one on every tick.
const MOVER_MISMATCH_DEVIATIONS: u8 = 4;
/// Two failed links count as the same if their ends are within this many atoms.
const SAME_LANDING_RADIUS: Atoms = 12;

#[derive(Clone, Copy, Default, Hash, Serialize, Deserialize)]
pub struct LinkFailureTracker {
    /// The start and end nodes of the link that is being traversed.
    link: Option<(NodeId, NodeId)>,
    #[serde(rename = "strays")]
    deviation_count: u8,
    /// The end position of the last link that failed.
    #[serde(rename = "last_missed")]
    last_failed_landing: Option<Point>,
}

impl LinkFailureTracker {
    pub fn begin_attempt(&mut self, from: NodeId, to: NodeId) {
        self.link = Some((from, to));
        self.deviation_count = 0;
    }

    /// Records a tick on which the body's state differed from the simulated state.
    pub fn record_deviation(&mut self) {
        self.deviation_count = self.deviation_count.saturating_add(1);
    }

    fn has_mover_mismatch(&self) -> bool {
        self.deviation_count >= MOVER_MISMATCH_DEVIATIONS
    }

    /// Ends the attempt with the body at `position`. Returns the link's start and end nodes if this
    /// is its second failure, in which case the caller removes it.
    ///
    /// An attempt fails if the mover is inaccurate and the body gained less than half of the link's
    /// reduction in cost.
    pub fn end_attempt<M: Mover>(
        &mut self,
        position: Point,
        graph: &NavGraph<M>,
        field: Option<&DistanceField>,
    ) -> Option<(NodeId, NodeId)> {
        let (from, to) = self.link.take()?;
        if !self.has_mover_mismatch() || !graph.contains_node(from.max(to)) {
            return None;
        }
        let field = field?;
        let landing = graph.get_node(to).position;
        let halfway_cost = field.get_entry(from)?.cost.midpoint(field.get_entry(to)?.cost);
        if field.get_cost_at(graph, position).is_some_and(|cost| cost <= halfway_cost) {
            return None;
        }
        let previous_failure = self.last_failed_landing.replace(landing)?;
        previous_failure.is_within(SAME_LANDING_RADIUS, landing).then_some((from, to))
    }
}
