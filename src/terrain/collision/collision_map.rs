//! Collision maps: for one collider, a bitmap of the foot positions at which its box overlaps terrain.

use std::borrow::Cow;
use std::sync::{Arc, LazyLock, OnceLock};

use super::collider::Collider;
use super::dilation::{dilate_by_box, dilate_by_footprint};
use crate::base::{AtomRect, Atoms, Point, Size};
use crate::terrain::material::{Layer, MaterialFlags, Materials};
use crate::terrain::storage::bitplane::{Bitplane, ColumnMasks, EMPTY_MASKS, create_row_mask};
use crate::terrain::storage::chunk::{Chunk, build_material_masks};
use crate::terrain::storage::chunk_grid::ChunkGrid;
use crate::terrain::storage::chunk_index::{
    CHUNK_LEN, CHUNK_SIZE, ChunkIndex, chunk_to_rect, split_by_chunk, to_local,
};

/// A property of a foot position, other than whether the box overlaps solid terrain there.
#[derive(Clone, Copy)]
pub(super) enum SurfaceFeature {
    /// The top of a platform or ladder is directly below the box.
    Platform,
    /// The box overlaps a ladder.
    Ladder,
    /// The box overlaps a hazard, or a solid hazard is directly below it.
    Hazard,
    /// At least one of the other features applies.
    Any,
}

/// The foot positions in one chunk that have each feature, indexed by [`SurfaceFeature`].
pub(super) type FeatureMasks = [ColumnMasks; SurfaceFeature::Any as usize + 1];

/// A linked list of collision maps. It grows through a shared reference, so a collider can be used
/// in a query without being registered first.
#[derive(Clone, Default)]
pub(crate) struct CollisionMapList(OnceLock<Box<CollisionMap>>);

/// The terrain dilated by one collider, with one bit per foot position.
///
/// Each chunk is built on first use. Clones of a terrain share the map, including chunks that are
/// built later, until one of the clones is edited.
#[derive(Clone)]
pub(super) struct CollisionMap {
    pub collider: Collider,
    /// For each chunk slot, the foot positions at which the box overlaps terrain.
    blocked_planes: Arc<[OnceLock<Arc<Bitplane>>]>,
    /// For each chunk slot, the surface features, or `None` if no position in the chunk has one.
    feature_masks: Arc<[OnceLock<Option<Arc<FeatureMasks>>>]>,
    next: CollisionMapList,
}

impl CollisionMapList {
    /// Returns the map for `collider`, appending one with `slot_count` unbuilt chunks if necessary.
    #[inline]
    pub(super) fn get_or_insert(&self, collider: Collider, slot_count: usize) -> &CollisionMap {
        let mut list = self;
        loop {
            let map = list.0.get_or_init(|| Box::new(CollisionMap::new(collider, slot_count)));
            if map.collider == collider {
                return map;
            }
            list = &map.next;
        }
    }

    /// Updates every map after a change to the atoms in `changed_area`.
    pub fn rebuild_region(&mut self, grid: &ChunkGrid, changed_area: AtomRect) {
        let mut list = self;
        while let Some(map) = list.0.get_mut() {
            let affected_positions = compute_affected_positions(changed_area, map.collider.size);
            for part in split_by_chunk(affected_positions) {
                map.rebuild_chunk_part(grid, part);
            }
            list = &mut map.next;
        }
    }

    /// Rearranges every map from the slots of `old_index` to the slots of `new_index`.
    pub fn remap_slots(&mut self, old_index: ChunkIndex, new_index: ChunkIndex) {
        let mut list = self;
        while let Some(map) = list.0.get_mut() {
            map.blocked_planes =
                old_index.remap_slots(&map.blocked_planes, new_index, OnceLock::new()).into();
            map.feature_masks =
                old_index.remap_slots(&map.feature_masks, new_index, OnceLock::new()).into();
            list = &mut map.next;
        }
    }
}

/// Returns the foot positions at which a box of `size` overlaps or stands on an atom of `area`.
pub(super) fn compute_affected_positions(area: AtomRect, size: Size) -> AtomRect {
    let box_at_origin = size.at(Point::ZERO);
    AtomRect {
        left: area.left - (box_at_origin.right - 1),
        top: area.top,
        right: area.right - box_at_origin.left,
        bottom: area.bottom - box_at_origin.top,
    }
}

impl CollisionMap {
    fn new(collider: Collider, slot_count: usize) -> Self {
        Self {
            collider,
            blocked_planes: vec![OnceLock::new(); slot_count].into(),
            feature_masks: vec![OnceLock::new(); slot_count].into(),
            next: CollisionMapList::default(),
        }
    }

