//! Descriptions of terrain edits: an area, a material and a filter.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::material::{MaterialId, TerrainMaterial};
use crate::base::{AtomRect, Atoms, Point};

/// The shape of an [`Edit`] or of a dynamic obstacle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Area {
    /// The atoms whose offset from the centre satisfies dx² + dy² ≤ radius².
    Circle {
        /// The central atom.
        at: Point,
        /// The radius in atoms. Zero covers one atom, and a negative radius covers none.
        radius: Atoms,
    },
    /// A rectangle of atoms.
    Rect(AtomRect),
}

impl Area {
    /// Returns the bounding rectangle.
    pub fn bounds(self) -> AtomRect {
        match self {
            Self::Circle { at: centre, radius } => {
                // A margin of -1 already gives an empty rectangle.
                let margin = radius.max(-1);
                AtomRect::from_atom(centre).grown(margin, margin)
            }
            Self::Rect(rect) => rect,
        }
    }

    /// Iterates in column-major order over the covered atoms in `clip`, which must be inside
    /// [`Self::bounds`].
    pub(super) fn iter_atoms_in(self, clip: AtomRect) -> impl Iterator<Item = Point> {
        (clip.left..clip.right).flat_map(move |x| {
            let rows = self.compute_row_range(x);
            (rows.start.max(clip.top)..rows.end.min(clip.bottom)).map(move |y| Point::new(x, y))
        })
    }

    /// Returns the rows covered in column `x`, which must be inside [`Self::bounds`].
    #[inline]
    pub(super) fn compute_row_range(self, x: Atoms) -> Range<Atoms> {
        match self {
            Self::Circle { at: centre, radius } => {
                let dx = f64::from(x) - f64::from(centre.x);
                let half_height = (f64::from(radius) * f64::from(radius) - dx * dx).sqrt() as Atoms;
                let top = centre.y.saturating_sub(half_height);
                let bottom = centre.y.saturating_add(half_height).saturating_add(1);
                top..bottom
            }
            Self::Rect(rect) => rect.top..rect.bottom,
        }
    }
}

/// Selects, by their current material, the atoms that an [`Edit`] may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum EditFilter {
    /// Every material that is not indestructible.
    Destructible,
    /// Solid, destructible materials whose hardness is at most this dig strength.
    Diggable(u8),
    /// Destructible materials that bodies treat as air: not solid, and not a platform, ladder,
    /// hazard, automatic door or falling material.
    Air,
    /// Doors, including locked ones.
    Doors,
}

impl EditFilter {
    /// Returns whether an atom of `material` may be changed.
    pub fn allows(self, material: &TerrainMaterial) -> bool {
        match self {
            Self::Destructible => !material.indestructible,
            Self::Diggable(dig_strength) => material.is_diggable_with(dig_strength),
            Self::Air => {
                !material.indestructible
                    && material.is_physically_equivalent(&TerrainMaterial::passable())
            }
            Self::Doors => material.door.is_some(),
        }
    }
}

/// A change to terrain, which [`Terrain::apply`](super::Terrain::apply) performs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Edit {
    /// The atoms that the edit covers.
    pub area: Area,
    /// The material that those atoms are set to.
    pub material: MaterialId,
    /// The filter that an atom's current material must pass for the atom to change.
    pub only: EditFilter,
}

impl Edit {
    /// Creates an edit that sets the destructible atoms of `area` to `material`.
    pub fn fill(area: Area, material: MaterialId) -> Self {
        Self { area, material, only: EditFilter::Destructible }
    }

    /// Creates an edit that sets the destructible atoms of `area` to air.
    pub fn carve(area: Area) -> Self {
        Self::fill(area, MaterialId::AIR)
    }

    /// Creates an edit that sets the destructible atoms within `radius` of `centre` to air.
    pub fn crater(centre: Point, radius: Atoms) -> Self {
        Self::carve(Area::Circle { at: centre, radius })
    }

    /// Creates an edit that sets the atoms of `rect` that pass `filter` to air.
    pub fn remove(filter: EditFilter, rect: AtomRect) -> Self {
        Self { only: filter, ..Self::carve(Area::Rect(rect)) }
    }

    /// Iterates in column-major order over the atoms of the area that are inside `clip`. The filter
    /// is not applied.
    pub fn atoms(self, clip: AtomRect) -> impl Iterator<Item = Point> {
        self.area.iter_atoms_in(self.area.bounds().intersection(clip))
    }
}
