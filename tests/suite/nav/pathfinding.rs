//! Checks the planner's completeness, cost and status reports. Costs are step counts, never times.

use quarry2d::base::{ActorId, AtomRect, Point, SeededRng};
use quarry2d::body::Body;
use quarry2d::nav::{PathFailure, Status};
use quarry2d::scenario::reach::{Summary, Survey};
use quarry2d::script::{Order, Spawn};
use quarry2d::sim::Sim;
use quarry2d::terrain::{Area, Edit};

use crate::support::{ROCK, load_scenario, parse_level, run_ticks};

/// The first actor of a level, which is the one under test.
const AGENT: ActorId = ActorId(0);

/// The width of one ledge and one gap in [`create_gap_course`], in atoms.
const SEGMENT_WIDTH: i32 = 80;

const COURSE_GOAL: Point = Point::new(340, 0);

/// Creates a floor with `gap_count` gaps of 24 atoms, and a hound at its left end whose goal is
/// [`COURSE_GOAL`]. `settings` holds additional top-level keys.
fn create_gap_course(gap_count: usize, settings: &str) -> Sim {
    let map = "#######...".repeat(gap_count);
    let Point { x, y } = COURSE_GOAL;
    parse_level(&format!(
        "{settings}
        actor = [{{ kind = 'hound', at = [10, 0], goal = [{x}, {y}] }}]
        terrain = {{ scale = 8, map = '{map}' }}"
    ))
    .start()
}

/// Runs `tick_count` ticks, and returns the steps that the enemies' planner spent in them.
fn measure_planner_steps(sim: &mut Sim, tick_count: u32) -> u64 {
    let initial_steps = sim.planner().steps_spent();
    run_ticks(sim, tick_count);
    sim.planner().steps_spent() - initial_steps
}

fn get_status(sim: &Sim, id: ActorId) -> Status {
    sim.actor(id).unwrap().navigator.status()
}

/// Asserts that there are `enemy_count` enemies, each with the `expected` navigator status.
#[track_caller]
fn assert_enemy_statuses(sim: &Sim, enemy_count: usize, expected: Status) {
    let enemies = sim.actors().filter(|actor| !sim.kind_of(*actor).player);
    let statuses: Vec<_> = enemies.map(|enemy| enemy.navigator.status()).collect();
    assert_eq!(statuses, vec![expected; enemy_count]);
}

#[test]
fn reaches_every_reachable_goal_on_cratered_terrain() {
    let mut trials = Vec::new();
    for style in ["caves", "hills", "islands"] {
        let text = format!("terrain.generate = {{ style = '{style}', size = [500, 260] }}");
        let mut setup = parse_level(&text).setup;
        let mut rng = SeededRng::new(5, style);
        for _ in 0..40 {
            let center = Point::new(rng.within(0..500), rng.within(0..260));
            setup.terrain.apply(Edit::crater(center, rng.within(8..25)));
        }

        let kind = setup.kinds.id("hound").unwrap();
        let physics = setup.kinds.physics(kind);
        let space = setup.terrain.space(physics.hull());
        let start = Body::new(space.nearest_standing(Point::new(250, 100)).unwrap(), &space);
        for pair in Survey::from_body(start, physics, &setup.terrain).sample(20, &mut rng) {
            let mut sim = pair.stage(&setup, kind);
            trials.push(pair.drive(&mut sim, |_| ()));
        }
    }
    let summary = Summary::of(&trials);
    assert_eq!(summary.pairs, 60);
    assert_eq!(summary.arrived, 60);
    assert!(summary.median_time_ratio.unwrap() <= 1.15, "{summary:?}");
}

#[test]
fn first_path_cost_is_independent_of_world_width() {
    let measure_path_cost = |gap_count| {
        let mut sim = create_gap_course(gap_count, "");
        let steps = measure_planner_steps(&mut sim, 300);
        assert_eq!(get_status(&sim, AGENT), Status::Arrived);
        steps
    };
    let narrow_world_steps = measure_path_cost(8);
    assert!(narrow_world_steps > 0);
    assert_eq!(measure_path_cost(800), narrow_world_steps);
}

#[test]
fn distant_edit_is_free_and_nearby_edit_is_cheaper_than_first_path() {
    let mut sim = create_gap_course(20, "");
    let first_path_steps = measure_planner_steps(&mut sim, 60);

    sim.edit(Edit::crater(Point::new(1500, 0), 10));
    assert_eq!(measure_planner_steps(&mut sim, 30), 0);

    sim.edit(Edit::crater(Point::new(270, 0), 6));
    let repair_steps = measure_planner_steps(&mut sim, 30);
    assert!(
        (1..first_path_steps).contains(&repair_steps),
        "the repair took {repair_steps} steps, and the first path {first_path_steps}"
    );
}

#[test]
fn agents_with_one_goal_share_a_search() {
    let single_agent_steps = measure_planner_steps(&mut create_gap_course(8, ""), 300);

    let mut sim = create_gap_course(8, "");
    let template = sim.get_spawn(AGENT).unwrap().clone();
    for index in 0..200 {
        sim.spawn(Spawn { at: Point::new(10 + index % 40, 0), ..template.clone() });
    }
    assert!(measure_planner_steps(&mut sim, 300) < 2 * single_agent_steps);
    assert_enemy_statuses(&sim, 201, Status::Arrived);
}

