//! Converts `[[arena]]` tables to arenas.

use toml::Spanned;

use super::actors::SpawnTableBuilder;
use crate::base::{ActorId, AtomRect, Point, Ticks};
use crate::level::error::{LoadResult, SpannedError};
use crate::level::schema::{ActorTable, ArenaTable, NameOrActor};
use crate::script::{Arena, MinionSlot, TriggerCondition};

/// Adds the arena's actors to `spawn_table`, and returns an arena that starts on the first tick.
/// The caller resolves `when` afterwards, because it may name actors that are added later.
pub(super) fn build_arena(
    spanned_table: &Spanned<ArenaTable>,
    spawn_table: &mut SpawnTableBuilder,
) -> LoadResult<Arena> {
    let table = spanned_table.get_ref();
    if table.waves.is_empty() {
        let cause = "an arena requires at least one entry in `waves`";
        return Err(SpannedError::new(spanned_table, cause));
    }
    let center = match (table.within, table.among.as_deref().and_then(compute_bounding_rect)) {
        (Some(area), None) | (None, Some(area)) => area.centre(),
        _ => {
            let cause = "an arena requires exactly one of `within` and a non-empty `among`";
            return Err(SpannedError::new(spanned_table, cause));
        }
    };

    let mut waves = Vec::new();
    for wave in &table.waves {
        let mut actors = add_arena_actors(table, &wave.captain, None, spawn_table)?;
        if actors.len() > 1 {
            let cause = format!(
                "`captain.count` is {}, but must be 1; list the other actors in `heavies`",
                actors.len()
            );
            return Err(SpannedError::new(&wave.captain, cause));
        }
        for heavy in &wave.heavies {
            actors.extend(add_arena_actors(table, heavy, None, spawn_table)?);
        }
        waves.push(actors);
    }

    let mut minions = Vec::new();
    if table.max_minions > 0 {
        for minion in &table.minions {
            for id in add_arena_actors(table, minion, Some(table.max_minions), spawn_table)? {
                let weapons = &spawn_table.get_kind(id).weapons;
                let is_melee_only = weapons.iter().all(|(_, weapon)| weapon.is_strike());
                minions.push(MinionSlot { id, is_melee: is_melee_only });
            }
        }
    }

    Ok(Arena {
        start_condition: TriggerCondition::Tick(Ticks(1)),
        center,
        waves,
        minions,
        max_minions: table.max_minions as usize,
        minion_interval: Ticks(table.minion_interval as u32),
        melee_interval: Ticks(table.melee_interval as u32),
    })
}

/// Adds the actors of one captain, heavy or minion entry. The entry's position and group default to
/// those of `arena`, and its count to `default_count`.
fn add_arena_actors(
    arena: &ArenaTable,
    entry: &Spanned<NameOrActor>,
    default_count: Option<i32>,
    spawn_table: &mut SpawnTableBuilder,
) -> LoadResult<Vec<ActorId>> {
    let mut actor = match entry.get_ref() {
        NameOrActor::Name(kind) => ActorTable::from_kind(Spanned::new(entry.span(), kind.clone())),
        NameOrActor::Actor(actor) => (**actor).clone(),
    };
    if !actor.has_position() {
        actor.within = arena.within;
        actor.among = arena.among.clone();
    }
    actor.group = actor.group.or_else(|| arena.group.clone());
    actor.count = actor.count.or(default_count);
    spawn_table.add_deferred_actors(&Spanned::new(entry.span(), actor))
}

fn compute_bounding_rect(points: &[Point]) -> Option<AtomRect> {
    points.iter().copied().map(AtomRect::from_atom).reduce(AtomRect::union)
}
