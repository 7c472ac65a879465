//! Measures how often a chaser hits a slower player that keeps running and jumping.

use std::ops::Range;

use quarry2d::base::{ActorId, SeededRng, TICKS_PER_SECOND};
use quarry2d::body::Controls;
use quarry2d::nav::{Follower, Method, PathFailure, Planner, Status};
use quarry2d::scenario::reach::Pair;
use quarry2d::script::{Script, Spawn};
use quarry2d::sim::{Actor, EventType, Setup, Sim};

use crate::report::{describe_final_state, format_percentage};
use crate::test_set::{TestSet, run_trials};

const CHASER_ID: ActorId = ActorId(0);
const PLAYER_ID: ActorId = ActorId(1);
const TIMEOUT_TICKS: u32 = 60 * TICKS_PER_SECOND;
/// The mean number of ticks on the ground between the player's random jumps.
const MEAN_JUMP_INTERVAL_TICKS: i32 = 30;
const JUMP_HOLD_TICKS: Range<i32> = 1..20;
/// The report counts the trials in which the chaser stalls for longer than this.
const LONG_STALL_TICKS: u32 = 15;

pub fn print_report(test_sets: &[TestSet]) {
    for method in [Method::Planner, Method::Reflex] {
        let trials = run_trials(test_sets, method, 1, run_trial);
        let results: Vec<_> = trials.iter().flatten().collect();
        let hit_count = results.iter().filter(|result| result.has_hit_player).count();
        println!(
            "chase, {method:?}: {} hit the player; {} more players fell to their death",
            format_percentage(hit_count, results.len()),
            trials.len() - results.len()
        );
        print_stalls("thinking", results.iter().map(|result| result.thinking));
        print_stalls("still looking", results.iter().map(|result| result.still_looking));
    }
}

fn print_stalls(status_name: &str, timers: impl Iterator<Item = StallTimer>) {
    let stalls: Vec<_> = timers.map(|timer| timer.max_ticks).collect();
    let max_ticks = stalls.iter().max().unwrap_or(&0);
    let long_count = stalls.iter().filter(|&&ticks| ticks > LONG_STALL_TICKS).count();
    println!(
        "  stalled with status `{status_name}` for at most {max_ticks} ticks, \
         and for over {LONG_STALL_TICKS} in {long_count} trials"
    );
}

#[derive(Default)]
struct ChaseResult {
    has_hit_player: bool,
    /// Stalls while the chaser waits for a path.
    thinking: StallTimer,
    /// Stalls while the planner samples more expensive links.
    still_looking: StallTimer,
}

/// Measures the longest run of ticks for which an actor is at rest with one navigator status.
#[derive(Clone, Copy, Default)]
struct StallTimer {
    current_ticks: u32,
    max_ticks: u32,
}

impl StallTimer {
    fn update(&mut self, actor: Actor, status: Status) {
        let is_stalled = actor.body.is_still() && actor.navigator.status() == status;
        self.current_ticks = if is_stalled { self.current_ticks + 1 } else { 0 };
        self.max_ticks = self.max_ticks.max(self.current_ticks);
    }
}

/// Runs one chase, in which the player visits random goals. Returns `None` if the player dies.
fn run_trial(test_set: &TestSet, pair: Pair) -> Option<ChaseResult> {
    let setup = &test_set.setup;
    let player_kind = setup.kinds.id("prey").expect("every map defines the kind `prey`");
    let spawns = vec![
        Spawn { hunt: true, ..Spawn::new("chaser", test_set.kind, pair.start) },
        Spawn::new("prey", player_kind, pair.goal),
    ];
    let mut sim = Sim::new(&Setup {
        present: spawns.len(),
        cast: spawns,
        script: Script::default(),
        ..setup.clone()
    });

    let physics = setup.kinds.physics(player_kind);
    let space = setup.terrain.space(setup.kinds.get(player_kind).size);
    let mut follower = Follower::default();
    let mut planner = Planner::default();
    let mut rng = SeededRng::new(setup.seed, (pair.start, pair.goal));
    let mut goal = None;
    let mut remaining_jump_ticks = 0;
    let mut result = ChaseResult::default();

    for _ in 0..TIMEOUT_TICKS {
        let body = *sim.actor(PLAYER_ID)?.body;
        let has_active_goal = matches!(follower.status(), Status::OnTheWay | Status::Thinking);
        if !has_active_goal && body.grounded {
            goal = rng.pick(&test_set.pairs).map(|other| other.goal);
        }
        let controls = follower.steer(&mut planner, physics, &body, &space, goal);
        planner.think(&setup.terrain);

        remaining_jump_ticks -= 1;
        if body.grounded && follower.touchdown().is_none() {
            let starts_jump = rng.within(0..MEAN_JUMP_INTERVAL_TICKS) == 0;
            if starts_jump {
                remaining_jump_ticks = rng.within(JUMP_HOLD_TICKS);
            }
        }
        let jump = controls.jump || remaining_jump_ticks > 0;
        sim.drive(PLAYER_ID, Controls { jump, ..controls });
        sim.tick();

        let Some(chaser) = sim.actor(CHASER_ID) else { break };
        result.thinking.update(chaser, Status::Thinking);
        result.still_looking.update(chaser, Status::NoRoute(PathFailure::StillLooking));
        if sim.events().iter().any(|event| event.event_type() == EventType::Hit) {
            result.has_hit_player = true;
            return Some(result);
        }
    }

    if test_set.uses_planner() {
        eprintln!(
            "  no hit on {}: the chaser started at {} and {}; the player started at {} and {}",
            test_set.map_name,
            pair.start,
            describe_final_state(&sim, CHASER_ID),
            pair.goal,
            describe_final_state(&sim, PLAYER_ID),
        );
    }
    Some(result)
}
