//! Conversions from integer geometry to parry2d's floating-point types.

use parry2d::bounding_volume::Aabb;
use parry2d::math::Vector;

use crate::base::{AtomRect, Point};

/// The offset from an atom's top left corner to its centre, on each axis.
const HALF_ATOM: f32 = 0.5;

pub(super) fn to_vector(point: Point) -> Vector {
    Vector::new(point.x as f32, point.y as f32)
}

pub(super) fn to_aabb(rect: AtomRect) -> Aabb {
    let min = to_vector(Point::new(rect.left, rect.top));
    let max = to_vector(Point::new(rect.right, rect.bottom));
    Aabb::new(min, max)
}

pub(super) fn to_half_extents(rect: AtomRect) -> Vector {
    to_vector(Point::new(rect.width(), rect.height())) / 2.0
}

/// Returns the centre of `rect`, relative to the centre of the atom at `origin`.
///
/// The subtraction is done in integers, so large coordinates lose no precision.
pub(super) fn to_relative_centre(rect: AtomRect, origin: Point) -> Vector {
    to_vector(Point::new(rect.left, rect.top) - origin) + to_half_extents(rect) - HALF_ATOM
}
