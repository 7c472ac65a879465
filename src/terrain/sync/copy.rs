//! Copies atoms from a game's own grid. Each copy is compared with the current atoms first, and
//! invalidates only the areas that changed.

use std::collections::BTreeMap;

use crate::base::{AtomRect, Point};
use crate::terrain::error::TerrainBoundsError;
use crate::terrain::material::MaterialId;
use crate::terrain::state::Terrain;
use crate::terrain::storage::chunk_index::{atom_to_chunk, split_by_chunk, to_local};

impl Terrain {
    /// Sets each atom of `area` to the result of `material_at`, which is called chunk by chunk, in
    /// row-major order within a chunk.
    ///
    /// It can be called on every tick. Paths are invalidated only where collision, hazards or hardness
    /// changed, so water and smoke can move freely, as can falling grains whose material is
    /// [passable](crate::terrain::TerrainMaterial::passable).
    ///
    /// A [streamed](Self::streamed) terrain grows to include `area`. Any other terrain ignores the
    /// part of `area` that is outside its bounds.
    ///
    /// # Errors
    ///
    /// Fails without copying anything if a streamed terrain would exceed [`Self::SIDE_LIMIT`] or
    /// [`Self::AREA_LIMIT`], or would have a coordinate beyond ±[`Point::LIMIT`].
    pub fn copy_in(
        &mut self,
        area: AtomRect,
        mut material_at: impl FnMut(Point) -> MaterialId,
    ) -> Result<(), TerrainBoundsError> {
        self.grow_streamed_bounds(area)?;
        for part in split_by_chunk(area.intersection(self.bounds)) {
            self.rewrite_chunk(atom_to_chunk(part.centre()), |atoms| {
                let columns = &mut atoms[to_local(part.left)..];
                for y in part.top..part.bottom {
                    for (x, column) in (part.left..part.right).zip(&mut *columns) {
                        column[to_local(y)] = material_at(Point::new(x, y));
                    }
                }
            });
        }
        Ok(())
    }

    /// Sets individual atoms, for a game that tracks which of its cells changed. Atoms that are not
    /// [loaded](Self::is_loaded) are ignored.
    ///
    /// Returns the bounding rectangle of the changed atoms in each chunk that changed.
    pub fn set_atoms(
        &mut self,
        writes: impl IntoIterator<Item = (Point, MaterialId)>,
    ) -> Vec<AtomRect> {
        let mut writes_by_chunk = BTreeMap::<Point, Vec<_>>::new();
        for (atom, material_id) in writes {
            if self.is_loaded(atom) {
                writes_by_chunk.entry(atom_to_chunk(atom)).or_default().push((atom, material_id));
            }
        }

        let mut changed_areas = Vec::new();
        for (chunk_coords, chunk_writes) in writes_by_chunk {
            let changed_area = self.rewrite_chunk(chunk_coords, |atoms| {
                for (atom, material_id) in chunk_writes {
                    atoms[to_local(atom.x)][to_local(atom.y)] = material_id;
                }
            });
            changed_areas.extend(changed_area);
        }
        changed_areas
    }
}
