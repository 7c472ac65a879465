//! Reduces a failing plan by delta debugging, and converts the result to a level file.

use quarry2d::scenario::Timeline;

use crate::failure::SoakFailure;
use crate::plan::{SoakAction, SoakPlan, TimedAction};
use crate::run::run_plan;

/// The shrinker stops removing actions after simulating this many ticks in total.
const TICK_BUDGET: u32 = 150_000;
/// A candidate plan runs this many ticks past the last failure, since a change can delay it.
const FAILURE_MARGIN_TICKS: u32 = 300;
/// `shorten_delays` limits the ticks between consecutive actions to this.
const MAX_DELAY_TICKS: u32 = 200;

/// Returns the text of a level that causes the same violation with as few actions as were found.
pub fn create_reproduction_level(plan: SoakPlan, failure: SoakFailure) -> String {
    let mut shrinker = Shrinker { plan, failure, simulated_ticks: 0 };
    shrinker.shrink_plan();
    let Shrinker { plan, failure, .. } = shrinker;

    let mut text = format!("# {failure}\n");
    for TimedAction { tick, action } in &plan.actions {
        if let SoakAction::Unload(_) | SoakAction::Load(_) | SoakAction::Rollback { .. } = action {
            text += &format!("# Not expressible in a level file: before tick {tick}, {action:?}\n");
        }
    }
    if plan.is_streamed {
        text += "# Not expressible in a level file: the terrain is streamed\n";
    }

    let mut timeline = Timeline::new(plan.level.clone());
    // The failing tick is not replayed, because it may panic.
    for actions in run_plan(&plan).action_log.into_iter().take(failure.tick as usize - 1) {
        timeline.tick(actions);
    }
    text + &timeline.recording().unwrap_or_default()
}

/// The smallest failing plan found so far, and its failure.
struct Shrinker {
    plan: SoakPlan,
    failure: SoakFailure,
    simulated_ticks: u32,
}

impl Shrinker {
    /// Tries to remove each block of consecutive actions, and halves the block length each pass.
    fn shrink_plan(&mut self) {
        self.try_change(|plan| plan.is_streamed = false);
        let mut block_length = self.plan.actions.len().next_power_of_two();
        while block_length > 0 {
            let mut start = 0;
            while start < self.plan.actions.len() && self.simulated_ticks < TICK_BUDGET {
                let end = (start + block_length).min(self.plan.actions.len());
                let is_removed = self.try_change(|plan| drop(plan.actions.drain(start..end)));
                if !is_removed {
                    start = end;
                }
            }
            self.try_change(shorten_delays);
            block_length /= 2;
        }
    }

    /// Keeps `change` if the plan still causes the same violation, and returns whether it does.
    fn try_change(&mut self, change: impl FnOnce(&mut SoakPlan)) -> bool {
        let mut candidate = self.plan.clone();
        candidate.tick_count = self.failure.tick + FAILURE_MARGIN_TICKS;
        change(&mut candidate);

        let report = run_plan(&candidate);
        self.simulated_ticks += report.action_log.len() as u32;
        let Some(failure) = report.failure else { return false };
        if failure.violation != self.failure.violation {
            return false;
        }
        candidate.actions.retain(|timed| timed.tick <= failure.tick);
        self.plan = candidate;
        self.failure = failure;
        true
    }
}

/// Moves the first action to tick 1, and limits each later delay to `MAX_DELAY_TICKS`.
fn shorten_delays(plan: &mut SoakPlan) {
    let mut previous_tick = plan.actions.first().map_or(0, |timed| timed.tick);
    let mut new_tick = 1;
    for timed in &mut plan.actions {
        new_tick += (timed.tick - previous_tick).min(MAX_DELAY_TICKS);
        previous_tick = timed.tick;
        timed.tick = new_tick;
    }
}
