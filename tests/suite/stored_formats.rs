//! Files that a released version wrote must open in every later version.
//!
//! The files in `tests/fixtures/format_1` were written by commit 5fb6c3b, and the expected values
//! are what that commit computed from them. Those in `format_2` were written when that format was
//! introduced, and all but the battle hold the same state as their namesakes in `format_1`. Never
//! regenerate a file or an expected value.

use std::fs;

use quarry2d::base::{StateHasher, Ticks, WeaponId};
use quarry2d::nav::{DigParams, Method};
use quarry2d::prelude::*;
use quarry2d::scenario::Run;
use quarry2d::sim::SnapshotMismatchError;

use crate::support::{get_project_path, parse_level, run_ticks};

const FORMATS: [u32; 2] = [1, 2];

fn read_fixture(format: u32, name: &str) -> Vec<u8> {
    fs::read(get_project_path(&format!("tests/fixtures/format_{format}/{name}"))).unwrap()
}

fn open_fixture_level(name: &str) -> Level {
    Level::open(get_project_path("tests/fixtures/format_1").join(name)).unwrap()
}

fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).unwrap()
}

fn count_atoms(terrain: &Terrain, material_name: &str) -> usize {
    let material = terrain.materials().id(material_name).unwrap();
    terrain.bounds().points().filter(|&position| terrain.material_at(position) == material).count()
}

fn load_format_1_snapshot() -> Snapshot {
    postcard::from_bytes(&read_fixture(1, "snapshot.postcard")).unwrap()
}

/// Starts the fixture's level, after replacing `old_text` in its file with `new_text`.
fn start_patched_level(old_text: &str, new_text: &str) -> Sim {
    let text = String::from_utf8(read_fixture(1, "fight.toml")).unwrap();
    assert!(text.contains(old_text));
    parse_level(&text.replace(old_text, new_text)).start()
}

/// Describes each actor by names, so that the description is independent of ids.
fn describe_actors(sim: &Sim) -> Vec<String> {
    let describe_actor = |actor: Actor| {
        let kind = sim.kind_of(actor);
        let get_weapon_name = |id: WeaponId| kind.weapons.names().nth(id.0.into()).unwrap();
        let state = serde_json::to_value(actor.arsenal).unwrap();
        let end_ticks = state["cooldown_end_ticks"].as_array().unwrap();
        let mut cooldowns: Vec<_> = std::iter::zip(kind.weapons.names(), end_ticks)
            .filter(|(_, end_tick)| **end_tick != 0)
            .map(|(name, end_tick)| format!("{name} {end_tick}"))
            .collect();
        cooldowns.sort();
        let wind_up = match actor.arsenal.winding() {
            Some((id, release_tick)) => format!("{} {}", get_weapon_name(id), release_tick.0),
            None => "none".into(),
        };
        format!(
            "{}: {} at {}, health {}, target {}, wind-up {wind_up}, cooldowns [{}]",
            sim.name(actor.identity.id),
            kind.name,
            actor.body.at,
            actor.health.0,
            actor.memory.target_id().map_or("none", |id| sim.name(id)),
            cooldowns.join(", "),
        )
    };
    sim.actors().map(describe_actor).collect()
}

const FIGHT_ACTORS: [&str; 8] = [
    "p: player at [183, 63], health 4795, target none, wind-up none, cooldowns []",
    "hound: hound at [186, 64], health 30, target p, wind-up none, cooldowns [bite 240]",
    "archer: archer at [249, 40], health 20, target p, wind-up none, cooldowns [bow 190]",
    "drone: drone at [174, 64], health 24, target p, wind-up none, cooldowns [hull 199, rocket 256]",
    "sapper: sapper at [186, 64], health 36, target p, wind-up pick 216, cooldowns [pick 216]",
    "shaman: shaman at [250, 40], health 42, target p, wind-up call 238, cooldowns [call 238]",
    "ogre: ogre at [167, 64], health 77, target p, wind-up none, cooldowns [charge 238, swipe 258]",
    "shaman.wisp1: wisp at [191, 64], health 6, target p, wind-up none, cooldowns [dart 237]",
];

#[test]
fn restores_snapshot_in_mid_fight() {
    for format in FORMATS {
        check_fight_snapshot(
            &postcard::from_bytes(&read_fixture(format, "snapshot.postcard")).unwrap(),
        );
    }
}

