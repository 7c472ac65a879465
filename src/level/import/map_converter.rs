//! Converts resolved objects to terrain and spawn markers, scaled from pixels to atoms.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use parry2d::glamx::Vec2;

use super::error::ImportResult;
use super::labels::LabelSource;
use super::map_document::{BoundingBox, MapDocument};
use super::name_mapping::get_player_kind;
use super::object_resolver::{ResolvedActor, ResolvedTerrain};
use super::rasterizer::{LINE_WIDTH, Rasterizer, snap_to_grid};
use crate::base::{AtomRect, Atoms, Facing, Point};
use crate::level::limits::check_actor_count;
use crate::level::terrain_context::SpawnMarker;
use crate::sim::Kinds;
use crate::terrain::{Materials, Terrain, TerrainBoundsError};

/// The upper bound of the default scale, in atoms per tile. At this scale, the built-in player is
/// about 1.5 tiles tall and jumps about 3 tiles.
const MAX_DEFAULT_SCALE: Atoms = 8;
const MIN_DEFAULT_SCALE: Atoms = 2;
/// The distance, in tiles, by which the terrain may extend beyond each side of the map.
pub(super) const MAX_MARGIN_TILES: Atoms = 16;

pub(super) struct MapConverter<'a> {
    pub document: &'a MapDocument,
    /// The width of a tile in pixels. It is at least 1.
    pub tile_width: f32,
    /// The width of a tile in atoms.
    pub scale: Atoms,
}

/// Returns the scale at which the map's first player object is as tall as its kind, clamped to the
/// default range. A map with no player gets [`MAX_DEFAULT_SCALE`].
pub(super) fn compute_default_scale(
    actors: &[ResolvedActor],
    kinds: &Kinds,
    tile_width: f32,
) -> Atoms {
    for ResolvedActor { object, actor } in actors {
        let Some(kind) = get_player_kind(actor.get_ref(), kinds) else { continue };
        let scale = kind.size.height() as f32 * tile_width / object.compute_bounds().size().y;
        return (scale.round() as Atoms).clamp(MIN_DEFAULT_SCALE, MAX_DEFAULT_SCALE);
    }
    MAX_DEFAULT_SCALE
}