    /// Returns the blocked positions of the chunk that contains `position`, building them if necessary.
    #[inline(always)]
    pub fn blocked_plane_at<'a>(&'a self, grid: &ChunkGrid, position: Point) -> &'a Bitplane {
        match self.blocked_planes[grid.index.atom_to_slot(position)].get() {
            Some(plane) => plane,
            None => self.initialize_blocked_plane(grid, position),
        }
    }

    #[cold]
    #[inline(never)]
    fn initialize_blocked_plane(&self, grid: &ChunkGrid, position: Point) -> &Bitplane {
        let chunk_coords = grid.index.atom_to_clamped_chunk(position);
        self.blocked_planes[grid.index.chunk_to_slot(chunk_coords)]
            .get_or_init(|| self.build_blocked_plane(grid, chunk_coords))
    }

    /// Returns the surface features of the chunk that contains `position`, building them if
    /// necessary. Returns `None` if the chunk has none.
    #[inline(always)]
    pub fn feature_masks_at(&self, grid: &ChunkGrid, position: Point) -> Option<&FeatureMasks> {
        self.feature_masks[grid.index.atom_to_slot(position)]
            .get_or_init(|| {
                self.build_feature_masks(grid, grid.index.atom_to_clamped_chunk(position))
            })
            .as_deref()
    }

    /// Returns a mask of the blocked positions among `row_count` positions from `top` downward.
    #[inline(always)]
    pub fn read_blocked_rows(&self, grid: &ChunkGrid, top: Point, row_count: Atoms) -> u64 {
        read_rows(
            top,
            row_count,
            #[inline(always)]
            |position| self.blocked_plane_at(grid, position).columns[to_local(position.x)],
        )
    }

    /// A non-inlined [`Self::read_blocked_rows`], for callers that rarely need it.
    #[cold]
    #[inline(never)]
    pub fn read_blocked_rows_cold(&self, grid: &ChunkGrid, top: Point, row_count: Atoms) -> u64 {
        self.read_blocked_rows(grid, top, row_count)
    }

    /// Returns a mask of the positions with `feature` among `row_count` positions from `top` downward.
    #[inline(never)]
    pub fn read_feature_rows(
        &self,
        grid: &ChunkGrid,
        feature: SurfaceFeature,
        top: Point,
        row_count: Atoms,
    ) -> u64 {
        read_rows(
            top,
            row_count,
            #[inline(always)]
            |position| {
                self.feature_masks_at(grid, position)
                    .map_or(0, |masks| masks[feature as usize][to_local(position.x)])
            },
        )
    }

    /// Updates the foot positions in `part`, which is inside one chunk. Surface features and the
    /// planes of digging colliders are expensive, so they are discarded and rebuilt on next use.
    fn rebuild_chunk_part(&mut self, grid: &ChunkGrid, part: AtomRect) {
        let slot = grid.index.atom_to_slot(part.centre());
        if grid.has_surface_features() {
            Arc::make_mut(&mut self.feature_masks)[slot].take();
        }

        let collider = self.collider;
        let plane_cell = &mut Arc::make_mut(&mut self.blocked_planes)[slot];
        if collider.dig_strength > 0 {
            plane_cell.take();
        } else if let Some(shared_plane) = plane_cell.get_mut() {
            let plane = Arc::make_mut(shared_plane);
            let blocking_at = |atom| get_blocking_masks(grid, collider, atom);
            dilate_by_box(collider.size, part, blocking_at, &mut plane.columns);
            plane.update_unions(to_local(part.left)..to_local(part.right - 1) + 1);
        }
    }

    fn build_blocked_plane(&self, grid: &ChunkGrid, chunk_coords: Point) -> Arc<Bitplane> {
        /// The entirely free and entirely blocked planes, which all maps share.
        static UNIFORM_PLANES: LazyLock<[Arc<Bitplane>; 2]> = LazyLock::new(|| {
            [0, u64::MAX].map(|row_mask| Arc::new(Bitplane::new([row_mask; CHUNK_LEN])))
        });

        let blocking_at = |atom| get_blocking_masks(grid, self.collider, atom);
        let columns = self.dilate_chunk(chunk_to_rect(chunk_coords), blocking_at);
        match UNIFORM_PLANES.iter().find(|plane| plane.columns == columns) {
            Some(uniform_plane) => Arc::clone(uniform_plane),
            None => Arc::new(Bitplane::new(columns)),
        }
    }

    #[cold]
    fn build_feature_masks(
        &self,
        grid: &ChunkGrid,
        chunk_coords: Point,
    ) -> Option<Arc<FeatureMasks>> {
        let chunk_rect = chunk_to_rect(chunk_coords);
        let size = self.collider.size;
        let dilate_flag = |flag| {
            self.dilate_chunk(chunk_rect, |atom| {
                Cow::Borrowed(grid.chunk_at(atom).get_flag_masks(flag))
            })
        };

        let platforms =
            dilate_by_footprint(size, chunk_rect, |atom| find_platform_tops(grid, atom).into());
        let ladders = dilate_flag(MaterialFlags::LADDER);
        let hazards_inside = dilate_flag(MaterialFlags::HAZARD);
        let hazards_below =
            dilate_by_footprint(size, chunk_rect, |atom| find_solid_hazards(grid, atom).into());
        let hazards: ColumnMasks = std::array::from_fn(|x| hazards_inside[x] | hazards_below[x]);

        let any_feature: ColumnMasks =
            std::array::from_fn(|x| platforms[x] | ladders[x] | hazards[x]);
        if any_feature == EMPTY_MASKS {
            return None;
        }
        Some(Arc::new([platforms, ladders, hazards, any_feature]))
    }

    /// Returns the foot positions in `chunk_rect` at which the box overlaps a bit of `source_at`.
    fn dilate_chunk<'a>(
        &self,
        chunk_rect: AtomRect,
        source_at: impl Fn(Point) -> Cow<'a, [u64]>,
    ) -> ColumnMasks {
        let mut columns = EMPTY_MASKS;
        dilate_by_box(self.collider.size, chunk_rect, source_at, &mut columns);
        columns
    }
}

