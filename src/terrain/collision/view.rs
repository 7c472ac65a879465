//! [`Space`], the view of a terrain for one collider: overlap, support, clearance and cast queries.

use super::collider::{ClimbMode, Collider};
use super::collision_map::{
    CollisionMap, FeatureMasks, SurfaceFeature, compute_affected_positions,
};
use crate::base::{AtomRect, Atoms, Point, Size};
use crate::terrain::material::MaterialFlags;
use crate::terrain::query::ray_cast::{CastHit, cast_through_planes};
use crate::terrain::state::Terrain;
use crate::terrain::storage::bitplane::{ColumnMasks, create_row_mask};
use crate::terrain::storage::chunk_index::{CHUNK_SIZE, align_to_chunk};

/// The distance above the terrain's bounds that a flight path may use.
const FLIGHT_CEILING_MARGIN: Atoms = CHUNK_SIZE / 2;
/// The longest clearance that is measured: the height of the world.
const MAX_CLEARANCE: Atoms = 2 * Point::LIMIT;

/// A view of a [`Terrain`] that answers collision queries for one [`Collider`].
///
/// Every position is a foot position: the bottom centre of the box, as [`Size::at`] defines it.
///
/// ```
/// use quarry2d::prelude::*;
///
/// let mut materials = Materials::default();
/// let rock = materials.add("rock", TerrainMaterial::default()).unwrap();
/// let flat_ground = |atom: Point| if atom.y >= 40 { rock } else { MaterialId::AIR };
/// let terrain = Terrain::from_fn(materials, AtomRect::new(0, 0, 200, 60), flat_ground)?;
///
/// let space = terrain.space(Size::new(6, 12));
/// assert!(space.is_on_ground(Point::new(50, 40)));
/// assert!(!space.fits(Point::new(50, 41)));
/// # Ok::<(), quarry2d::terrain::TerrainBoundsError>(())
/// ```
#[derive(Clone, Copy)]
pub struct Space<'a> {
    terrain: &'a Terrain,
    collision_map: &'a CollisionMap,
    pub(super) climb_mode: ClimbMode,
    /// Whether the terrain has ever contained a platform, ladder or hazard.
    pub(super) has_surface_features: bool,
    has_only_solid_surfaces: bool,
    chunk_cache: Option<ChunkCache<'a>>,
}

/// The collision data of one chunk, which lets nearby queries skip the chunk lookup.
#[derive(Clone, Copy)]
struct ChunkCache<'a> {
    top_left: Point,
    blocked_masks: &'a ColumnMasks,
    feature_masks: Option<&'a FeatureMasks>,
}

impl ChunkCache<'_> {
    /// Reads `row_count` bits of `masks` from `top` downward, treating absent masks as empty.
    /// Returns `None` if any of the positions is outside the cached chunk.
    #[inline(always)]
    fn read_rows(&self, masks: Option<&ColumnMasks>, top: Point, row_count: Atoms) -> Option<u64> {
        let Point { x, y } = top - self.top_left;
        // The unsigned comparisons also reject negative offsets.
        if (x as u32) < CHUNK_SIZE as u32 && y as u32 <= (CHUNK_SIZE - row_count) as u32 {
            Some(match masks {
                Some(masks) => masks[x as usize] >> y & create_row_mask(0, row_count as u32),
                None => 0,
            })
        } else {
            None
        }
    }
}

impl Terrain {
    /// Returns the view of this terrain for `collider`, which may also be a plain [`Size`].
    #[inline]
    pub fn space(&self, collider: impl Into<Collider>) -> Space<'_> {
        let collider = collider.into();
        // Fields that do not affect which atoms block are cleared, so that more colliders share a map.
        let map_key = Collider {
            is_player: collider.is_player
                && self.grid.seen_flags.contains(MaterialFlags::PLAYER_DOOR),
            climb_mode: ClimbMode::None,
            ..collider
        };
        let collision_map = self.collision_maps.get_or_insert(map_key, self.grid.chunks.len());
        let has_surface_features = self.grid.has_surface_features();
        Space {
            terrain: self,
            collision_map,
            climb_mode: collider.climb_mode,
            has_surface_features,
            has_only_solid_surfaces: !has_surface_features && collider.climb_mode != ClimbMode::Air,
            chunk_cache: None,
        }
    }
}

