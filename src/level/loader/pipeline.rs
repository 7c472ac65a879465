//! Runs the steps that convert TOML text to a [`Level`].

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;

use toml::Spanned;
use toml::de::DeTable;
use typed_arena::Arena;

use super::actors::SpawnTableBuilder;
use super::arenas::build_arena;
use super::difficulty::{DEFAULT_DIFFICULTY, apply_difficulty};
use super::expectations::build_expectations;
use super::inheritance::resolve_inheritance;
use super::references::{check_references, check_summons};
use super::script::{
    EventSchedule, add_event_actors, extend_event_schedule, find_late_event_warning,
};
use super::terrain::load_terrain;
use super::toml_reader::TomlReader;
use super::toml_tree::deserialize_table;
use super::triggers::{TriggerResolver, project_alarm_position};
use crate::base::{ActorId, Ticks};
use crate::level::error::{LevelError, LoadResult, SpannedError};
use crate::level::file_io::FileResolver;
use crate::level::loaded_level::Level;
use crate::level::schema::{LevelFile, RecordedTable, TerrainTable};
use crate::level::terrain_context::{LoadedTerrain, TerrainContext};
use crate::nav::Planner;
use crate::script::{Encounters, Outcome, Script, WinCondition};
use crate::sim::{Kind, Kinds, REVISION, Setup};
use crate::terrain::{Materials, TerrainBoundsError};

const DEFAULT_SEED: i64 = 1;
/// The default duration of a headless run: 10 seconds.
const DEFAULT_RUN_TICKS: Ticks = Ticks(600);

/// The merged and deserialized files of a level.
struct MergedLevel {
    /// Its `actors`, `events` and `expectations` hold only the first batch of each array.
    file: LevelFile,
    /// Whether the overrides changed the difficulty, which invalidates a recorded hash.
    is_difficulty_changed: bool,
}

/// Loads the level `text`, with `overrides` merged over it. `resolver` reads the files that it
/// references.
pub(super) fn load_level(
    path: &Path,
    text: &str,
    overrides: &str,
    resolver: FileResolver,
) -> Result<Level, LevelError> {
    let string_arena = Arena::new();
    let mut reader = TomlReader::new(&string_arena, resolver);
    parse_level_file(&mut reader, path, text, overrides)
        .and_then(|merged| build_level(merged, &reader, path, resolver))
        .map_err(|error| reader.source_map.resolve_error(error))
}

fn parse_level_file<'a>(
    reader: &mut TomlReader<'a>,
    path: &Path,
    text: &'a str,
    overrides: &'a str,
) -> LoadResult<MergedLevel> {
    let mut tree = reader.read_level(path, text)?;
    let own_difficulty = get_difficulty_name(&tree);
    reader.merge_file(&mut tree, Path::new("options"), overrides)?;
    let is_difficulty_changed = get_difficulty_name(&tree) != own_difficulty;
    resolve_inheritance(&mut tree, "kind", &mut reader.memory_budget)?;
    resolve_inheritance(&mut tree, "faction", &mut reader.memory_budget)?;
    check_references(&tree)?;
    let file = deserialize_table(tree, reader.source_map.get_start_span(path))?;
    Ok(MergedLevel { file, is_difficulty_changed })
}

fn get_difficulty_name(tree: &DeTable) -> String {
    let name = tree.get("difficulty").and_then(|node| node.get_ref().as_str());
    name.unwrap_or(DEFAULT_DIFFICULTY).into()
}

