//! The task of running to an alarm point and triggering it.

use serde::{Deserialize, Serialize};

use super::input::DecisionInput;
use crate::base::Point;
use crate::brain::agent::AgentContext;

#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
struct AlarmPoint {
    /// The index into the level's alarm points.
    index: usize,
    position: Point,
}

/// An agent's progress in raising the alarm. It triggers at most one alarm until it is calm again.
#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub(crate) struct AlarmTask {
    /// The index of the alarm point that the agent triggered on this tick.
    pub triggered_index: Option<usize>,
    destination: Option<AlarmPoint>,
    /// The alarm points to which the agent has found no path since it was last calm.
    unreachable_positions: Vec<Point>,
    is_complete: bool,
}

impl AlarmTask {
    /// Returns the position of the alarm point that the agent is running to.
    pub(super) fn goal(&self) -> Option<Point> {
        self.destination.map(|alarm_point| alarm_point.position)
    }

    /// Triggers the alarm on arrival, and selects an alarm point if the agent has a target to
    /// report. `is_calm` resets the task.
    pub(super) fn update(&mut self, agent: &AgentContext, input: &DecisionInput, is_calm: bool) {
        self.triggered_index = None;
        if let Some(destination) = self.destination
            && input.reached_goal == Some(destination.position)
        {
            self.destination = None;
            if input.is_goal_unreachable {
                self.unreachable_positions.push(destination.position);
            } else {
                self.triggered_index = Some(destination.index);
                self.is_complete = true;
            }
        }
        if is_calm {
            self.is_complete = false;
            self.unreachable_positions.clear();
        }
        let has_target = input.memory.shared_estimate().is_some();
        if has_target && self.destination.is_none() && !self.is_complete {
            self.destination = self.find_nearest_alarm_point(agent.body.at, input.alarm_points);
        }
    }

    /// Returns the nearest of `alarm_points` that is not known to be unreachable.
    fn find_nearest_alarm_point(&self, start: Point, alarm_points: &[Point]) -> Option<AlarmPoint> {
        alarm_points
            .iter()
            .enumerate()
            .map(|(index, &position)| AlarmPoint { index, position })
            .filter(|alarm_point| !self.unreachable_positions.contains(&alarm_point.position))
            .min_by_key(|alarm_point| alarm_point.position.distance_squared(start))
    }
}
