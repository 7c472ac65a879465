//! Samples reachable start and goal pairs on each map, and runs a trial for each pair.

use std::ops::Range;

use quarry2d::base::{KindId, Point, SeededRng};
use quarry2d::body::Body;
use quarry2d::level::Level;
use quarry2d::nav::Method;
use quarry2d::scenario::reach::{Pair, Survey};
use quarry2d::sim::{Kind, Setup};
use quarry2d::terrain::Edit;
use rayon::prelude::*;

/// In atoms.
pub const CRATER_RADIUS: Range<i32> = 8..25;
const STARTS_PER_MAP: usize = 6;
const GOALS_PER_START: usize = 16;

/// One map, with the start and goal pairs for one kind of actor.
pub struct TestSet {
    pub map_name: String,
    pub setup: Setup,
    pub kind: KindId,
    pub pairs: Vec<Pair>,
}

impl TestSet {
    fn new(map: &Level, kind_name: &str, crater_count: usize) -> Self {
        let mut setup = map.setup.clone();
        let mut rng = SeededRng::new(setup.seed, (&map.name, kind_name, crater_count));
        let bounds = setup.terrain.bounds();
        for _ in 0..crater_count {
            let centre = Point::new(rng.within(0..bounds.right), rng.within(0..bounds.bottom));
            setup.terrain.apply(Edit::crater(centre, rng.within(CRATER_RADIUS)));
        }

        let kind = setup.kinds.id(kind_name).expect("every map defines `kind_name`");
        let physics = setup.kinds.physics(kind);
        let space = setup.terrain.space(physics.hull());
        let positions: Vec<_> = space.standing_spots(bounds).collect();
        let mut pairs = Vec::new();
        for _ in 0..STARTS_PER_MAP {
            let Some(&start) = rng.pick(&positions) else { break };
            let reachable = Survey::from_body(Body::new(start, &space), physics, &setup.terrain);
            pairs.extend(reachable.sample(GOALS_PER_START, &mut rng));
        }
        Self { map_name: map.name.clone(), setup, kind, pairs }
    }

    /// Returns a copy in which the tested kind navigates with `method`.
    fn with_method(&self, method: Method) -> Self {
        let mut setup = self.setup.clone();
        setup.kinds = (self.setup.kinds.iter())
            .map(|(id, kind)| {
                let navigator = if id == self.kind { method } else { kind.navigator };
                Kind { navigator, ..kind.clone() }
            })
            .collect();
        Self { map_name: self.map_name.clone(), setup, kind: self.kind, pairs: self.pairs.clone() }
    }

    pub fn uses_planner(&self) -> bool {
        self.setup.kinds.get(self.kind).navigator == Method::Planner
    }

    /// Prints a missed goal to standard error. Reflex misses are expected, and are not printed.
    pub fn log_miss(&self, pair: Pair, end: Point) {
        if self.uses_planner() {
            let Pair { start, goal, .. } = pair;
            eprintln!("  missed on {}: {start} to {goal}, ended at {end}", self.map_name);
        }
    }
}

/// Creates a test set for each map, after carving `crater_count` random craters into the map.
pub fn create_test_sets(maps: &[Level], kind_name: &str, crater_count: usize) -> Vec<TestSet> {
    maps.par_iter().map(|map| TestSet::new(map, kind_name, crater_count)).collect()
}

/// Calls `run_trial` on one pair in every `pair_stride`, with the tested kind using `method`.
pub fn run_trials<T: Send>(
    test_sets: &[TestSet],
    method: Method,
    pair_stride: usize,
    run_trial: impl Fn(&TestSet, Pair) -> T + Sync,
) -> Vec<T> {
    let run_test_set = |test_set: &TestSet| -> Vec<T> {
        let test_set = test_set.with_method(method);
        let pairs = test_set.pairs.iter().step_by(pair_stride);
        pairs.map(|&pair| run_trial(&test_set, pair)).collect()
    };
    test_sets.par_iter().flat_map(run_test_set).collect()
}
