//! The attack range of a weapon, and the limit on its noise range.

use serde::{Deserialize, Deserializer, Serialize};

use crate::base::validation::{deserialize_array, validate_value};
use crate::base::{AtomRect, Atoms, Point, ValueError};

/// The maximum range of any noise.
pub(crate) const MAX_NOISE_RANGE: Atoms = 10_000;
/// The maximum range of a weapon on each axis.
const MAX_WEAPON_RANGE: Atoms = 10_000;

/// The half extents of the box in which a weapon can attack, centred on the attacker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(into = "[Atoms; 2]")]
pub struct WeaponRange {
    /// The range to the left and right: 0 to 10,000 atoms.
    pub x: Atoms,
    /// The range upward and downward: 0 to 10,000 atoms.
    pub y: Atoms,
}

impl WeaponRange {
    pub(super) fn validate(self) -> Result<(), ValueError> {
        validate_value("range", self.x, 0..=MAX_WEAPON_RANGE)?;
        validate_value("range", self.y, 0..=MAX_WEAPON_RANGE)
    }

    /// Returns the atoms in range of an attacker that covers `attacker_rect`, including that rect.
    pub fn compute_bounds(self, attacker_rect: AtomRect) -> AtomRect {
        // An even size has two centre atoms. Measuring from both keeps the range symmetric.
        let last_centre = attacker_rect.centre();
        let first_centre =
            last_centre - Point::new(1 - attacker_rect.width() % 2, 1 - attacker_rect.height() % 2);
        AtomRect::between(first_centre, last_centre).grown(self.x, self.y).union(attacker_rect)
    }
}

impl<'de> Deserialize<'de> for WeaponRange {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let [x, y] =
            deserialize_array(deserializer, "[horizontal, vertical]", 0..=MAX_WEAPON_RANGE)?;
        Ok(Self { x, y })
    }
}

impl From<WeaponRange> for [Atoms; 2] {
    fn from(range: WeaponRange) -> Self {
        [range.x, range.y]
    }
}
