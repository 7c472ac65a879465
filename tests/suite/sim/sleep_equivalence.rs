//! Checks that a run is the same with sleep enabled and disabled.

use proptest::collection::vec;
use proptest::prelude::*;
use quarry2d::base::{KindId, WeaponId};
use quarry2d::prelude::*;
use quarry2d::script::{Action, Setting};

use crate::support::{create_proptest_config, parse_level};

const PLAYER: ActorId = ActorId(0);
const ENEMY_COUNT: usize = 8;
const KIND_NAMES: [&str; 10] =
    ["hound", "archer", "wisp", "drone", "brute", "sapper", "bomber", "shaman", "scout", "watcher"];

/// Creates a level with a wall that hides the player, and enemies that have no patrol.
fn create_level(seed: u32, kind_names: &[&str]) -> Level {
    let mut text = format!(
        "seed = {seed}
        planning_budget = 3000
        alarm = [{{ at = [700, 64] }}]
        terrain.scale = 32
        terrain.map = \"\"\"
        ...d....................
        ...d.........d..........
        dddddddddddddddddddddddd
        XXXXXXXXXXXXXXXXXX..XXXX\"\"\"
        [[actor]]
        kind = 'player'
        at = [20, 64]
        health = 100000
        "
    );
    for kind_name in kind_names {
        text += &format!(
            "[[actor]]\nkind = '{kind_name}'\nwithin = [140, 0, 600, 65]\npatrol = false\nambush = {}\n",
            text.len() % 3 == 0
        );
    }
    parse_level(&text)
}

fn arb_action() -> impl Strategy<Value = Action> {
    let position = || (0..768, 20..80).prop_map(|(x, y)| Point::new(x, y));
    let actor = || (0..=ENEMY_COUNT as u32).prop_map(ActorId);
    let controls =
        (-1..=1, any::<bool>(), prop::option::of(0..2_u8)).prop_map(|(run, jump, fire)| Controls {
            fire: fire.map(WeaponId),
            ..Controls::moving(run, jump)
        });
    let order = prop_oneof![
        (prop::option::of(actor()), 0..25).prop_map(|(by, damage)| Order::Hit { by, damage }),
        (0..400).prop_map(Order::Noise),
        position().prop_map(Order::Teleport),
        position().prop_map(Order::Go),
        position().prop_map(Order::Alert),
        controls.prop_map(Order::Hold),
        Just(Order::Intend(Intent::Wait)),
        Just(Order::Release),
    ];
    let setting = prop_oneof![
        (0..400_u16).prop_map(Setting::Sight),
        (0..60_u8).prop_map(Setting::JumpHeight)
    ];
    prop_oneof![
        6 => (actor(), order).prop_map(|(id, order)| Action::Order(id, order)),
        1 => position().prop_map(|position| Action::Order(PLAYER, Order::Teleport(position))),
        2 => (position(), 0..20, 0..12_u8).prop_map(|(center, radius, material)| {
            Action::Edit(Edit::fill(Area::Circle { at: center, radius }, MaterialId(material)))
        }),
        1 => (0..11_u16, setting).prop_map(|(kind, setting)| Action::Tune(KindId(kind), setting)),
    ]
}

/// Formats the components whose difference explains most hash mismatches.
fn format_actors(sim: &Sim) -> Vec<String> {
    let format_actor = |actor: Actor| {
        let hashes = [
            StateHasher::of(actor.perception),
            StateHasher::of(actor.memory),
            StateHasher::of(actor.navigator),
            StateHasher::of(actor.firing),
            StateHasher::of(&actor),
        ];
        format!("{:?} {:?} {hashes:x?}", actor.identity, actor.decision)
    };
    sim.actors().map(format_actor).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 20, ..create_proptest_config(24) })]

    #[test]
    fn sleep_does_not_change_run(
        seed in 0..1000_u32,
        kind_names in vec(prop::sample::select(&KIND_NAMES[..]), ENEMY_COUNT),
        steps in vec((arb_action(), 1..120_u32), 12),
    ) {
        let level = create_level(seed, &kind_names);
        let mut sleeping_sim = level.start();
        let mut awake_sim = level.start();
        awake_sim.set_sleep_enabled(false);
        for (action, tick_count) in steps {
            for _ in 0..tick_count {
                sleeping_sim.tick();
                awake_sim.tick();
                let tick = awake_sim.now().0;
                prop_assert_eq!(sleeping_sim.events(), awake_sim.events(), "tick {}", tick);
                if sleeping_sim.hash() != awake_sim.hash() {
                    for (sleeping, awake) in format_actors(&sleeping_sim).iter().zip(&format_actors(&awake_sim)) {
                        prop_assert_eq!(sleeping, awake, "tick {}", tick);
                    }
                    prop_assert!(false, "the resources differ on tick {}", tick);
                }
            }
            sleeping_sim.schedule(action.clone());
            awake_sim.schedule(action);
        }
    }
}

/// The control case: a sleeping enemy ignores `Controls` that are written during a tick.
#[test]
fn switch_disables_sleep() {
    use bevy_ecs::prelude::{IntoScheduleConfigs, Query};

    fn press_jump(mut query: Query<&mut Controls>) {
        for mut controls in &mut query {
            controls.jump = true;
        }
    }

    for is_enabled in [true, false] {
        let mut sim = create_level(1, &["hound"]).start();
        sim.set_sleep_enabled(is_enabled);
        crate::support::run_ticks(&mut sim, 30);
        sim.schedule_mut().add_systems(press_jump.after(Stage::Firing).before(Stage::Bodies));
        sim.tick();
        assert_eq!(sim.actor(ActorId(1)).unwrap().body.grounded, is_enabled);
    }
}
