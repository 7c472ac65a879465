//! Range checks, shared by values that are read from a file and values that are built in code.
//!
//! A value from a file is checked as it is read, so that the error has the value's position.

use std::ops::RangeInclusive;

use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::units::{Atoms, Fixed, TICKS_PER_SECOND, Ticks};

/// The limit of most durations: one hour.
pub const MAX_SECONDS: i32 = 3600;

/// The way in which a number violates its limit. Numbers are in the units of level files.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum LimitViolation {
    /// The value is NaN, or outside `min..=max`.
    #[error("{value} is outside the limit of {min} to {max}")]
    OutOfRange {
        /// The invalid value.
        value: f64,
        /// The least valid value.
        min: i32,
        /// The greatest valid value.
        max: i32,
    },
    /// The value has a fractional part, and must be an integer.
    #[error("{0} is not a whole number")]
    NotWholeNumber(f64),
}

/// The error for a value that violates the limit of its key.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("`{key}`: {violation}")]
#[non_exhaustive]
pub struct ValueError {
    /// The dotted key path, such as `kind.hound.movement.run_speed`.
    pub key: String,
    /// The value and its limit.
    pub violation: LimitViolation,
}

impl ValueError {
    pub(crate) fn new(key: &str, violation: LimitViolation) -> Self {
        Self { key: key.into(), violation }
    }

    /// Prepends `parent_key` to the key path.
    pub(crate) fn with_parent(self, parent_key: &str) -> Self {
        Self { key: format!("{parent_key}.{}", self.key), ..self }
    }
}

/// A stored number that a level file gives in atoms, seconds or atoms per second.
pub trait Quantity: Copy + PartialOrd {
    /// Whether the level file's value must be an integer.
    const IS_INTEGER: bool = false;
    /// Converts from the level file's unit.
    fn from_number(number: f64) -> Self;
    /// Converts to the level file's unit.
    fn to_number(self) -> f64;
}

impl Quantity for f64 {
    fn from_number(number: f64) -> Self {
        number
    }

    fn to_number(self) -> f64 {
        self
    }
}

impl Quantity for i32 {
    const IS_INTEGER: bool = true;

    fn from_number(number: f64) -> Self {
        number as Self
    }

    fn to_number(self) -> f64 {
        self.into()
    }
}

impl Quantity for Ticks {
    fn from_number(seconds: f64) -> Self {
        Self::from_seconds(seconds)
    }

    fn to_number(self) -> f64 {
        f64::from(self.0) / f64::from(TICKS_PER_SECOND)
    }
}

impl Quantity for Fixed {
    fn from_number(atoms_per_second: f64) -> Self {
        Self::from_atoms_per_second(atoms_per_second)
    }

    fn to_number(self) -> f64 {
        f64::from(self.0) * f64::from(TICKS_PER_SECOND) / f64::from(Self::ATOM.0)
    }
}

/// Checks that `value` is in `range`. The limits are converted to `T` and not the reverse, so a
/// value that was valid before rounding stays valid.
fn check_range<T: Quantity>(value: T, range: RangeInclusive<i32>) -> Result<(), LimitViolation> {
    let (min, max) = range.into_inner();
    if (T::from_number(min.into())..=T::from_number(max.into())).contains(&value) {
        Ok(())
    } else {
        Err(LimitViolation::OutOfRange { value: value.to_number(), min, max })
    }
}

/// Checks that the `value` of `key` is in `range`.
pub fn validate_value(
    key: &str,
    value: impl Quantity,
    range: RangeInclusive<i32>,
) -> Result<(), ValueError> {
    check_range(value, range).map_err(|violation| ValueError::new(key, violation))
}

/// Checks that `number` is in `range`, and converts it.
pub fn convert_number<T: Quantity>(
    number: f64,
    range: RangeInclusive<i32>,
) -> Result<T, LimitViolation> {
    check_range(number, range)?;
    if T::IS_INTEGER && number.fract() != 0.0 {
        return Err(LimitViolation::NotWholeNumber(number));
    }
    Ok(T::from_number(number))
}

