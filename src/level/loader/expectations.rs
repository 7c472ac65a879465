//! Converts `[[expect]]` tables to expectations.

use std::ops::RangeInclusive;

use toml::Spanned;

use super::actors::SpawnTableBuilder;
use crate::base::{ActorId, Ticks};
use crate::level::error::{LoadResult, SpannedError};
use crate::level::expectation::{Assertion, Expectation, Predicate, TemporalOperator};
use crate::level::schema::{ExpectTable, PredicateTable, SpannedString};

const FIRST_TICK: Ticks = Ticks(1);

/// Returns one expectation for each combination of an actor and an assertion in the table.
/// `line` is the table's line number, and `run_ticks` is the duration of a headless run.
pub(super) fn build_expectations(
    spanned_table: &Spanned<ExpectTable>,
    line: usize,
    run_ticks: Ticks,
    spawn_table: &SpawnTableBuilder,
) -> LoadResult<Vec<Expectation>> {
    let table = spanned_table.get_ref();
    let first_tick = table.first_tick.unwrap_or(FIRST_TICK).max(FIRST_TICK);
    let last_tick = table.last_tick.unwrap_or(run_ticks);
    if first_tick > last_tick || last_tick > run_ticks {
        let cause = format!(
            "`from` = {} and `until` = {} must be in order and within the run's {} ticks",
            first_tick.0, last_tick.0, run_ticks.0
        );
        return Err(SpannedError::new(spanned_table, cause));
    }

    let assertions = build_assertions(spanned_table, spawn_table)?;
    let actors = match &table.actor {
        Some(name) => spawn_table.resolve_actors(name)?.iter().copied().map(Some).collect(),
        None => vec![None],
    };
    // The list of instigators is cloned for each actor.
    if let Some(Assertion::EventCount { by: Some(instigators), .. }) = assertions.first() {
        spawn_table
            .count_references(instigators.len().saturating_mul(actors.len()), spanned_table)?;
    }

    let mut expectations = Vec::new();
    for actor in actors {
        for assertion in &assertions {
            expectations.push(Expectation {
                line,
                actor,
                ticks: first_tick..=last_tick,
                assertion: assertion.clone(),
            });
        }
    }
    Ok(expectations)
}

/// Returns the table's event count, if it has one, followed by its conditions.
fn build_assertions(
    spanned_table: &Spanned<ExpectTable>,
    spawn_table: &SpawnTableBuilder,
) -> LoadResult<Vec<Assertion>> {
    let table = spanned_table.get_ref();
    let mut assertions = Vec::from_iter(build_event_count(spanned_table, spawn_table)?);
    for (operator, predicate_table) in [
        (TemporalOperator::Always, &table.always),
        (TemporalOperator::Never, &table.never),
        (TemporalOperator::Ever, &table.ever),
        (TemporalOperator::Finally, &table.finally),
    ] {
        let Some(predicate_table) = predicate_table else { continue };
        let predicates = build_predicates(predicate_table, spawn_table)?;
        if predicates.is_empty() || table.actor.is_none() {
            let cause = "`always`, `never`, `ever` and `finally` require `actor` and at least one \
                         predicate";
            return Err(SpannedError::new(spanned_table, cause));
        }
        assertions.push(Assertion::Condition(operator, predicates));
    }
    if assertions.is_empty() {
        let cause =
            "the expectation has no assertion; set `event`, `always`, `never`, `ever` or `finally`";
        return Err(SpannedError::new(spanned_table, cause));
    }
    Ok(assertions)
}

fn build_event_count(
    spanned_table: &Spanned<ExpectTable>,
    spawn_table: &SpawnTableBuilder,
) -> LoadResult<Option<Assertion>> {
    let table = spanned_table.get_ref();
    let Some(event) = table.event else {
        let has_event_keys = table.instigator.is_some()
            || table.min_interval.is_some()
            || table.count.is_some()
            || table.min_count.is_some()
            || table.max_count.is_some();
        if has_event_keys {
            let cause = "missing key `event`, which `by`, `apart`, `count`, `at_least` and \
                         `at_most` require";
            return Err(SpannedError::new(spanned_table, cause));
        }
        return Ok(None);
    };
    let count =
        build_count_range(table).map_err(|cause| SpannedError::new(spanned_table, cause))?;
    let instigators = match &table.instigator {
        Some(_) if !event.has_instigator() => {
            let cause = "`by` applies only to `hit`, `death`, `finished` and `rule` events; use \
                         `actor`";
            return Err(SpannedError::new(spanned_table, cause));
        }
        Some(name) => Some(spawn_table.resolve_actors(name)?.to_vec()),
        None => None,
    };
    let min_interval = table.min_interval.unwrap_or_default();
    Ok(Some(Assertion::EventCount { event, by: instigators, count, min_interval }))
}

/// Returns the allowed number of events. The default is at least one.
fn build_count_range(table: &ExpectTable) -> Result<RangeInclusive<u32>, String> {
    match (table.count, table.min_count, table.max_count) {
        (None, None, None) => Ok(1..=u32::MAX),
        (Some(count), None, None) => Ok(count..=count),
        (Some(_), _, _) => Err("`count` cannot be combined with `at_least` or `at_most`".into()),
        (None, Some(min), Some(max)) if min > max => {
            Err(format!("`at_least` = {min} is greater than `at_most` = {max}"))
        }
        (None, min, max) => Ok(min.unwrap_or(0)..=max.unwrap_or(u32::MAX)),
    }
}

fn build_predicates(
    table: &PredicateTable,
    spawn_table: &SpawnTableBuilder,
) -> LoadResult<Vec<Predicate>> {
    let target_predicate = match &table.target {
        Some(name) => Some(Predicate::Target(resolve_target(name, spawn_table)?)),
        None => None,
    };
    let predicates = [
        table.alive.map(Predicate::Alive),
        table.position.map(Predicate::At),
        table.inside.map(Predicate::Inside),
        table.grounded.map(Predicate::Grounded),
        table.still.map(Predicate::Still),
        table.facing.map(Predicate::Facing),
        table.health.map(Predicate::Health),
        table.state.map(Predicate::State),
        table.reason.map(Predicate::Reason),
        table.reaction.map(Predicate::Reaction),
        target_predicate,
    ];
    Ok(predicates.into_iter().flatten().collect())
}

/// Resolves a `target` key. `"none"` means no target, unless an actor or a group has that name.
fn resolve_target(
    name: &SpannedString,
    spawn_table: &SpawnTableBuilder,
) -> LoadResult<Option<ActorId>> {
    if name.get_ref().eq_ignore_ascii_case("none") && !spawn_table.contains_name(name.get_ref()) {
        return Ok(None);
    }
    match spawn_table.resolve_actors(name)? {
        &[actor] => Ok(Some(actor)),
        members => {
            let cause = format!(
                "`target` must name one actor, but `{name}` is a group of {}",
                members.len()
            );
            Err(SpannedError::new(name, cause))
        }
    }
}
