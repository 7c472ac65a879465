//! Step budgets. Work is counted in physics steps and not in time, so planning is deterministic.
//!
//! A sliced search takes `remaining_steps: &mut i64` and subtracts the work that it does. It checks
//! the counter only between units of work, so the counter can become negative.

use serde::{Deserialize, Serialize};

/// The cost of settling one graph node in a search, in physics steps.
pub const NODE_SETTLE_STEPS: i64 = 3;

/// The smallest slice, in physics steps. If the budget cannot give every search a slice of this
/// size, the searches that request first finish before the others start.
const MIN_SLICE_STEPS: i64 = 500;

/// Indices into [`AuxiliaryBudget::request_counts`].
const CURRENT_TICK: usize = 0;
const PREVIOUS_TICK: usize = 1;

/// A second per-tick budget, divided evenly among the searches of flying and digging agents.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct AuxiliaryBudget {
    /// The physics steps spent on this tick.
    #[serde(rename = "lent")]
    spent_steps: i64,
    /// The number of slices requested on this tick and on the previous tick.
    #[serde(rename = "askers")]
    request_counts: [i64; 2],
}

impl AuxiliaryBudget {
    /// Returns the steps that one search may spend on this tick, out of `total_steps` for all
    /// searches. The result is zero or negative once the total is spent.
    pub fn request_slice(&mut self, total_steps: i64) -> i64 {
        self.request_counts[CURRENT_TICK] += 1;
        let even_slice = total_steps / self.request_counts[PREVIOUS_TICK].max(1);
        even_slice.max(MIN_SLICE_STEPS).min(total_steps - self.spent_steps)
    }

    pub fn charge_steps(&mut self, step_count: i64) {
        debug_assert!(step_count >= 0, "step_count must not be negative, but is {step_count}");
        self.spent_steps += step_count;
    }

    pub fn end_tick(&mut self) {
        self.spent_steps = 0;
        self.request_counts[PREVIOUS_TICK] = self.request_counts[CURRENT_TICK];
        self.request_counts[CURRENT_TICK] = 0;
    }
}
