//! Replaces the decision stage with a bonsai-bt behaviour tree.
//!
//! The tree's conditions read Quarry's perception and memory, and its actions are `Intent`s. It
//! implements a guard that attacks intruders near its home position, and then returns there.

use std::time::Duration;

use anyhow::{Context, ensure};
use bonsai_bt::{Action, BT, Behavior, Select, Sequence, UpdateArgs};
use quarry2d::prelude::*;

/// The player enters the guarded area, and leaves it at tick 400.
const LEVEL: &str = r#"
    event = [
        { tick = 1, actor = "player1", goal = [110, 24] },
        { tick = 400, actor = "player1", goal = [390, 24] },
    ]
    kind.player.health = 1000
    [terrain]
    scale = 8
    map = """
    ..................................................
    ..................................................
    .h..............................................P.
    ddddddd...ddddddddddddddddddddddddddddddddddddddddd
    """
"#;
const HOME_POSITION: Point = Point::new(12, 24);
/// The guard is at home within this many atoms of `HOME_POSITION`.
const HOME_TOLERANCE: i32 = 2;
/// The guard ignores targets that are more than this many atoms from `HOME_POSITION`.
const GUARD_RADIUS: i32 = 130;
/// The guard must stay left of this column. It leaves a margin for stopping after a chase.
const MAX_GUARD_X: i32 = GUARD_RADIUS + 40;
const TICK_SECONDS: f64 = 1.0 / 60.0;
const RUN_SECONDS: u32 = 15;

#[derive(Clone, Copy)]
enum Leaf {
    SeesIntruder,
    RemembersIntruder,
    SetIntent(Intent),
}

fn create_guard_behavior() -> Behavior<Leaf> {
    Select(vec![
        Sequence(vec![Action(Leaf::SeesIntruder), Action(Leaf::SetIntent(Intent::Attack))]),
        Sequence(vec![Action(Leaf::RemembersIntruder), Action(Leaf::SetIntent(Intent::Search))]),
        Action(Leaf::SetIntent(Intent::Go(HOME_POSITION))),
    ])
}

/// Evaluates `tree` from its root, and returns the intent that it selects for `guard`.
fn select_intent(tree: &mut BT<Leaf, ()>, guard: Actor) -> Intent {
    let is_guarded = |position: Point| position.is_within(GUARD_RADIUS, HOME_POSITION);
    let mut intent = Intent::Wait;
    tree.reset_bt();
    tree.tick(&bonsai_bt::Event::from(UpdateArgs { dt: TICK_SECONDS }), &mut |leaf, _| {
        let succeeded = match *leaf.action {
            Leaf::SeesIntruder => {
                guard.perception.threats.iter().any(|threat| is_guarded(threat.at))
            }
            Leaf::RemembersIntruder => {
                guard.memory.lead().is_some_and(|estimate| is_guarded(estimate.at))
            }
            Leaf::SetIntent(selected) => {
                intent = selected;
                true
            }
        };
        let status = if succeeded { bonsai_bt::Success } else { bonsai_bt::Failure };
        let remaining_seconds = 0.0;
        (status, remaining_seconds)
    });
    intent
}

#[derive(Debug, Default, PartialEq)]
struct GuardReport {
    hit_count: usize,
    max_x: i32,
    ended_at_home: bool,
}

fn run_game(level: &Level, frame_rate: u32) -> anyhow::Result<GuardReport> {
    let mut sim = level.start();
    let guard_id = sim.id("hound1").context("the level has no actor `hound1`")?;
    let mut tree = BT::new(create_guard_behavior(), ());
    let mut pacer = Pacer::default();
    let mut report = GuardReport::default();

    for _ in 0..RUN_SECONDS * frame_rate {
        for _ in 0..pacer.ticks_for(Duration::from_secs(1) / frame_rate) {
            let guard = sim.actor(guard_id).context("the guard died")?;
            report.max_x = report.max_x.max(guard.body.at.x);
            let intent = select_intent(&mut tree, guard);
            sim.order(guard_id, Order::Intend(intent));
            sim.tick();

            for event in sim.events() {
                if let SimEvent::Actor(_, ActorEvent::Hit { .. }) = event {
                    report.hit_count += 1;
                }
            }
        }
    }

    let guard = sim.actor(guard_id).context("the guard died")?;
    report.ended_at_home = guard.body.at.is_within(HOME_TOLERANCE, HOME_POSITION);
    Ok(report)
}

fn main() -> anyhow::Result<()> {
    let level = Level::parse("yard", LEVEL)?;
    let expected = run_game(&level, 60)?;
    for frame_rate in [30, 60, 144] {
        let report = run_game(&level, frame_rate)?;
        let GuardReport { hit_count, max_x, ended_at_home } = report;
        println!("{frame_rate} fps: {hit_count} hits, max x {max_x}, at home: {ended_at_home}");
        ensure!(report == expected, "expected the result at 60 fps, {expected:?}");
        ensure!(hit_count > 0, "the guard never hit the player");
        ensure!(max_x < MAX_GUARD_X, "the guard reached x = {max_x}; the limit is {MAX_GUARD_X}");
        ensure!(ended_at_home, "the guard did not return to {HOME_POSITION}");
    }
    Ok(())
}