fn check_fight_snapshot(snapshot: &Snapshot) {
    let mut sim = open_fixture_level("fight.toml").start();
    sim.restore(snapshot).unwrap();

    assert_eq!(describe_actors(&sim), FIGHT_ACTORS);
    let max_healths: Vec<_> = sim.actors().map(|actor| actor.max_health.0).collect();
    assert_eq!(max_healths[0], 5000);
    assert_eq!(max_healths[6], 77);
    assert_eq!(sim.now(), Ticks(200));
    let projectiles: Vec<_> =
        sim.projectiles().iter().map(|projectile| projectile.trajectory.position).collect();
    assert_eq!(projectiles, [Point::new(205, -151)]);
    assert_eq!(StateHasher::of(sim.terrain()), 0x11d5_9172_9583_d452);

    // The bomber is a pending spawn of the saved timeline.
    let bomber_kind = sim.kinds().id("bomber").unwrap();
    let (bomber_id, _) = sim.cast().find(|(_, spawn)| spawn.kind == bomber_kind).unwrap();
    run_ticks(&mut sim, 149);
    assert!(sim.actor(bomber_id).is_none());
    sim.tick();
    assert!(sim.actor(bomber_id).is_some());
    assert!(sim.player().unwrap().health.0 < 4795);
}

#[test]
fn restores_format_1_snapshot_after_a_patch() {
    let patches = [
        "[kind.late]\n[kind.later]\n[kind.latest]\n[kind.ogre]",
        "[kind.brute.weapons.stomp]\ndamage = 3\n[kind.ogre]",
        "[kind.hound.weapons]\nbite = false\nnip = { damage = 1 }\n[kind.ogre]",
        "[token.magic]\n[material.ice]\n[kind.extra]\n[kind.ogre]",
    ];
    // A snapshot that was saved again before any restore still has only the hash of its names.
    let snapshot: Snapshot = serde_json::from_str(&to_json(&load_format_1_snapshot())).unwrap();
    for patch in patches {
        let mut sim = start_patched_level("[kind.ogre]", patch);
        sim.restore(&snapshot).unwrap_or_else(|error| panic!("{patch}: {error}"));
        let actors = describe_actors(&sim);
        for (actor, expected) in actors.iter().zip(FIGHT_ACTORS) {
            if !(patch.contains("bite") && actor.starts_with("hound")) {
                assert_eq!(actor, expected, "{patch}");
            }
        }
        run_ticks(&mut sim, 5);
    }

    let mut sim =
        start_patched_level("[terrain]", "[kind.a]\n[kind.b]\n[kind.c]\n[kind.d]\n[terrain]");
    sim.restore(&snapshot).unwrap();
    assert_eq!(describe_actors(&sim), FIGHT_ACTORS);
}

#[test]
fn rejects_format_1_snapshot_whose_names_are_lost() {
    let mut sim = start_patched_level("ogre", "troll");
    let initial_hash = sim.hash();
    assert_eq!(sim.restore(&load_format_1_snapshot()), Err(SnapshotMismatchError::UnknownNames));
    assert_eq!(sim.hash(), initial_hash);
}

#[test]
fn opens_terrain_with_its_stamp() {
    for format in FORMATS {
        check_terrain(serde_json::from_slice(&read_fixture(format, "terrain.json")).unwrap());
    }
}

fn check_terrain(mut terrain: Terrain) {
    assert_eq!(terrain.bounds(), AtomRect::new(0, 0, 256, 88));
    assert_eq!(StateHasher::of(&terrain), 0x3a8d_aa85_71a3_a051);
    let expected_counts =
        [("dirt", 3105), ("rock", 1672), ("sand", 128), ("lava", 128), ("ladder", 116)];
    for (material_name, expected_count) in expected_counts {
        assert_eq!(count_atoms(&terrain, material_name), expected_count, "{material_name}");
    }

    // Stamp 7 is a 12x6 block of rock.
    terrain.unstamp(7);
    assert_eq!(count_atoms(&terrain, "rock"), 1672 - 12 * 6);
}

#[test]
fn resumes_format_1_navigator_in_mid_jump() {
    let (terrain, mut body, mut navigator, mut planner): (Terrain, Body, Navigator, Planner) =
        serde_json::from_slice(&read_fixture(1, "navigator.json")).unwrap();
    assert_eq!(body.at, Point::new(90, 13));

    let physics = Physics::new(Size::new(6, 12), &Movement::default());
    let space = terrain.space(physics.hull());
    let goal = Point::new(190, 40);
    let mut tick_count = 0;
    while navigator.status() != Status::Arrived && tick_count < 600 {
        let controls = navigator.steer(&mut planner, &physics, &body, &space, Some(goal));
        physics.step(&mut body, controls, &space);
        planner.think(&terrain);
        tick_count += 1;
    }
    assert_eq!(navigator.status(), Status::Arrived);
    assert_eq!(body.at, goal);
    // The release took 71 ticks with its saved path. This run has to plan the path again.
    assert!(tick_count <= 71 + 15, "{tick_count}");
}

