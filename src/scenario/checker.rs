//! Evaluates a level's expectations tick by tick, and formats their failures.

use std::fmt;
use std::ops::RangeInclusive;

use serde::Serialize;

use crate::base::{ActorId, Point, Ticks};
use crate::level::{Assertion, Expectation, Predicate, TemporalOperator};
use crate::sim::{Actor, Sim, SimEvent};

/// An unmet expectation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Failure {
    /// The line of the expectation in the level file, counted from 1.
    pub line: usize,
    /// The tick on which the expectation failed.
    pub tick: Ticks,
    /// The name of the actor that the expectation applies to, or `None` if it applies to the level.
    pub actor: Option<String>,
    /// A description of the expected result.
    pub expected: String,
    /// A description of the actual result. Its JSON key is `happened`.
    #[serde(rename = "happened")]
    pub actual: String,
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "tick {}", self.tick.0)?;
        if let Some(name) = &self.actor {
            write!(formatter, ", actor `{name}`")?;
        }
        write!(formatter, ": expected {}, but {}", self.expected, self.actual)
    }
}

/// Tracks one expectation during a run, and keeps its first failure.
pub(super) struct Checker<'a> {
    expectation: &'a Expectation,
    /// The number of matching events, or of ticks on which all predicates held.
    match_count: u32,
    last_event_tick: Option<Ticks>,
    failure: Option<Failure>,
}

impl<'a> Checker<'a> {
    pub fn new(expectation: &'a Expectation) -> Self {
        Self { expectation, match_count: 0, last_event_tick: None, failure: None }
    }

    pub fn failure(&self) -> Option<&Failure> {
        self.failure.as_ref()
    }

    /// Checks the tick that `sim` has just simulated.
    pub fn check_tick(&mut self, sim: &Sim) {
        let expectation = self.expectation;
        if self.failure.is_some() || !expectation.ticks.contains(&sim.now()) {
            return;
        }
        if let Some(actual) = self.evaluate_assertion(sim) {
            self.failure = Some(Failure {
                line: expectation.line,
                tick: sim.now(),
                actor: expectation.actor.map(|id| sim.name(id).to_owned()),
                expected: describe_expectation(expectation, sim),
                actual,
            });
        }
    }

    /// Updates the counters, and describes the actual result if this tick violates the assertion.
    fn evaluate_assertion(&mut self, sim: &Sim) -> Option<String> {
        let expectation = self.expectation;
        let actor = expectation.actor.and_then(|id| sim.actor(id));
        let is_last_tick = sim.now() == *expectation.ticks.end();
        match &expectation.assertion {
            Assertion::EventCount { event: event_type, by: instigators, count, min_interval } => {
                let is_match = |event: &&SimEvent| {
                    event.event_type() == *event_type
                        && expectation.actor.is_none_or(|id| event.actor() == Some(id))
                        && instigators.as_ref().is_none_or(|ids| is_instigated_by(event, ids))
                };
                for _ in sim.events().iter().filter(is_match) {
                    self.match_count += 1;
                    if let Some(previous_tick) = self.last_event_tick.replace(sim.now()) {
                        let interval = sim.now().since(previous_tick);
                        if interval < *min_interval {
                            return Some(format!("two were {} ticks apart", interval.0));
                        }
                    }
                }
                let is_violated = self.match_count > *count.end()
                    || is_last_tick && self.match_count < *count.start();
                if !is_violated {
                    return None;
                }
                let mut actual = format!("the count was {}", self.match_count);
                if expectation.actor.is_some() {
                    actual += &format!(" and {}", describe_actor(actor, sim));
                }
                Some(actual)
            }
            Assertion::Condition(operator, predicates) => {
                let all_hold =
                    predicates.iter().all(|&predicate| evaluate_predicate(predicate, actor));
                self.match_count += u32::from(all_hold);
                let is_violated = match operator {
                    TemporalOperator::Always => !all_hold,
                    TemporalOperator::Never => all_hold,
                    TemporalOperator::Ever => is_last_tick && self.match_count == 0,
                    TemporalOperator::Finally => is_last_tick && !all_hold,
                };
                is_violated.then(|| describe_actor(actor, sim))
            }
        }
    }
}

fn is_instigated_by(event: &SimEvent, instigators: &[ActorId]) -> bool {
    event.by().is_some_and(|id| instigators.contains(&id))
}