impl<'a> Space<'a> {
    /// Returns the terrain that this is a view of.
    pub fn terrain(&self) -> &'a Terrain {
        self.terrain
    }

    /// Returns the size of the collider's box.
    pub fn size(&self) -> Size {
        self.collision_map.collider.size
    }

    /// Returns whether the terrain has never contained a platform, ladder or hazard, and the collider
    /// does not fly.
    #[inline]
    pub(crate) fn has_only_solid_surfaces(&self) -> bool {
        self.has_only_solid_surfaces
    }

    /// Returns a copy of the view if it [has only solid surfaces](Self::has_only_solid_surfaces).
    /// The copy's flags are constants, so the compiler removes the feature tests from inlined queries.
    #[inline(always)]
    pub(crate) fn as_solid_only(&self) -> Option<Self> {
        self.has_only_solid_surfaces.then_some(Self {
            has_surface_features: false,
            has_only_solid_surfaces: true,
            ..*self
        })
    }

    /// Returns a copy of the view that is faster for queries in the chunk that contains `position`.
    #[inline(always)]
    pub(crate) fn cache_chunk_at(&self, position: Point) -> Self {
        let grid = &self.terrain.grid;
        let chunk_cache = ChunkCache {
            top_left: Point::new(align_to_chunk(position.x), align_to_chunk(position.y)),
            blocked_masks: &self.collision_map.blocked_plane_at(grid, position).columns,
            feature_masks: if self.has_surface_features {
                self.collision_map.feature_masks_at(grid, position)
            } else {
                None
            },
        };
        Self { chunk_cache: Some(chunk_cache), ..*self }
    }

    /// Returns whether the box at `position` overlaps no blocking atom.
    #[inline(always)]
    pub fn fits(&self, position: Point) -> bool {
        self.read_blocked_rows(position, 1) == 0
    }

    /// Returns whether solid terrain is directly below the box, or `None` if the box does not fit.
    #[inline(always)]
    pub(crate) fn probe_solid_ground(&self, position: Point) -> Option<bool> {
        // Bit 0 is `position`, and bit 1 is the position one row lower.
        let blocked_rows = self.read_blocked_rows(position, 2);
        let fits = blocked_rows & 1 == 0;
        fits.then_some(blocked_rows != 0)
    }

    /// Returns whether the box fits, and solid terrain or a platform is directly below it.
    #[inline]
    pub fn is_on_ground(&self, position: Point) -> bool {
        self.probe_solid_ground(position)
            .is_some_and(|is_on_solid| is_on_solid || self.is_on_platform(position))
    }

    /// Returns whether the top of a platform or ladder is directly below the box.
    #[inline]
    pub fn is_on_platform(&self, position: Point) -> bool {
        self.read_feature_rows(SurfaceFeature::Platform, position, 1) != 0
    }

    /// Returns whether the collider flies, or can climb and overlaps a ladder at `position`. It does
    /// not test whether the box fits.
    #[inline]
    pub fn can_climb_or_fly_at(&self, position: Point) -> bool {
        match self.climb_mode {
            ClimbMode::None => false,
            ClimbMode::Ladders => self.read_feature_rows(SurfaceFeature::Ladder, position, 1) != 0,
            ClimbMode::Air => true,
        }
    }

    /// Returns whether the box fits, and is on the ground, on a ladder or in flight.
    #[inline]
    pub fn is_supported(&self, position: Point) -> bool {
        self.is_on_ground(position) || (self.can_climb_or_fly_at(position) && self.fits(position))
    }

    /// Returns whether the box [is supported](Self::is_supported) and touches no hazard.
    #[inline]
    pub(crate) fn is_safely_supported(&self, position: Point) -> bool {
        self.is_supported(position) && !self.touches_hazard(position)
    }

    /// Returns whether the box overlaps a hazard or stands on a solid one.
    #[inline]
    pub fn touches_hazard(&self, position: Point) -> bool {
        self.read_hazard_rows(position, 1) != 0
    }

    /// Returns whether a path must not move from `from` to `to`. A move is forbidden if it ends out
    /// of bounds, enters a hazard, or takes a flying collider more than 32 atoms above the terrain's
    /// bounds.
    #[inline]
    pub fn is_move_forbidden(&self, from: Point, to: Point) -> bool {
        self.is_lost(to)
            || (!self.has_only_solid_surfaces && self.enters_hazard_or_exceeds_ceiling(from, to))
    }

    #[inline(never)]
    fn enters_hazard_or_exceeds_ceiling(&self, from: Point, to: Point) -> bool {
        (self.climb_mode == ClimbMode::Air && to.y < self.flight_ceiling())
            || (self.touches_hazard(to) && !self.touches_hazard(from))
    }

    /// Returns the highest row that a flight path may use.
    pub(crate) fn flight_ceiling(&self) -> Atoms {
        self.terrain.bounds.top - FLIGHT_CEILING_MARGIN
    }

    /// Returns whether the box is out of bounds: its top is below the bottom of the terrain. This is
    /// never true in streamed terrain.
    #[inline]
    pub fn is_lost(&self, position: Point) -> bool {
        self.terrain.is_out_of_bounds(self.size(), position)
    }

    /// Returns whether the box fits at every position of the aligned 8x8 block around `position`.
    #[inline]
    pub(crate) fn is_in_open_space(&self, position: Point) -> bool {
        self.collision_map.blocked_plane_at(&self.terrain.grid, position).is_block_empty(position)
    }

    /// Iterates over rectangles that cover every position at which a query may give a different
    /// result than it did at terrain revision `revision`.
    pub fn changes_since(&self, revision: u32) -> impl Iterator<Item = AtomRect> + use<'a> {
        let size = self.size();
        self.terrain
            .changes_since(revision)
            .map(move |changed_area| compute_affected_positions(changed_area, size))
    }

    /// Sweeps the box from `from` to `to` in steps of one atom, and returns the first position at
    /// which it does not fit.
    #[inline]
    pub fn cast_box(&self, from: Point, to: Point) -> Option<CastHit> {
        // The sky is narrowed so that a box inside it cannot overlap the side walls.
        let sky = self.terrain.height_bounds.sky.grown(-self.size().width(), 0);
        cast_through_planes(
            from.clamp_to_world(),
            to,
            sky,
            #[inline(always)]
            |position| self.collision_map.blocked_plane_at(&self.terrain.grid, position),
        )
    }

    /// Returns the distance that the box can fall from `position` before it lands on solid terrain
    /// or a platform, up to `max_distance`.
    #[inline(always)]
    pub fn measure_clearance_below(&self, position: Point, max_distance: Atoms) -> Atoms {
        let max_distance = max_distance.min(MAX_CLEARANCE);
        let mut clearance = 0;
        while clearance < max_distance {
            let row_count = (max_distance - clearance).min(CHUNK_SIZE);
            let top = position + Point::new(0, clearance);
            let landing_rows = self.read_blocked_rows(top + Point::new(0, 1), row_count)
                | self.read_feature_rows(SurfaceFeature::Platform, top, row_count);
            if landing_rows != 0 {
                return clearance + landing_rows.trailing_zeros() as Atoms;
            }
            clearance += row_count;
        }
        max_distance
    }

    /// Returns the distance that the box can rise from `position`, up to `max_distance`.
    #[inline(always)]
    pub fn measure_clearance_above(&self, position: Point, max_distance: Atoms) -> Atoms {
        let max_distance = max_distance.min(MAX_CLEARANCE);
        let mut clearance = 0;
        while clearance < max_distance {
            let row_count = (max_distance - clearance).min(CHUNK_SIZE);
            let top = position - Point::new(0, clearance + row_count);
            let blocked_rows = self.read_blocked_rows(top, row_count);
            if blocked_rows != 0 {
                let lowest_blocked_row = blocked_rows.ilog2() as Atoms;
                return clearance + row_count - 1 - lowest_blocked_row;
            }
            clearance += row_count;
        }
        max_distance
    }

    /// Returns a mask of the positions where the box does not fit, among `row_count` positions from
    /// `top` downward. Bit 0 is `top`, and `row_count` is at most 64.
    #[inline(always)]
    pub(crate) fn read_blocked_rows(&self, top: Point, row_count: Atoms) -> u64 {
        let grid = &self.terrain.grid;
        let Some(cache) = self.chunk_cache else {
            return self.collision_map.read_blocked_rows(grid, top, row_count);
        };
        match cache.read_rows(Some(cache.blocked_masks), top, row_count) {
            Some(rows) => rows,
            None => self.collision_map.read_blocked_rows_cold(grid, top, row_count),
        }
    }

    /// Returns a mask of the positions that touch a hazard, in the format of [`Self::read_blocked_rows`].
    #[inline]
    pub(crate) fn read_hazard_rows(&self, top: Point, row_count: Atoms) -> u64 {
        if self.terrain.has_hazards() {
            self.read_feature_rows(SurfaceFeature::Hazard, top, row_count)
        } else {
            0
        }
    }

    /// Returns a mask of the positions that have `feature`, in the format of [`Self::read_blocked_rows`].
    #[inline(always)]
    pub(super) fn read_feature_rows(
        &self,
        feature: SurfaceFeature,
        top: Point,
        row_count: Atoms,
    ) -> u64 {
        if !self.has_surface_features {
            return 0;
        }
        if let Some(cache) = self.chunk_cache {
            let cached_masks = cache.feature_masks.map(|masks| &masks[feature as usize]);
            if let Some(rows) = cache.read_rows(cached_masks, top, row_count) {
                return rows;
            }
        }
        self.collision_map.read_feature_rows(&self.terrain.grid, feature, top, row_count)
    }
}
