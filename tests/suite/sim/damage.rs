//! Checks that weapon hits, reported hits and hazards have the same effects.

use quarry2d::brain::Reason;
use quarry2d::combat::HitReaction;
use quarry2d::prelude::*;

use crate::support::{DIRT, parse_level, run_ticks};

const VICTIM: ActorId = ActorId(0);
const PLAYER: ActorId = ActorId(1);

/// Creates a flat level with a blind `dummy` at x = 100, and a player at x = 20.
fn create_sim(definitions: &str, victim_keys: &str) -> Sim {
    parse_level(&format!(
        "terrain = {{ scale = 40, map = \".....\\nXXXXX\" }}
        actor = [{{ kind = 'dummy', at = [100, 40], {victim_keys} }}, {{ kind = 'player', at = [20, 40] }}]
        kind.dummy.senses = {{ sight = 0, arms_length = 0, hears = false }}
        {definitions}"
    ))
    .start()
}

fn collect_events(sim: &mut Sim, tick_count: u32) -> Vec<ActorEvent> {
    let mut events = Vec::new();
    for _ in 0..tick_count {
        sim.tick();
        for event in sim.events() {
            if let SimEvent::Actor(_, event) = event {
                events.push(*event);
            }
        }
    }
    events
}

fn get_health(sim: &Sim) -> i32 {
    sim.actor(VICTIM).unwrap().health.0
}

fn fill_with_hazard(sim: &mut Sim) {
    let material = sim.terrain().materials().id("mist").unwrap();
    sim.edit(Edit::fill(Area::Rect(AtomRect::new(60, 0, 140, 40)), material));
}

#[test]
fn reported_hit_causes_reaction_and_alert_with_or_without_attacker() {
    for by in [None, Some(PLAYER), Some(ActorId(99))] {
        for (damage, expected) in [(5, HitReaction::Falter), (20, HitReaction::Stagger)] {
            let pain = "kind.dummy.pain = { thresholds.falter = 5, stagger_below = 0.5 }";
            let mut sim = create_sim(pain, "");
            sim.order(VICTIM, Order::Hit { by, damage });
            run_ticks(&mut sim, 2);
            let victim = sim.actor(VICTIM).unwrap();
            assert_eq!(victim.condition.reaction(), Some(expected), "{by:?}");
            assert_eq!(victim.decision.reason, Reason::WasHit, "{by:?}");
        }
    }
}

#[test]
fn armor_scales_reported_hit() {
    let mut sim = create_sim("kind.dummy.pain.back = 2", "");
    sim.order(VICTIM, Order::Hit { by: Some(PLAYER), damage: 5 });
    sim.tick();
    assert_eq!(get_health(&sim), 20);
}

#[test]
fn immortal_actor_at_one_health_reacts_to_every_hit() {
    let mut sim = create_sim("kind.dummy.pain.thresholds.falter = 5", "");
    let spawn = Spawn { immortal: true, ..sim.get_spawn(VICTIM).unwrap().clone() };
    let id = sim.spawn(spawn).unwrap();
    for _ in 0..3 {
        sim.order(id, Order::Hit { by: Some(PLAYER), damage: 100 });
        assert!(collect_events(&mut sim, 60).contains(&ActorEvent::React(HitReaction::Falter)));
        assert_eq!(sim.actor(id).unwrap().health.0, 1);
    }
}

#[test]
fn death_in_hazard_drops_pickup() {
    let mut sim = create_sim(
        "kind.dummy.death = { drop = 7, drop_chance = 1 }
        material.mist = { blocks_bodies = false, harm = 1000 }",
        "",
    );
    fill_with_hazard(&mut sim);
    assert!(collect_events(&mut sim, 5).contains(&ActorEvent::Drop(7)));
}

#[test]
fn hazard_damage_is_exact_on_every_tick() {
    for harm in [1, 7, 59, 61, 100, 12_345] {
        let mist = format!("material.mist = {{ blocks_bodies = false, harm = {harm} }}");
        let mut sim = create_sim(&mist, "health = 1000000");
        sim.order(VICTIM, Order::Hold(Controls::default()));
        fill_with_hazard(&mut sim);
        for tick in 1..=130 {
            sim.tick();
            assert_eq!(1_000_000 - get_health(&sim), harm * tick / 60, "harm {harm}, tick {tick}");
        }
    }
}

#[test]
fn second_wind_is_fraction_of_actor_health() {
    let pain = "kind.dummy.pain = { stagger_below = 0.4, second_wind = 0.5, times.stagger = 0.1 }";
    let mut sim = create_sim(pain, "health = 200");
    sim.order(VICTIM, Order::Hit { by: None, damage: 120 });
    run_ticks(&mut sim, 10);
    assert_eq!(get_health(&sim), 100);
}

#[test]
fn splash_is_blocked_only_by_terrain_that_survives() {
    let wall = Area::Rect(AtomRect::new(90, 0, 3, 40));
    let is_hit_behind = |build_wall: &dyn Fn(&mut Sim)| {
        let mut sim = create_sim("", "health = 1000");
        build_wall(&mut sim);
        let weapons = &sim.kind_of(sim.player().unwrap()).weapons;
        let (blast, _) =
            weapons.iter().find(|(_, weapon)| weapon.get_crater_radius().is_some()).unwrap();
        sim.order(PLAYER, Order::Teleport(Point::new(60, 40)));
        sim.order(PLAYER, Order::Hold(Controls { fire: Some(blast), ..Controls::default() }));
        while !collect_events(&mut sim, 1)
            .iter()
            .any(|event| matches!(event, ActorEvent::Impact(_)))
        {
            assert!(sim.now().0 < 120, "the blast has no impact");
        }
        get_health(&sim) < 1000
    };
    assert!(is_hit_behind(&|sim| sim.edit(Edit::fill(wall, DIRT))));
    assert!(!is_hit_behind(&|sim| sim.edit(Edit::fill(wall, crate::support::BEDROCK))));
    assert!(!is_hit_behind(&|sim| sim.terrain_mut().stamp(1, wall, DIRT).unwrap()));
}

#[test]
fn every_weapon_action_spends_mana() {
    let actions = [
        "",
        "passive = true",
        "sweep = { arc = 0 }",
        "beam = true",
        "projectile = {}",
        "charge = 0.05",
        "digs = 1",
        "raises = true",
        "summons = { kind = 'ghost', cap = 9 }",
        "builds = { material = 'dirt', size = [1, 1] }",
    ];
    for action in actions {
        let mut sim = create_sim(
            &format!(
                "kind.ghost = {{}}
                kind.dummy.mana = 25
                kind.dummy.weapons.tool = {{ mana = 10, range = [150, 50], cooldown = 0.2, {action} }}"
            ),
            "facing = 'left'",
        );
        let fire = Some(quarry2d::base::WeaponId(0));
        sim.order(VICTIM, Order::Hold(Controls { fire, ..Controls::default() }));
        let mut events = collect_events(&mut sim, 120);
        events.retain(|event| matches!(event, ActorEvent::Attack(..) | ActorEvent::Dig(_)));
        assert_eq!((events.len(), sim.actor(VICTIM).unwrap().arsenal.mana), (2, 5), "{action}");
    }
}