/// Returns the atoms that block `collider` in the chunk that contains `atom`. The result does not
/// depend on whether doors are open.
#[inline]
fn get_blocking_masks(grid: &ChunkGrid, collider: Collider, atom: Point) -> Cow<'_, [u64]> {
    let chunk = grid.chunk_at(atom);
    if !chunk.has_flag_masks() && collider.dig_strength == 0 {
        Cow::Borrowed(&chunk.plane(Layer::Bodies).columns)
    } else {
        Cow::Owned(filter_blocking_masks(chunk, collider, &grid.materials).into())
    }
}

/// Returns the solid atoms of `chunk`, adjusted for the doors that `collider` may use and the
/// materials that it can dig through.
#[inline(never)]
fn filter_blocking_masks(chunk: &Chunk, collider: Collider, materials: &Materials) -> ColumnMasks {
    let solid = &chunk.plane(Layer::Bodies).columns;
    let shared_doors = chunk.get_flag_masks(MaterialFlags::SHARED_DOOR);
    let player_doors = chunk.get_flag_masks(MaterialFlags::PLAYER_DOOR);
    let diggable = if collider.dig_strength == 0 {
        EMPTY_MASKS
    } else {
        build_material_masks(&chunk.to_atom_grid(), materials, |material| {
            material.is_diggable_with(collider.dig_strength)
        })
    };
    std::array::from_fn(|x| {
        let blocking_rows = if collider.is_player {
            solid[x] & !player_doors[x]
        } else {
            solid[x] | player_doors[x]
        };
        blocking_rows & !shared_doors[x] & !diggable[x]
    })
}

/// Returns the top atom of each vertical run of platform or ladder, in the chunk that contains `atom`.
fn find_platform_tops(grid: &ChunkGrid, atom: Point) -> Vec<u64> {
    let chunk = grid.chunk_at(atom);
    let chunk_above = grid.chunk_at(atom - Point::new(0, CHUNK_SIZE));
    let find_run_tops = |flag, x: usize| {
        let flagged_rows = chunk.get_flag_masks(flag)[x];
        let rows_below_flagged =
            flagged_rows << 1 | chunk_above.get_flag_masks(flag)[x] >> (CHUNK_LEN - 1);
        flagged_rows & !rows_below_flagged
    };
    (0..CHUNK_LEN)
        .map(|x| {
            find_run_tops(MaterialFlags::PLATFORM, x) | find_run_tops(MaterialFlags::LADDER, x)
        })
        .collect()
}

/// Returns the atoms that are both solid and hazardous, in the chunk that contains `atom`.
fn find_solid_hazards(grid: &ChunkGrid, atom: Point) -> Vec<u64> {
    let chunk = grid.chunk_at(atom);
    let hazards = chunk.get_flag_masks(MaterialFlags::HAZARD);
    let solid = &chunk.plane(Layer::Bodies).columns;
    (0..CHUNK_LEN).map(|x| hazards[x] & solid[x]).collect()
}

/// Reads `row_count` bits, at most 64, from `top` downward, and returns them with `top` in bit 0.
/// The rows may span two chunks. `column_at` returns the row mask of the column at a position.
#[inline(always)]
fn read_rows(top: Point, row_count: Atoms, column_at: impl Fn(Point) -> u64) -> u64 {
    debug_assert!((0..=CHUNK_SIZE).contains(&row_count), "row_count {row_count} is out of range");
    let first_row = to_local(top.y) as Atoms;
    let mut rows = column_at(top) >> first_row;
    if first_row + row_count > CHUNK_SIZE {
        rows |= column_at(top + Point::new(0, CHUNK_SIZE)) << (CHUNK_SIZE - first_row);
    }
    rows & create_row_mask(0, row_count as u32)
}
