//! Writes to a terrain's atoms, and keeps the data derived from them up to date.
//!
//! There are two write paths. [`Terrain::apply`] paints a stencil straight into each chunk.
//! [`Terrain::rewrite_chunk`] is slower and more general: it modifies a copy of a chunk's atoms,
//! composites the dynamic obstacles over them, and paints the differences.

use std::sync::Arc;

use super::edit::Edit;
use super::material::{MaterialId, Materials};
use super::state::Terrain;
use super::storage::bitplane::{EMPTY_MASKS, create_row_mask};
use super::storage::chunk::{AtomGrid, Chunk, hash_atom_grid};
use super::storage::chunk_index::{
    CHUNK_LEN, align_to_chunk, atom_to_chunk, chunk_to_rect, split_by_chunk, to_local,
};
use crate::base::{AtomRect, Atoms, Point};

/// The bounding rectangles of the atoms that a rewrite changed in one chunk.
struct ChunkDiff {
    /// The bounds of all changed atoms.
    changed_bounds: AtomRect,
    /// The bounds of the changes that can affect paths or falling sand, if there are any.
    physical_bounds: Option<AtomRect>,
}

impl Terrain {
    /// Applies `edit`, and returns whether any atom changed.
    pub fn apply(&mut self, edit: Edit) -> bool {
        let edit_bounds = edit.area.bounds().intersection(self.bounds);
        let mut changed_bounds = None;
        for part in split_by_chunk(edit_bounds) {
            let chunk_coords = atom_to_chunk(part.centre());
            let has_changed = if self.obstacles.is_overlaid(chunk_coords) {
                self.apply_beneath_obstacles(edit, chunk_coords)
            } else {
                self.apply_in_chunk(edit, part)
            };
            if has_changed {
                extend_bounds(&mut changed_bounds, part);
            }
        }

        let Some(changed_bounds) = changed_bounds else { return false };
        self.collision_maps.rebuild_region(&self.grid, changed_bounds);
        self.change_log.record_write(edit);
        self.change_log.record_change(edit_bounds);
        true
    }

    /// Applies `edit` to `part`, which is inside one chunk. Returns whether any atom changed.
    fn apply_in_chunk(&mut self, edit: Edit, part: AtomRect) -> bool {
        let chunk_top = align_to_chunk(part.top);
        let mask_rows_above = |y: Atoms| {
            let row_count = y.max(part.top).min(part.bottom) - chunk_top;
            create_row_mask(0, row_count as u32)
        };
        let mut stencil_buffer = EMPTY_MASKS;
        let stencil = &mut stencil_buffer[..part.width() as usize];
        for (x, row_mask) in (part.left..).zip(&mut *stencil) {
            let rows = edit.area.compute_row_range(x);
            *row_mask = mask_rows_above(rows.end) & !mask_rows_above(rows.start);
        }

        let chunk = self.grid.chunk_at(part.centre());
        let first_column = to_local(part.left);
        chunk.filter_stencil(first_column, stencil, edit.only, &self.grid.materials);
        // Comparing first avoids copying a shared chunk that the edit does not change.
        let has_changed = chunk.would_paint_change(first_column, stencil, edit.material);
        if has_changed {
            self.paint_stencil(part, stencil, edit.material);
        }
        has_changed
    }

    /// Applies `edit` to the base atoms of a chunk that has dynamic obstacles. Returns whether any
    /// base atom changed.
    fn apply_beneath_obstacles(&mut self, edit: Edit, chunk_coords: Point) -> bool {
        let materials = Arc::clone(&self.grid.materials);
        let clip = chunk_to_rect(chunk_coords).intersection(self.bounds);
        let mut has_changed = false;
        self.rewrite_chunk(chunk_coords, |atoms| {
            for atom in edit.atoms(clip) {
                let material_id = &mut atoms[to_local(atom.x)][to_local(atom.y)];
                if edit.only.allows(materials.get(*material_id)) {
                    has_changed |= *material_id != edit.material;
                    *material_id = edit.material;
                }
            }
        });
        has_changed
    }

