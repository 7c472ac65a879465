//! Checks the API for a host game that owns the terrain, bodies, damage or decisions.

use std::time::Duration;

use quarry2d::nav::PathFailure;
use quarry2d::prelude::*;

use crate::support::{DIRT, ROCK, create_empty_terrain, load_scenario, parse_level, run_ticks};

// The actors of `create_combat_sim`, in the reading order of its map.
const ARCHER: ActorId = ActorId(0);
const HOUND: ActorId = ActorId(1);
const PLAYER: ActorId = ActorId(2);

/// Runs `tick_count` ticks, and returns all of their events.
fn collect_events(sim: &mut Sim, tick_count: u32) -> Vec<SimEvent> {
    let mut events = Vec::new();
    for _ in 0..tick_count {
        sim.tick();
        events.extend_from_slice(sim.events());
    }
    events
}

fn spawn_actor(sim: &mut Sim, kind_name: &str, x: i32) -> ActorId {
    let kind = sim.kinds().id(kind_name).unwrap();
    sim.spawn(Spawn::new(kind_name, kind, Point::new(x, 0))).unwrap()
}

fn get_status(sim: &Sim, id: ActorId) -> Status {
    sim.actor(id).unwrap().navigator.status()
}

fn get_position(sim: &Sim, id: ActorId) -> Point {
    sim.actor(id).unwrap().body.at
}

fn get_floor_material(atom: Point) -> MaterialId {
    if atom.y >= 0 { DIRT } else { MaterialId::AIR }
}

/// Creates a simulation on streamed terrain, with a floor at y = 0 from x = -200 to 200.
fn create_streamed_sim() -> Sim {
    let mut terrain = Terrain::streamed(create_empty_terrain().materials().clone());
    terrain.copy_in(AtomRect::new(-200, -60, 400, 80), get_floor_material).unwrap();
    Sim::new(&Setup::on(terrain, "").unwrap())
}

/// Creates a simulation in which an archer and a hound attack a player across a pool of lava.
fn create_combat_sim(game_deals_damage: bool) -> Sim {
    let mut setup =
        parse_level("terrain.scale = 12\nterrain.map = '''\na..h....P\n####~####'''").setup;
    setup.rules.game_deals_damage = game_deals_damage;
    Sim::new(&setup)
}

fn read_atoms(sim: &Sim) -> Vec<MaterialId> {
    let terrain = sim.terrain();
    terrain.bounds().points().map(|atom| terrain.material_at(atom)).collect()
}

#[test]
fn terrain_changes_only_when_host_applies_edit_requests() {
    for name in ["kind/sapper-enclosed-player", "kind/bomber", "level/sand-falls"] {
        let mut setup = load_scenario(name).setup;
        let mut reference_sim = Sim::new(&setup);
        run_ticks(&mut reference_sim, 900);
        setup.rules.game_edits_terrain = true;

        let mut ignoring_sim = Sim::new(&setup);
        let events = collect_events(&mut ignoring_sim, 600);
        assert!(events.iter().any(|event| matches!(event, SimEvent::Request(_))), "{name}");
        assert_eq!(ignoring_sim.terrain().revision(), 0, "{name}");

        let mut applying_sim = Sim::new(&setup);
        for _ in 0..900 {
            for event in collect_events(&mut applying_sim, 1) {
                if let SimEvent::Request(edit) = event {
                    applying_sim.edit(edit);
                }
            }
        }
        let expected_atoms = read_atoms(&reference_sim);
        assert!(read_atoms(&applying_sim) == expected_atoms, "{name}: the terrain differs");
        assert!(read_atoms(&ignoring_sim) != expected_atoms, "{name}: no atom was edited");
    }
}

/// The effects of combat that were observed on any tick of a run.
#[derive(Debug, Default, PartialEq)]
struct CombatEffects {
    archer_attacked: bool,
    hound_attacked: bool,
    projectile_spawned: bool,
    health_lost: bool,
}

fn observe_combat(sim: &mut Sim, tick_count: u32) -> CombatEffects {
    let mut effects = CombatEffects::default();
    for _ in 0..tick_count {
        sim.tick();
        for event in sim.events() {
            if let SimEvent::Actor(attacker, ActorEvent::Attack(..)) = *event {
                effects.archer_attacked |= attacker == ARCHER;
                effects.hound_attacked |= attacker == HOUND;
            }
        }
        effects.projectile_spawned |= !sim.projectiles().is_empty();
        effects.health_lost |=
            sim.actors().any(|actor| actor.health.0 != sim.kind_of(actor).health);
    }
    effects
}

