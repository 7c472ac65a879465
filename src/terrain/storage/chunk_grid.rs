//! The indexed list of a terrain's chunks.

use std::sync::Arc;

use super::chunk::Chunk;
use super::chunk_index::ChunkIndex;
use crate::base::Point;
use crate::terrain::material::{MaterialFlags, Materials};

/// The chunks of a terrain and their material table, from which collision maps and height bounds
/// are derived. Both the list and each chunk are copied on write.
#[derive(Clone)]
pub(crate) struct ChunkGrid {
    pub materials: Arc<Materials>,
    pub index: ChunkIndex,
    /// The chunk in each slot of `index`.
    pub chunks: Arc<[Arc<Chunk>]>,
    /// Every flag that any atom has ever had. Queries skip the work for flags that are absent.
    pub seen_flags: MaterialFlags,
}

impl ChunkGrid {
    /// Returns the chunk that contains `atom`, or the nearest border chunk if `atom` is outside the index.
    #[inline(always)]
    pub fn chunk_at(&self, atom: Point) -> &Chunk {
        &self.chunks[self.index.atom_to_slot(atom)]
    }

    /// Returns the entry at `slot`, after copying the list if it is shared. The chunk itself may
    /// still be shared.
    pub fn slot_mut(&mut self, slot: usize) -> &mut Arc<Chunk> {
        &mut Arc::make_mut(&mut self.chunks)[slot]
    }

    /// Returns whether the grid has ever contained a platform, ladder or hazard.
    #[inline]
    pub fn has_surface_features(&self) -> bool {
        self.seen_flags
            .intersects(MaterialFlags::PLATFORM | MaterialFlags::LADDER | MaterialFlags::HAZARD)
    }
}