/// Reads a number in `range`. A text format may write an integer as a float, such as `3.0`.
/// Integers in binary formats are not checked, since those hold saved state.
pub fn deserialize_quantity<'de, T: Quantity, D: Deserializer<'de>>(
    deserializer: D,
    range: RangeInclusive<i32>,
) -> Result<T, D::Error> {
    if T::IS_INTEGER && !deserializer.is_human_readable() {
        return Ok(T::from_number(i32::deserialize(deserializer)?.into()));
    }
    convert_number(f64::deserialize(deserializer)?, range).map_err(Error::custom)
}

/// Declares the range of each numeric field of a struct, in the units of level files.
///
/// It generates a module with one function for each field, for `#[serde(deserialize_with)]`, and a
/// `validate_limits` method that applies the same ranges to a value built in code. `as "key"` gives
/// a level key that differs from the field's name.
macro_rules! define_limits {
    (@key $field:ident) => { stringify!($field) };
    (@key $field:ident $key:literal) => { $key };
    (
        $type:ty, $visibility:vis mod $module:ident {
            $($field:ident $(as $key:literal)?: $range:expr,)*
        }
    ) => {
        $visibility mod $module {
            #[allow(unused_imports, reason = "only some ranges refer to constants")]
            use super::*;

            $(pub fn $field<'de, T, D>(deserializer: D) -> Result<T, D::Error>
            where
                T: $crate::base::validation::Quantity,
                D: serde::Deserializer<'de>,
            {
                $crate::base::validation::deserialize_quantity(deserializer, $range)
            })*
        }

        impl $type {
            /// Checks each numeric field against its range.
            pub(crate) fn validate_limits(&self) -> Result<(), $crate::base::ValueError> {
                $($crate::base::validation::validate_value(
                    define_limits!(@key $field $($key)?),
                    self.$field,
                    $range,
                )?;)*
                Ok(())
            }
        }
    };
}
pub(crate) use define_limits;

/// Converts `values` to an array of exactly `N` numbers, each in `range`.
/// `expected_format` describes the array in error messages, for example `"[x, y]"`.
pub fn validate_array<const N: usize>(
    values: &[i64],
    expected_format: &str,
    range: RangeInclusive<Atoms>,
) -> Result<[Atoms; N], String> {
    let Ok(array) = <[i64; N]>::try_from(values) else {
        return Err(format!("expected {expected_format}, found a list of length {}", values.len()));
    };
    for value in array {
        check_range(value as f64, range.clone()).map_err(|violation| violation.to_string())?;
    }
    Ok(array.map(|value| value as Atoms))
}

/// Reads an array and checks it with [`validate_array`]. Binary formats are not checked, since they
/// hold saved state, which may be outside `range`.
pub fn deserialize_array<'de, const N: usize, D: Deserializer<'de>>(
    deserializer: D,
    expected_format: &str,
    range: RangeInclusive<Atoms>,
) -> Result<[Atoms; N], D::Error>
where
    [Atoms; N]: Deserialize<'de>,
{
    if !deserializer.is_human_readable() {
        return Deserialize::deserialize(deserializer);
    }
    let values = Vec::deserialize(deserializer)?;
    validate_array(&values, expected_format, range).map_err(Error::custom)
}

/// Reads a number in `MIN..=MAX`, for a key that exists only in level files.
pub fn deserialize_f64<'de, const MIN: i32, const MAX: i32, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<f64, D::Error> {
    deserialize_quantity(deserializer, MIN..=MAX)
}

/// Reads an integer in `MIN..=MAX`, for a key that exists only in level files.
pub fn deserialize_i32<'de, const MIN: i32, const MAX: i32, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<i32, D::Error> {
    deserialize_quantity(deserializer, MIN..=MAX)
}

/// Reads an integer with [`deserialize_i32`], for an optional key.
pub fn deserialize_optional_i32<'de, const MIN: i32, const MAX: i32, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<i32>, D::Error> {
    deserialize_i32::<MIN, MAX, D>(deserializer).map(Some)
}

/// Reads a duration of 0 to [`MAX_SECONDS`] seconds, and converts it to ticks.
pub fn deserialize_seconds<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Ticks, D::Error> {
    deserialize_quantity(deserializer, 0..=MAX_SECONDS)
}
