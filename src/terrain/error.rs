//! The size limits of a terrain, and the error for bounds that exceed them.

use crate::base::{AtomRect, Atoms, Point};

/// The maximum width and height of a terrain.
pub(super) const MAX_SIDE_LENGTH: Atoms = 65_536;
/// The maximum number of atoms in a terrain.
pub(super) const MAX_ATOM_COUNT: i64 = 1 << 28;

/// The error for a terrain area that is empty or exceeds the limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TerrainBoundsError {
    /// The area, given as its width and height in atoms, is empty or exceeds
    /// [`Terrain::SIDE_LIMIT`](super::Terrain::SIDE_LIMIT) or
    /// [`Terrain::AREA_LIMIT`](super::Terrain::AREA_LIMIT).
    #[error(
        "{0} x {1} atoms is outside the limit of 1 to {MAX_SIDE_LENGTH} per side and {MAX_ATOM_COUNT} in total"
    )]
    InvalidSize(i64, i64),
    /// The area has a coordinate beyond ±[`Point::LIMIT`].
    #[error("{0} goes past the limit of {limit} atoms from the origin", limit = Point::LIMIT)]
    OutOfRange(AtomRect),
}

impl TerrainBoundsError {
    /// Checks a size in atoms against the limits. Call it before allocating for that size.
    pub(crate) fn check_size(width: i64, height: i64) -> Result<(), Self> {
        let side_range = 1..=i64::from(MAX_SIDE_LENGTH);
        let is_valid = side_range.contains(&width)
            && side_range.contains(&height)
            && width * height <= MAX_ATOM_COUNT;
        if is_valid { Ok(()) } else { Err(Self::InvalidSize(width, height)) }
    }

    /// Checks the size and the coordinates of `area` against the limits.
    pub(super) fn check_rect(area: AtomRect) -> Result<(), Self> {
        // `AtomRect::width` and `AtomRect::height` would wrap for extreme coordinates.
        let width = i64::from(area.right) - i64::from(area.left);
        let height = i64::from(area.bottom) - i64::from(area.top);
        Self::check_size(width, height)?;
        let is_inside_world = area.intersection(AtomRect::WORLD) == area;
        if is_inside_world { Ok(()) } else { Err(Self::OutOfRange(area)) }
    }
}
