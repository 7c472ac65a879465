//! Reachability tests, which compare a kind's navigator with an exhaustive search over inputs.
//!
//! A [`Survey`] finds the reachable positions and samples test cases ([`Pair`]) from them. Running
//! a test case gives a [`Trial`], and a [`Summary`] aggregates the trials.

use serde::Serialize;

use crate::base::{ActorId, AtomRect, KindId, Point, SeededRng, TICKS_PER_SECOND, Ticks};
use crate::body::{Body, Physics};
use crate::nav::{ARRIVAL_REACH, InputSearch, PathFailure, Scope, Status};
use crate::script::{Encounters, Script, Spawn};
use crate::sim::{Setup, Sim};
use crate::terrain::Terrain;

/// The physics steps that [`Survey::reaches`] simulates between two checks for the goal.
const STEPS_PER_GOAL_CHECK: i64 = 100_000;
/// A trial times out after this multiple of the best time, plus [`TIMEOUT_MARGIN_TICKS`].
const TIMEOUT_FACTOR: u32 = 3;
const TIMEOUT_MARGIN_TICKS: u32 = 60 * TICKS_PER_SECOND;
/// The only actor in the simulation of a test case.
const TEST_ACTOR: ActorId = ActorId(0);

/// The result of an exhaustive search over inputs from one start position.
pub struct Survey {
    start: Point,
    search: InputSearch<Physics>,
}

impl Survey {
    /// Searches all input sequences from `body`. This takes about a second on a map of half a
    /// million atoms.
    pub fn from_body(body: Body, physics: &Physics, terrain: &Terrain) -> Self {
        let mut survey = Self::start_search(body, physics, terrain);
        survey.advance_search(physics, terrain, i64::MAX);
        survey.search.release_search_memory();
        survey
    }

    /// Returns whether an input sequence moves `body` to `goal`. The search stops early on success.
    pub fn reaches(body: Body, goal: Point, physics: &Physics, terrain: &Terrain) -> bool {
        let mut survey = Self::start_search(body, physics, terrain);
        loop {
            let is_exhausted = survey.advance_search(physics, terrain, STEPS_PER_GOAL_CHECK);
            if survey.best_time(goal).is_some() {
                return true;
            }
            if is_exhausted {
                return false;
            }
        }
    }

    /// Returns the positions at which the body can come to rest.
    pub fn spots(&self) -> impl Iterator<Item = Point> {
        self.search.rests().map(|(position, _)| position)
    }

    /// Returns whether the body can come to rest at exactly `position`.
    pub fn can_rest_at(&self, position: Point) -> bool {
        self.search.min_ticks_to_area(AtomRect::from_atom(position)).is_some()
    }

    /// Returns the shortest time found to stop within [`ARRIVAL_REACH`] of `goal`, or `None` if
    /// `goal` is unreachable.
    pub fn best_time(&self, goal: Point) -> Option<Ticks> {
        self.search.min_ticks_to_area(AtomRect::from_atom(goal).grown(ARRIVAL_REACH, ARRIVAL_REACH))
    }

    /// Returns up to `count` test cases, whose goals are drawn uniformly and without replacement
    /// from the reachable positions.
    pub fn sample(&self, count: usize, rng: &mut SeededRng) -> Vec<Pair> {
        let mut candidates: Vec<_> = self
            .spots()
            .filter(|position| position.axis_distance(self.start) > ARRIVAL_REACH)
            .collect();
        let mut pairs = Vec::new();
        for _ in 0..count.min(candidates.len()) {
            let index = rng.within(0..candidates.len() as i32) as usize;
            let goal = candidates.swap_remove(index);
            if let Some(best) = self.best_time(goal) {
                pairs.push(Pair { start: self.start, goal, best });
            }
        }
        pairs
    }

    fn start_search(body: Body, physics: &Physics, terrain: &Terrain) -> Self {
        let space = terrain.space(physics.hull());
        Self { start: body.at, search: InputSearch::new(physics, body, &space, Scope::Everywhere) }
    }

