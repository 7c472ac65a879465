//! Wall-clock timing for side-by-side comparisons and per-tick percentiles.
//!
//! Every workload is deterministic, so the minimum of repeated timings removes only noise.

#![expect(clippy::disallowed_types, reason = "benchmarks measure wall-clock time")]

use std::hint::black_box;
use std::time::Instant;

pub const NANOS_PER_MICRO: f64 = 1e3;
pub const NANOS_PER_MILLI: f64 = 1e6;
/// The number of times that a long workload, such as a whole scenario, is timed.
pub const RUN_COUNT: usize = 3;
/// The number of times that [`time_per_item`] times its items.
const ROUND_COUNT: usize = 7;

/// Returns the duration of one call of `work`, in nanoseconds.
pub fn time_call<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    black_box(work());
    start.elapsed().as_nanos() as f64
}

/// Returns the lowest result of `RUN_COUNT` calls of `measure`.
pub fn measure_min(mut measure: impl FnMut() -> f64) -> f64 {
    let mut min = f64::INFINITY;
    for _ in 0..RUN_COUNT {
        min = min.min(measure());
    }
    min
}

/// Returns the mean nanoseconds of `work` per item, in the fastest round.
pub fn time_per_item<I, T>(items: &[I], work: impl Fn(&I) -> T) -> f64 {
    time_per_item_with_state(items, || (), |(), item| work(item))
}

/// Like [`time_per_item`], with a new state for each round. `create_state` is not timed.
pub fn time_per_item_with_state<S, I, T>(
    items: &[I],
    create_state: impl Fn() -> S,
    work: impl Fn(&mut S, &I) -> T,
) -> f64 {
    let mut min_nanos = f64::INFINITY;
    for _ in 0..ROUND_COUNT {
        let mut state = create_state();
        let nanos = time_call(|| {
            for item in items {
                black_box(work(&mut state, black_box(item)));
            }
        });
        min_nanos = min_nanos.min(nanos);
    }
    min_nanos / items.len() as f64
}

/// Returns the given percentile of `values`, which must not be empty.
pub fn compute_percentile(values: &[f64], percent: usize) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[(sorted.len() - 1) * percent / 100]
}
