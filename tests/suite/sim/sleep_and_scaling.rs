//! Checks that the optimisations for many enemies do not change behaviour or leak memory.

use bevy_ecs::prelude::{IntoScheduleConfigs, Query};
use quarry2d::brain::State;
use quarry2d::prelude::*;
use quarry2d::sim::{Overrides, Stage};

use crate::support::{parse_level, run_ticks};

// The actors of `create_idle_sim`.
const ENEMY: ActorId = ActorId(0);
const PLAYER: ActorId = ActorId(1);

/// Enough ticks for an idle enemy to fall asleep.
const SLEEP_TICKS: u32 = 100;

/// The number of ticks between an enemy's sight checks.
const SIGHT_INTERVAL: u32 = 6;

/// Creates a flat level with one enemy of `kind_name`, and a player beyond its sight range.
fn create_idle_sim(kind_name: &str) -> Sim {
    parse_level(&format!(
        "terrain = {{ scale = 40, map = 'dddddddddddddddddddddddd' }}
        actor = [{{ kind = '{kind_name}', at = [100, 0] }}, {{ kind = 'player', at = [900, 0] }}]"
    ))
    .start()
}

/// Creates the level of [`create_idle_sim`], and runs it until the enemy is asleep.
fn create_sleeping_sim(kind_name: &str) -> Sim {
    let mut sim = create_idle_sim(kind_name);
    run_ticks(&mut sim, SLEEP_TICKS);
    assert!(is_enemy_idle(&sim));
    sim
}

fn is_enemy_idle(sim: &Sim) -> bool {
    sim.actor(ENEMY)
        .is_some_and(|enemy| enemy.decision.state == State::Idle && enemy.body.is_still())
}

/// Asserts that a sleeping hound is no longer idle `tick_count` ticks after `apply_stimulus`.
#[track_caller]
fn assert_wakes_after(tick_count: u32, apply_stimulus: impl FnOnce(&mut Sim)) {
    let mut sim = create_sleeping_sim("hound");
    apply_stimulus(&mut sim);
    run_ticks(&mut sim, tick_count);
    assert!(!is_enemy_idle(&sim), "the enemy is still idle after {tick_count} ticks");
}

#[test]
fn wakes_sleeping_actor_on_each_stimulus() {
    let nearby = Point::new(200, 0);
    assert_wakes_after(1, |sim| sim.edit(Edit::crater(Point::new(100, 0), 12)));
    assert_wakes_after(1, |sim| sim.drive(ENEMY, Controls::moving(0, true)));
    assert_wakes_after(1, |sim| sim.order(ENEMY, Order::Go(nearby)));
    assert_wakes_after(1, |sim| sim.order(ENEMY, Order::Hunt));
    assert_wakes_after(1, |sim| sim.order(ENEMY, Order::Alert(nearby)));
    assert_wakes_after(1, |sim| sim.order(ENEMY, Order::Intend(Intent::Go(nearby))));
    assert_wakes_after(1, |sim| sim.order(ENEMY, Order::Hit { by: None, damage: 1000 }));
    assert_wakes_after(2, |sim| sim.order(ENEMY, Order::Hit { by: Some(PLAYER), damage: 1 }));
    assert_wakes_after(1, |sim| sim.order(PLAYER, Order::Noise(1000)));
    assert_wakes_after(SIGHT_INTERVAL, |sim| sim.order(PLAYER, Order::Teleport(nearby)));
}

/// The control case for the tests in which a sleeping actor moves or is removed.
#[test]
fn sleeping_actor_stays_idle_without_stimulus() {
    for kind_name in ["hound", "wisp"] {
        let mut sim = create_sleeping_sim(kind_name);
        for _ in 0..SIGHT_INTERVAL {
            sim.tick();
            assert!(is_enemy_idle(&sim), "{kind_name}");
        }
    }
}

#[test]
fn sleeping_flyer_reported_out_of_bounds_is_removed() {
    let mut sim = create_sleeping_sim("wisp");
    sim.order(ENEMY, Order::Report(Motion { feet: [100.0, 300.0], ..Motion::default() }));
    sim.tick();
    assert!(sim.actor(ENEMY).is_none());
}

#[test]
fn custom_system_can_drive_sleeping_actor() {
    fn hold_jump(mut query: Query<&mut Overrides>) {
        for mut overrides in &mut query {
            overrides.driver = Some(Controls::moving(0, true));
        }
    }

    let mut sim = create_sleeping_sim("hound");
    assert!(sim.actor(ENEMY).unwrap().body.grounded);
    sim.schedule_mut().add_systems(hold_jump.after(Stage::Firing).before(Stage::Bodies));
    run_ticks(&mut sim, 2);
    assert!(!sim.actor(ENEMY).unwrap().body.grounded);
}

#[test]
fn removed_spawns_are_pruned_and_ids_are_not_reused() {
    let mut sim = create_idle_sim("hound");
    let template = sim.get_spawn(ENEMY).unwrap().clone();
    let survivor = sim.spawn(template.clone()).unwrap();
    let corpse = sim.spawn(template.clone()).unwrap();
    sim.order(corpse, Order::Hit { by: None, damage: 30 });
    sim.order(ENEMY, Order::Remove);
    for expected_id in (corpse.0 + 1..1300).map(ActorId) {
        assert_eq!(sim.spawn(template.clone()), Some(expected_id));
        sim.order(expected_id, Order::Remove);
        sim.tick();
    }
    run_ticks(&mut sim, 600);

    // The level's own spawns are kept even after removal, as are those of corpses.
    let remaining_ids: Vec<_> = sim.cast().map(|(id, _)| id).collect();
    assert_eq!(remaining_ids, [ENEMY, PLAYER, survivor, corpse]);
}

#[test]
fn blocked_crowd_replans_when_wall_opens() {
    let mut sim = parse_level(
        r#"terrain = { scale = 50, map = "...d....\n########" }
        actor = [
            { kind = 'player', at = [220, 50], health = 1000000 },
            { kind = 'hound', within = [10, 50, 120, 1], count = 100, hunt = true },
        ]"#,
    )
    .start();
    let count_blocked_agents = |sim: &Sim| {
        sim.actors().filter(|actor| matches!(actor.navigator.status(), Status::NoRoute(_))).count()
    };

    // The player runs back and forth, so the hounds' unreachable goal changes on every tick.
    let player = sim.player().unwrap().identity.id;
    for tick in 0..600 {
        let run = if tick / 30 % 2 == 0 { 1 } else { -1 };
        sim.drive(player, Controls::moving(run, false));
        sim.tick();
    }
    assert_eq!(count_blocked_agents(&sim), 100);

    sim.edit(Edit::carve(Area::Rect(AtomRect::new(150, 30, 50, 20))));
    run_ticks(&mut sim, 20);
    assert_eq!(count_blocked_agents(&sim), 0);
    assert_eq!(sim.actor_count(), 101);
}
