//! Streamed terrain, whose bounds follow the loaded chunks.
//!
//! Unloaded atoms are [`MaterialId::WALL`], so casts and path searches need no separate test for them.

use std::sync::Arc;

use crate::base::{AtomRect, Atoms, Point};
use crate::terrain::error::TerrainBoundsError;
use crate::terrain::material::{MaterialId, Materials};
use crate::terrain::state::Terrain;
use crate::terrain::storage::chunk::Chunk;
use crate::terrain::storage::chunk_index::{
    CHUNK_LEN, ChunkIndex, atom_to_chunk, chunk_to_rect, split_by_chunk, to_local,
};
use crate::terrain::storage::height_bounds::HeightBounds;

/// The `kill_plane_y` of a streamed terrain. No body can pass it, and no other terrain has it.
pub(in crate::terrain) const STREAMED_KILL_PLANE_Y: Atoms = Atoms::MAX;

impl Terrain {
    /// Creates a terrain with nothing loaded. Load areas with [`Self::copy_in`], and unload them
    /// with [`Self::unload`].
    ///
    /// Unloaded atoms block bodies, casts and paths in every direction, so a body cannot fall out of
    /// bounds. A body in an unloaded area stays there until the area is loaded. Memory use is
    /// proportional to the bounding rectangle of the loaded atoms.
    pub fn streamed(materials: impl Into<Arc<Materials>>) -> Self {
        let create_wall_atoms = |_| [[MaterialId::WALL; CHUNK_LEN]; CHUNK_LEN];
        let terrain = Self::from_chunk_fn(materials.into(), AtomRect::default(), create_wall_atoms);
        Self { kill_plane_y: STREAMED_KILL_PLANE_Y, ..terrain }
    }

    /// Discards the atoms of `area`, which then blocks everything until it is copied in again.
    pub fn unload(&mut self, area: AtomRect) {
        for part in split_by_chunk(area.intersection(self.bounds)) {
            self.rewrite_chunk(atom_to_chunk(part.centre()), |atoms| {
                for column in &mut atoms[to_local(part.left)..=to_local(part.right - 1)] {
                    column[to_local(part.top)..=to_local(part.bottom - 1)].fill(MaterialId::WALL);
                }
            });
        }
        if self.is_streamed() {
            self.set_bounds(self.compute_loaded_bounds());
        }
    }

    /// Returns whether `atom` is inside the bounds and is not [`MaterialId::WALL`], which marks
    /// unloaded atoms.
    pub fn is_loaded(&self, atom: Point) -> bool {
        self.bounds.contains(atom) && self.material_at(atom) != MaterialId::WALL
    }

    /// Grows a streamed terrain by whole chunks to include `area`. Any other terrain is unchanged.
    pub(super) fn grow_streamed_bounds(
        &mut self,
        area: AtomRect,
    ) -> Result<(), TerrainBoundsError> {
        if !self.is_streamed() || area.is_empty() {
            return Ok(());
        }
        TerrainBoundsError::check_rect(area)?;
        let first_chunk = atom_to_chunk(Point::new(area.left, area.top));
        let last_chunk = atom_to_chunk(Point::new(area.right - 1, area.bottom - 1));
        let aligned_area = chunk_to_rect(first_chunk).union(chunk_to_rect(last_chunk));
        let new_bounds =
            if self.bounds.is_empty() { aligned_area } else { aligned_area.union(self.bounds) };
        TerrainBoundsError::check_size(new_bounds.width().into(), new_bounds.height().into())?;
        self.set_bounds(new_bounds);
        Ok(())
    }

    fn is_streamed(&self) -> bool {
        self.kill_plane_y == STREAMED_KILL_PLANE_Y
    }

    /// Returns the shared chunk that fills every unloaded slot. Slot 0 is in the border of the
    /// index, so it is never loaded.
    fn get_wall_chunk(&self) -> &Arc<Chunk> {
        &self.grid.chunks[0]
    }

    /// Returns the bounding rectangle of the chunks that contain a loaded atom.
    fn compute_loaded_bounds(&self) -> AtomRect {
        let wall_chunk = self.get_wall_chunk();
        std::iter::zip(self.grid.index.iter_chunk_coords(), self.grid.chunks.iter())
            .filter(|(_, chunk)| !Arc::ptr_eq(chunk, wall_chunk))
            .map(|(chunk_coords, _)| chunk_to_rect(chunk_coords))
            .reduce(AtomRect::union)
            .unwrap_or_default()
    }

    /// Rebuilds the chunk index for `new_bounds`. Every chunk that this adds or drops is the wall
    /// chunk, so the collision maps stay valid.
    fn set_bounds(&mut self, new_bounds: AtomRect) {
        debug_assert!(self.is_streamed(), "only streamed terrain can change its bounds");
        if new_bounds == self.bounds {
            return;
        }
        let old_index = self.grid.index;
        let new_index = ChunkIndex::new(new_bounds);
        let wall_chunk = Arc::clone(self.get_wall_chunk());
        self.grid.chunks = old_index.remap_slots(&self.grid.chunks, new_index, wall_chunk).into();
        self.grid.index = new_index;
        self.chunk_versions = old_index.remap_slots(&self.chunk_versions, new_index, 0).into();
        self.collision_maps.remap_slots(old_index, new_index);
        self.bounds = new_bounds;
        self.height_bounds = HeightBounds::new(new_bounds, &self.grid);
    }
}
