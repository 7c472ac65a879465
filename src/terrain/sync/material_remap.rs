//! Moves a terrain to another material table, such as that of a later release of a game.

use std::sync::Arc;

use crate::base::AtomRect;
use crate::terrain::material::{MaterialId, Materials};
use crate::terrain::state::Terrain;
use crate::terrain::storage::serialization::SavedTerrain;

/// The error for a material that is in use, and that a new material table lacks.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the material `{name}` is in use, but is no longer defined")]
#[non_exhaustive]
pub struct MissingMaterialError {
    /// The material's name in the old table.
    pub name: String,
}

impl Materials {
    /// Returns the id in `new_materials` of the material that has the name of `id`. Air and the wall
    /// material keep their meaning.
    pub(crate) fn remap_id(
        &self,
        id: MaterialId,
        new_materials: &Self,
    ) -> Result<MaterialId, MissingMaterialError> {
        match self.get_name(id) {
            _ if id == MaterialId::AIR => Ok(id),
            Some(name) => {
                new_materials.id(name).ok_or_else(|| MissingMaterialError { name: name.into() })
            }
            None => Ok(MaterialId(id.0.max(new_materials.count_named() as u8))),
        }
    }
}

impl Terrain {
    /// Replaces the material table with `materials`, matching materials by name. Every atom gets
    /// the id and the properties that its material has in `materials`.
    ///
    /// A loaded terrain has the table that it was saved with. Call this to apply a later table.
    ///
    /// # Errors
    ///
    /// Fails, and changes nothing, if an atom or a dynamic obstacle has a material that `materials`
    /// lacks.
    pub fn remap_materials(
        &mut self,
        materials: impl Into<Arc<Materials>>,
    ) -> Result<(), MissingMaterialError> {
        let new_materials = materials.into();
        let old_materials = Arc::clone(self.materials());
        if old_materials.iter().eq(new_materials.iter()) {
            self.grid.materials = new_materials;
            return Ok(());
        }

        let mut saved = SavedTerrain::new(self);
        let mut new_ids = [None; Materials::ID_COUNT];
        let mut has_physical_change = false;
        for id in saved.iter_material_ids_mut() {
            *id = match new_ids[usize::from(id.0)] {
                Some(new_id) => new_id,
                None => {
                    let new_id = old_materials.remap_id(*id, &new_materials)?;
                    has_physical_change |=
                        !old_materials.get(*id).is_physically_equivalent(new_materials.get(new_id));
                    new_ids[usize::from(id.0)] = Some(new_id);
                    new_id
                }
            };
        }
        saved.materials = new_materials;
        *self = saved.into_terrain();

        // Any chunk may look different now.
        self.chunk_write_count = self.chunk_write_count.wrapping_add(1);
        self.chunk_versions.fill(self.chunk_write_count);
        self.change_log.record_write(self.grid.materials.hash_physics());
        if has_physical_change {
            self.change_log.record_change(AtomRect::WORLD);
        }
        Ok(())
    }
}
