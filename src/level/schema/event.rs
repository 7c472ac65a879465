//! The `[[event]]` table and its nested tables.

use serde::Deserialize;
use toml::Spanned;

use super::actor::OneOrMoreActors;
use super::encounter::TriggerTable;
use super::spanned_string::SpannedString;
use crate::base::validation::{deserialize_i32, deserialize_optional_i32};
use crate::base::{AtomRect, Atoms, Facing, Point};
use crate::combat::MAX_NOISE_RANGE;
use crate::level::limits::MAX_TICK;
use crate::nav::Method;
use crate::script::{Outcome, Parameter, Setting};

/// A fractional `aim` is scaled so that its larger component has this magnitude before it is
/// truncated to integers.
const FRACTIONAL_AIM_MAGNITUDE: f64 = 10_000.0;

/// Exactly one of `tick` and `when` must be set, and at least one action.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct EventTable {
    #[serde(default, deserialize_with = "deserialize_optional_i32::<1, MAX_TICK, _>")]
    pub tick: Option<i32>,
    pub when: Option<Spanned<TriggerTable>>,
    /// In ticks, counted from `tick` or from the tick on which `when` holds.
    #[serde(default, deserialize_with = "deserialize_i32::<0, MAX_TICK, _>")]
    pub delay: i32,
    /// The area in which doors are removed.
    pub open: Option<AtomRect>,
    pub end: Option<Outcome>,
    #[serde(default)]
    pub hunt: bool,
    pub carve: Option<Spanned<AreaTable>>,
    pub fill: Option<Spanned<AreaTable>>,
    pub spawn: Option<Spanned<OneOrMoreActors>>,
    pub add: Option<AddTable>,
    pub tune: Option<TuneTable>,
    /// The actor or group that `hunt` and the keys below apply to. `"#N"` is the actor with id N.
    pub actor: Option<SpannedString>,
    pub teleport: Option<Point>,
    pub goal: Option<Point>,
    pub input: Option<InputTable>,
    /// The range of a noise that the actor emits.
    #[serde(default, deserialize_with = "deserialize_optional_i32::<0, MAX_NOISE_RANGE, _>")]
    pub noise: Option<Atoms>,
    #[serde(default)]
    pub release: bool,
    #[serde(default)]
    pub remove: bool,
}

/// An actor that, unlike one in `spawn`, is assigned its id only when the event runs.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct AddTable {
    pub kind: SpannedString,
    #[serde(rename = "at")]
    pub position: Point,
    #[serde(default)]
    pub facing: Facing,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct TuneTable {
    pub kind: SpannedString,
    #[serde(rename = "set")]
    pub setting: Spanned<SettingValue>,
}

/// The value of `tune.set`. The loader checks its range.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum SettingValue {
    RunSpeed(f64),
    JumpHeight(f64),
    AirJumps(f64),
    Sight(f64),
    Cone(f64),
    Navigator(Method),
}

impl From<SettingValue> for Setting {
    fn from(value: SettingValue) -> Self {
        match value {
            SettingValue::RunSpeed(speed) => Self::Number(Parameter::RunSpeed, speed),
            SettingValue::JumpHeight(height) => Self::Number(Parameter::JumpHeight, height),
            SettingValue::AirJumps(count) => Self::Number(Parameter::AirJumps, count),
            SettingValue::Sight(range) => Self::Number(Parameter::Sight, range),
            SettingValue::Cone(degrees) => Self::Number(Parameter::Cone, degrees),
            SettingValue::Navigator(method) => Self::Navigator(method),
        }
    }
}

/// The circle or rectangle of a `carve` or `fill` event.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct AreaTable {
    #[serde(rename = "at")]
    pub center: Option<Point>,
    #[serde(default, deserialize_with = "deserialize_optional_i32::<0, { Point::LIMIT }, _>")]
    pub radius: Option<Atoms>,
    pub rect: Option<AtomRect>,
    pub material: Option<SpannedString>,
}

/// The controls that an `input` event holds.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct InputTable {
    #[serde(rename = "move", deserialize_with = "deserialize_i32::<-1, 1, _>")]
    pub run: i32,
    pub jump: bool,
    #[serde(deserialize_with = "deserialize_i32::<-1, 1, _>")]
    pub climb: i32,
    pub aim: AimValue,
    pub fire: Option<Spanned<FireValue>>,
}

/// The value of `input.aim`: a direction whose components may be written as fractions.
#[derive(Default, Deserialize)]
#[serde(try_from = "Vec<f64>")]
pub(crate) struct AimValue(pub Point);

impl TryFrom<Vec<f64>> for AimValue {
    type Error = String;

    fn try_from(components: Vec<f64>) -> Result<Self, String> {
        if let Some(component) = components.iter().find(|component| !component.is_finite()) {
            return Err(format!("expected a finite number, found {component}"));
        }
        let scale = if components.iter().all(|component| component.fract() == 0.0) {
            1.0
        } else {
            let max_magnitude = components.iter().copied().map(f64::abs).fold(0.0, f64::max);
            FRACTIONAL_AIM_MAGNITUDE / max_magnitude
        };
        let integers: Vec<_> =
            components.iter().map(|component| (component * scale) as i64).collect();
        Point::try_from(integers).map(Self)
    }
}

/// The value of `input.fire`.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a weapon name, or true for the first weapon")]
pub(crate) enum FireValue {
    FirstWeapon(bool),
    WeaponName(String),
}
