//! Checks the validation and the hashing of inputs, and the delivery of their events.

use quarry2d::base::{KindId, Ticks, WeaponId};
use quarry2d::nav::PathFailure;
use quarry2d::prelude::*;
use quarry2d::script::{Action, Parameter, Setting};
use quarry2d::sim::{Kind, Kinds};

use crate::support::{get_project_path, parse_level, run_ticks};

const HOUND: ActorId = ActorId(0);
const LEVEL: &str = "terrain = { scale = 100, map = \"..\\n##\\n##\" }
    actor = [{ kind = 'hound', at = [20, 100] }]
";

fn create_sim() -> Sim {
    parse_level(LEVEL).start()
}

fn get_load_error(text: &str) -> String {
    Level::parse("test.toml", &format!("{LEVEL}{text}")).err().unwrap().cause
}

#[test]
fn pending_inputs_change_hash_and_survive_restore() {
    let inputs: [fn(&mut Sim); 5] = [
        |sim| sim.order(HOUND, Order::Noise(100)),
        |sim| sim.order(HOUND, Order::Noise(101)),
        |sim| sim.order(HOUND, Order::Hit { by: None, damage: 1 }),
        |sim| sim.schedule(Action::Order(HOUND, Order::Noise(100))),
        |sim| sim.schedule(Action::Order(HOUND, Order::Noise(101))),
    ];
    let mut hashes = vec![create_sim().hash()];
    for send_input in inputs {
        let mut sim = create_sim();
        send_input(&mut sim);
        assert!(!hashes.contains(&sim.hash()));
        hashes.push(sim.hash());

        let mut restored_sim = create_sim();
        restored_sim.restore(&sim.snapshot()).unwrap();
        sim.tick();
        restored_sim.tick();
        assert_eq!((restored_sim.hash(), restored_sim.events()), (sim.hash(), sim.events()));
    }
}

#[test]
fn events_between_ticks_arrive_once_with_next_tick() {
    let mut sim = create_sim();
    let id = sim.spawn(sim.get_spawn(HOUND).unwrap().clone()).unwrap();
    let edit = Edit::crater(Point::new(150, 150), 5);
    sim.edit(edit);
    assert!(sim.actor(id).is_some());
    assert_eq!(sim.events(), []);
    sim.tick();
    assert_eq!(sim.events(), [SimEvent::Actor(id, ActorEvent::Spawn), SimEvent::Edit(edit)]);
    sim.tick();
    assert_eq!(sim.events(), []);
}

#[test]
fn invalid_inputs_return_errors_and_change_nothing() {
    let mut sim = create_sim();
    let initial_hash = sim.hash();
    let spawn = sim.get_spawn(HOUND).unwrap().clone();
    let invalid_fill = Edit::fill(Area::Rect(AtomRect::new(0, 0, 9, 9)), MaterialId(200));
    let invalid_controls = Controls { fire: Some(WeaponId(9)), ..Controls::default() };
    let invalid_motion = Motion { feet: [f32::NAN, 0.0], ..Motion::default() };
    let invalid_setting = Setting::AirJumps(4);
    let cases = [
        (sim.try_order(ActorId(7), Order::Hunt).err(), "no actor with id 7"),
        (sim.try_schedule(Action::Spawn(ActorId(7))).err(), "no actor with id 7"),
        (sim.try_spawn(Spawn { kind: KindId(500), ..spawn.clone() }).err(), "kind id 500"),
        (sim.try_schedule(Action::Tune(KindId(500), invalid_setting)).err(), "kind id 500"),
        (sim.try_edit(invalid_fill).err(), "material id 200"),
        (sim.try_drive(HOUND, invalid_controls).err(), "weapon id 9"),
        (sim.try_order(HOUND, Order::Report(invalid_motion)).err(), "`feet`: NaN is outside"),
        (
            sim.try_order(HOUND, Order::Noise(10_001)).err(),
            "`noise`: 10001 is outside the limit of 0 to 10000",
        ),
        (
            sim.try_schedule(Action::Tune(spawn.kind, invalid_setting)).err(),
            "`air_jumps`: 4 is outside the limit of 0 to 3",
        ),
        (sim.try_spawn(Spawn { health: Some(0), ..spawn }).err(), "`health`: 0 is outside"),
    ];
    for (error, expected) in cases {
        let message = error.expect(expected).to_string();
        assert!(message.contains(expected), "{message}");
    }
    sim.edit(invalid_fill);
    assert_eq!(sim.hash(), initial_hash);
    assert_eq!(sim.try_order(HOUND, Order::Remove), Ok(()));
    assert_eq!(sim.try_order(HOUND, Order::Remove), Err(InputError::UnknownActor(HOUND)));
}

#[test]
fn file_and_code_give_same_message_for_invalid_kind() {
    let assert_same_message = |key: &str, value: &str, modify: fn(&mut Kind)| {
        let mut setup = parse_level(LEVEL).setup;
        let mut kinds: Vec<_> = setup.kinds.iter().map(|(_, kind)| kind.clone()).collect();
        modify(kinds.iter_mut().find(|kind| kind.name == "archer").unwrap());
        setup.kinds = kinds.into_iter().collect();
        let message = Sim::try_new(&setup).err().unwrap().to_string();
        assert!(message.starts_with(&format!("`kind.archer.{key}`: ")), "{message}");
        assert_eq!(message, get_load_error(&format!("kind.archer.{key} = {value}")));
    };
    assert_same_message("movement.run_speed", "nan", |kind| kind.movement.run_speed = f64::NAN);
    assert_same_message("health", "0", |kind| kind.health = 0);
    assert_same_message("memory.reaction", "4000", |kind| kind.memory.reaction = Ticks(240_000));
    assert_same_message("weapons.bow.damage", "-1", |kind| {
        kind.weapons.iter_mut().next().unwrap().damage = -1;
    });
}