/// `actor` is `None` if the actor is dead or has not spawned.
fn evaluate_predicate(predicate: Predicate, actor: Option<Actor>) -> bool {
    let Some(actor) = actor else { return predicate == Predicate::Alive(false) };
    match predicate {
        Predicate::Alive(alive) => alive,
        Predicate::At(position) => actor.body.at == position,
        Predicate::Inside(rect) => rect.contains(actor.body.at),
        Predicate::Grounded(grounded) => actor.body.grounded == grounded,
        Predicate::Still(still) => is_still(actor) == still,
        Predicate::Facing(facing) => *actor.facing == facing,
        Predicate::Health(health) => actor.health.0 == health,
        Predicate::State(state) => actor.decision.state == state,
        Predicate::Reason(reason) => actor.decision.reason == reason,
        Predicate::Reaction(reaction) => actor.condition.reaction() == Some(reaction),
        Predicate::Target(target) => actor.memory.target_id() == target,
    }
}

/// Returns whether the actor has no displacement, no velocity and no run input on this tick.
fn is_still(actor: Actor) -> bool {
    actor.moved.0 == Point::ZERO && actor.body.is_still() && actor.controls.run == 0
}

fn describe_expectation(expectation: &Expectation, sim: &Sim) -> String {
    let assertion = match &expectation.assertion {
        Assertion::EventCount { event, by: instigators, count, min_interval } => {
            let mut text = format!("{} `{}`", describe_count(count), get_serialized_name(event));
            for &id in instigators.iter().flatten() {
                text += &format!(" by `{}`", sim.name(id));
            }
            if min_interval.0 > 0 {
                text += &format!(", at least {} ticks apart,", min_interval.0);
            }
            text
        }
        Assertion::Condition(operator, predicates) => {
            let operator = format!("{operator:?}").to_lowercase();
            let predicates: Vec<_> =
                predicates.iter().map(|&predicate| describe_predicate(predicate, sim)).collect();
            format!("the actor {operator} to be {}", predicates.join(" and "))
        }
    };
    let ticks = &expectation.ticks;
    format!("{assertion} in ticks {} to {}", ticks.start().0, ticks.end().0)
}

fn describe_count(count: &RangeInclusive<u32>) -> String {
    match (*count.start(), *count.end()) {
        (_, 0) => "no".into(),
        (min, max) if min == max => format!("exactly {min}"),
        (min, u32::MAX) => format!("at least {min}"),
        (min, max) => format!("{min} to {max}"),
    }
}

fn describe_actor(actor: Option<Actor>, sim: &Sim) -> String {
    let Some(actor) = actor else { return "the actor was not in the world".into() };
    let mut predicates = vec![
        Predicate::At(actor.body.at),
        Predicate::Grounded(actor.body.grounded),
        Predicate::Still(is_still(actor)),
        Predicate::Facing(*actor.facing),
        Predicate::Health(actor.health.0),
        Predicate::State(actor.decision.state),
        Predicate::Reason(actor.decision.reason),
        Predicate::Target(actor.memory.target_id()),
    ];
    predicates.extend(actor.condition.reaction().map(Predicate::Reaction));
    let descriptions: Vec<_> =
        predicates.into_iter().map(|predicate| describe_predicate(predicate, sim)).collect();
    format!("the actor was {}", descriptions.join(", "))
}

fn describe_predicate(predicate: Predicate, sim: &Sim) -> String {
    match predicate {
        Predicate::Alive(true) => "alive".into(),
        Predicate::Alive(false) => "not alive".into(),
        Predicate::At(position) => format!("at {position}"),
        Predicate::Inside(rect) => format!("inside {rect}"),
        Predicate::Grounded(true) => "grounded".into(),
        Predicate::Grounded(false) => "in the air".into(),
        Predicate::Still(true) => "still".into(),
        Predicate::Still(false) => "moving".into(),
        Predicate::Facing(facing) => format!("facing {}", get_serialized_name(&facing)),
        Predicate::Health(health) => format!("on {health} health"),
        Predicate::State(state) => format!("in state `{}`", get_serialized_name(&state)),
        Predicate::Reason(reason) => format!("with reason `{}`", get_serialized_name(&reason)),
        Predicate::Reaction(reaction) => {
            format!("in hit reaction `{}`", get_serialized_name(&reaction))
        }
        Predicate::Target(Some(target)) => format!("targeting `{}`", sim.name(target)),
        Predicate::Target(None) => "without a target".into(),
    }
}

/// Returns the name that level files use for a unit variant.
fn get_serialized_name(variant: &impl Serialize) -> String {
    serde_json::json!(variant).as_str().unwrap_or_default().to_owned()
}