    /// Simulates about `step_budget` physics steps, and returns whether the search is exhausted.
    fn advance_search(&mut self, physics: &Physics, terrain: &Terrain, step_budget: i64) -> bool {
        let mut remaining_steps = step_budget;
        self.search.advance(physics, &terrain.space(physics.hull()), &mut remaining_steps)
    }
}

/// A test case: a start position and a goal that is known to be reachable from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Pair {
    /// The foot position at which the body starts at rest, in atoms.
    pub start: Point,
    /// The foot position at which the body must stop, in atoms.
    pub goal: Point,
    /// The shortest time that the input search found to stop within [`ARRIVAL_REACH`] of `goal`.
    pub best: Ticks,
}

impl Pair {
    /// Returns the timeout of a trial: three times the best time, plus one minute.
    pub fn time_limit(self) -> Ticks {
        Ticks(TIMEOUT_FACTOR * self.best.0 + TIMEOUT_MARGIN_TICKS)
    }

    /// Creates a simulation of `setup` with an empty planner, no script, and a single actor of
    /// `kind` that is ordered from `start` to `goal`.
    pub fn stage(self, setup: &Setup, kind: KindId) -> Sim {
        let spawn = Spawn { goal: Some(self.goal), ..Spawn::new("runner", kind, self.start) };
        Sim::new(&Setup {
            cast: vec![spawn],
            present: 1,
            script: Script::default(),
            encounters: Encounters::default(),
            ..setup.clone()
        })
    }

    /// Runs a simulation from [`Self::stage`] until the actor arrives, dies, reports the goal as
    /// unreachable, or exceeds [`Self::time_limit`]. `before_tick` is called before each tick.
    pub fn drive(self, sim: &mut Sim, mut before_tick: impl FnMut(&mut Sim)) -> Trial {
        let mut trial = Trial { pair: self, took: None, end: self.start };
        while sim.now() < self.time_limit() {
            before_tick(sim);
            sim.tick();
            let Some(actor) = sim.actor(TEST_ACTOR) else { break };
            trial.end = actor.body.at;
            if actor.body.is_still() && trial.end.axis_distance(self.goal) <= ARRIVAL_REACH {
                trial.took = Some(sim.now());
                break;
            }
            if actor.navigator.status() == Status::NoRoute(PathFailure::CutOff) {
                break;
            }
        }
        trial
    }
}

/// The result of running a navigator on one [`Pair`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Trial {
    /// The test case.
    #[serde(flatten)]
    pub pair: Pair,
    /// The time to arrive, including planning time, or `None` if the actor did not arrive.
    pub took: Option<Ticks>,
    /// The last foot position of the actor, in atoms.
    pub end: Point,
}

impl Trial {
    /// Returns the arrival time divided by the best time, or `None` if the actor did not arrive.
    fn compute_time_ratio(&self) -> Option<f64> {
        Some(f64::from(self.took?.0) / f64::from(self.pair.best.0.max(1)))
    }
}

/// Statistics of a set of trials.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Summary {
    /// The number of trials.
    pub pairs: usize,
    /// The number of trials in which the actor arrived.
    pub arrived: usize,
    /// `arrived / pairs`, from 0 to 1, or `None` if there are no trials. Its JSON key is `share`.
    #[serde(rename = "share")]
    pub arrival_fraction: Option<f64>,
    /// The median of arrival time divided by best time, or `None` if no actor arrived.
    pub median_time_ratio: Option<f64>,
    /// The 95th percentile of arrival time divided by best time, or `None` if no actor arrived.
    pub p95_time_ratio: Option<f64>,
}

impl Summary {
    /// Computes the statistics of `trials`.
    pub fn of(trials: &[Trial]) -> Self {
        let mut ratios: Vec<_> = trials.iter().filter_map(Trial::compute_time_ratio).collect();
        ratios.sort_by(f64::total_cmp);
        let get_percentile = |percent: usize| ratios.get(ratios.len() * percent / 100).copied();
        Self {
            pairs: trials.len(),
            arrived: ratios.len(),
            arrival_fraction: (!trials.is_empty())
                .then(|| ratios.len() as f64 / trials.len() as f64),
            median_time_ratio: get_percentile(50),
            p95_time_ratio: get_percentile(95),
        }
    }
}