#[test]
fn attacks_are_only_events_when_host_deals_damage() {
    // Both values are run, so that `false` is the control case for `true`.
    for game_deals_damage in [true, false] {
        let expected = CombatEffects {
            archer_attacked: true,
            hound_attacked: true,
            projectile_spawned: !game_deals_damage,
            health_lost: !game_deals_damage,
        };
        assert_eq!(observe_combat(&mut create_combat_sim(game_deals_damage), 400), expected);
    }
}

#[test]
fn second_wind_does_not_heal_when_host_deals_damage() {
    let measure_health_after_second_wind = |game_deals_damage| {
        let mut sim = create_combat_sim(game_deals_damage);
        sim.order(ARCHER, Order::Hit { by: Some(PLAYER), damage: 15 });
        let events = collect_events(&mut sim, 400);
        assert!(events.contains(&SimEvent::Actor(ARCHER, ActorEvent::SecondWind)));
        sim.actor(ARCHER).unwrap().health.0
    };
    assert_eq!(measure_health_after_second_wind(true), 5);
    assert!(measure_health_after_second_wind(false) > 5);
}

#[test]
fn reported_hits_kill_and_credit_the_attacker() {
    let mut sim = create_combat_sim(true);
    sim.order(ARCHER, Order::Hit { by: Some(PLAYER), damage: 15 });
    run_ticks(&mut sim, 400);
    assert!(sim.actor(ARCHER).is_some());

    sim.order(ARCHER, Order::Hit { by: Some(PLAYER), damage: 5 });
    let events = collect_events(&mut sim, 1);
    assert!(events.iter().any(|event| event.actor() == Some(ARCHER) && event.by() == Some(PLAYER)));
    assert!(sim.actor(ARCHER).is_none());
}

#[test]
fn immortal_actor_survives_reported_hit_and_targets_attacker() {
    let mut sim = create_streamed_sim();
    let player = spawn_actor(&mut sim, "player", -150);
    let spawn = Spawn::new("hound", sim.kinds().id("hound").unwrap(), Point::ZERO);
    let hound = sim.spawn(Spawn { immortal: true, ..spawn }).unwrap();
    run_ticks(&mut sim, 30);
    assert_eq!(sim.actor(hound).unwrap().memory.target_id(), None);

    sim.order(hound, Order::Hit { by: Some(player), damage: i32::MAX });
    run_ticks(&mut sim, 2);
    assert_eq!(sim.actor(hound).unwrap().memory.target_id(), Some(player));
}

#[test]
fn unloaded_region_blocks_paths_and_freezes_bodies() {
    let mut sim = create_streamed_sim();
    let outside_hound = spawn_actor(&mut sim, "hound", -150);
    let inside_hound = spawn_actor(&mut sim, "hound", 0);
    let region = AtomRect::new(-64, -60, 128, 80);
    sim.terrain_mut().unload(region);
    sim.order(outside_hound, Order::Go(Point::new(150, 0)));
    run_ticks(&mut sim, 200);
    assert_eq!(get_status(&sim, outside_hound), Status::NoRoute(PathFailure::CutOff));
    assert_eq!(get_position(&sim, inside_hound), Point::ZERO);

    sim.terrain_mut().copy_in(region, get_floor_material).unwrap();
    run_ticks(&mut sim, 200);
    assert_eq!(get_status(&sim, outside_hound), Status::Arrived);

    sim.terrain_mut().unload(AtomRect::WORLD);
    run_ticks(&mut sim, 20);
    assert_eq!(sim.actor_count(), 2);
}

#[test]
fn moving_obstacle_opens_a_path_to_a_ledge() {
    const OBSTACLE_ID: u64 = 7;
    let ledge = AtomRect::new(100, -40, 100, 40);
    let mut sim = create_streamed_sim();
    sim.terrain_mut().copy_in(ledge, |_| ROCK).unwrap();
    let hound = spawn_actor(&mut sim, "hound", 60);
    sim.order(hound, Order::Go(Point::new(180, ledge.top)));

    for obstacle_x in -190..70 {
        let obstacle = Area::Rect(AtomRect::new(obstacle_x, -20, 16, 20));
        sim.terrain_mut().stamp(OBSTACLE_ID, obstacle, ROCK).unwrap();
        sim.tick();
        let is_ledge_out_of_range = obstacle_x <= 0;
        if is_ledge_out_of_range {
            assert!(get_position(&sim, hound).x < ledge.left);
        }
    }
    run_ticks(&mut sim, 200);
    assert_eq!(get_status(&sim, hound), Status::Arrived);
}

