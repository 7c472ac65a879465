//! Deliberate aim error for enemies.

use std::ops::RangeInclusive;

use serde::Deserialize;

use crate::base::validation::{MAX_SECONDS, define_limits};
use crate::base::{SeededRng, Ticks};

/// The target distance at which [`AccuracyConfig::miss`] is specified, in atoms.
const REFERENCE_DISTANCE: f64 = 100.0;
/// The target speed at which [`AccuracyConfig::miss_per_speed`] is specified, in atoms per second.
const REFERENCE_SPEED: f64 = 100.0;
/// The valid numbers of weights in a [`MissDistribution`].
const WEIGHT_COUNT_RANGE: RangeInclusive<usize> = 2..=100;
/// The largest valid weight in a [`MissDistribution`].
const MAX_WEIGHT: f64 = 1e6;

/// An enemy's accuracy with a weapon: a weapon's `aim` table.
///
/// A miss is the distance by which a shot passes the target's centre. By default an enemy leads
/// its target fully and has no aim error.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AccuracyConfig {
    /// The fraction of the target's predicted horizontal travel by which the aim leads it: 0 to 2.
    #[serde(deserialize_with = "deserialize_accuracy::lead")]
    pub lead: f64,
    /// The maximum miss for a stationary target 100 atoms away: 0 to 1,000 atoms. It is
    /// proportional to the distance.
    #[serde(deserialize_with = "deserialize_accuracy::miss")]
    pub miss: f64,
    /// The amount added to `miss` for each 100 atoms per second of target speed: 0 to 1,000 atoms.
    #[serde(deserialize_with = "deserialize_accuracy::miss_per_speed")]
    pub miss_per_speed: f64,
    /// The upper limit on any miss, which keeps shots in the player's view: 0 to 1,000 atoms.
    #[serde(deserialize_with = "deserialize_accuracy::miss_limit")]
    pub miss_limit: f64,
    /// The probability distribution of the miss, between zero and its maximum.
    pub curve: MissDistribution,
    /// The time on high ground, without moving or being hit, after which `settled` applies in full:
    /// 0 to 3,600 seconds.
    #[serde(deserialize_with = "deserialize_accuracy::settle_time")]
    pub settle_time: Ticks,
    /// The multiplier on the maximum miss after `settle_time`: 0 to 1.
    #[serde(deserialize_with = "deserialize_accuracy::settled")]
    pub settled: f64,
}

define_limits!(AccuracyConfig, mod deserialize_accuracy {
    lead: 0..=2,
    miss: 0..=AccuracyConfig::MAX_MISS,
    miss_per_speed: 0..=AccuracyConfig::MAX_MISS,
    miss_limit: 0..=AccuracyConfig::MAX_MISS,
    settle_time: 0..=MAX_SECONDS,
    settled: 0..=1,
});

impl Default for AccuracyConfig {
    fn default() -> Self {
        Self {
            lead: 1.0,
            miss: 0.0,
            miss_per_speed: 0.0,
            miss_limit: 30.0,
            curve: MissDistribution { weights: vec![1.0, 1.0] },
            settle_time: Ticks::from_seconds(10.0),
            settled: 1.0,
        }
    }
}

impl AccuracyConfig {
    const MAX_MISS: i32 = 1000;

    /// Multiplies the aim error by `factor`, up to its limit.
    pub(crate) fn scale_miss(&mut self, factor: f64) {
        self.miss = (self.miss * factor).min(Self::MAX_MISS.into());
        self.miss_per_speed = (self.miss_per_speed * factor).min(Self::MAX_MISS.into());
    }

    /// Returns the maximum miss in atoms, for a target that is `distance` atoms away and moves at
    /// `target_speed` atoms per second.
    pub(crate) fn compute_max_miss(
        &self,
        distance: f64,
        target_speed: f64,
        high_ground_ticks: Ticks,
    ) -> f64 {
        let reference_miss = self.miss + self.miss_per_speed * target_speed / REFERENCE_SPEED;
        let max_miss = (reference_miss * distance / REFERENCE_DISTANCE).min(self.miss_limit);
        let settle_fraction =
            (f64::from(high_ground_ticks.0) / f64::from(self.settle_time.0.max(1))).min(1.0);
        max_miss * (1.0 + (self.settled - 1.0) * settle_fraction)
    }
}

/// A piecewise linear probability density for the size of a miss.
///
/// It is given as 2 to 100 weights, evenly spaced from no miss to the maximum miss. Each weight is
/// 0 to 1,000,000, and at least one is positive.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Vec<f64>")]
pub struct MissDistribution {
    weights: Vec<f64>,
}

impl MissDistribution {
    /// Draws a signed fraction of the maximum miss, from -1 to 1. Both signs are equally likely.
    pub(crate) fn sample(&self, rng: &mut SeededRng) -> f64 {
        debug_assert!(WEIGHT_COUNT_RANGE.contains(&self.weights.len()));
        // Inverse transform sampling: find the position at which the area under the density
        // reaches a uniformly drawn fraction of the total.
        let compute_area = |segment: &[f64]| (segment[0] + segment[1]) / 2.0;
        let total_area: f64 = self.weights.windows(2).map(compute_area).sum();
        let mut remaining_area = rng.next_fraction() * total_area;
        let sign = if rng.chance(0.5) { 1.0 } else { -1.0 };
        let segment_count = self.weights.len() - 1;
        for (index, segment) in self.weights.windows(2).enumerate() {
            let area = compute_area(segment);
            if remaining_area < area {
                // This form of the quadratic formula is also valid when `slope` is zero.
                let start_weight = segment[0];
                let slope = segment[1] - start_weight;
                let discriminant = start_weight * start_weight + 2.0 * slope * remaining_area;
                let end_weight = discriminant.max(0.0).sqrt();
                let offset =
                    2.0 * remaining_area / (start_weight + end_weight).max(f64::MIN_POSITIVE);
                return sign * (index as f64 + offset) / segment_count as f64;
            }
            remaining_area -= area;
        }
        sign
    }
}

impl TryFrom<Vec<f64>> for MissDistribution {
    type Error = String;

    fn try_from(weights: Vec<f64>) -> Result<Self, Self::Error> {
        if !WEIGHT_COUNT_RANGE.contains(&weights.len()) {
            return Err(format!(
                "`curve` must have {} to {} weights, but has {}",
                WEIGHT_COUNT_RANGE.start(),
                WEIGHT_COUNT_RANGE.end(),
                weights.len()
            ));
        }
        if let Some(weight) = weights.iter().find(|weight| !(0.0..=MAX_WEIGHT).contains(*weight)) {
            return Err(format!(
                "`curve` weight {weight} is outside the limit of 0 to {MAX_WEIGHT}"
            ));
        }
        if weights.iter().all(|&weight| weight == 0.0) {
            return Err("`curve` must have a weight greater than 0, but all are 0".into());
        }
        Ok(Self { weights })
    }
}
