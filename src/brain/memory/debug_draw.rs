//! Debug shapes for an agent's target estimate.

use super::state::Memory;
use super::target_estimate::StimulusType;
use crate::base::{AtomRect, Atoms, DebugCategory, DebugShape};
use crate::brain::agent::AgentContext;
use crate::brain::perception::state::Perception;

const MARKER_WIDTH: Atoms = 6;
const MARKER_HEIGHT: Atoms = 8;

impl Memory {
    /// Adds a marker at the estimated position unless the agent itself sees the target, and a line
    /// to the ally that shared the estimate.
    pub(crate) fn collect_debug_shapes(
        &self,
        agent: &AgentContext,
        perception: &Perception,
        shapes: &mut Vec<DebugShape>,
    ) {
        if let Some(estimate) = self.lead()
            && (estimate.source != StimulusType::Sight || self.informant.is_some())
        {
            let left = estimate.at.x - MARKER_WIDTH / 2;
            let top = estimate.at.y - MARKER_HEIGHT;
            let marker = AtomRect::new(left, top, MARKER_WIDTH, MARKER_HEIGHT);
            shapes.push(DebugCategory::TargetEstimate.create_rect(marker));
        }
        let informant = perception.allies.iter().find(|ally| Some(ally.actor) == self.informant);
        if let Some(ally) = informant {
            let eye_position = agent.eye_position();
            shapes.push(DebugCategory::AllyEstimate.create_line(eye_position, ally.head_position));
        }
    }
}
