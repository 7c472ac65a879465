//! Checks that the position of a player whom no enemy perceives has no effect on enemy inputs.

use proptest::collection::vec;
use proptest::prelude::*;
use quarry2d::base::{ActorId, AtomRect, Point};
use quarry2d::body::Controls;
use quarry2d::combat::TeamId;
use quarry2d::script::{Order, Spawn};
use quarry2d::sim::Sim;
use quarry2d::terrain::{Area, Edit};

use crate::support::{BEDROCK, create_proptest_config, parse_level};

/// The player on the surface, whom the enemies chase.
const PLAYER: ActorId = ActorId(0);

/// Two rooms directly under the surface. Bedrock encloses each, and each has a step to jump.
const ROOMS: [AtomRect; 2] = [AtomRect::new(120, 222, 150, 60), AtomRect::new(330, 222, 150, 60)];

const STEP_HEIGHT: i32 = 12;

/// The tick on which the hidden player is teleported to its first waypoint.
const HIDE_TICK: usize = 100;

const TICKS_PER_WAYPOINT: usize = 100;
const WAYPOINT_COUNT: usize = 6;

/// Selects which player is in a room.
#[derive(Clone, Copy, Debug, PartialEq)]
enum HiddenPlayer {
    /// A second player, whom no enemy ever perceives.
    Additional,
    /// [`PLAYER`], who is teleported away during the chase.
    Chased,
}

/// The movement of the hidden player, who also makes a noise at each waypoint.
#[derive(Debug)]
struct HiddenPath {
    room: AtomRect,
    /// The distance of each waypoint from the room's left wall, in atoms.
    x_offsets: Vec<i32>,
}

impl HiddenPath {
    fn get_waypoint(&self, index: usize) -> Point {
        Point::new(self.room.left + self.x_offsets[index], self.room.bottom - STEP_HEIGHT - 1)
    }
}

/// Creates hounds and archers on hills above [`ROOMS`]. The planning budget is small, so that any
/// steps that the hidden player took from it would delay an enemy.
fn create_sim(seed: u32) -> Sim {
    let mut sim = parse_level(&format!(
        "seed = {seed}
        planning_budget = 4000
        terrain.generate = {{ style = 'hills', size = [600, 300] }}
        actor = [
            {{ id = 'p', kind = 'player', near = [300, 100], health = 9999 }},
            {{ kind = 'hound', near = [240, 100] }},
            {{ kind = 'hound', near = [60, 100], patrol = true }},
            {{ kind = 'hound', near = [200, 100], ambush = true }},
            {{ kind = 'archer', near = [420, 100], facing = 'left' }},
            {{ kind = 'archer', near = [540, 100], patrol = [[440, 100], [560, 100]] }},
        ]"
    ))
    .start();
    for room in ROOMS {
        sim.edit(Edit::carve(Area::Rect(room)));
        let outer = room.grown(2, 2);
        let left_wall = AtomRect { right: room.left, ..outer };
        let right_wall = AtomRect { left: room.right, ..outer };
        let ceiling = AtomRect { bottom: room.top, ..outer };
        let floor = AtomRect { top: room.bottom, ..outer };
        let step = AtomRect::new(room.centre().x, room.bottom - STEP_HEIGHT, 10, STEP_HEIGHT);
        for rect in [left_wall, right_wall, ceiling, floor, step] {
            sim.edit(Edit::fill(Area::Rect(rect), BEDROCK));
        }
    }
    sim
}

/// Returns the controls of every enemy on each tick, while `hidden_player` follows `path`.
fn record_enemy_inputs(
    mut sim: Sim,
    hidden_player: HiddenPlayer,
    path: &HiddenPath,
) -> Vec<Vec<Controls>> {
    let hidden_id = match hidden_player {
        HiddenPlayer::Chased => PLAYER,
        HiddenPlayer::Additional => {
            let kind = sim.get_spawn(PLAYER).unwrap().kind;
            sim.spawn(Spawn::new("hidden", kind, path.get_waypoint(0))).unwrap()
        }
    };

    let mut inputs = Vec::new();
    for tick in 0..WAYPOINT_COUNT * TICKS_PER_WAYPOINT {
        if tick == 10 {
            // Alert the enemies, so that they are moving when the hidden player does.
            sim.order(PLAYER, Order::Noise(400));
        }
        if tick == HIDE_TICK {
            sim.order(hidden_id, Order::Teleport(path.get_waypoint(0)));
        }
        if tick >= HIDE_TICK && tick.is_multiple_of(TICKS_PER_WAYPOINT) {
            sim.order(hidden_id, Order::Go(path.get_waypoint(tick / TICKS_PER_WAYPOINT)));
            sim.order(hidden_id, Order::Noise(500));
        }
        if tick < HIDE_TICK || hidden_player == HiddenPlayer::Additional {
            // The player on the surface runs back and forth, and jumps at a different period.
            let run = if (tick / 70).is_multiple_of(2) { -1 } else { 1 };
            sim.drive(PLAYER, Controls::moving(run, tick % 50 < 20));
        }
        sim.tick();
        let enemies = sim.actors().filter(|actor| actor.identity.team == TeamId::Enemies);
        inputs.push(enemies.map(|enemy| *enemy.controls).collect());
    }
    inputs
}

fn find_first_divergent_tick(first: &[Vec<Controls>], second: &[Vec<Controls>]) -> Option<usize> {
    (0..first.len()).find(|&tick| first[tick] != second[tick])
}

fn arb_hidden_player() -> impl Strategy<Value = HiddenPlayer> {
    any::<bool>().prop_map(
        |is_chased| {
            if is_chased { HiddenPlayer::Chased } else { HiddenPlayer::Additional }
        },
    )
}

fn arb_hidden_path() -> impl Strategy<Value = HiddenPath> {
    (0..ROOMS.len(), vec(5..145, WAYPOINT_COUNT))
        .prop_map(|(room_index, x_offsets)| HiddenPath { room: ROOMS[room_index], x_offsets })
}

proptest! {
    #![proptest_config(create_proptest_config(24))]

    #[test]
    fn unperceived_player_does_not_affect_enemy_inputs(
        seed in 0..10_000_u32,
        hidden_player in arb_hidden_player(),
        first_path in arb_hidden_path(),
        second_path in arb_hidden_path(),
    ) {
        let first = record_enemy_inputs(create_sim(seed), hidden_player, &first_path);
        let second = record_enemy_inputs(create_sim(seed), hidden_player, &second_path);
        prop_assert_eq!(find_first_divergent_tick(&first, &second), None);

        let run_input_count =
            first[HIDE_TICK..].iter().flatten().filter(|controls| controls.run != 0).count();
        prop_assert!(run_input_count > 200, "enemies gave only {} run inputs", run_input_count);
    }
}

/// The control case: `Order::Hunt` bypasses perception, and the comparison must detect that.
#[test]
fn unperceived_player_affects_hunting_enemy_inputs() {
    let [first, second] = ROOMS.map(|room| {
        let mut sim = create_sim(1);
        let first_hound = ActorId(1);
        sim.order(first_hound, Order::Hunt);
        let path = HiddenPath { room, x_offsets: vec![20; WAYPOINT_COUNT] };
        record_enemy_inputs(sim, HiddenPlayer::Chased, &path)
    });
    let divergent_tick = find_first_divergent_tick(&first, &second).unwrap();
    assert!(divergent_tick >= HIDE_TICK);
}
