//! Measures arrivals and replanning delays while craters are carved near the agent's path.

use quarry2d::base::{ActorId, Point, SeededRng, Ticks};
use quarry2d::body::{Body, Physics};
use quarry2d::nav::{ARRIVAL_REACH, Method, Status};
use quarry2d::scenario::reach::{Pair, Survey};
use quarry2d::sim::{Actor, Sim};
use quarry2d::terrain::{Edit, Terrain};

use crate::report::{compute_percentile, format_percentage};
use crate::test_set::{CRATER_RADIUS, TestSet, run_trials};

/// `Pair::stage` spawns only this actor.
const AGENT_ID: ActorId = ActorId(0);
const CRATER_INTERVAL_TICKS: u32 = 30;
/// The largest offset of a crater's centre from the path on each axis, in atoms.
const MAX_CRATER_OFFSET: i32 = 12;
/// A crater is skipped if its edge would be within this many atoms of the goal.
const GOAL_CLEARANCE: i32 = 8;
/// Reflex misses often, and classifying a miss takes several exhaustive searches, so reflex is
/// tested on one pair in this many.
const REFLEX_PAIR_STRIDE: usize = 8;

pub fn print_report(test_sets: &[TestSet]) {
    for method in [Method::Planner, Method::Reflex] {
        let pair_stride = if method == Method::Reflex { REFLEX_PAIR_STRIDE } else { 1 };
        let results = run_trials(test_sets, method, pair_stride, run_trial);
        let count_outcome = |outcome| results.iter().filter(|run| run.outcome == outcome).count();
        let unreachable_count = count_outcome(TrialOutcome::Unreachable);
        let reachable_count = results.len() - unreachable_count;
        println!(
            "craters, {method:?}: {} arrive; {unreachable_count} more goals became unreachable",
            format_percentage(count_outcome(TrialOutcome::Arrived), reachable_count)
        );

        let mut delays: Vec<_> = results.into_iter().flat_map(|run| run.replan_delays).collect();
        if !delays.is_empty() {
            let median = compute_percentile(&mut delays, 50);
            let p95 = compute_percentile(&mut delays, 95);
            let count = delays.len();
            println!("  replanned in {median} ticks median, {p95} p95, over {count} broken paths");
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum TrialOutcome {
    Arrived,
    /// The navigator failed, although no crater made the goal unreachable.
    Missed,
    /// A crater made the goal unreachable, so the trial is excluded from the arrival rate.
    Unreachable,
}

struct CraterTrialResult {
    outcome: TrialOutcome,
    replan_delays: Vec<u32>,
}

fn run_trial(test_set: &TestSet, pair: Pair) -> CraterTrialResult {
    let setup = &test_set.setup;
    let mut injector = CraterInjector {
        goal: pair.goal,
        rng: SeededRng::new(setup.seed, (pair.start, pair.goal)),
        craters: Vec::new(),
        path_broken_at: None,
        replan_delays: Vec::new(),
    };
    let trial = pair.drive(&mut pair.stage(setup, test_set.kind), |sim| injector.update(sim));

    let outcome = if trial.took.is_some() {
        TrialOutcome::Arrived
    } else {
        classify_failure(&injector.craters, pair.goal, setup.kinds.physics(test_set.kind))
    };
    if outcome == TrialOutcome::Missed {
        test_set.log_miss(pair, trial.end);
    }
    CraterTrialResult { outcome, replan_delays: injector.replan_delays }
}

/// Finds the last recorded state from which `goal` was reachable. If that state is immediately
/// before a crater, the crater caused the failure. Otherwise the navigator did.
fn classify_failure(craters: &[CraterRecord], goal: Point, physics: &Physics) -> TrialOutcome {
    for crater in craters.iter().rev() {
        if Survey::reaches(crater.body, goal, physics, &crater.terrain_after) {
            return TrialOutcome::Missed;
        }
        if Survey::reaches(crater.body, goal, physics, &crater.terrain_before) {
            return TrialOutcome::Unreachable;
        }
    }
    TrialOutcome::Missed
}

/// The agent's body and the terrain at the time of one crater.
struct CraterRecord {
    body: Body,
    terrain_before: Terrain,
    terrain_after: Terrain,
}

/// Carves craters during a trial, and measures how long the agent takes to replan.
struct CraterInjector {
    goal: Point,
    rng: SeededRng,
    craters: Vec<CraterRecord>,
    /// The tick at which a crater broke the path, until the agent has replanned.
    path_broken_at: Option<Ticks>,
    /// For each broken path, the ticks until the agent was moving on a complete path again.
    replan_delays: Vec<u32>,
}

impl CraterInjector {
    /// Must be called before each tick.
    fn update(&mut self, sim: &mut Sim) {
        let Some(agent) = sim.actor(AGENT_ID) else { return };
        let body = *agent.body;
        let is_crater_due = (sim.now().0 + 1).is_multiple_of(CRATER_INTERVAL_TICKS);
        let is_replanning = self.path_broken_at.is_some();
        if agent.navigator.status() != Status::OnTheWay || !(is_crater_due || is_replanning) {
            return;
        }

        let had_complete_path = self.has_complete_path(sim);
        if had_complete_path
            && !body.is_still()
            && let Some(broken_at) = self.path_broken_at
        {
            self.replan_delays.push(sim.now().since(broken_at).0);
            self.path_broken_at = None;
        }

        if !is_crater_due {
            return;
        }
        let Some(crater) = self.generate_crater(sim, agent) else { return };
        let terrain_before = sim.terrain().clone();
        sim.edit(crater);
        let terrain_after = sim.terrain().clone();
        self.craters.push(CraterRecord { body, terrain_before, terrain_after });
        if had_complete_path && !self.has_complete_path(sim) {
            self.path_broken_at.get_or_insert(sim.now());
        }
    }

    fn has_complete_path(&self, sim: &Sim) -> bool {
        let path = sim.actor(AGENT_ID).map(|agent| sim.route(agent)).unwrap_or_default();
        path.last().is_some_and(|end| end.axis_distance(self.goal) <= ARRIVAL_REACH)
    }

    /// Returns a random crater near the agent's path. A reflex agent has no path, so its craters
    /// are near the ground between the agent and the goal.
    fn generate_crater(&mut self, sim: &Sim, agent: Actor) -> Option<Edit> {
        let path = sim.route(agent);
        let target = if path.is_empty() {
            let percent = self.rng.within(0..100);
            let to_goal = self.goal - agent.body.at;
            let offset = Point::new(to_goal.x * percent / 100, to_goal.y * percent / 100);
            let space = sim.terrain().space(sim.kind_of(agent).size);
            space.nearest_standing(agent.body.at + offset)?
        } else {
            *self.rng.pick(&path)?
        };
        let offset_x = self.rng.within(-MAX_CRATER_OFFSET..MAX_CRATER_OFFSET + 1);
        let offset_y = self.rng.within(-MAX_CRATER_OFFSET..MAX_CRATER_OFFSET + 1);
        let centre = target + Point::new(offset_x, offset_y);
        let radius = self.rng.within(CRATER_RADIUS);
        if centre.is_within(radius + GOAL_CLEARANCE, self.goal) {
            return None;
        }
        Some(Edit::crater(centre, radius))
    }
}
