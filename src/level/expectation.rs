//! The assertions that a level's `[[expect]]` tables declare. The `scenario` module checks them.

use std::ops::RangeInclusive;

use crate::base::{ActorId, AtomRect, Facing, Point, Ticks};
use crate::brain::{Reason, State};
use crate::combat::HitReaction;
use crate::sim::EventType;

/// An assertion about one actor, or about the whole level, over a range of ticks.
#[derive(Clone, Debug)]
pub struct Expectation {
    /// The 1-based line number of the `[[expect]]` table in the level file.
    pub line: usize,
    /// The actor to check. With `None`, the events of all actors are counted together.
    pub actor: Option<ActorId>,
    /// The ticks on which the assertion is evaluated. The first tick of a run is 1.
    pub ticks: RangeInclusive<Ticks>,
    /// The assertion to evaluate.
    pub assertion: Assertion,
}

/// The property that an [`Expectation`] checks.
#[derive(Clone, Debug)]
pub enum Assertion {
    /// The number of matching events is within a range.
    EventCount {
        /// The type of event to count.
        event: EventType,
        /// If set, only events that one of these actors caused are counted.
        by: Option<Vec<ActorId>>,
        /// The allowed number of matching events.
        count: RangeInclusive<u32>,
        /// The minimum number of ticks between consecutive matching events; 0 allows any interval.
        min_interval: Ticks,
    },
    /// The conjunction of the predicates holds on the ticks that the operator selects.
    Condition(TemporalOperator, Vec<Predicate>),
}

/// Selects the ticks of [`Expectation::ticks`] on which a condition must hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TemporalOperator {
    /// The condition holds on every tick.
    Always,
    /// The condition holds on no tick.
    Never,
    /// The condition holds on at least one tick.
    Ever,
    /// The condition holds on the last tick.
    Finally,
}

/// A test of an actor's state at the end of a tick. Only `Alive(false)` holds for an actor that is
/// not in the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Predicate {
    /// Tests whether the actor is in the world.
    Alive(bool),
    /// The actor's foot position equals this point, in atoms.
    At(Point),
    /// The actor's foot position is inside this rectangle, in atoms.
    Inside(AtomRect),
    /// Tests whether the actor stands on terrain or on a platform.
    Grounded(bool),
    /// Tests whether the actor neither moved nor had any movement input.
    Still(bool),
    /// The actor faces this direction.
    Facing(Facing),
    /// The actor has exactly this much health.
    Health(i32),
    /// The actor's decision state machine is in this state.
    State(State),
    /// The actor's decision state has this reason.
    Reason(Reason),
    /// The actor is in this hit reaction.
    Reaction(HitReaction),
    /// The actor targets this actor, or has no target if the value is `None`.
    Target(Option<ActorId>),
}
