//! The table that compares Quarry with a baseline and a target for each workload.

use fixtures::terrain::TerrainFixture;

use crate::comparison::Comparison;
use crate::timing::{NANOS_PER_MICRO, NANOS_PER_MILLI, time_call};
use crate::{browser, casts, character_step, craters, memory, pathfinding, ticks};

/// Each cell covers one terrain per offset.
const SEED_OFFSETS: [u64; 3] = [0, 1, 2];
/// A row is measured repeatedly on each terrain for at least this long.
const MIN_SAMPLING_NANOS: f64 = 5e9;
/// A cell shows microseconds from this duration upward.
const MICROSECOND_THRESHOLD_NANOS: f64 = 1e4;

struct Row {
    /// The arguments of `benches/run` match substrings of this name.
    name: &'static str,
    baseline_name: &'static str,
    target: PerformanceTarget,
    compare: fn(TerrainFixture) -> Comparison,
}

#[derive(Clone, Copy)]
enum PerformanceTarget {
    /// The lower limit on `baseline / measured`.
    MinSpeedup(f64),
    /// The upper limit on `measured / baseline`.
    MaxSlowdown(f64),
    /// Met if `measured / baseline` is at most `max_ratio`, or `measured` is below `max_nanos`.
    MaxSlowdownOrDuration {
        max_ratio: f64,
        max_nanos: f64,
    },
    MaxBytesPerAtom(f64),
}

const ROWS: [Row; 13] = [
    Row {
        name: "An enemy's tick, of 1,000",
        baseline_name: "rapier2d moving a body",
        target: PerformanceTarget::MinSpeedup(5.0),
        compare: ticks::compare_with_rapier,
    },
    Row {
        name: "An enemy's tick, of 10,000",
        baseline_name: "One of 1,000",
        target: PerformanceTarget::MaxSlowdown(1.3),
        compare: ticks::compare_enemy_counts,
    },
    Row {
        name: "The slowest tick, of 1,000",
        baseline_name: "The median",
        target: PerformanceTarget::MaxSlowdownOrDuration { max_ratio: 4.0, max_nanos: 2e6 },
        compare: ticks::compare_slowest_with_median,
    },
    Row {
        name: "An idle enemy's tick",
        baseline_name: "A chasing one's",
        target: PerformanceTarget::MinSpeedup(10.0),
        compare: ticks::compare_idle_with_chasing,
    },
    Row {
        name: "A ray up to 64",
        baseline_name: "parry2d",
        target: PerformanceTarget::MinSpeedup(5.0),
        compare: |fixture| casts::compare_rays_with_parry(fixture, 64),
    },
    Row {
        name: "A ray up to 1,024",
        baseline_name: "parry2d",
        target: PerformanceTarget::MinSpeedup(5.0),
        compare: |fixture| casts::compare_rays_with_parry(fixture, 1024),
    },
    Row {
        name: "A ray up to 1,024",
        baseline_name: "A byte grid",
        target: PerformanceTarget::MinSpeedup(1.5),
        compare: |fixture| casts::compare_rays_with_grid(fixture, 1024),
    },
    Row {
        name: "A box cast up to 128",
        baseline_name: "parry2d",
        target: PerformanceTarget::MinSpeedup(10.0),
        compare: |fixture| casts::compare_box_casts_with_parry(fixture, 128),
    },
    Row {
        name: "A body's move",
        baseline_name: "A byte grid",
        target: PerformanceTarget::MinSpeedup(2.0),
        compare: character_step::compare_with_grid,
    },
    Row {
        name: "A crater of radius 16",
        baseline_name: "parry2d",
        target: PerformanceTarget::MinSpeedup(15.0),
        compare: craters::compare_with_parry,
    },
    Row {
        name: "A warm route",
        baseline_name: "pathfinding's A*",
        target: PerformanceTarget::MinSpeedup(2.0),
        compare: pathfinding::compare_with_a_star,
    },
    Row {
        name: "A tick in the browser",
        baseline_name: "Native",
        target: PerformanceTarget::MaxSlowdown(1.5),
        compare: browser::compare_with_native,
    },
    Row {
        name: "Terrain's memory",
        baseline_name: "",
        target: PerformanceTarget::MaxBytesPerAtom(2.0),
        compare: memory::compare_bytes_with_atoms,
    },
];

