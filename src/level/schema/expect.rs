//! The `[[expect]]` table.

use serde::Deserialize;

use super::spanned_string::SpannedString;
use crate::base::{AtomRect, Facing, Point, Ticks};
use crate::brain::{Reason, State};
use crate::combat::HitReaction;
use crate::sim::EventType;

/// Declares an event count, conditions on an actor's state, or both.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ExpectTable {
    pub actor: Option<SpannedString>,
    #[serde(rename = "from")]
    pub first_tick: Option<Ticks>,
    #[serde(rename = "until")]
    pub last_tick: Option<Ticks>,
    pub event: Option<EventType>,
    /// The actor or group that must have caused the event.
    #[serde(rename = "by")]
    pub instigator: Option<SpannedString>,
    pub count: Option<u32>,
    #[serde(rename = "at_least")]
    pub min_count: Option<u32>,
    #[serde(rename = "at_most")]
    pub max_count: Option<u32>,
    #[serde(rename = "apart")]
    pub min_interval: Option<Ticks>,
    pub always: Option<PredicateTable>,
    pub never: Option<PredicateTable>,
    pub ever: Option<PredicateTable>,
    pub finally: Option<PredicateTable>,
}

/// A conjunction of predicates, with one optional key for each variant of
/// [`Predicate`](crate::level::Predicate).
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PredicateTable {
    pub alive: Option<bool>,
    #[serde(rename = "at")]
    pub position: Option<Point>,
    pub inside: Option<AtomRect>,
    pub grounded: Option<bool>,
    pub still: Option<bool>,
    pub facing: Option<Facing>,
    pub health: Option<i32>,
    pub state: Option<State>,
    pub reason: Option<Reason>,
    pub reaction: Option<HitReaction>,
    pub target: Option<SpannedString>,
}