#[test]
fn small_budget_is_respected_without_starvation() {
    const BUDGET: u64 = 3000;
    const AGENT_COUNT: usize = 38;
    let create_sim = |budget: u64| {
        let mut sim = create_gap_course(40, &format!("planning_budget = {budget}"));
        let template = sim.get_spawn(AGENT).unwrap().clone();
        for ledge_index in 1..AGENT_COUNT as i32 {
            let start = Point::new(SEGMENT_WIDTH * ledge_index + 20, 0);
            let goal = start + Point::new(2 * SEGMENT_WIDTH, 0);
            sim.spawn(Spawn { at: start, goal: Some(goal), ..template.clone() });
        }
        sim
    };

    let mut sim = create_sim(BUDGET);
    let mut steps_per_tick = Vec::new();
    for _ in 0..900 {
        steps_per_tick.push(measure_planner_steps(&mut sim, 1));
    }
    // The maneuvers of one node are simulated as a batch, so a tick can exceed the budget. The
    // overrun is deducted from the next tick.
    assert!(steps_per_tick.iter().all(|&steps| steps < 2 * BUDGET));
    assert!(steps_per_tick[..100].iter().sum::<u64>() <= 101 * BUDGET);
    assert_enemy_statuses(&sim, AGENT_COUNT, Status::Arrived);

    // Control case: the workload exceeds these limits when the budget allows it.
    assert!(measure_planner_steps(&mut create_sim(100 * BUDGET), 100) > 101 * BUDGET);
}

#[test]
fn failed_search_for_enclosed_target_is_not_repeated() {
    let mut sim = load_scenario("planner/enclosed-player").start();
    assert!(measure_planner_steps(&mut sim, 300) > 0);
    assert_enemy_statuses(&sim, 200, Status::NoRoute(PathFailure::CutOff));
    assert_eq!(measure_planner_steps(&mut sim, 99), 0);
}

#[test]
fn agent_follows_its_reported_path() {
    let mut sim = create_gap_course(8, "");
    run_ticks(&mut sim, 10);
    let agent = sim.actor(AGENT).unwrap();
    let path = sim.route(agent);
    assert_eq!(path.first(), Some(&agent.body.at));
    assert_eq!(path.last(), Some(&COURSE_GOAL));

    for _ in 0..300 {
        sim.tick();
        let position = sim.actor(AGENT).unwrap().body.at;
        let is_on_path = path.iter().any(|point| point.is_within(8, position));
        assert!(is_on_path, "{position} is more than 8 atoms from the reported path");
    }
    assert_eq!(get_status(&sim, AGENT), Status::Arrived);
}

#[test]
fn buried_player_reports_buried_status() {
    let mut sim = load_scenario("body/buried").start();
    let player = sim.id("p").unwrap();
    run_ticks(&mut sim, 20);
    sim.order(player, Order::Release);
    sim.order(player, Order::Go(Point::new(10, 40)));
    run_ticks(&mut sim, 2);
    assert_eq!(get_status(&sim, player), Status::NoRoute(PathFailure::Buried));
}

#[test]
fn buried_agent_spends_no_planner_steps() {
    // The agent is an enemy because `Sim::planner` does not count the steps of players.
    let mut sim = parse_level(
        r#"terrain = { scale = 32, map = "....\n....\ndd.d" }
        actor = [{ kind = 'hound', at = [10, 64] }]"#,
    )
    .start();
    let cover = Area::Rect(AtomRect::new(0, 34, 40, 30));
    sim.edit(Edit::fill(cover, ROCK));
    // The body counts as supported, and so as not buried, until its next physics step.
    sim.tick();
    sim.order(AGENT, Order::Go(Point::new(120, 64)));
    assert_eq!(measure_planner_steps(&mut sim, 60), 0);
    assert_eq!(get_status(&sim, AGENT), Status::NoRoute(PathFailure::Buried));

    // Control case: the same goal costs steps after the agent is freed.
    sim.edit(Edit::carve(cover));
    assert!(measure_planner_steps(&mut sim, 300) > 0);
    assert_eq!(get_status(&sim, AGENT), Status::Arrived);
}

#[test]
fn blocked_agents_report_the_failure_reason() {
    let run_with_obstacle = |kind: &str, obstacle_rect: &str| {
        let mut sim = parse_level(&format!(
            "terrain = {{ scale = 100, map = '''..\n##''' }}
            kind.reflex_flyer = {{ extends = 'wisp', navigator = 'reflex' }}
            actor = [{{ kind = '{kind}', at = [20, 100], goal = [180, 100] }}]
            event = [{{ tick = 5, fill = {{ rect = {obstacle_rect}, material = 'rock' }} }}]"
        ))
        .start();
        run_ticks(&mut sim, 120);
        get_status(&sim, AGENT)
    };
    for kind in ["hound", "bomber", "sapper", "drone", "reflex_flyer"] {
        let status = run_with_obstacle(kind, "[0, 0, 99, 100]");
        assert_eq!(status, Status::NoRoute(PathFailure::Buried), "{kind}");
    }
    for kind in ["reflex_flyer", "watcher"] {
        let status = run_with_obstacle(kind, "[60, 0, 9, 100]");
        assert_eq!(status, Status::NoRoute(PathFailure::Wall), "{kind}");
    }
}

#[test]
fn reactive_navigator_reports_a_wall_while_on_a_ladder() {
    let mut sim = parse_level(
        r#"terrain = { scale = 16, map = "dddd\n.Hd.\n.Hd.\ndddd" }
        actor = [{ kind = 'bomber', at = [24, 48], goal = [56, 0] }]"#,
    )
    .start();
    run_ticks(&mut sim, 120);
    let bomber = sim.actor(AGENT).unwrap();
    assert!(bomber.body.is_climbing_or_flying);
    assert!(bomber.body.is_still());
    assert_eq!(bomber.navigator.status(), Status::NoRoute(PathFailure::Wall));
}
