//! Tests of seeking in a timeline, and of replaying the recordings that it writes.

use std::fs;

use image::{Rgba, RgbaImage};
use quarry2d::base::{SeededRng, Ticks};
use quarry2d::nav::Method;
use quarry2d::prelude::*;
use quarry2d::scenario::{Autopilot, Run, Timeline};
use quarry2d::script::{Action, Setting};
use quarry2d::sim::REVISION;

use crate::support::{load_scenario, parse_level};

/// Advances `timeline` with the autopilot as the player, and with random sandbox actions.
fn run_with_random_actions(timeline: &mut Timeline, seed: u64, tick_count: u32) {
    let mut autopilot = Autopilot::default();
    let mut rng = SeededRng::new(seed, "sandbox");
    for _ in 0..tick_count {
        let sim = timeline.sim();
        let mut actions = Vec::new();
        if let Some(player) = sim.player() {
            let player_id = player.identity.id;
            let controls = autopilot.compute_controls(sim, player);
            actions.push(Action::Order(player_id, Order::Hold(controls)));
        }
        actions.extend(sample_sandbox_action(sim, &mut rng));
        timeline.tick(actions);
    }
}

/// Returns an action with a probability of 8 in 150.
fn sample_sandbox_action(sim: &Sim, rng: &mut SeededRng) -> Option<Action> {
    let bounds = sim.terrain().bounds();
    let position = Point::new(rng.within(0..bounds.right), rng.within(0..bounds.bottom));
    let kind_name = rng.pick(&["hound", "shaman", "archer", "drone"]).unwrap();
    let kind = sim.kinds().id(kind_name).unwrap();
    let (newest_actor, _) = sim.cast().last().unwrap();
    let action = match rng.within(0..150) {
        0 => Action::Edit(Edit::crater(position, 9)),
        1 => Action::Edit(Edit::fill(Area::Circle { at: position, radius: 6 }, MaterialId(4))),
        2 | 3 => Action::Add(Box::new(Spawn::new(kind_name, kind, position))),
        4 => Action::Order(newest_actor, Order::Go(position)),
        5 => Action::Order(newest_actor, Order::Hunt),
        6 => Action::Tune(kind, Setting::RunSpeed(rng.within(30..140) as u16)),
        7 => Action::Tune(kind, Setting::Navigator(Method::Reflex)),
        _ => return None,
    };
    Some(action)
}

fn assert_recording_replays(timeline: &Timeline) {
    let level_name = &timeline.level().name;
    let expected_hash = timeline.sim().hash();
    let recording = parse_level(&timeline.recording().unwrap());
    assert_eq!(recording.warnings, [], "{level_name}");
    assert_eq!(recording.final_hash, Some(expected_hash), "{level_name}");

    let mut run = Run::new(&recording);
    assert_eq!(run.finish(), [], "{level_name}");
    assert_eq!(run.sim().hash(), expected_hash, "{level_name}");
}

#[test]
fn replays_recording_with_sandbox_actions_and_seeks_to_same_hash() {
    for name in ["arena", "outpost", "pack", "islands"] {
        let mut level = Level::built_in_with_overrides(name, "difficulty = 'hard'").unwrap();
        level.populate();
        let mut timeline = Timeline::new(level);
        run_with_random_actions(&mut timeline, 1, 400);
        timeline.seek(Ticks(250));
        run_with_random_actions(&mut timeline, 2, 200);
        timeline.seek(Ticks(433));
        assert_recording_replays(&timeline);
    }
}

#[test]
fn replays_recording_after_source_files_are_deleted() {
    let directory = tempfile::tempdir().unwrap();
    let slope_image = RgbaImage::from_fn(150, 50, |x, y| {
        let alpha = if y > 40 - x / 9 { 255 } else { 0 };
        Rgba([9, 9, 9, alpha])
    });
    slope_image.save(directory.path().join("hill.png")).unwrap();
    let definitions = "kind.Hound = { health = 77, weapons.bite.damage = 1 }";
    fs::write(directory.path().join("kinds.toml"), definitions).unwrap();
    let text = "include = ['kinds.toml']
        terrain = { image = 'hill.png', scale = 2 }
        kind.hound.weapons.bite = false";
    let mut level = Level::parse(directory.path().join("level.toml"), text).unwrap();
    level.populate();
    directory.close().unwrap();

    let mut timeline = Timeline::new(level);
    run_with_random_actions(&mut timeline, 3, 300);
    assert_recording_replays(&timeline);
}

