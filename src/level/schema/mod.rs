//! The tables of a level file, as serde types. Field names are the keys that users write, and
//! `docs/levels.md` and `docs/encounters.md` describe each of them.

mod actor;
mod difficulty;
mod encounter;
mod event;
mod expect;
mod level_file;
mod spanned_string;
mod terrain;

pub(super) use actor::{ActorTable, NameOrActor, OneOrMoreActors, PatrolValue};
pub(super) use encounter::{AlarmTable, ArenaTable, TriggerTable};
pub(super) use event::{AreaTable, EventTable, FireValue, InputTable};
pub(super) use expect::{ExpectTable, PredicateTable};
pub(crate) use level_file::FORMAT_VERSION;
pub(super) use level_file::{IncludeFile, LevelFile, RecordedTable};
pub(super) use spanned_string::SpannedString;
pub(super) use terrain::{GeneratorConfig, TerrainStyle, TerrainTable};
