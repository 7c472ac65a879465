//! Shares storage between chunks that consist of a single material.

use std::sync::Arc;

use super::chunk::{AtomGrid, Chunk};
use super::chunk_index::CHUNK_LEN;
use crate::base::Point;
use crate::terrain::material::Materials;

/// At most one chunk per material, shared by every slot that contains only that material.
#[derive(Clone, Default)]
pub(crate) struct UniformChunkCache(Vec<Arc<Chunk>>);

impl UniformChunkCache {
    /// Returns the shared chunk for `atoms`, creating it on first use. Returns `None` if `atoms` has
    /// several materials, or is a door, whose chunk also stores whether it is open.
    pub fn intern_if_uniform(
        &mut self,
        atoms: &AtomGrid,
        materials: &Materials,
    ) -> Option<Arc<Chunk>> {
        let material_id = atoms[0][0];
        let is_uniform = atoms.iter().all(|column| *column == [material_id; CHUNK_LEN]);
        if !is_uniform || materials.get(material_id).door.is_some() {
            return None;
        }
        if let Some(chunk) =
            self.0.iter().find(|chunk| chunk.material_at(Point::ZERO) == material_id)
        {
            return Some(Arc::clone(chunk));
        }
        let chunk = Arc::new(Chunk::new(atoms, materials));
        self.0.push(Arc::clone(&chunk));
        Some(chunk)
    }
}