#[test]
fn replays_recording_of_level_that_removes_included_tables() {
    let directory = tempfile::tempdir().unwrap();
    let definitions = "kind.hound.weapons.spit = { damage = 3, range = [40, 20] }
        kind.archer.weapons.bow = false
        kind.ghost = { extends = 'hound' }
        kind.pup = { extends = 'hound', weapons.bite.damage = 1 }";
    fs::write(directory.path().join("kinds.toml"), definitions).unwrap();
    let text = "include = ['kinds.toml']
        terrain = { scale = 8, map = '''\n..........\n.h..a...P.\ndddddddddd''' }
        kind.hound.weapons.spit = false
        kind.archer.weapons.bow = { damage = 2, range = [60, 20] }
        kind.ghost = false
        kind.pup.weapons.bite = false";
    let mut level = Level::parse(directory.path().join("level.toml"), text).unwrap();
    let expected_kinds = format!("{:?}", level.setup.kinds.iter().collect::<Vec<_>>());

    // The second pass records a recording.
    for _ in 0..2 {
        let mut timeline = Timeline::new(level);
        for _ in 0..60 {
            timeline.tick([]);
        }
        assert_recording_replays(&timeline);
        level = parse_level(&timeline.recording().unwrap());
        assert_eq!(format!("{:?}", level.setup.kinds.iter().collect::<Vec<_>>()), expected_kinds);
    }
}

#[test]
fn keeps_all_events_of_long_recording_within_size_bound() {
    const TICK_COUNT: i32 = 2000;
    /// At this size, the 64 MiB limit holds three hours with an event on every tick.
    const MAX_BYTES_PER_EVENT: usize = 103;

    let level = parse_level("terrain = { scale = 8, map = '''\n...\n...\n.P.\nXXX''' }");
    let mut timeline = Timeline::new(level);
    let empty_length = timeline.recording().unwrap().len();
    for tick in 0..TICK_COUNT {
        let controls = Controls {
            aim: Point::new(tick % 200 - 100, -100),
            fire: Some(quarry2d::base::WeaponId(0)),
            ..Controls::moving(-1, false)
        };
        timeline.tick([Action::Order(ActorId(0), Order::Hold(controls))]);
    }
    let recording = timeline.recording().unwrap();
    assert!(recording.len() - empty_length <= MAX_BYTES_PER_EVENT * TICK_COUNT as usize);
    assert_recording_replays(&timeline);

    let second_recording = Timeline::new(parse_level(&recording)).recording().unwrap();
    assert_eq!(second_recording.matches("[[event]]").count(), TICK_COUNT as usize);
}

#[test]
fn restores_same_states_when_seeking_thirty_seconds_back_and_forward() {
    const ACTION_INTERVAL: u32 = 100;
    let compute_run_speed = |tick: u32| (tick / 30) as u16;

    let mut timeline = Timeline::new(load_scenario("reflex/gap"));
    let kind = timeline.sim().get_spawn(ActorId(0)).unwrap().kind;
    let mut hashes_by_tick = vec![timeline.sim().hash()];
    for tick in 1..=3000 {
        let mut actions = Vec::new();
        if tick % ACTION_INTERVAL == 0 {
            actions.push(Action::Order(ActorId(0), Order::Go(Point::new(tick as i32 % 77, 0))));
            actions.push(Action::Tune(kind, Setting::RunSpeed(compute_run_speed(tick))));
        }
        timeline.tick(actions);
        hashes_by_tick.push(timeline.sim().hash());
    }
    for tick in [1200, 2999, 1201, 1777, 3000] {
        timeline.seek(Ticks(tick));
        assert_eq!(timeline.sim().hash(), hashes_by_tick[tick as usize]);
        let last_action_tick = tick - tick % ACTION_INTERVAL;
        assert_eq!(
            timeline.sim().kinds().get(kind).movement.run_speed,
            f64::from(compute_run_speed(last_action_tick))
        );
    }
}

#[test]
fn fails_run_on_hash_mismatch_only_for_current_revision() {
    let count_failures = |revision: u32| {
        let text =
            format!("terrain.map = 'd'\nrecorded = {{ revision = {revision}, hash = 'ab' }}");
        Run::new(&parse_level(&text)).finish().len()
    };
    assert_eq!(count_failures(REVISION), 1);
    assert_eq!(count_failures(REVISION + 1), 0);
}

#[test]
fn matches_pinned_hash_of_current_revision() {
    let level = Level { ticks: Ticks(900), ..load_scenario("determinism/web-fight") };
    let mut run = Run::new(&level);
    run.finish();
    assert_eq!(
        (REVISION, run.sim().hash()),
        (4, 0x675e_0da4_a36f_7ea3),
        "if the change in results is intended, increase `REVISION` and update both values"
    );
}