/// Measures and prints the rows whose names satisfy `is_selected`, if there are any.
pub fn print_table(is_selected: impl Fn(&str) -> bool) {
    let rows: Vec<_> = ROWS.iter().filter(|row| is_selected(row.name)).collect();
    if rows.is_empty() {
        return;
    }
    println!("| Work | Against | Target | Caves | Hills |");
    println!("|---|---|---|---|---|");
    for row in rows {
        let caves = row.measure_cell(TerrainFixture::CAVES);
        let hills = row.measure_cell(TerrainFixture::HILLS);
        let target = row.target.format_limit();
        println!("| {} | {} | {target} | {caves} | {hills} |", row.name, row.baseline_name);
    }
    println!();
}

impl Row {
    fn measure_cell(&self, fixture: TerrainFixture) -> String {
        let comparisons = SEED_OFFSETS
            .map(|seed_offset| self.measure_alternately(TerrainFixture { seed_offset, ..fixture }));
        self.target.format_cell(comparisons)
    }

    /// Alternates between the two sides and keeps the minimum of each, because the speed of a
    /// shared machine drifts.
    fn measure_alternately(&self, fixture: TerrainFixture) -> Comparison {
        let mut best = Comparison::INFINITY;
        let mut elapsed_nanos = 0.0;
        while elapsed_nanos < MIN_SAMPLING_NANOS {
            elapsed_nanos += time_call(|| best = best.min((self.compare)(fixture)));
        }
        best
    }
}

impl PerformanceTarget {
    fn format_limit(self) -> String {
        match self {
            Self::MinSpeedup(ratio) => format!("{ratio}x faster"),
            Self::MaxSlowdown(ratio) => format!("At most {ratio}x"),
            Self::MaxSlowdownOrDuration { max_ratio, max_nanos } => {
                format!("At most {max_ratio}x, or {} ms", max_nanos / NANOS_PER_MILLI)
            }
            Self::MaxBytesPerAtom(bytes) => format!("{bytes} bytes an atom"),
        }
    }

    /// Formats the worst ratio, its two durations, and the best ratio. The worst ratio is bold if
    /// every comparison meets the target.
    fn format_cell(self, mut comparisons: [Comparison; SEED_OFFSETS.len()]) -> String {
        comparisons.sort_by(|left, right| {
            left.compute_cost_ratio().total_cmp(&right.compute_cost_ratio())
        });
        let [best, .., worst] = comparisons;
        let best_ratio = self.compute_ratio(best);
        let worst_ratio = self.compute_ratio(worst);
        let is_met = comparisons.iter().all(|&comparison| self.is_met_by(comparison));
        let bold = if is_met { "**" } else { "" };
        if let Self::MaxBytesPerAtom(_) = self {
            return format!("{bold}{worst_ratio:.2}{bold}; best {best_ratio:.2}");
        }

        let Comparison { measured, baseline } = worst;
        let durations = if measured < MICROSECOND_THRESHOLD_NANOS {
            format!("{measured:.0} to {baseline:.0} ns")
        } else {
            format!("{:.0} to {:.0} µs", measured / NANOS_PER_MICRO, baseline / NANOS_PER_MICRO)
        };
        format!("{bold}{worst_ratio:.2}x{bold}: {durations}; best {best_ratio:.2}x")
    }

    /// Returns the ratio that this target limits.
    fn compute_ratio(self, comparison: Comparison) -> f64 {
        match self {
            Self::MinSpeedup(_) => comparison.baseline / comparison.measured,
            _ => comparison.compute_cost_ratio(),
        }
    }

    fn is_met_by(self, comparison: Comparison) -> bool {
        let ratio = self.compute_ratio(comparison);
        match self {
            Self::MinSpeedup(min_ratio) => ratio >= min_ratio,
            Self::MaxSlowdown(max_ratio) | Self::MaxBytesPerAtom(max_ratio) => ratio <= max_ratio,
            Self::MaxSlowdownOrDuration { max_ratio, max_nanos } => {
                ratio <= max_ratio || comparison.measured < max_nanos
            }
        }
    }
}
