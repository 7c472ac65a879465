//! Statistical tests of aim, attack tokens and difficulty, over many attacks.

use proptest::collection::vec;
use proptest::prelude::*;
use quarry2d::base::{ActorId, Point, Ticks};
use quarry2d::body::Controls;
use quarry2d::combat::TeamId;
use quarry2d::level::Level;
use quarry2d::scenario::{Autopilot, Style};
use quarry2d::script::Order;
use quarry2d::sim::{Actor, ActorEvent, EventType, Outcome, Sim, SimEvent};

use crate::support::{create_proptest_config, get_project_path, parse_level};

const PLAYER: ActorId = ActorId(0);

/// The number of ticks between the orders that disrupt enemies in the attack token test.
const DISRUPTION_INTERVAL: u32 = 30;

struct EnemySpawn {
    kind: &'static str,
    x: i32,
}

/// The ticks on which each attack, and each hit on the player, occurred.
#[derive(Default)]
struct CombatLog {
    attack_ticks: Vec<u32>,
    hit_ticks: Vec<u32>,
}

/// Creates a flat floor of 1,000 atoms at y = 0, with hunting `enemies` and a player who has enough
/// health to survive. `settings` holds additional top-level keys.
fn create_flat_arena(settings: &str, player_x: i32, enemies: &[EnemySpawn]) -> Sim {
    let enemies: String = enemies
        .iter()
        .map(|EnemySpawn { kind, x }| format!("{{ kind = '{kind}', at = [{x}, 0], hunt = true }},"))
        .collect();
    parse_level(&format!(
        "{settings}
        terrain = {{ scale = 100, map = '##########' }}
        actor = [
            {{ id = 'p', kind = 'player', at = [{player_x}, 0], health = 1000000 }},
            {enemies}
        ]"
    ))
    .start()
}

/// Runs `tick_count` ticks, and calls `drive_player` before each.
fn record_combat(
    sim: &mut Sim,
    tick_count: u32,
    mut drive_player: impl FnMut(&mut Sim),
) -> CombatLog {
    let mut log = CombatLog::default();
    for tick in 1..=tick_count {
        drive_player(sim);
        sim.tick();
        for event in sim.events() {
            match event.event_type() {
                EventType::Attack => log.attack_ticks.push(tick),
                EventType::Hit if event.actor() == Some(PLAYER) => log.hit_ticks.push(tick),
                _ => {}
            }
        }
    }
    log
}

/// Returns a driver that makes the player run back and forth between `min_x` and `max_x`.
fn create_running_driver(min_x: i32, max_x: i32) -> impl FnMut(&mut Sim) {
    let mut direction = 1;
    move |sim| {
        let x = sim.player().unwrap().body.at.x;
        if x > max_x {
            direction = -1;
        } else if x < min_x {
            direction = 1;
        }
        sim.drive(PLAYER, Controls::moving(direction, false));
    }
}

/// Returns the fraction of one archer's attacks that hit the player.
fn measure_hit_rate(drive_player: impl FnMut(&mut Sim)) -> f64 {
    let mut sim = create_flat_arena("", 430, &[EnemySpawn { kind: "archer", x: 300 }]);
    let log = record_combat(&mut sim, 20_000, drive_player);
    assert!(log.attack_ticks.len() > 200);
    log.hit_ticks.len() as f64 / log.attack_ticks.len() as f64
}

#[test]
fn archer_hits_stationary_target_and_mostly_misses_running_target() {
    let stationary_rate = measure_hit_rate(|_| ());
    let running_rate = measure_hit_rate(create_running_driver(380, 480));
    println!("hit rate: {stationary_rate:.3} stationary, {running_rate:.3} running");
    assert!(stationary_rate >= 0.95);
    assert!(running_rate <= 0.35);
}

#[test]
fn archer_without_speed_penalty_leads_running_target() {
    let settings = "kind.archer.movement.run_speed = 0
        kind.archer.weapons.bow.aim.miss_per_speed = 0";
    let mut sim = create_flat_arena(settings, 30, &[EnemySpawn { kind: "archer", x: 20 }]);
    let log = record_combat(&mut sim, 90, create_running_driver(0, 900));
    assert_eq!(log.attack_ticks.len(), 1);
    assert_eq!(log.hit_ticks.len(), 1);
}

