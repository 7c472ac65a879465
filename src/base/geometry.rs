//! Integer points, box sizes, rectangles and facing directions.

use std::fmt;
use std::ops::{Add, RangeInclusive, Sub};

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

use super::units::Atoms;
use super::validation::{deserialize_array, validate_array};

/// The coordinates that a file may give.
const COORDINATE_RANGE: RangeInclusive<Atoms> = -Point::LIMIT..=Point::LIMIT;

/// A position or an offset, in atoms. Addition and subtraction wrap on overflow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(into = "[Atoms; 2]")]
pub struct Point {
    /// The column, which increases to the right.
    pub x: Atoms,
    /// The row, which increases downward.
    pub y: Atoms,
}

impl Point {
    /// The origin, or the zero offset.
    pub const ZERO: Self = Self::new(0, 0);
    /// The maximum magnitude of a coordinate. Larger coordinates are rejected in files, and clamped
    /// when a game passes them in.
    pub const LIMIT: Atoms = 1_000_000;

    /// Creates the point at column `x` and row `y`.
    pub const fn new(x: Atoms, y: Atoms) -> Self {
        Self { x, y }
    }

    /// Clamps both coordinates to ±[`Self::LIMIT`].
    #[inline]
    pub fn clamp_to_world(self) -> Self {
        AtomRect::WORLD.clamp_point(self)
    }

    /// Returns the squared Euclidean distance to `other`.
    pub fn distance_squared(self, other: Self) -> i64 {
        let offset = self - other;
        let dx = i64::from(offset.x);
        let dy = i64::from(offset.y);
        (dx * dx).wrapping_add(dy * dy)
    }

    /// Returns whether the Euclidean distance to `other` is at most `radius`.
    pub fn is_within(self, radius: Atoms, other: Self) -> bool {
        self.distance_squared(other) <= i64::from(radius).pow(2)
    }

    /// Returns the Chebyshev distance to `other`: the larger of the distances along x and along y.
    pub fn axis_distance(self, other: Self) -> Atoms {
        let offset = self - other;
        offset.x.wrapping_abs().max(offset.y.wrapping_abs())
    }
}

impl Add for Point {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self::new(self.x.wrapping_add(other.x), self.y.wrapping_add(other.y))
    }
}

impl Sub for Point {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self::new(self.x.wrapping_sub(other.x), self.y.wrapping_sub(other.y))
    }
}

impl fmt::Display for Point {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "[{}, {}]", self.x, self.y)
    }
}

impl TryFrom<Vec<i64>> for Point {
    type Error = String;
    fn try_from(coordinates: Vec<i64>) -> Result<Self, String> {
        let [x, y] = validate_array(&coordinates, "[x, y]", COORDINATE_RANGE)?;
        Ok(Self { x, y })
    }
}

impl<'de> Deserialize<'de> for Point {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let [x, y] = deserialize_array(deserializer, "[x, y]", COORDINATE_RANGE)?;
        Ok(Self { x, y })
    }
}

impl From<Point> for [Atoms; 2] {
    fn from(point: Point) -> Self {
        [point.x, point.y]
    }
}

/// The size of a body's box. Each side is from 1 to [`Size::LIMIT`] atoms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(into = "[Atoms; 2]")]
pub struct Size {
    width: Atoms,
    height: Atoms,
}

impl Size {
    /// The maximum width and height, equal to the side of a terrain chunk.
    pub const LIMIT: Atoms = 64;

    /// Creates a size, clamping `width` and `height` to the range 1 to [`Self::LIMIT`].
    pub fn new(width: Atoms, height: Atoms) -> Self {
        Self { width: width.clamp(1, Self::LIMIT), height: height.clamp(1, Self::LIMIT) }
    }

    /// Returns the number of columns.
    pub fn width(self) -> Atoms {
        self.width
    }

    /// Returns the number of rows.
    pub fn height(self) -> Atoms {
        self.height
    }

    /// Returns the atoms that a box of this size covers at `foot_position`.
    ///
    /// A foot position is the bottom centre of a box. Its row is the first row below the box, which
    /// for a standing body is the top row of the ground.
    pub fn at(self, foot_position: Point) -> AtomRect {
        let top_left = foot_position - Point::new(self.width / 2, self.height);
        AtomRect::new(top_left.x, top_left.y, self.width, self.height)
    }
}

impl<'de> Deserialize<'de> for Size {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let [width, height] = deserialize_array(deserializer, "[width, height]", 1..=Self::LIMIT)?;
        Ok(Self::new(width, height))
    }
}

impl From<Size> for [Atoms; 2] {
    fn from(size: Size) -> Self {
        [size.width, size.height]
    }
}

/// An axis-aligned rectangle of atoms. `right` and `bottom` are exclusive.
///
/// ```
/// use quarry2d::base::{AtomRect, Point};
///
/// let rect = AtomRect::new(10, 20, 4, 2);
/// assert!(rect.contains(Point::new(13, 21)));
/// assert!(!rect.contains(Point::new(rect.right, 21)));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(into = "[Atoms; 4]")]
pub struct AtomRect {
    /// The first column.
    pub left: Atoms,
    /// The first row.
    pub top: Atoms,
    /// One past the last column.
    pub right: Atoms,
    /// One past the last row.
    pub bottom: Atoms,
}

