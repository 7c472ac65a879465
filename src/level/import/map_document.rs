//! An editor-independent representation of a map. All lengths are in the editor's pixels.

use std::rc::Rc;

use parry2d::glamx::{Affine2, Vec2};

use super::labels::Labels;

/// A Tiled map, or one level of an LDtk project.
pub(super) struct MapDocument {
    /// The top-left corner.
    pub origin: Vec2,
    pub size: Vec2,
    /// Ordered from back to front.
    pub layers: Vec<MapLayer>,
    /// The entity and value names that the project defines, including those unused in this level.
    pub defined_names: Vec<String>,
}

pub(super) struct MapLayer {
    pub name: String,
    /// The layer's own labels, followed by those of its groups.
    pub labels: Labels,
    /// The width of a grid cell.
    pub tile_width: f32,
    /// Whether the layer scrolls at a different speed from the level.
    pub has_parallax: bool,
    pub layer_type: LayerType,
    pub objects: Vec<MapObject>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LayerType {
    /// A grid of tiles. In a terrain layer, a tile is solid by default.
    Tiles,
    /// An LDtk grid of integers. Its values have no default material.
    IntGrid,
    /// Freely positioned shapes, points and entities.
    Objects,
}

/// One object, or all instances of one tile or IntGrid value in a layer.
#[derive(Clone)]
pub(super) struct MapObject {
    pub labels: Labels,
    /// The collision geometry, in a local box that extends from the origin to `size`.
    pub shapes: Rc<[MapShape]>,
    pub size: Vec2,
    /// The flip, rotation and translation that are applied to the local box.
    pub transform: Affine2,
    /// The translation of each instance, which is applied after `transform`.
    pub instance_offsets: Vec<Vec2>,
}

/// A polygon or a polyline.
pub(super) struct MapShape {
    pub points: Vec<Vec2>,
    pub is_polygon: bool,
    /// Empty unless the shape is a collision shape of a tile.
    pub labels: Labels,
}

/// An axis-aligned bounding box.
#[derive(Clone, Copy)]
pub(super) struct BoundingBox {
    pub min: Vec2,
    pub max: Vec2,
}

impl MapLayer {
    /// Returns the total area of the objects' boxes, in square pixels.
    pub fn compute_area(&self) -> f32 {
        let mut area = 0.0;
        for object in &self.objects {
            let size = object.compute_bounds().size();
            area += size.x * size.y * object.instance_offsets.len() as f32;
        }
        area
    }
}

impl MapObject {
    /// Creates an object whose shape is its whole box, with no instances.
    pub fn from_box(labels: Labels, size: Vec2) -> Self {
        Self {
            labels,
            shapes: MapShape::from_box(size).into_iter().collect(),
            size,
            transform: Affine2::IDENTITY,
            instance_offsets: Vec::new(),
        }
    }

    /// Returns the bounds of the local box after `transform`. A polygon or a polyline has no box,
    /// so its vertices give its bounds.
    pub fn compute_bounds(&self) -> BoundingBox {
        let corners = get_box_corners(self.size);
        let points = match &*self.shapes {
            [shape] if self.size == Vec2::ZERO => shape.points.as_slice(),
            _ => &corners,
        };
        BoundingBox::from_points(points.iter().map(|&point| self.transform.transform_point2(point)))
    }
}

impl MapShape {
    /// Returns the rectangle from the origin to `size`, or `None` if `size` is zero.
    pub fn from_box(size: Vec2) -> Option<Self> {
        if size == Vec2::ZERO {
            return None;
        }
        Some(Self::new(get_box_corners(size).into(), true))
    }

    pub fn new(points: Vec<Vec2>, is_polygon: bool) -> Self {
        Self { points, is_polygon, labels: Labels::default() }
    }
}

impl BoundingBox {
    /// With no points, `min` is positive infinity and `max` is negative infinity.
    pub fn from_points(points: impl IntoIterator<Item = Vec2>) -> Self {
        let mut bounds = Self { min: Vec2::INFINITY, max: Vec2::NEG_INFINITY };
        for point in points {
            bounds.min = bounds.min.min(point);
            bounds.max = bounds.max.max(point);
        }
        bounds
    }

    pub fn size(self) -> Vec2 {
        self.max - self.min
    }
}

fn get_box_corners(size: Vec2) -> [Vec2; 4] {
    [Vec2::ZERO, size.with_y(0.0), size, size.with_x(0.0)]
}