/// Returns the cumulative distribution function of `curve = [0, 3, 1]` at `miss`, which is in
/// `-1.0..=1.0`. The density is piecewise linear through those heights, and symmetric about 0.
fn compute_expected_cdf(miss: f64) -> f64 {
    const FIRST_SEGMENT_AREA: f64 = 0.75;
    const TOTAL_AREA: f64 = 1.75;
    let magnitude = miss.abs();
    let area = if magnitude < 0.5 {
        3.0 * magnitude.powi(2)
    } else {
        FIRST_SEGMENT_AREA + 3.0 * (magnitude - 0.5) - 2.0 * (magnitude - 0.5).powi(2)
    };
    0.5 + miss.signum() * area / TOTAL_AREA / 2.0
}

#[test]
fn aim_error_follows_the_configured_distribution() {
    const SAMPLE_COUNT: usize = 4000;
    /// The coefficient of the Kolmogorov-Smirnov critical value at the 1% significance level.
    const KS_COEFFICIENT: f64 = 1.63;
    /// The deviation that rounding the aim to whole atoms can add.
    const ROUNDING_TOLERANCE: f64 = 0.005;

    // The player stands on a thin pillar, so that the ground does not limit downward misses.
    let mut sim = parse_level(
        "terrain = { scale = 2, map = '#...................................................#..' }
        actor = [
            { kind = 'player', at = [104, 0], health = 1000000 },
            { kind = 'archer', at = [4, 0], hunt = true },
        ]
        [kind.archer]
        tactics = { keep_distance = 0 }
        movement.run_speed = 0
        [kind.archer.weapons.bow]
        beam = true
        wind_up = 0
        cooldown = 0
        token = 'none'
        aim = { miss = 100, miss_limit = 100, curve = [0, 3, 1] }",
    )
    .start();
    let mut misses = Vec::new();
    while misses.len() < SAMPLE_COUNT {
        sim.tick();
        for event in sim.events() {
            if let SimEvent::Actor(_, ActorEvent::Attack(_, aim)) = event {
                misses.push(f64::from(aim.y) / f64::from(aim.x));
            }
        }
        assert!(sim.now() < Ticks(5000), "only {} attacks in 5000 ticks", misses.len());
    }

    misses.sort_by(f64::total_cmp);
    let mut max_deviation = 0.0_f64;
    for (rank, &miss) in misses.iter().enumerate() {
        let empirical_cdf = rank as f64 / SAMPLE_COUNT as f64;
        max_deviation = max_deviation.max((empirical_cdf - compute_expected_cdf(miss)).abs());
    }
    let limit = KS_COEFFICIENT / (SAMPLE_COUNT as f64).sqrt() + ROUNDING_TOLERANCE;
    assert!(max_deviation < limit, "the deviation is {max_deviation}, and the limit {limit}");
}

#[test]
fn accuracy_on_high_ground_improves_over_settle_time() {
    let count_hits = |settle_time: u32| {
        let mut sim = parse_level(&format!(
            "terrain = {{ scale = 40, map = '''\n#.......\n########''' }}
            actor = [
                {{ kind = 'player', at = [170, 40], health = 1000000 }},
                {{ kind = 'archer', at = [38, 0], hunt = true }},
            ]
            kind.archer.weapons.bow.aim = {{ miss = 15, settle_time = {settle_time} }}"
        ))
        .start();
        record_combat(&mut sim, 8000, |_| ()).hit_ticks.len()
    };
    assert!(count_hits(10) > 2 * count_hits(3600));
}

#[test]
fn attack_tokens_limit_attack_rate_by_difficulty() {
    let player_x = 500;
    let archers: Vec<_> = (0..10)
        .map(|index| {
            let direction = if index % 2 == 0 { -1 } else { 1 };
            EnemySpawn { kind: "archer", x: player_x + direction * (90 + 10 * index) }
        })
        .collect();
    let record_attack_ticks = |difficulty: &str| {
        let mut sim =
            create_flat_arena(&format!("difficulty = '{difficulty}'"), player_x, &archers);
        record_combat(&mut sim, 3600, |_| ()).attack_ticks
    };
    let easy_ticks = record_attack_ticks("easy");
    let easy_count = easy_ticks.len();
    let hard_count = record_attack_ticks("hard").len();

    let min_interval = easy_ticks.windows(2).map(|pair| pair[1] - pair[0]).min().unwrap();
    println!("attacks: {easy_count} on easy, at least {min_interval} apart; {hard_count} on hard");
    assert!(min_interval > 10);
    assert!(easy_count > 30);
    assert!(2 * hard_count >= 3 * easy_count);
}

