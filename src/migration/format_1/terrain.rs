//! The format 1 layout of a terrain.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::common::{Area, AtomRect, Point};
use crate::base::save_format::{SaveError, Sections};

pub fn convert_terrain(state: &[u8]) -> Result<Sections, SaveError> {
    Sections::encode(&read_terrain(state)?)
}

/// Reads a format 1 terrain, and returns a value that serializes as a format 2 terrain.
pub fn read_terrain(state: &[u8]) -> Result<Terrain, SaveError> {
    let mut terrain: Terrain = postcard::from_bytes(state)?;
    // Format 1 has no history hashes. Any value serves that differs between terrains.
    let history_hash = xxh3_64(state);
    let changes =
        terrain.changed_areas.iter().map(|&area| Change { area, parent_hash: history_hash });
    terrain.change_log = ChangeLog {
        version: TerrainVersion { revision: terrain.revision, history_hash },
        pending_hash: history_hash,
        changes: changes.collect(),
    };
    Ok(terrain)
}

#[derive(Deserialize, Serialize)]
pub struct Terrain {
    materials: Materials,
    bounds: AtomRect,
    kill_plane_y: i32,
    chunks: Vec<Vec<(u8, u16)>>,
    door_states: Vec<SavedDoorState>,
    obstacles_by_id: BTreeMap<u64, DynamicObstacle>,
    obstacle_ids_by_chunk: BTreeMap<Point, Vec<u64>>,
    base_atoms: Vec<SavedBaseAtoms>,
    seen_flag_bits: u8,
    #[serde(skip_serializing)]
    _terrain_id: u32,
    #[serde(skip_serializing)]
    revision: u32,
    #[serde(skip_serializing)]
    changed_areas: Vec<AtomRect>,
    #[serde(skip_deserializing)]
    change_log: ChangeLog,
    chunk_write_count: u32,
    chunk_versions: Vec<u32>,
}

#[derive(Default, Serialize)]
struct ChangeLog {
    version: TerrainVersion,
    pending_hash: u64,
    changes: Vec<Change>,
}

#[derive(Default, Serialize)]
struct TerrainVersion {
    revision: u32,
    history_hash: u64,
}

#[derive(Serialize)]
struct Change {
    area: AtomRect,
    parent_hash: u64,
}

#[derive(Deserialize, Serialize)]
struct SavedBaseAtoms {
    chunk_coords: Point,
    runs: Vec<(u8, u16)>,
}

#[derive(Deserialize, Serialize)]
struct Materials {
    named: IndexMap<String, TerrainMaterial>,
    wall: TerrainMaterial,
}

#[derive(Deserialize, Serialize)]
struct TerrainMaterial {
    blocks_bodies: bool,
    blocks_sight: bool,
    indestructible: bool,
    hardness: i32,
    platform: bool,
    ladder: bool,
    door: Option<Door>,
    harm: i32,
    falls: bool,
    colour: String,
    symbol: Option<char>,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
enum Door {
    Anyone,
    Players,
    Locked,
}

#[derive(Deserialize, Serialize)]
struct DynamicObstacle {
    area: Area,
    material_id: u8,
}

#[derive(Deserialize, Serialize)]
struct SavedDoorState {
    slot: u64,
    non_blocking_masks: Vec<u64>,
}
