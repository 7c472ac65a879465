//! The saved form of a terrain: run-length encoded atoms, without the data derived from them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize, Serializer};

use super::change_log::ChangeLog;
use super::chunk::{AtomGrid, Chunk};
use super::chunk_index::{CHUNK_LEN, CHUNK_SIZE, ChunkIndex, chunk_to_rect, to_local};
use super::obstacle_overlay::{DynamicObstacle, DynamicObstacles};
use crate::base::save_format::{SaveError, Saved, Sections, ensure_consistent};
use crate::base::{AtomRect, Atoms, CowArc, Point};
use crate::terrain::error::TerrainBoundsError;
use crate::terrain::material::{Layer, MaterialFlags, MaterialId, Materials};
use crate::terrain::state::Terrain;
use crate::terrain::sync::streaming::STREAMED_KILL_PLANE_Y;

/// The field names here are part of the saved format.
#[derive(Serialize, Deserialize)]
pub(crate) struct SavedTerrain {
    /// The names and properties to which every material id here refers.
    pub(in crate::terrain) materials: Arc<Materials>,
    bounds: AtomRect,
    kill_plane_y: Atoms,
    /// The visible atoms of each chunk, in slot order.
    chunks: Vec<Vec<MaterialRun>>,
    door_states: Vec<SavedDoorState>,
    obstacles_by_id: BTreeMap<u64, DynamicObstacle>,
    obstacle_ids_by_chunk: BTreeMap<Point, BTreeSet<u64>>,
    base_atoms: Vec<SavedBaseAtoms>,
    seen_flag_bits: u8,
    change_log: ChangeLog,
    chunk_write_count: u32,
    chunk_versions: CowArc<Vec<u32>>,
}

/// The material and the number of consecutive atoms, in column-major order.
type MaterialRun = (MaterialId, u16);

/// The blocking state of a chunk that may contain an open door. It cannot be derived from the
/// materials, since an open door keeps its material.
#[derive(Serialize, Deserialize)]
struct SavedDoorState {
    slot: usize,
    /// For each column, the rows that block neither bodies nor sight. Only door atoms are read.
    non_blocking_masks: Vec<u64>,
}

/// The atoms beneath the dynamic obstacles of one chunk.
#[derive(Serialize, Deserialize)]
struct SavedBaseAtoms {
    chunk_coords: Point,
    runs: Vec<MaterialRun>,
}

impl SavedTerrain {
    pub fn new(terrain: &Terrain) -> Self {
        let obstacles = &terrain.obstacles;
        let chunks = terrain.grid.chunks.iter().map(|chunk| encode_runs(&chunk.to_atom_grid()));
        let base_atoms = obstacles.base_atoms_by_chunk.iter().map(|(&chunk_coords, atoms)| {
            SavedBaseAtoms { chunk_coords, runs: encode_runs(atoms) }
        });
        Self {
            materials: Arc::clone(&terrain.grid.materials),
            bounds: terrain.bounds,
            kill_plane_y: terrain.kill_plane_y,
            chunks: chunks.collect(),
            door_states: collect_door_states(terrain),
            obstacles_by_id: obstacles.by_id.clone(),
            obstacle_ids_by_chunk: obstacles.ids_by_chunk.clone(),
            base_atoms: base_atoms.collect(),
            seen_flag_bits: terrain.grid.seen_flags.bits(),
            change_log: terrain.change_log.clone(),
            chunk_write_count: terrain.chunk_write_count,
            chunk_versions: terrain.chunk_versions.clone(),
        }
    }

    /// Builds the terrain from data that was read from a save.
    pub fn into_validated_terrain(self) -> Result<Terrain, SaveError> {
        self.validate_bounds()?;
        self.validate_contents()?;
        Ok(self.into_terrain())
    }

    /// Iterates over the material ids of all atoms and obstacles.
    pub(in crate::terrain) fn iter_material_ids_mut(
        &mut self,
    ) -> impl Iterator<Item = &mut MaterialId> {
        let base_runs = self.base_atoms.iter_mut().flat_map(|base_atoms| &mut base_atoms.runs);
        let runs = self.chunks.iter_mut().flatten().chain(base_runs);
        let obstacles = self.obstacles_by_id.values_mut();
        runs.map(|(material_id, _)| material_id)
            .chain(obstacles.map(|obstacle| &mut obstacle.material_id))
    }

