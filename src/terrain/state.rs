//! The [`Terrain`] type: its fields, construction and accessors.
//!
//! The other files of this module add methods to it for edits, queries and synchronisation.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::collision::collision_map::CollisionMapList;
use super::error::{MAX_ATOM_COUNT, MAX_SIDE_LENGTH, TerrainBoundsError};
use super::material::{Layer, MaterialFlags, MaterialId, Materials};
use super::storage::bitplane::{create_row_mask, iter_set_bits};
use super::storage::change_log::{ChangeLog, TerrainVersion};
use super::storage::chunk::{AtomGrid, Chunk, create_atom_grid};
use super::storage::chunk_grid::ChunkGrid;
use super::storage::chunk_index::{ChunkIndex, chunk_to_rect, split_by_chunk, to_local};
use super::storage::height_bounds::HeightBounds;
use super::storage::obstacle_overlay::DynamicObstacles;
use super::storage::uniform_chunks::UniformChunkCache;
use crate::base::{AtomRect, Atoms, CowArc, Point, Size, StateHasher};

/// A grid of atoms that can be carved and filled at any time.
///
/// Atoms to the left and right of the bounds are [walls](MaterialId::WALL), and atoms above and
/// below the bounds are air. Cloning is cheap, since chunks are copied on write.
///
/// ```
/// use quarry2d::prelude::*;
///
/// let mut materials = Materials::default();
/// let rock = materials.add("rock", TerrainMaterial::default()).unwrap();
/// let flat_ground = |atom: Point| if atom.y >= 40 { rock } else { MaterialId::AIR };
/// let mut terrain = Terrain::from_fn(materials, AtomRect::new(0, 0, 200, 60), flat_ground)?;
///
/// terrain.apply(Edit::crater(Point::new(100, 40), 8));
/// let hit = terrain.cast_ray(Point::new(100, 0), Point::new(100, 59), Layer::Bodies).unwrap();
/// assert_eq!(hit.position, Point::new(100, 49));
/// # Ok::<(), quarry2d::terrain::TerrainBoundsError>(())
/// ```
#[derive(Clone)]
pub struct Terrain {
    pub(super) grid: ChunkGrid,
    pub(super) bounds: AtomRect,
    /// A body whose top is below this row is out of bounds. It is `Atoms::MAX` in streamed terrain.
    pub(super) kill_plane_y: Atoms,
    pub(super) uniform_chunks: UniformChunkCache,
    pub(super) obstacles: CowArc<DynamicObstacles>,
    /// The total number of writes to chunks.
    pub(super) chunk_write_count: u32,
    /// For each chunk slot, the value of `chunk_write_count` after the last write to that chunk.
    pub(super) chunk_versions: CowArc<Vec<u32>>,
    pub(super) change_log: ChangeLog,
    pub(super) height_bounds: HeightBounds,
    pub(super) collision_maps: CollisionMapList,
}

impl Terrain {
    /// The maximum width and height of a terrain: 65,536 atoms.
    pub const SIDE_LIMIT: Atoms = MAX_SIDE_LENGTH;
    /// The maximum number of atoms in a terrain: 2²⁸.
    pub const AREA_LIMIT: i64 = MAX_ATOM_COUNT;

    /// Creates a terrain that covers `bounds`, calling `material_at` once for each atom.
    ///
    /// # Errors
    ///
    /// Fails if `bounds` is empty, exceeds [`Self::SIDE_LIMIT`] or [`Self::AREA_LIMIT`], or has a
    /// coordinate beyond ±[`Point::LIMIT`].
    pub fn from_fn(
        materials: impl Into<Arc<Materials>>,
        bounds: AtomRect,
        mut material_at: impl FnMut(Point) -> MaterialId,
    ) -> Result<Self, TerrainBoundsError> {
        TerrainBoundsError::check_rect(bounds)?;
        let mut padded_material_at = |atom: Point| {
            if bounds.contains(atom) {
                material_at(atom)
            } else if (bounds.left..bounds.right).contains(&atom.x) {
                MaterialId::AIR
            } else {
                MaterialId::WALL
            }
        };
        Ok(Self::from_chunk_fn(materials.into(), bounds, |chunk_coords| {
            create_atom_grid(chunk_to_rect(chunk_coords), &mut padded_material_at)
        }))
    }

