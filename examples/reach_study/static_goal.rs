//! Measures arrivals at a fixed goal on terrain that does not change.

use quarry2d::base::{ActorId, Point};
use quarry2d::nav::Method;
use quarry2d::scenario::reach::{Pair, Summary, Trial};
use quarry2d::sim::Actor;

use crate::report::format_percentage;
use crate::test_set::{TestSet, run_trials};

/// `Pair::stage` spawns only this actor.
const AGENT_ID: ActorId = ActorId(0);

pub fn print_report(row_name: &str, test_sets: &[TestSet]) {
    for method in [Method::Planner, Method::Reflex] {
        let results = run_trials(test_sets, method, 1, run_trial);
        let trials: Vec<_> = results.iter().map(|result| result.trial).collect();
        let summary = Summary::of(&trials);
        println!(
            "{row_name}, {method:?}: {} arrive; time ratio {:.2} median, {:.2} p95",
            format_percentage(summary.arrived, summary.pairs),
            summary.median_time_ratio.unwrap_or_default(),
            summary.p95_time_ratio.unwrap_or_default(),
        );

        let landing_count = results.iter().map(|result| result.landings.total_count).sum();
        let planned_count = results.iter().map(|result| result.landings.planned_count).sum();
        if landing_count > 0 {
            println!(
                "  {} of landings as planned",
                format_percentage(planned_count, landing_count)
            );
        }
    }
}

struct StaticGoalResult {
    trial: Trial,
    landings: LandingCounter,
}

fn run_trial(test_set: &TestSet, pair: Pair) -> StaticGoalResult {
    let mut sim = pair.stage(&test_set.setup, test_set.kind);
    let mut landings = LandingCounter::default();
    let trial = pair.drive(&mut sim, |sim| {
        if test_set.uses_planner()
            && let Some(agent) = sim.actor(AGENT_ID)
        {
            landings.update(agent);
        }
    });
    if trial.took.is_none() {
        test_set.log_miss(pair, trial.end);
    }
    StaticGoalResult { trial, landings }
}

/// Compares each landing with the position that the navigator predicted at take-off.
#[derive(Default)]
struct LandingCounter {
    is_jumping: bool,
    predicted_landing: Option<Point>,
    total_count: usize,
    planned_count: usize,
}

impl LandingCounter {
    fn update(&mut self, agent: Actor) {
        let is_supported = agent.body.is_supported();
        if !self.is_jumping && !is_supported {
            self.is_jumping = true;
            self.predicted_landing = agent.navigator.touchdown();
        } else if self.is_jumping && is_supported {
            let is_as_planned = self.predicted_landing == Some(agent.body.at);
            // A link can touch the ground before its end. Its prediction is then unchanged.
            let has_link_ended = self.predicted_landing != agent.navigator.touchdown();
            if is_as_planned || has_link_ended {
                self.is_jumping = false;
                self.total_count += 1;
                self.planned_count += usize::from(is_as_planned);
            }
        }
    }
}
