//! A two-dimensional fixed-point vector.

use derive_more::AddAssign;
use serde::{Deserialize, Serialize};

use super::geometry::Point;
use super::units::Fixed;

/// A fixed-point vector: a velocity in atoms per tick, or the sub-atom part of a position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, AddAssign)]
pub struct FixedVec2 {
    /// The horizontal component. Positive is right.
    pub x: Fixed,
    /// The vertical component. Positive is down.
    pub y: Fixed,
}

impl FixedVec2 {
    /// Returns a vector of `length` that points along `direction`, or zero if `direction` is zero.
    pub(crate) fn from_direction(direction: Point, length: Fixed) -> Self {
        let x = f64::from(direction.x);
        let y = f64::from(direction.y);
        // A non-zero integer vector is at least 1 long, so the clamp only prevents division by zero.
        let scale = f64::from(length.0) / (x * x + y * y).sqrt().max(1.0);
        Self { x: Fixed((x * scale) as i32), y: Fixed((y * scale) as i32) }
    }
}