impl AtomRect {
    /// Every atom whose coordinates are within ±[`Point::LIMIT`].
    pub const WORLD: Self =
        Self::new(-Point::LIMIT, -Point::LIMIT, 2 * Point::LIMIT + 1, 2 * Point::LIMIT + 1);

    /// Creates a rectangle from its top-left atom and its size.
    pub const fn new(left: Atoms, top: Atoms, width: Atoms, height: Atoms) -> Self {
        Self { left, top, right: left.saturating_add(width), bottom: top.saturating_add(height) }
    }

    /// Creates the 1x1 rectangle that contains `atom`.
    pub const fn from_atom(atom: Point) -> Self {
        Self {
            left: atom.x,
            top: atom.y,
            right: atom.x.wrapping_add(1),
            bottom: atom.y.wrapping_add(1),
        }
    }

    /// Creates the smallest rectangle that contains the atoms `first` and `second`.
    #[inline]
    pub fn between(first: Point, second: Point) -> Self {
        Self::from_atom(first).union(Self::from_atom(second))
    }

    /// Returns the number of columns.
    pub fn width(self) -> Atoms {
        self.right.wrapping_sub(self.left)
    }

    /// Returns the number of rows.
    pub fn height(self) -> Atoms {
        self.bottom.wrapping_sub(self.top)
    }

    /// Returns whether the rectangle contains no atom.
    pub fn is_empty(self) -> bool {
        self.left >= self.right || self.top >= self.bottom
    }

    /// Returns the central atom. An even width or height rounds it right or down.
    pub fn centre(self) -> Point {
        Point::new(self.left, self.top) + Point::new(self.width() / 2, self.height() / 2)
    }

    /// Returns whether `point` is inside the rectangle.
    pub fn contains(self, point: Point) -> bool {
        (self.left..self.right).contains(&point.x) && (self.top..self.bottom).contains(&point.y)
    }

    /// Returns whether the two rectangles have an atom in common.
    pub fn overlaps(self, other: Self) -> bool {
        !self.intersection(other).is_empty()
    }

    /// Returns the atoms that are in both rectangles. The result may be [empty](Self::is_empty).
    pub fn intersection(self, other: Self) -> Self {
        Self {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        }
    }

    /// Returns the bounding rectangle of the two rectangles.
    pub fn union(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }

    /// Returns the rectangle expanded by `margin_x` on the left and right, and by `margin_y` on the
    /// top and bottom. A negative margin shrinks it.
    pub fn grown(self, margin_x: Atoms, margin_y: Atoms) -> Self {
        Self {
            left: self.left.saturating_sub(margin_x),
            top: self.top.saturating_sub(margin_y),
            right: self.right.saturating_add(margin_x),
            bottom: self.bottom.saturating_add(margin_y),
        }
    }

    /// Returns the rectangle moved by `offset`.
    pub fn translated(self, offset: Point) -> Self {
        let top_left = Point::new(self.left, self.top) + offset;
        Self::new(top_left.x, top_left.y, self.width(), self.height())
    }

    /// Returns the atom of the rectangle that is nearest to `point`.
    pub fn clamp_point(self, point: Point) -> Point {
        Point::new(
            point.x.min(self.right.wrapping_sub(1)).max(self.left),
            point.y.min(self.bottom.wrapping_sub(1)).max(self.top),
        )
    }

    /// Iterates over every atom in row-major order.
    pub fn points(self) -> impl Iterator<Item = Point> {
        (self.top..self.bottom)
            .flat_map(move |y| (self.left..self.right).map(move |x| Point::new(x, y)))
    }
}

impl fmt::Display for AtomRect {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "[{}, {}, {}, {}]", self.left, self.top, self.width(), self.height())
    }
}

impl<'de> Deserialize<'de> for AtomRect {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // Binary formats hold saved state, in which an empty rectangle is valid.
        let is_text_format = deserializer.is_human_readable();
        let [left, top, width, height] =
            deserialize_array(deserializer, "[left, top, width, height]", COORDINATE_RANGE)?;
        if is_text_format && (width < 1 || height < 1) {
            return Err(Error::custom(format!(
                "a rect's width and height must be at least 1, found {width} x {height}"
            )));
        }
        Ok(Self::new(left, top, width, height))
    }
}

impl From<AtomRect> for [Atoms; 4] {
    fn from(rect: AtomRect) -> Self {
        [rect.left, rect.top, rect.width(), rect.height()]
    }
}

/// The horizontal direction that an actor faces.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Facing {
    /// Toward lower x.
    Left,
    /// Toward higher x.
    #[default]
    Right,
}

impl Facing {
    /// Returns -1 for left and 1 for right.
    pub fn sign(self) -> i32 {
        match self {
            Self::Left => -1,
            Self::Right => 1,
        }
    }

    /// Returns the direction of the horizontal offset `dx`, or `self` if `dx` is zero.
    pub fn turn_toward(self, dx: i32) -> Self {
        match dx {
            ..0 => Self::Left,
            0 => self,
            1.. => Self::Right,
        }
    }
}