    pub(in crate::terrain) fn into_terrain(self) -> Terrain {
        let mut encoded_chunks = self.chunks.into_iter();
        let mut terrain = Terrain::from_chunk_fn(self.materials, self.bounds, |_| {
            decode_runs(&encoded_chunks.next().unwrap_or_default())
        });
        for SavedDoorState { slot, non_blocking_masks } in self.door_states {
            let open_masks = select_door_atoms(&terrain.grid.chunks[slot], &non_blocking_masks);
            if open_masks.iter().any(|&mask| mask != 0) {
                let chunk = Arc::make_mut(terrain.grid.slot_mut(slot));
                chunk.set_blocking(0, &open_masks, false, false);
            }
        }

        let base_atoms_by_chunk = self
            .base_atoms
            .into_iter()
            .map(|base_atoms| (base_atoms.chunk_coords, Arc::new(decode_runs(&base_atoms.runs))))
            .collect();
        terrain.obstacles = CowArc::from(DynamicObstacles {
            by_id: self.obstacles_by_id,
            ids_by_chunk: self.obstacle_ids_by_chunk,
            base_atoms_by_chunk,
        });
        terrain.kill_plane_y = self.kill_plane_y;
        terrain.grid.seen_flags |= MaterialFlags::from_bits_truncate(self.seen_flag_bits);
        terrain.change_log = self.change_log;
        terrain.chunk_write_count = self.chunk_write_count;
        terrain.chunk_versions = self.chunk_versions;
        terrain
    }

    fn is_streamed(&self) -> bool {
        self.kill_plane_y == STREAMED_KILL_PLANE_Y
    }

    fn validate_bounds(&self) -> Result<(), SaveError> {
        let Self { bounds, kill_plane_y, .. } = *self;
        if !self.is_streamed() {
            ensure_consistent!(
                kill_plane_y == bounds.bottom,
                "`kill_plane_y` is {kill_plane_y}, and the terrain's bounds are {bounds}"
            );
            return validate_rect("bounds", bounds);
        }
        if bounds == AtomRect::default() {
            return Ok(());
        }
        // Streamed bounds are whole chunks, so they can reach just past the edge of the world.
        let edges = [bounds.left, bounds.top, bounds.right, bounds.bottom];
        let is_valid_edge = |&edge: &Atoms| {
            to_local(edge) == 0 && edge.abs_diff(0) < (Point::LIMIT + CHUNK_SIZE) as u32
        };
        ensure_consistent!(
            edges.iter().all(is_valid_edge),
            "the streamed terrain's bounds {bounds} are not whole chunks within the world"
        );
        validate_rect("bounds", AtomRect::new(0, 0, bounds.width(), bounds.height()))
    }

    fn validate_contents(&self) -> Result<(), SaveError> {
        let material_count = self.materials.count_named();
        ensure_consistent!(
            material_count <= Materials::MAX_NAMED_COUNT,
            "there are {material_count} materials, and the limit is {}",
            Materials::MAX_NAMED_COUNT
        );

        let index = ChunkIndex::new(self.bounds);
        let slot_count = index.iter_chunk_coords().count();
        ensure_consistent!(
            self.chunks.len() == slot_count && self.chunk_versions.len() == slot_count,
            "`chunks` and `chunk_versions` must each have {slot_count} entries for the bounds {}",
            self.bounds
        );
        for (chunk_coords, runs) in index.iter_chunk_coords().zip(&self.chunks) {
            self.validate_runs(chunk_coords, runs)?;
        }
        for SavedBaseAtoms { chunk_coords, runs } in &self.base_atoms {
            ensure_consistent!(
                index.chunk_range().contains(*chunk_coords),
                "`base_atoms` has the chunk {chunk_coords}, which is outside the terrain"
            );
            self.validate_runs(*chunk_coords, runs)?;
        }

        for SavedDoorState { slot, non_blocking_masks } in &self.door_states {
            ensure_consistent!(
                *slot < slot_count && non_blocking_masks.len() == CHUNK_LEN,
                "the door state of slot {slot} needs {CHUNK_LEN} masks and a slot below {slot_count}"
            );
        }
        for obstacle in self.obstacles_by_id.values() {
            validate_rect("obstacles_by_id", obstacle.area.bounds())?;
        }
        for id in self.obstacle_ids_by_chunk.values().flatten() {
            ensure_consistent!(self.obstacles_by_id.contains_key(id), "obstacle {id} is missing");
        }
        Ok(())
    }

