//! Checks that each type of expectation fails on the correct tick, with a descriptive message.

use quarry2d::base::Ticks;
use quarry2d::scenario::Run;

use crate::support::parse_level;

/// A player jumps on ticks 1 and 61. The text ends inside an `expect` entry for that player.
const LEVEL_PREFIX: &str = "ticks = 100
    terrain = { scale = 40, map = '#' }
    actor = [{ id = 'p', kind = 'player', at = [20, 0] }]
    event = [
        { tick = 1, actor = 'p', input.jump = true },
        { tick = 60, actor = 'p', input = {} },
        { tick = 61, actor = 'p', input.jump = true },
    ]
    [[expect]]
    actor = 'p'";

/// Asserts that the `expectation` keys fail once, on `tick`, and that the failure's `expected` and
/// `actual` fields contain the given texts.
#[track_caller]
fn assert_failure(expectation: &str, tick: u32, expected_text: &str, actual_text: &str) {
    let level = parse_level(&format!("{LEVEL_PREFIX}\n{expectation}"));
    let failures = Run::new(&level).finish();
    let [failure] = &failures[..] else { panic!("expected one failure, got {failures:?}") };
    assert_eq!(failure.tick, Ticks(tick));
    assert_eq!(failure.actor.as_deref(), Some("p"));
    assert!(failure.expected.contains(expected_text), "{failure}");
    assert!(failure.actual.contains(actual_text), "{failure}");
}

#[test]
fn event_expectations_report_failures() {
    assert_failure("event = 'jump'\ncount = 1", 61, "exactly 1 `jump`", "the count was 2");
    assert_failure("event = 'jump'\napart = 61", 61, "61 ticks apart", "two were 60 ticks apart");
    assert_failure("event = 'hit'\nuntil = 50", 50, "at least 1 `hit`", "the count was 0");
}

#[test]
fn condition_expectations_report_failures() {
    let always_airborne = "always = { grounded = false }\nuntil = 59";
    assert_failure(always_airborne, 40, "always to be in the air", "grounded");
    assert_failure("never = { at = [20, -28] }", 20, "never to be at [20, -28]", "at [20, -28]");
    assert_failure("ever = { facing = 'left' }", 100, "facing left", "facing right");
    assert_failure("finally = { health = 3 }", 100, "on 3 health", "on 100 health");
}
