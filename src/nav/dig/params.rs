//! The properties of a digging tool that navigation needs.

use serde::{Deserialize, Serialize};

use crate::base::{AtomRect, Atoms, Point, Ticks, WeaponId};

/// The digging ability of a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DigParams {
    /// The weapon to fire. Each use clears a passage from the foot position along the aim vector.
    pub weapon: WeaponId,
    /// The highest material hardness that the weapon removes, from 0 to 255.
    #[serde(rename = "digs")]
    pub max_hardness: u8,
    /// The maximum horizontal and vertical length of one dig action, in atoms. Each is clamped to
    /// between 1 and 10,000.
    #[serde(rename = "reach")]
    pub range: Point,
    /// The time from one dig action to the next, in ticks. It is clamped to one hour.
    #[serde(rename = "time")]
    pub interval: Ticks,
}

impl DigParams {
    /// Clamps `range` and `interval`, so that the search neither divides by zero nor overflows.
    pub(super) fn clamp_to_limits(self) -> Self {
        const MAX_RANGE: Atoms = 10_000;
        let max_interval = Ticks::from_seconds(3600.0);
        Self {
            range: AtomRect::new(1, 1, MAX_RANGE, MAX_RANGE).clamp_point(self.range),
            interval: self.interval.min(max_interval),
            ..self
        }
    }
}