    /// Checks the number of atoms, and the atoms outside the bounds, at which casts rely on stopping.
    fn validate_runs(&self, chunk_coords: Point, runs: &[MaterialRun]) -> Result<(), SaveError> {
        let atom_count: u64 = runs.iter().map(|&(_, length)| u64::from(length)).sum();
        let expected_count = (CHUNK_LEN * CHUNK_LEN) as u64;
        ensure_consistent!(
            atom_count == expected_count,
            "the chunk {chunk_coords} has {atom_count} atoms, and must have {expected_count}"
        );

        let chunk_rect = chunk_to_rect(chunk_coords);
        if chunk_rect.intersection(self.bounds) == chunk_rect {
            return Ok(());
        }
        for (x, column) in (chunk_rect.left..).zip(decode_runs(runs)) {
            let is_open_column =
                !self.is_streamed() && (self.bounds.left..self.bounds.right).contains(&x);
            let padding = if is_open_column { MaterialId::AIR } else { MaterialId::WALL };
            for (y, material_id) in (chunk_rect.top..).zip(column) {
                ensure_consistent!(
                    material_id == padding || self.bounds.contains(Point::new(x, y)),
                    "the atom [{x}, {y}] is outside the bounds {}, and has material {}",
                    self.bounds,
                    material_id.0
                );
            }
        }
        Ok(())
    }
}

impl Saved for Terrain {
    fn to_sections(&self) -> Result<Sections, SaveError> {
        Sections::encode(&SavedTerrain::new(self))
    }

    fn from_sections(sections: &Sections) -> Result<Self, SaveError> {
        sections.decode_state::<SavedTerrain>()?.into_validated_terrain()
    }
}

impl Serialize for Terrain {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.serialize_save(serializer)
    }
}

fn validate_rect(field_name: &str, rect: AtomRect) -> Result<(), SaveError> {
    TerrainBoundsError::check_rect(rect)
        .map_err(|error| SaveError::Inconsistent(format!("`{field_name}`: {error}")))
}

fn collect_door_states(terrain: &Terrain) -> Vec<SavedDoorState> {
    let mut door_states = Vec::new();
    if !terrain.has_doors() {
        return door_states;
    }
    for (slot, chunk) in terrain.grid.chunks.iter().enumerate() {
        if chunk.has_flag_masks() {
            let solid_masks = &chunk.plane(Layer::Bodies).columns;
            let opaque_masks = &chunk.plane(Layer::Sight).columns;
            let masks: Vec<_> =
                (0..CHUNK_LEN).map(|x| !(solid_masks[x] | opaque_masks[x])).collect();
            let non_blocking_masks = select_door_atoms(chunk, &masks);
            door_states.push(SavedDoorState { slot, non_blocking_masks });
        }
    }
    door_states
}

/// Returns `masks` without the atoms of `chunk` that are not automatic doors.
fn select_door_atoms(chunk: &Chunk, masks: &[u64]) -> Vec<u64> {
    let shared_masks = chunk.get_flag_masks(MaterialFlags::SHARED_DOOR);
    let player_masks = chunk.get_flag_masks(MaterialFlags::PLAYER_DOOR);
    (0..CHUNK_LEN).map(|x| masks[x] & (shared_masks[x] | player_masks[x])).collect()
}

fn encode_runs(atoms: &AtomGrid) -> Vec<MaterialRun> {
    atoms.as_flattened().chunk_by(PartialEq::eq).map(|run| (run[0], run.len() as u16)).collect()
}

fn decode_runs(runs: &[MaterialRun]) -> AtomGrid {
    let mut atoms = [[MaterialId::AIR; CHUNK_LEN]; CHUNK_LEN];
    let material_ids = runs
        .iter()
        .flat_map(|&(material_id, length)| std::iter::repeat_n(material_id, length.into()));
    for (atom, material_id) in atoms.as_flattened_mut().iter_mut().zip(material_ids) {
        *atom = material_id;
    }
    atoms
}