    /// Calls `modify` on a chunk's base atoms, which are those beneath any dynamic obstacles, and
    /// stores the result. Returns the bounds of the visible atoms that changed, if any did.
    pub(super) fn rewrite_chunk(
        &mut self,
        chunk_coords: Point,
        modify: impl FnOnce(&mut AtomGrid),
    ) -> Option<AtomRect> {
        let slot = self.grid.index.chunk_to_slot(chunk_coords);
        let old_atoms = self.grid.chunks[slot].to_atom_grid();
        let mut new_atoms = *self.obstacles.get_base_atoms(chunk_coords).unwrap_or(&old_atoms);
        modify(&mut new_atoms);
        // The test avoids copying the shared obstacle table for a chunk that has no obstacles.
        if self.obstacles.affects_chunk(chunk_coords) {
            self.obstacles.composite_chunk(chunk_coords, self.bounds, &mut new_atoms);
        }

        let diff = self.paint_differences(chunk_to_rect(chunk_coords), &old_atoms, &new_atoms)?;
        self.change_log.record_write((chunk_coords, hash_atom_grid(&new_atoms)));
        if let Some(shared_chunk) =
            self.uniform_chunks.intern_if_uniform(&new_atoms, &self.grid.materials)
        {
            *self.grid.slot_mut(slot) = shared_chunk;
        }
        if let Some(physical_bounds) = diff.physical_bounds {
            self.collision_maps.rebuild_region(&self.grid, physical_bounds);
            self.change_log.record_change(physical_bounds);
        }
        Some(diff.changed_bounds)
    }

    /// Paints each vertical run of atoms in which `new_atoms` differs from `old_atoms`. Returns
    /// `None` if the two are equal.
    fn paint_differences(
        &mut self,
        chunk_rect: AtomRect,
        old_atoms: &AtomGrid,
        new_atoms: &AtomGrid,
    ) -> Option<ChunkDiff> {
        let mut changed_bounds = None;
        let mut physical_bounds = None;
        for (x, (old_column, new_column)) in
            (chunk_rect.left..).zip(old_atoms.iter().zip(new_atoms))
        {
            if old_column == new_column {
                continue;
            }
            let id_pairs: [_; CHUNK_LEN] =
                std::array::from_fn(|row| (old_column[row], new_column[row]));
            let mut first_row = 0;
            for run in id_pairs.chunk_by(PartialEq::eq) {
                let (old_id, new_id) = run[0];
                let row_count = run.len() as u32;
                if old_id != new_id {
                    let top = chunk_rect.top + first_row as Atoms;
                    let run_rect = AtomRect::new(x, top, 1, row_count as Atoms);
                    self.paint_stencil(run_rect, &[create_row_mask(first_row, row_count)], new_id);
                    extend_bounds(&mut changed_bounds, run_rect);

                    let materials = &self.grid.materials;
                    if !materials.get(new_id).is_physically_equivalent(materials.get(old_id)) {
                        extend_bounds(&mut physical_bounds, run_rect);
                    }
                }
                first_row += row_count;
            }
        }
        Some(ChunkDiff { changed_bounds: changed_bounds?, physical_bounds })
    }

    /// Sets the atoms of `stencil` to `material_id`. `part` is inside one chunk, and `stencil` has
    /// a row mask for each of its columns.
    fn paint_stencil(&mut self, part: AtomRect, stencil: &[u64], material_id: MaterialId) {
        debug_assert_eq!(stencil.len(), part.width() as usize);
        let (chunk, materials) = self.begin_chunk_write(part);
        let material = materials.get(material_id);
        chunk.paint_stencil(to_local(part.left), stencil, material_id, material);

        let can_block = material.blocks_bodies || material.blocks_sight || material.door.is_some();
        let flags = material.flags();
        self.grid.seen_flags |= flags;
        if can_block {
            self.height_bounds.include_area(part);
        }
    }

    /// Gives the chunk that contains `part` a new version, and copies it if it is shared. Returns
    /// the chunk together with the material table, which the caller could not otherwise borrow.
    pub(super) fn begin_chunk_write(&mut self, part: AtomRect) -> (&mut Chunk, &Materials) {
        let slot = self.grid.index.atom_to_slot(part.centre());
        self.chunk_write_count = self.chunk_write_count.wrapping_add(1);
        self.chunk_versions[slot] = self.chunk_write_count;
        let chunk = Arc::make_mut(&mut Arc::make_mut(&mut self.grid.chunks)[slot]);
        (chunk, &self.grid.materials)
    }
}

/// Extends `bounds` to include `rect`. `None` represents empty bounds.
#[inline]
fn extend_bounds(bounds: &mut Option<AtomRect>, rect: AtomRect) {
    *bounds = Some(bounds.map_or(rect, |old_bounds| old_bounds.union(rect)));
}
