//! The result of measuring Quarry and a baseline side by side.

/// Two values from the same run. They are nanoseconds, except in the memory row.
#[derive(Clone, Copy)]
pub struct Comparison {
    pub measured: f64,
    pub baseline: f64,
}

impl Comparison {
    /// The identity of [`Self::min`].
    pub const INFINITY: Self = Self { measured: f64::INFINITY, baseline: f64::INFINITY };

    /// Returns the lower value of each side.
    pub fn min(self, other: Self) -> Self {
        Self {
            measured: self.measured.min(other.measured),
            baseline: self.baseline.min(other.baseline),
        }
    }

    /// Returns `measured / baseline`. Lower is better.
    pub fn compute_cost_ratio(self) -> f64 {
        self.measured / self.baseline
    }
}