fn build_level(
    merged: MergedLevel,
    reader: &TomlReader,
    path: &Path,
    resolver: FileResolver,
) -> LoadResult<Level> {
    let MergedLevel { mut file, is_difficulty_changed } = merged;
    let source_map = &reader.source_map;
    let create_file_error =
        |cause: &str| SpannedError { span: source_map.get_start_span(path), cause: cause.into() };

    // Definitions.
    check_summons(&file.kinds)?;
    let mut rules = apply_difficulty(&mut file);
    let terrain_table =
        file.terrain.as_ref().ok_or_else(|| create_file_error("missing [terrain] table"))?;
    let material_count = file.materials.len();
    let materials =
        file.materials.into_iter().map(|(name, material)| (name.into_inner(), material)).collect();
    let materials = Materials::new(materials).ok_or_else(|| {
        create_file_error(&format!("material count {material_count} exceeds the limit of 255"))
    })?;
    let kinds: Kinds = file
        .kinds
        .into_iter()
        .map(|(name, kind)| Kind { name: name.into_inner(), ..kind })
        .collect();
    let seed = file.seed.unwrap_or(DEFAULT_SEED) as u64;

    // Terrain.
    check_map_size(terrain_table)?;
    let LoadedTerrain { terrain, markers, files: terrain_files, mut warnings } =
        load_terrain(&TerrainContext {
            table: terrain_table,
            materials: Arc::new(materials),
            kinds: &kinds,
            source_map,
            seed,
            resolver,
        })?;
    rules.alarms =
        file.alarms.iter().map(|alarm| project_alarm_position(alarm, &terrain)).collect();

    // Actors. Ids are assigned in this order. All actors are added before any name is resolved, so
    // that an event can refer to an actor that a later event or an arena spawns.
    let mut spawn_table = SpawnTableBuilder::new(&kinds, &terrain);
    for marker in &markers {
        spawn_table.add_marker_actors(marker)?;
    }
    reader.visit_batches("actor", &file.actors, |actors| {
        for actor in actors {
            spawn_table.add_initial_actors(actor)?;
        }
        Ok(())
    })?;
    let initial_actor_count = spawn_table.spawns.len();
    let mut actors_by_batch = VecDeque::new();
    reader.visit_batches("event", &file.events, |events| {
        actors_by_batch.push_back(add_event_actors(events, &mut spawn_table)?);
        Ok(())
    })?;
    let mut arenas = Vec::new();
    for table in &file.arenas {
        arenas.push(build_arena(table, &mut spawn_table)?);
    }

    warnings.extend(spawn_table.goal_warning.take());

    // Events and triggers.
    let trigger_resolver = TriggerResolver::new(&spawn_table, &file.alarms)?;
    let run_ticks = file.ticks.map_or(DEFAULT_RUN_TICKS, |ticks| Ticks(ticks as u32));
    let mut schedule = EventSchedule::default();
    let mut has_winning_event = false;
    let mut late_event_warning = None;
    reader.visit_batches("event", &file.events, |events| {
        has_winning_event |= events.iter().any(|event| event.get_ref().end == Some(Outcome::Won));
        if late_event_warning.is_none() {
            late_event_warning = find_late_event_warning(events, run_ticks);
        }
        extend_event_schedule(
            &mut schedule,
            events,
            &actors_by_batch.pop_front().unwrap_or_default(),
            &spawn_table,
            &trigger_resolver,
            terrain.materials(),
        )
    })?;
    warnings.extend(schedule.tune_warning.take());
    if file.win_condition == WinCondition::Event && !has_winning_event {
        return Err(create_file_error("`win` is \"event\", but no event has `end = \"won\"`"));
    }
    for (arena, table) in arenas.iter_mut().zip(&file.arenas) {
        if let Some(when) = &table.get_ref().when {
            arena.start_condition = trigger_resolver.resolve_condition(when)?;
        }
    }
    let deferred_actors =
        (initial_actor_count as u32..spawn_table.spawns.len() as u32).map(ActorId);
    let encounters = Encounters::new(schedule.triggers, arenas, deferred_actors);

    // Settings of a headless run.
    // A recording may end before events that it copied from its source level.
    if file.recorded.is_none() {
        warnings.extend(late_event_warning);
    }
    let mut expectations = Vec::new();
    reader.visit_batches("expect", &file.expectations, |tables| {
        for table in tables {
            let line = source_map.get_line_number(table.span());
            expectations.extend(build_expectations(table, line, run_ticks, &spawn_table)?);
        }
        Ok(())
    })?;
    let recorded_hash = parse_final_hash(file.recorded.as_ref())?;

    let setup = Setup {
        seed,
        cast: spawn_table.spawns,
        terrain,
        kinds,
        rules,
        present: initial_actor_count,
        script: Script::new(schedule.timed_actions),
        encounters,
        win_condition: file.win_condition,
        planning_budget: file.planning_budget.map_or(Planner::DEFAULT_BUDGET, |steps| steps as u32),
    };
    Ok(Level {
        name: path.display().to_string(),
        files: source_map.iter_paths().map(Path::to_path_buf).chain(terrain_files).collect(),
        setup,
        ticks: run_ticks,
        autopilot: file.autopilot,
        expectations,
        warnings: warnings.into_iter().map(|warning| source_map.resolve_error(warning)).collect(),
        final_hash: if is_difficulty_changed { None } else { recorded_hash },
        recorded_revision: file.recorded.map(|recorded| recorded.revision),
        source_texts: reader.merged_texts.iter().map(|&text| text.into()).collect(),
    })
}

/// Rejects a `terrain.map` with too many rows before any is allocated, because a short row takes
/// 30 times the memory of its text.
fn check_map_size(terrain_table: &Spanned<TerrainTable>) -> LoadResult<()> {
    let Some(map) = &terrain_table.get_ref().map else { return Ok(()) };
    let rows = map.get_ref().trim().lines();
    let row_count = rows.clone().count() as i64;
    if row_count == 0 || TerrainBoundsError::check_size(1, row_count).is_ok() {
        return Ok(());
    }
    let column_count = rows.map(|row| row.trim().chars().count()).max().unwrap_or(0) as i64;
    let scale = terrain_table.get_ref().scale.map_or(1, i64::from);
    TerrainBoundsError::check_size(column_count * scale, row_count * scale)
        .map_err(|error| SpannedError::new(map, error))
}

/// Returns the recorded hash, unless another revision of the simulation recorded it.
fn parse_final_hash(recorded: Option<&RecordedTable>) -> LoadResult<Option<u64>> {
    let Some(RecordedTable { revision: REVISION, hash, .. }) = recorded else {
        return Ok(None);
    };
    u64::from_str_radix(hash.get_ref(), 16).map(Some).map_err(|_| {
        let cause =
            format!("`recorded.hash` must be up to 16 hexadecimal digits, found \"{hash}\"");
        SpannedError::new(hash, cause)
    })
}
