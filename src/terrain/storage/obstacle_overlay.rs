//! The table of dynamic obstacles, and the base atoms that they hide.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::chunk::{AtomGrid, hash_atom_grid};
use super::chunk_index::{chunk_to_rect, rect_to_chunks, to_local};
use crate::base::{AtomRect, Point};
use crate::terrain::edit::Area;
use crate::terrain::material::MaterialId;

/// An area of one material that temporarily replaces the atoms beneath it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct DynamicObstacle {
    pub area: Area,
    pub material_id: MaterialId,
}

/// The dynamic obstacles of a terrain.
///
/// Chunks store the visible atoms, with obstacles composited in, so queries need no extra test.
/// The atoms without obstacles are called base atoms, and are kept here.
#[derive(Clone, Default)]
pub(crate) struct DynamicObstacles {
    pub by_id: BTreeMap<u64, DynamicObstacle>,
    /// For each chunk, the ids of the obstacles whose bounds overlap it. No set is empty.
    pub ids_by_chunk: BTreeMap<Point, BTreeSet<u64>>,
    /// The base atoms of each loaded chunk that has obstacles composited in.
    pub base_atoms_by_chunk: BTreeMap<Point, Arc<AtomGrid>>,
}

impl DynamicObstacles {
    /// Returns whether the chunk has obstacles composited in.
    #[inline]
    pub fn is_overlaid(&self, chunk_coords: Point) -> bool {
        self.base_atoms_by_chunk.contains_key(&chunk_coords)
    }

    /// Returns whether the chunk has obstacles composited in, or an obstacle overlaps it.
    #[inline]
    pub fn affects_chunk(&self, chunk_coords: Point) -> bool {
        self.is_overlaid(chunk_coords) || self.ids_by_chunk.contains_key(&chunk_coords)
    }

    /// Returns the chunk's base atoms, or `None` if they are the same as its visible atoms.
    pub fn get_base_atoms(&self, chunk_coords: Point) -> Option<&AtomGrid> {
        self.base_atoms_by_chunk.get(&chunk_coords).map(Arc::as_ref)
    }

    /// Stores `atoms` as the chunk's base atoms, and draws the obstacles onto `atoms` in id order.
    /// Obstacles are clipped to `terrain_bounds`, and never cover unloaded atoms.
    pub fn composite_chunk(
        &mut self,
        chunk_coords: Point,
        terrain_bounds: AtomRect,
        atoms: &mut AtomGrid,
    ) {
        self.base_atoms_by_chunk.remove(&chunk_coords);
        let Some(obstacle_ids) = self.ids_by_chunk.get(&chunk_coords) else { return };

        let base_atoms = *atoms;
        for id in obstacle_ids {
            let DynamicObstacle { area, material_id } = self.by_id[id];
            let clip = area
                .bounds()
                .intersection(chunk_to_rect(chunk_coords))
                .intersection(terrain_bounds);
            for atom in area.iter_atoms_in(clip) {
                let column = to_local(atom.x);
                let row = to_local(atom.y);
                if base_atoms[column][row] != MaterialId::WALL {
                    atoms[column][row] = material_id;
                }
            }
        }

        let has_loaded_atoms =
            base_atoms.as_flattened().iter().any(|&material_id| material_id != MaterialId::WALL);
        if has_loaded_atoms {
            self.base_atoms_by_chunk.insert(chunk_coords, Arc::new(base_atoms));
        }
    }

    /// Adds `obstacle` under the unused `id`. Returns the range of chunks to composite again.
    pub fn insert(&mut self, id: u64, obstacle: DynamicObstacle) -> AtomRect {
        let replaced_obstacle = self.by_id.insert(id, obstacle);
        debug_assert!(replaced_obstacle.is_none(), "obstacle id {id} is in use");
        let chunk_range = rect_to_chunks(obstacle.area.bounds());
        for chunk_coords in chunk_range.points() {
            self.ids_by_chunk.entry(chunk_coords).or_default().insert(id);
        }
        chunk_range
    }

    /// Removes the obstacle with `id`. Returns the range of chunks to composite again, which is
    /// empty if there is no such obstacle.
    pub fn remove(&mut self, id: u64) -> AtomRect {
        let Some(obstacle) = self.by_id.remove(&id) else { return AtomRect::default() };
        let chunk_range = rect_to_chunks(obstacle.area.bounds());
        for chunk_coords in chunk_range.points() {
            let Some(obstacle_ids) = self.ids_by_chunk.get_mut(&chunk_coords) else { continue };
            obstacle_ids.remove(&id);
            if obstacle_ids.is_empty() {
                self.ids_by_chunk.remove(&chunk_coords);
            }
        }
        chunk_range
    }
}

impl Hash for DynamicObstacles {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.by_id.hash(hasher);
        for base_atoms in self.base_atoms_by_chunk.values() {
            hash_atom_grid(base_atoms).hash(hasher);
        }
    }
}