impl MapConverter<'_> {
    /// Rasterizes `objects`, and adds to `distant_layers` the names of the layers that have a shape
    /// beyond [`MAX_MARGIN_TILES`].
    pub fn build_terrain<'a>(
        &self,
        objects: &[ResolvedTerrain<'a>],
        materials: &Arc<Materials>,
        distant_layers: &mut BTreeSet<&'a str>,
    ) -> ImportResult<Terrain> {
        let bounds = self.compute_terrain_bounds(objects, distant_layers)?;
        let mut rasterizer = Rasterizer::new(bounds)?;
        let mut points = Vec::new();
        for ResolvedTerrain { object, shapes, .. } in objects {
            for &offset in &object.instance_offsets {
                for &(shape, material) in shapes {
                    points.clear();
                    for &point in &shape.points {
                        let pixel = offset + object.transform.transform_point2(point);
                        points.push(self.convert_to_atoms(pixel)?);
                    }
                    rasterizer.draw_shape(&points, shape.is_polygon, material)?;
                }
            }
        }
        Ok(Terrain::from_fn(materials.clone(), bounds, |atom| rasterizer.get_material(atom))?)
    }

    /// Returns the map's rect, extended to the shapes that lie outside it, such as a floor just
    /// below it. A shape that merely overhangs a side does not extend it.
    fn compute_terrain_bounds<'a>(
        &self,
        objects: &[ResolvedTerrain<'a>],
        distant_layers: &mut BTreeSet<&'a str>,
    ) -> ImportResult<AtomRect> {
        let size = (self.document.size * self.scale as f32 / self.tile_width).round();
        TerrainBoundsError::check_size(size.x as i64, size.y as i64)?;
        let map_rect = AtomRect::new(0, 0, size.x as Atoms, size.y as Atoms);
        let margin = MAX_MARGIN_TILES * self.scale;
        let outer_rect = map_rect.grown(margin, margin);
        let mut bounds = map_rect;
        for ResolvedTerrain { layer, object, shapes } in objects {
            let points = shapes.iter().flat_map(|(shape, _)| &shape.points);
            let local_bounds = BoundingBox::from_points(
                points.map(|&point| object.transform.transform_point2(point)),
            );
            let is_box =
                shapes.iter().all(|(shape, _)| shape.is_polygon && shape.points.len() == 4);
            for &offset in &object.instance_offsets {
                let min = self.convert_to_atoms(offset + local_bounds.min)?;
                let max = self.convert_to_atoms(offset + local_bounds.max)?;
                // A flat shape is drawn as a line, which is thickened downwards or to both sides.
                let max_y = if max.y - min.y < 1.0 { min.y + LINE_WIDTH } else { max.y };
                let padding_x = if max.x - min.x < 1.0 { LINE_WIDTH / 2.0 } else { 0.0 };
                let rect = AtomRect {
                    left: snap_to_grid(min.x - padding_x),
                    top: snap_to_grid(min.y),
                    right: snap_to_grid(max.x + padding_x),
                    bottom: snap_to_grid(max_y),
                };
                if !rect.overlaps(outer_rect) {
                    distant_layers.insert(&layer.name);
                    continue;
                }
                let rect = rect.intersection(outer_rect);
                if rect.right <= map_rect.left {
                    bounds.left = bounds.left.min(rect.left);
                }
                if rect.left >= map_rect.right {
                    bounds.right = bounds.right.max(rect.right);
                }
                if rect.bottom <= map_rect.top {
                    bounds.top = bounds.top.min(rect.top);
                }
                // A polygon that crosses the bottom may have the floor of a pit below it.
                if rect.top >= map_rect.bottom || !is_box {
                    bounds.bottom = bounds.bottom.max(rect.bottom);
                }
            }
        }
        Ok(bounds)
    }

    /// Returns a marker for each instance of `actors`, in row-major order. Its cell has the size of
    /// a tile, and the bottom centre of the instance.
    pub fn place_actors(&self, actors: &[ResolvedActor]) -> ImportResult<Vec<SpawnMarker>> {
        let mut markers = Vec::new();
        // The left-facing copy of each actor table, by the address of the original.
        let mut mirrored_actors = BTreeMap::new();
        for &ResolvedActor { object, actor } in actors {
            let mut actor = actor.clone();
            let is_flipped = object.transform.matrix2.determinant() < 0.0
                && object.transform.matrix2.x_axis.x < 0.0;
            if is_flipped || object.labels.contains(LabelSource::Facing, "left") {
                let mirrored_actor =
                    mirrored_actors.entry(Rc::as_ptr(&actor)).or_insert_with(|| {
                        let mut table = (*actor).clone();
                        table.get_mut().facing = Facing::Left;
                        Rc::new(table)
                    });
                actor = mirrored_actor.clone();
            }
            check_actor_count(markers.len() + object.instance_offsets.len())?;
            let bounds = object.compute_bounds();
            let bottom_center = Vec2::new(bounds.min.x.midpoint(bounds.max.x), bounds.max.y);
            for &offset in &object.instance_offsets {
                let foot_position = self.convert_to_atoms(offset + bottom_center)?.round();
                let left = foot_position.x as Atoms - self.scale / 2;
                let top = foot_position.y as Atoms - self.scale;
                let cell = AtomRect::new(left, top, self.scale, self.scale);
                markers.push(SpawnMarker { actor: actor.clone(), cell });
            }
        }
        markers.sort_by_key(|marker| (marker.cell.top, marker.cell.left));
        Ok(markers)
    }

    /// Fails if the result is NaN or outside the coordinate limit.
    fn convert_to_atoms(&self, pixel: Vec2) -> ImportResult<Vec2> {
        let position = (pixel - self.document.origin) * self.scale as f32 / self.tile_width;
        let is_in_range = position.abs().cmple(Vec2::splat(Point::LIMIT as f32)).all();
        if !is_in_range {
            let cause =
                format!("pixel position {pixel} is outside the limit of ±{} atoms", Point::LIMIT);
            return Err(cause.into());
        }
        Ok(position)
    }
}