#[test]
fn keeps_configuration_of_navigators_in_positional_encoding() {
    for format in FORMATS {
        check_navigators(&read_fixture(format, "navigators.postcard"));
    }
}

fn check_navigators(bytes: &[u8]) {
    // The navigators follow the planner and the follower, so both must be read to their last byte.
    let (planner, follower, navigators): (Planner, Follower, Vec<Navigator>) =
        postcard::from_bytes(bytes).unwrap();

    let walker = Physics::new(Size::new(6, 12), &Movement::default());
    let flyer = Physics::new(Size::new(6, 12), &Movement { flies: true, ..Movement::default() });
    let dig_params = DigParams {
        weapon: WeaponId(2),
        max_hardness: 3,
        range: Point::new(4, 6),
        interval: Ticks(9),
    };
    let expected_navigators = [
        Navigator::with_method(Method::Planner, &walker, None),
        Navigator::with_method(Method::Reflex, &walker, None),
        Navigator::with_method(Method::Reckless, &walker, None),
        Navigator::with_method(Method::Planner, &flyer, None),
        Navigator::with_method(Method::Reflex, &flyer, None),
        Navigator::with_method(Method::Planner, &walker, Some(dig_params)),
    ];
    assert_eq!(to_json(&navigators), to_json(&expected_navigators));
    assert_eq!(to_json(&planner), to_json(&Planner::<Physics>::new(1234)));
    assert_eq!(to_json(&follower), to_json(&Follower::<Physics>::default()));
}

#[test]
fn opens_format_1_follower_with_named_fields() {
    let follower: Follower = serde_json::from_slice(&read_fixture(1, "follower.json")).unwrap();
    assert_eq!(follower.status(), Status::Idle);
}

#[test]
fn restores_format_2_snapshot_with_an_arena_and_a_trigger() {
    let mut sim =
        Level::open(get_project_path("tests/fixtures/format_2/battle.toml")).unwrap().start();
    sim.restore(&postcard::from_bytes(&read_fixture(2, "battle.postcard")).unwrap()).unwrap();

    let actors: Vec<_> = sim
        .actors()
        .map(|actor| (sim.name(actor.identity.id), actor.body.at, actor.health.0))
        .collect();
    let expected = [
        ("p", Point::new(150, 64), 99859),
        ("hound", Point::new(167, 69), 30),
        ("archer", Point::new(236, 40), 20),
        ("drone", Point::new(145, 64), 24),
        ("sapper", Point::new(143, 64), 36),
        ("shaman", Point::new(250, 40), 42),
        ("ogre", Point::new(164, 64), 777),
        ("first", Point::new(132, 64), 120),
        ("hound1", Point::new(150, 64), 30),
        ("shaman.wisp1", Point::new(180, 50), 6),
    ];
    assert_eq!(actors, expected);

    // The arena's next wave follows its captain, and the trigger follows the player.
    for (removed_name, spawned_name) in [("first", "second"), ("p", "looter")] {
        let spawned_id = sim.id(spawned_name).unwrap();
        assert!(sim.actor(spawned_id).is_none());
        sim.order(sim.id(removed_name).unwrap(), Order::Remove);
        sim.tick();
        assert!(sim.actor(spawned_id).is_some(), "{spawned_name}");
    }
}

#[test]
fn replays_format_1_recording() {
    let level = open_fixture_level("recording.toml");
    // Its hash belongs to revision 3, so it is not compared.
    assert_eq!(level.recorded_revision, Some(3));
    assert_eq!(level.final_hash, None);

    let mut run = Run::new(&level);
    assert_eq!(run.finish(), []);
    let sim = run.sim();
    assert_eq!(sim.now(), Ticks(240));
    // The recording adds a hound, carves a crater, and ends with the player running left.
    let added_hound = sim.actors().filter(|actor| sim.name(actor.identity.id) == "hound").nth(1);
    assert_eq!(added_hound.unwrap().body.at, Point::new(120, 64));
    assert_eq!(sim.player().unwrap().body.at, Point::new(83, 80));
    assert_eq!(sim.terrain().material_at(Point::new(104, 70)), MaterialId::AIR);
    assert_eq!(sim.player().unwrap().overrides.controls().map(|controls| controls.run), Some(-1));
}
