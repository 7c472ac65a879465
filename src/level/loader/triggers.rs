//! Converts `when` tables to trigger conditions, and `[[alarm]]` tables to alarm points.

use indexmap::IndexMap;
use toml::Spanned;

use super::actors::SpawnTableBuilder;
use crate::base::{Point, Ticks};
use crate::level::error::{LoadResult, SpannedError};
use crate::level::schema::{AlarmTable, SpannedString, TriggerTable};
use crate::script::TriggerCondition;
use crate::sim::Kind;
use crate::terrain::Terrain;

/// The value of `when.alarm` that matches every alarm point, unless one has it as its id.
const ANY_ALARM: &str = "any";

/// Projects an alarm point onto the ground, for a collider of the default size.
pub(super) fn project_alarm_position(alarm: &AlarmTable, terrain: &Terrain) -> Point {
    terrain.space(Kind::default().size).project_goal(alarm.position).unwrap_or(alarm.position)
}

/// Resolves the names of actors, groups and alarm points in `when` tables.
pub(super) struct TriggerResolver<'a> {
    spawn_table: &'a SpawnTableBuilder<'a>,
    /// The index of each alarm point that has an id.
    alarm_indices: IndexMap<&'a str, usize>,
    has_alarms: bool,
}

impl<'a> TriggerResolver<'a> {
    /// Fails if two alarm points have the same id.
    pub fn new(
        spawn_table: &'a SpawnTableBuilder<'a>,
        alarms: &'a [AlarmTable],
    ) -> LoadResult<Self> {
        let mut alarm_indices = IndexMap::new();
        for (index, alarm) in alarms.iter().enumerate() {
            let Some(id) = &alarm.id else { continue };
            let previous_index = alarm_indices.insert(id.get_ref().as_str(), index);
            if previous_index.is_some() {
                return Err(SpannedError::duplicate_name(id));
            }
        }
        Ok(Self { spawn_table, alarm_indices, has_alarms: !alarms.is_empty() })
    }

    pub fn resolve_condition(&self, table: &Spanned<TriggerTable>) -> LoadResult<TriggerCondition> {
        let TriggerTable { tick, enters, alarm, hurt, below, dead } = table.get_ref();
        match (tick, enters, alarm, hurt, below, dead) {
            (Some(tick), None, None, None, None, None) => {
                Ok(TriggerCondition::Tick(Ticks(*tick as u32)))
            }
            (None, Some(area), None, None, None, None) => Ok(TriggerCondition::PlayerEnters(*area)),
            (None, None, Some(id), None, None, None) => {
                Ok(TriggerCondition::Alarm(self.resolve_alarm(id)?))
            }
            (None, None, None, Some(name), Some(health_fraction), None) => {
                let actors = self.spawn_table.resolve_actors(name)?;
                Ok(TriggerCondition::HealthBelow(actors.into(), health_fraction.0))
            }
            (None, None, None, None, None, Some(name)) => {
                Ok(TriggerCondition::AllDead(self.spawn_table.resolve_actors(name)?.into()))
            }
            _ => Err(SpannedError::new(
                table,
                "`when` requires exactly one of `tick`, `enters`, `alarm`, `dead`, and `hurt` with \
                 `below`",
            )),
        }
    }

    /// Returns the index of the alarm point, or `None` for [`ANY_ALARM`].
    fn resolve_alarm(&self, id: &SpannedString) -> LoadResult<Option<usize>> {
        if !self.has_alarms {
            let cause = format!("`when.alarm` is \"{id}\", but the level has no [[alarm]] table");
            return Err(SpannedError::new(id, cause));
        }
        if let Some(&index) = self.alarm_indices.get(id.get_ref().as_str()) {
            return Ok(Some(index));
        }
        if id.get_ref().eq_ignore_ascii_case(ANY_ALARM) {
            return Ok(None);
        }
        let valid_names = self.alarm_indices.keys().copied().chain([ANY_ALARM]);
        Err(SpannedError::unknown_name("alarm", id, valid_names))
    }
}
