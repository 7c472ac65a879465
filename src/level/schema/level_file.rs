//! The top-level keys of a level file and of an include file.

use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::IgnoredAny;
use toml::Spanned;

use super::actor::ActorTable;
use super::difficulty::DifficultyTable;
use super::encounter::{AlarmTable, ArenaTable};
use super::event::EventTable;
use super::expect::ExpectTable;
use super::spanned_string::SpannedString;
use super::terrain::TerrainTable;
use crate::base::validation::deserialize_optional_i32;
use crate::combat::{Faction, TokenType};
use crate::level::limits::MAX_TICK;
use crate::script::WinCondition;
use crate::sim::{Kind, Setup};
use crate::terrain::TerrainMaterial;

/// The value of the `format` key that this version reads and writes.
pub(crate) const FORMAT_VERSION: i64 = 1;

/// A level file, after includes, overrides and `extends` have been merged.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct LevelFile {
    // `format` and `include` are processed for each file before the merge.
    #[serde(default, rename = "format")]
    _format: IgnoredAny,
    #[serde(default, rename = "include")]
    _include: IgnoredAny,
    pub difficulty: Option<SpannedString>,
    #[serde(default)]
    pub difficulties: IndexMap<String, DifficultyTable>,
    #[serde(default, rename = "token")]
    pub tokens: IndexMap<String, TokenType>,
    #[serde(default, rename = "faction")]
    pub factions: IndexMap<String, Faction>,
    pub recorded: Option<RecordedTable>,
    pub seed: Option<i64>,
    #[serde(default, deserialize_with = "deserialize_optional_i32::<0, MAX_TICK, _>")]
    pub ticks: Option<i32>,
    #[serde(default, rename = "win")]
    pub win_condition: WinCondition,
    #[serde(default)]
    pub autopilot: bool,
    /// In physics steps per tick.
    #[serde(
        default,
        deserialize_with = "deserialize_optional_i32::<{ Setup::MIN_PLANNING_BUDGET }, { Setup::MAX_PLANNING_BUDGET }, _>"
    )]
    pub planning_budget: Option<i32>,
    pub terrain: Option<Spanned<TerrainTable>>,
    #[serde(default, rename = "material")]
    pub materials: IndexMap<SpannedString, TerrainMaterial>,
    #[serde(default, rename = "kind")]
    pub kinds: IndexMap<SpannedString, Kind>,
    #[serde(default, rename = "actor")]
    pub actors: Vec<Spanned<ActorTable>>,
    #[serde(default, rename = "event")]
    pub events: Vec<Spanned<EventTable>>,
    #[serde(default, rename = "alarm")]
    pub alarms: Vec<AlarmTable>,
    #[serde(default, rename = "arena")]
    pub arenas: Vec<Spanned<ArenaTable>>,
    #[serde(default, rename = "expect")]
    pub expectations: Vec<Spanned<ExpectTable>>,
}

/// The keys that an included file may contain. Their values are validated after the merge.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct IncludeFile {
    format: IgnoredAny,
    include: IgnoredAny,
    material: IgnoredAny,
    kind: IgnoredAny,
    faction: IgnoredAny,
    token: IgnoredAny,
    difficulties: IgnoredAny,
}

/// The `[recorded]` table of a recording.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RecordedTable {
    /// The simulation revision that made the recording.
    pub revision: u32,
    /// The state hash after the last tick, in hexadecimal.
    pub hash: SpannedString,
    /// Whether the file replaces the built-in bestiary. It is processed before the merge.
    #[serde(default, rename = "standalone")]
    _standalone: bool,
}