/// Returns how many of `levels` the autopilot wins with `style`.
fn count_autopilot_wins(levels: &[Level], style: Style) -> usize {
    let mut win_count = 0;
    for level in levels {
        let mut sim = level.start();
        let mut autopilot = Autopilot::new(style);
        while sim.now() < level.ticks && sim.outcome().is_none() {
            autopilot.drive(&mut sim);
            sim.tick();
        }
        if sim.outcome() == Some(Outcome::Won) {
            win_count += 1;
        }
    }
    win_count
}

#[test]
fn push_style_wins_more_than_stand_and_camp_styles() {
    let text = std::fs::read_to_string(get_project_path("levels/gauntlet.toml")).unwrap();
    let levels = [1, 2, 3].map(|seed| parse_level(&format!("seed = {seed}\n{text}")));
    let push_wins = count_autopilot_wins(&levels, Style::Push);
    let stand_wins = count_autopilot_wins(&levels, Style::Stand);
    let camp_wins = count_autopilot_wins(&levels, Style::Camp);
    assert!(
        push_wins >= stand_wins.max(camp_wins) + 2,
        "wins out of 3: push {push_wins}, stand {stand_wins}, camp {camp_wins}"
    );
}

/// Returns the index of the token pool that `actor`'s current wind-up requires, if any. Players and
/// infighting enemies attack without tokens.
fn find_required_pool(sim: &Sim, actor: Actor) -> Option<usize> {
    if actor.identity.team != TeamId::Enemies || actor.memory.infighting_target().is_some() {
        return None;
    }
    let (weapon_id, _) = actor.arsenal.winding()?;
    let weapon = sim.kind_of(actor).weapons.get(weapon_id)?;
    let (pool_index, _) = sim.rules().find_token_type(weapon)?;
    Some(pool_index)
}

/// Asserts that no pool exceeds its capacity, that each holder is winding up, and that each actor
/// that requires a token holds one.
fn assert_token_invariants(sim: &Sim) {
    let token_types = sim.rules().tokens.values();
    for (pool_index, (pool, token_type)) in sim.turns().pools.iter().zip(token_types).enumerate() {
        let holders: Vec<_> = pool.holders().collect();
        assert!(holders.len() <= token_type.count.unwrap().into());
        for &holder in &holders {
            let actor = sim.actor(holder).expect("a removed actor holds a token");
            assert!(actor.arsenal.winding().is_some(), "{holder:?} holds an unused token");
        }
        for actor in sim.actors() {
            if find_required_pool(sim, actor) == Some(pool_index) {
                let id = actor.identity.id;
                assert!(holders.contains(&id), "{id:?} is winding up without a token");
            }
        }
    }
}

/// Generates an order that interrupts an enemy's attack, or `None` in half of the cases.
fn arb_disruption() -> impl Strategy<Value = Option<Order>> {
    (0..6).prop_map(|choice| match choice {
        0 => Some(Order::Remove),
        1 => Some(Order::Teleport(Point::new(900, -50))),
        2 => Some(Order::Go(Point::new(100, 0))),
        _ => None,
    })
}

proptest! {
    #![proptest_config(create_proptest_config(16))]

    #[test]
    fn attack_tokens_are_never_exceeded_or_leaked(
        difficulty in prop::sample::select(vec!["easy", "normal", "hard", "nightmare"]),
        enemy_columns in vec(300..700, 16),
        disruptions in vec((1..=16_u32, arb_disruption()), 30),
    ) {
        let kinds = ["archer", "hound"].into_iter().cycle();
        let enemies: Vec<_> =
            kinds.zip(enemy_columns).map(|(kind, x)| EnemySpawn { kind, x }).collect();
        let mut sim = create_flat_arena(&format!("difficulty = '{difficulty}'"), 500, &enemies);
        let mut autopilot = Autopilot::default();

        let mut was_token_granted = false;
        for (enemy_id, disruption) in disruptions {
            if let Some(order) = disruption {
                sim.order(ActorId(enemy_id), order);
            }
            for _ in 0..DISRUPTION_INTERVAL {
                autopilot.drive(&mut sim);
                sim.tick();
                assert_token_invariants(&sim);
                let pools = &sim.turns().pools;
                was_token_granted |= pools.iter().any(|pool| pool.holders().next().is_some());
            }
        }
        prop_assert!(was_token_granted);
    }
}