    /// Creates a terrain, calling `create_atoms` with the coordinates of each chunk in slot order.
    pub(super) fn from_chunk_fn(
        materials: Arc<Materials>,
        bounds: AtomRect,
        mut create_atoms: impl FnMut(Point) -> AtomGrid,
    ) -> Self {
        let index = ChunkIndex::new(bounds);
        let mut uniform_chunks = UniformChunkCache::default();
        let mut chunks = Vec::new();
        let mut seen_flags = MaterialFlags::empty();
        for chunk_coords in index.iter_chunk_coords() {
            let atoms = create_atoms(chunk_coords);
            let chunk = match uniform_chunks.intern_if_uniform(&atoms, &materials) {
                Some(shared_chunk) => shared_chunk,
                None => Arc::new(Chunk::new(&atoms, &materials)),
            };
            seen_flags |= chunk.compute_flags();
            chunks.push(chunk);
        }

        let grid = ChunkGrid { materials, index, chunks: chunks.into(), seen_flags };
        let mut terrain = Self {
            bounds,
            kill_plane_y: bounds.bottom,
            uniform_chunks,
            obstacles: CowArc::default(),
            chunk_write_count: 0,
            chunk_versions: vec![0; grid.chunks.len()].into(),
            change_log: ChangeLog::new(0),
            height_bounds: HeightBounds::new(bounds, &grid),
            collision_maps: CollisionMapList::default(),
            grid,
        };
        let content_hash = StateHasher::of(&(&terrain, terrain.materials().hash_physics()));
        terrain.change_log = ChangeLog::new(content_hash);
        terrain
    }

    /// Returns the rectangle of atoms that can be edited.
    pub fn bounds(&self) -> AtomRect {
        self.bounds
    }

    /// Returns the material table.
    pub fn materials(&self) -> &Arc<Materials> {
        &self.grid.materials
    }

    /// Returns the material of `atom`, which may be outside the bounds.
    pub fn material_at(&self, atom: Point) -> MaterialId {
        self.grid.chunk_at(atom).material_at(atom)
    }

    /// Returns whether `atom` blocks `layer`.
    pub fn blocks(&self, atom: Point, layer: Layer) -> bool {
        self.grid.chunk_at(atom).plane(layer).is_set(atom)
    }

    /// Returns whether a box of `size` at `foot_position` has fallen below the bottom of the terrain.
    #[inline]
    pub(crate) fn is_out_of_bounds(&self, size: Size, foot_position: Point) -> bool {
        foot_position.y.wrapping_sub(size.height()) > self.kill_plane_y
    }

    /// Returns whether the terrain has ever contained a hazard.
    #[inline]
    pub(crate) fn has_hazards(&self) -> bool {
        self.grid.seen_flags.contains(MaterialFlags::HAZARD)
    }

    /// Returns whether the terrain has ever contained a door that opens automatically.
    pub(crate) fn has_doors(&self) -> bool {
        self.grid.seen_flags.intersects(MaterialFlags::SHARED_DOOR | MaterialFlags::PLAYER_DOOR)
    }

    /// Returns the identity of the current state, which a cache stores to detect changes.
    #[inline]
    pub(crate) fn get_version(&self) -> TerrainVersion {
        self.change_log.version
    }

    /// Returns whether [`Self::changes_since`] lists the differences from `version`. It does not
    /// if `version` belongs to another terrain, to a clone with other edits, or is too old.
    pub(crate) fn descends_from(&self, version: TerrainVersion) -> bool {
        self.change_log.contains_version(version)
    }

    /// Returns a counter that increases with each change that can affect a path, and whenever a door
    /// opens or closes.
    pub fn revision(&self) -> u32 {
        self.change_log.version.revision
    }

    /// Iterates over rectangles that cover every change after `revision` that can affect a path.
    /// If `revision` is more than 1,024 revisions old, the only rectangle is [`AtomRect::WORLD`].
    pub fn changes_since(&self, revision: u32) -> impl Iterator<Item = AtomRect> {
        self.change_log.iter_changes_since(revision)
    }

    /// Returns a counter that increases with every change to the chunk that contains `atom`,
    /// including purely visual changes. A renderer can compare it to decide when to redraw the chunk.
    pub fn chunk_version_at(&self, atom: Point) -> u32 {
        self.chunk_versions[self.grid.index.atom_to_slot(atom)]
    }

    /// Iterates over the atoms in `area` that have the single flag `flag`, chunk by chunk, and in
    /// column-major order within a chunk.
    pub(super) fn iter_flagged_atoms(
        &self,
        area: AtomRect,
        flag: MaterialFlags,
    ) -> impl Iterator<Item = Point> {
        split_by_chunk(area.intersection(self.bounds))
            .filter(move |part| self.grid.chunk_at(part.centre()).has_flag_masks())
            .flat_map(move |part| {
                let flag_masks = self.grid.chunk_at(part.centre()).get_flag_masks(flag);
                (part.left..part.right).flat_map(move |x| {
                    let flagged_rows = flag_masks[to_local(x)] >> to_local(part.top)
                        & create_row_mask(0, part.height() as u32);
                    iter_set_bits(flagged_rows)
                        .map(move |row| Point::new(x, part.top + row as Atoms))
                })
            })
    }
}

impl Hash for Terrain {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.bounds.hash(hasher);
        self.obstacles.hash(hasher);
        for chunk in self.grid.chunks.iter() {
            chunk.content_hash().hash(hasher);
        }
    }
}
