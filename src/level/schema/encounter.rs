//! The `when`, `[[alarm]]` and `[[arena]]` tables.

use serde::Deserialize;
use toml::Spanned;

use super::actor::NameOrActor;
use super::spanned_string::SpannedString;
use crate::base::validation::{deserialize_f64, deserialize_i32, deserialize_optional_i32};
use crate::base::{AtomRect, Point};
use crate::level::limits::MAX_TICK;

/// The `when` table of an event or an arena. It must set exactly one condition, where `hurt` and
/// `below` count as one.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct TriggerTable {
    #[serde(default, deserialize_with = "deserialize_optional_i32::<1, MAX_TICK, _>")]
    pub tick: Option<i32>,
    pub enters: Option<AtomRect>,
    pub alarm: Option<SpannedString>,
    pub hurt: Option<SpannedString>,
    pub below: Option<HealthFraction>,
    pub dead: Option<SpannedString>,
}

/// A fraction of full health, from 0 to 1.
#[derive(Deserialize)]
pub(crate) struct HealthFraction(#[serde(deserialize_with = "deserialize_f64::<0, 1, _>")] pub f64);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct AlarmTable {
    pub id: Option<SpannedString>,
    #[serde(rename = "at")]
    pub position: Point,
}

/// `group`, `within` and `among` are the defaults for the arena's actors.
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ArenaTable {
    pub group: Option<SpannedString>,
    pub when: Option<Spanned<TriggerTable>>,
    pub within: Option<AtomRect>,
    pub among: Option<Vec<Point>>,
    pub waves: Vec<WaveTable>,
    pub minions: Vec<Spanned<NameOrActor>>,
    /// The maximum number of minions that are alive at once.
    #[serde(rename = "cap", deserialize_with = "deserialize_i32::<0, 10_000, _>")]
    pub max_minions: i32,
    /// The minimum number of ticks between two minion spawns.
    #[serde(rename = "every", deserialize_with = "deserialize_i32::<1, MAX_TICK, _>")]
    pub minion_interval: i32,
    /// The minimum number of ticks between two spawns of melee-only minions.
    #[serde(rename = "melee_gap", deserialize_with = "deserialize_i32::<0, MAX_TICK, _>")]
    pub melee_interval: i32,
}

impl Default for ArenaTable {
    fn default() -> Self {
        Self {
            group: None,
            when: None,
            within: None,
            among: None,
            waves: Vec::new(),
            minions: Vec::new(),
            max_minions: 4,
            minion_interval: 90,
            melee_interval: 180,
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct WaveTable {
    pub captain: Spanned<NameOrActor>,
    #[serde(default)]
    pub heavies: Vec<Spanned<NameOrActor>>,
}