#[test]
fn tune_has_limits_of_kind() {
    let cases = [
        ("movement", Parameter::RunSpeed, "84.5", "3000.5"),
        ("movement", Parameter::JumpHeight, "1000", "2.5"),
        ("movement", Parameter::AirJumps, "3", "256"),
        ("senses", Parameter::Sight, "100000", "-1"),
        ("senses", Parameter::Cone, "22.5", "nan"),
    ];
    for (table, parameter, valid, invalid) in cases {
        let key = parameter.get_key();
        let format_event = |value| {
            format!("event = [{{ tick = 1, tune = {{ kind = 'hound', set.{key} = {value} }} }}]")
        };
        let format_kind = |value| format!("kind.hound.{table}.{key} = {value}");
        let [tuned, defined] = [format_event(valid), format_kind(valid)].map(|text| {
            let mut sim = parse_level(&format!("{LEVEL}{text}")).start();
            sim.tick();
            format!("{:?}", sim.kind_of(sim.actor(HOUND).unwrap()))
        });
        assert_eq!(tuned, defined);
        let expected = get_load_error(&format_kind(invalid))
            .replace(&format!("kind.hound.{table}"), "event.tune.set");
        assert_eq!(get_load_error(&format_event(invalid)), expected);
    }
}

#[test]
fn format_1_tune_above_limit_is_clamped_with_warning() {
    for (key, value, limit) in [("run_speed", 3001, 3000), ("air_jumps", 4, 3), ("cone", 400, 360)]
    {
        let [clamped, expected] = [value, limit].map(|value| {
            let tune = format!("{{ kind = 'hound', set.{key} = {value} }}");
            parse_level(&format!("{LEVEL}event = [{{ tick = 1, tune = {tune} }}]"))
        });
        assert_eq!(clamped.warnings.len(), expected.warnings.len() + 1);
        assert!(clamped.warnings.iter().any(|warning| warning.cause.contains(key)));
        let [clamped_hash, expected_hash] = [clamped, expected].map(|level| {
            let mut sim = level.start();
            sim.tick();
            sim.hash()
        });
        assert_eq!(clamped_hash, expected_hash);
    }
}

#[test]
fn loaded_setups_are_valid() {
    let extreme_level = parse_level(&format!(
        "{LEVEL}difficulty = 'extreme'
        difficulties.extreme = {{ reaction = 10, miss = 10, projectile_speed = 4 }}
        kind.archer.memory.reaction = 3600
        kind.archer.weapons.bow = {{ aim.miss = 1000, projectile.speed = 60000 }}"
    ));
    assert_eq!(extreme_level.setup.validate(), Ok(()));
    let arena = Level::open(get_project_path("levels/arena.toml")).unwrap();
    assert_eq!(arena.setup.validate(), Ok(()));
}

#[test]
fn kind_built_in_code_is_found_in_any_case() {
    let kinds: Kinds = ["imp", "Ogre"]
        .map(|name| Kind { name: name.into(), ..Kind::default() })
        .into_iter()
        .collect();
    for name in ["Ogre", "ogre", "OGRE"] {
        assert_eq!(kinds.id(name), Some(KindId(1)));
    }
}

#[test]
fn goal_far_from_ground_is_not_arrival() {
    let no_ground = Status::NoRoute(PathFailure::NoGround);
    let cases = [
        ("hound", Point::new(100, 90), Status::Arrived),
        ("hound", Point::new(100, 20), Status::Arrived),
        ("hound", Point::new(100, -40), no_ground),
        ("hound", Point::new(100, 200), no_ground),
        ("sapper", Point::new(100, -40), no_ground),
        ("drone", Point::new(100, 20), Status::Arrived),
        ("drone", Point::new(100, 200), no_ground),
    ];
    for (kind_name, goal, expected) in cases {
        let mut sim = parse_level(&LEVEL.replace("hound", kind_name)).start();
        sim.order(HOUND, Order::Go(goal));
        run_ticks(&mut sim, 240);
        assert_eq!(sim.actor(HOUND).unwrap().navigator.status(), expected, "{kind_name}, {goal}");
    }
}

#[test]
fn goal_outside_level_causes_warning() {
    assert_eq!(parse_level(&LEVEL.replace("100] }", "100], goal = [199, 0] }")).warnings, []);
    for text in [
        LEVEL.replace("100] }", "100], goal = [5000, -3000] }"),
        format!("{LEVEL}event = [{{ tick = 1, actor = 'hound1', goal = [-50, 100] }}]"),
    ] {
        let warnings = parse_level(&text).warnings;
        assert!(warnings[0].cause.contains("is outside the level"), "{warnings:?}");
    }
}

#[test]
fn released_player_stays_where_it_is() {
    let mut sim = parse_level(&LEVEL.replace("hound", "player")).start();
    let player = sim.player().unwrap().identity.id;
    sim.order(player, Order::Go(Point::new(150, 100)));
    run_ticks(&mut sim, 30);
    assert_eq!(sim.player().unwrap().controls.run, 1);
    sim.order(player, Order::Release);
    for _ in 0..30 {
        sim.tick();
        assert_eq!(*sim.player().unwrap().controls, Controls::default());
    }
}