#[test]
fn intent_overrides_decisions_until_released() {
    let mut sim = create_streamed_sim();
    let hound = spawn_actor(&mut sim, "hound", 0);
    let player = spawn_actor(&mut sim, "player", 60);
    let is_hit_on_player = |event: &SimEvent| event.actor() == Some(player) && event.by().is_some();

    for (intent, expected_x) in
        [(Intent::Wait, 0), (Intent::Chase, 60), (Intent::Go(Point::new(-40, 0)), -40)]
    {
        sim.order(hound, Order::Intend(intent));
        let events = collect_events(&mut sim, 200);
        assert!(!events.iter().any(is_hit_on_player), "{intent:?}");
        assert_eq!(get_position(&sim, hound).x, expected_x, "{intent:?}");
    }

    sim.order(hound, Order::Release);
    let events = collect_events(&mut sim, 200);
    assert!(events.iter().any(is_hit_on_player));
}

#[test]
fn planner_and_navigator_are_reusable_across_levels() {
    let physics = Physics::new(Size::new(6, 12), &Movement::default());
    let mut planner = Planner::default();
    let mut navigator = Navigator::new(&physics);
    for name in ["planner/overhang", "reflex/gap", "planner/drop-under", "reflex/wall"] {
        if name == "planner/drop-under" {
            // This level covers a reused navigator with a new planner.
            planner = Planner::default();
        }
        let Setup { terrain, cast, .. } = load_scenario(name).setup;
        let start = cast[0].at;
        let goal = cast[0].goal.unwrap();
        let space = terrain.space(physics.hull());
        let mut navigate = |body: &mut Body, goal, tick_count| {
            for _ in 0..tick_count {
                let controls = navigator.steer(&mut planner, &physics, body, &space, Some(goal));
                planner.think(&terrain);
                physics.step(body, controls, &space);
            }
        };

        let mut body = Body::new(start, &space);
        navigate(&mut body, goal, 400);
        assert!(body.at.is_within(12, goal), "{name}: the body ended at {}", body.at);
        // Start back, so that the navigator carries an unfinished path segment into the next level.
        navigate(&mut body, start, 5);
        assert!(body.at.is_within(12, goal), "{name}: the body ended at {}", body.at);
    }
}

#[test]
fn measured_gait_matches_computed_gait() {
    const TOLERANCE_TICKS: u16 = 2;
    let modified_movement = Movement {
        run_speed: 150.0,
        jump_height: 50,
        air_jumps: 1,
        coyote_time: 0.0,
        ..Movement::default()
    };
    for movement in [Movement::default(), modified_movement] {
        let physics = Physics::new(Size::new(6, 12), &movement);
        let expected = physics.gait();
        let measured = Gait::measure(&physics, physics.size(), 3);

        assert_eq!(measured.jump_height, expected.jump_height);
        assert_eq!(measured.air_jumps, expected.air_jumps);
        assert_eq!(measured.min_move_distance, expected.min_move_distance);
        // Speeds are 16.16 fixed point, so this compares them to about 0.015 atoms per tick.
        assert_eq!(measured.run_speed.0 / 1000, expected.run_speed.0 / 1000);
        assert!(measured.apex_ticks.abs_diff(expected.apex_ticks) <= TOLERANCE_TICKS);
        assert!(
            measured.acceleration_ticks.abs_diff(expected.acceleration_ticks) <= TOLERANCE_TICKS
        );
        assert!(measured.coyote_ticks.abs_diff(expected.coyote_ticks) <= TOLERANCE_TICKS);
    }
}

#[test]
fn pacer_yields_60_ticks_per_second_at_any_frame_rate() {
    for frame_rate in [20, 50, 125, 1000] {
        let mut pacer = Pacer::default();
        let mut tick_count = 0;
        for _ in 0..10 * frame_rate {
            tick_count += pacer.ticks_for(Duration::from_secs(1) / frame_rate);
        }
        assert_eq!(tick_count, 600, "10 s at {frame_rate} frames per second");
    }
}

#[test]
fn pacer_limits_catch_up_ticks_after_a_stall() {
    assert_eq!(Pacer::default().ticks_for(Duration::MAX), 15);
}
