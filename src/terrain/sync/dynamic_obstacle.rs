//! Dynamic obstacles: crates, lifts and other objects that overlay the atoms without destroying them.

use crate::base::Point;
use crate::terrain::edit::Area;
use crate::terrain::error::TerrainBoundsError;
use crate::terrain::material::MaterialId;
use crate::terrain::state::Terrain;
use crate::terrain::storage::chunk_index::{atom_to_chunk, chunk_to_rect};
use crate::terrain::storage::obstacle_overlay::DynamicObstacle;

impl Terrain {
    /// Adds a dynamic obstacle that covers `area` with `material_id`, replacing any obstacle with
    /// the same `id`. Where obstacles overlap, the highest id is on top.
    ///
    /// Bodies, casts and paths treat an obstacle as terrain. Edits and copies change only the atoms
    /// beneath it.
    ///
    /// # Errors
    ///
    /// Fails if `area` is empty, exceeds [`Self::SIDE_LIMIT`] or [`Self::AREA_LIMIT`], or has a
    /// coordinate beyond ±[`Point::LIMIT`].
    pub fn stamp(
        &mut self,
        id: u64,
        area: Area,
        material_id: MaterialId,
    ) -> Result<(), TerrainBoundsError> {
        TerrainBoundsError::check_rect(area.bounds())?;
        let obstacle = DynamicObstacle { area, material_id };
        if self.obstacles.by_id.get(&id) == Some(&obstacle) {
            return Ok(());
        }
        let old_range = self.obstacles.remove(id);
        let new_range = self.obstacles.insert(id, obstacle);
        let vacated_chunks =
            old_range.points().filter(|&chunk_coords| !new_range.contains(chunk_coords));
        self.recomposite_chunks(vacated_chunks.chain(new_range.points()));
        Ok(())
    }

    /// Removes the dynamic obstacle with `id`, if there is one, and restores the atoms beneath it.
    pub fn unstamp(&mut self, id: u64) {
        let chunk_range = self.obstacles.remove(id);
        self.recomposite_chunks(chunk_range.points());
    }

    /// Returns whether carving removes `atom`: it is destructible, and not part of a dynamic
    /// obstacle.
    pub(crate) fn is_carvable(&self, atom: Point) -> bool {
        let obstacle_ids = self.obstacles.ids_by_chunk.get(&atom_to_chunk(atom));
        let is_in_obstacle = obstacle_ids.into_iter().flatten().any(|id| {
            let area = self.obstacles.by_id[id].area;
            area.bounds().contains(atom) && area.compute_row_range(atom.x).contains(&atom.y)
        });
        !is_in_obstacle && !self.materials().get(self.material_at(atom)).indestructible
    }

    /// Rebuilds the visible atoms of `chunks` from their base atoms and the current obstacles.
    fn recomposite_chunks(&mut self, chunks: impl Iterator<Item = Point>) {
        for chunk_coords in chunks {
            if chunk_to_rect(chunk_coords).overlaps(self.bounds) {
                self.rewrite_chunk(chunk_coords, |_base_atoms| {});
            }
        }
    }
}
