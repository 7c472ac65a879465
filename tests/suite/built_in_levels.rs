//! Checks that the built-in levels load, and that they play as their descriptions say.

use quarry2d::base::{ActorId, Point};
use quarry2d::brain::Reason;
use quarry2d::combat::TeamId;
use quarry2d::level::{BUILT_IN, Level};
use quarry2d::script::Order;
use quarry2d::sim::{ActorEvent, Outcome, Sim, SimEvent};

/// A goal that the player is ordered to on `tick`.
struct Waypoint {
    tick: u32,
    goal: Point,
}

/// A transition of an enemy's decision state machine.
#[derive(Debug)]
struct StateChange {
    enemy: ActorId,
    reason: Reason,
}

struct Playthrough {
    sim: Sim,
    state_changes: Vec<StateChange>,
}

impl Playthrough {
    fn has_alerted_enemies(&self) -> bool {
        self.state_changes.iter().any(|change| change.reason != Reason::Calm)
    }
}

/// Runs the built-in level `name` until it has an outcome, for at most `max_ticks`.
fn play_level(name: &str, waypoints: &[Waypoint], max_ticks: u32) -> Playthrough {
    let mut sim = Level::built_in(name).unwrap().start();
    let player = sim.player().unwrap().identity.id;
    let mut state_changes = Vec::new();
    while sim.now().0 < max_ticks && sim.outcome().is_none() {
        if let Some(waypoint) = waypoints.iter().find(|waypoint| waypoint.tick == sim.now().0) {
            sim.order(player, Order::Go(waypoint.goal));
        }
        sim.tick();
        for event in sim.events() {
            if let SimEvent::Actor(id, ActorEvent::State(_, reason)) = *event
                && id != player
            {
                state_changes.push(StateChange { enemy: id, reason });
            }
        }
    }
    Playthrough { sim, state_changes }
}

#[test]
fn every_level_has_a_player_and_enemies() {
    for (name, _) in BUILT_IN {
        let mut level = Level::built_in(name).unwrap();
        level.populate();
        let mut sim = level.start();
        sim.tick();
        assert!(sim.player().is_some(), "{name} has no player");
        let has_enemies = sim.actors().any(|actor| actor.identity.team == TeamId::Enemies);
        assert!(has_enemies, "{name} has no enemies");
    }
}

#[test]
fn stealth_level_is_won_undetected_only_with_timed_moves() {
    let exit = Point::new(780, 112);
    let timed_waypoints = [
        Waypoint { tick: 0, goal: Point::new(228, 88) },
        Waypoint { tick: 280, goal: Point::new(560, 72) },
        Waypoint { tick: 600, goal: Point::new(745, 88) },
        Waypoint { tick: 800, goal: exit },
    ];
    let timed = play_level("stealth", &timed_waypoints, 3000);
    assert_eq!(timed.sim.outcome(), Some(Outcome::Won));
    assert!(!timed.has_alerted_enemies(), "{:?}", timed.state_changes);

    let direct = play_level("stealth", &[Waypoint { tick: 0, goal: exit }], 3000);
    assert!(direct.has_alerted_enemies());
}

#[test]
fn warren_hounds_follow_breadcrumbs_to_a_player_who_stops() {
    let before_exit = Waypoint { tick: 0, goal: Point::new(420, 192) };
    let Playthrough { sim, state_changes } = play_level("warren", &[before_exit], 1800);

    let hounds: Vec<_> = sim.cast().filter(|(_, spawn)| spawn.name.starts_with("hound")).collect();
    assert_eq!(hounds.len(), 4);
    for (hound, spawn) in hounds {
        let has_followed = state_changes.iter().any(|change| {
            change.enemy == hound && matches!(change.reason, Reason::Trail | Reason::Alarm)
        });
        assert!(has_followed, "{} followed neither a breadcrumb nor an ally", spawn.name);
    }
    assert!(state_changes.iter().any(|change| change.reason == Reason::Trail));
    assert_eq!(sim.outcome(), Some(Outcome::Lost));
}

#[test]
fn warren_level_is_won_by_running_to_the_exit() {
    let exit = Waypoint { tick: 0, goal: Point::new(460, 192) };
    assert_eq!(play_level("warren", &[exit], 1800).sim.outcome(), Some(Outcome::Won));
}
