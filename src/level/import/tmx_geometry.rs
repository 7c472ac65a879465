//! The shapes and transforms of Tiled's objects and tiles.

use std::f32::consts::FRAC_PI_2;

use parry2d::glamx::{Affine2, Mat2, Vec2};

use super::element_tree::{Element, parse_number};
use super::error::ImportResult;
use super::map_document::MapShape;

/// The flags in the high bits of a global tile id. The diagonal flip is applied first.
const FLIP_HORIZONTAL: u32 = 1 << 31;
const FLIP_VERTICAL: u32 = 1 << 30;
const FLIP_DIAGONAL: u32 = 1 << 29;
/// Removes the flip flags, and the rotation flag of hexagonal maps, from a global tile id.
pub(super) const TILE_ID_MASK: u32 = (1 << 28) - 1;
/// The number of line segments that approximate a quarter of an ellipse.
const SEGMENTS_PER_QUADRANT: u8 = 12;
pub(super) const SHAPE_TAGS: [&str; 6] =
    ["polygon", "polyline", "ellipse", "capsule", "point", "text"];

/// The attributes of a tileset that determine where its tiles are drawn.
pub(super) struct TilePlacement {
    /// In the tile's pixels, so it is scaled with the tile.
    offset: Vec2,
    preserves_aspect: bool,
    /// Whether a tile in a tile layer is scaled to the map's cell size.
    pub fits_grid: bool,
    /// The point that a tile object's position locates, as a fraction of its size.
    pub pivot: Vec2,
}

impl TilePlacement {
    pub fn from_tileset(tileset: &Element) -> ImportResult<Self> {
        let offset = match tileset.find_child("tileoffset") {
            Some(offset) => offset.get_vector("x", "y", Vec2::ZERO)?,
            None => Vec2::ZERO,
        };
        let pivot = match tileset.get_attribute("objectalignment").unwrap_or("unspecified") {
            "topleft" => Vec2::new(0.0, 0.0),
            "top" => Vec2::new(0.5, 0.0),
            "topright" => Vec2::new(1.0, 0.0),
            "left" => Vec2::new(0.0, 0.5),
            "center" => Vec2::new(0.5, 0.5),
            "right" => Vec2::new(1.0, 0.5),
            "bottomleft" | "unspecified" => Vec2::new(0.0, 1.0),
            "bottom" => Vec2::new(0.5, 1.0),
            "bottomright" => Vec2::new(1.0, 1.0),
            other => return Err(format!("unknown `objectalignment` {other:?}").into()),
        };
        Ok(Self {
            offset,
            preserves_aspect: tileset.get_attribute("fillmode") == Some("preserve-aspect-fit"),
            fits_grid: tileset.get_attribute("tilerendersize") == Some("grid"),
            pivot,
        })
    }

    /// Returns the transform that draws a tile of `size`, with the flips of `global_id`, in a box
    /// of `target_size` whose bottom-left corner is the origin.
    pub fn compute_transform(&self, size: Vec2, global_id: u32, target_size: Vec2) -> Affine2 {
        let mut scale = target_size / size.max(Vec2::ONE);
        if self.preserves_aspect {
            scale = Vec2::splat(scale.min_element());
        }
        let is_transposed = global_id & FLIP_DIAGONAL != 0;
        let transpose =
            if is_transposed { Mat2::from_cols(Vec2::Y, Vec2::X) } else { Mat2::IDENTITY };
        let get_sign = |flag: u32| if global_id & flag == 0 { 1.0 } else { -1.0 };
        let signs = Vec2::new(get_sign(FLIP_HORIZONTAL), get_sign(FLIP_VERTICAL));
        let matrix = Mat2::from_diagonal(signs) * transpose * Mat2::from_diagonal(scale);
        let center = transpose * target_size * Vec2::new(0.5, -0.5) + self.offset * scale;
        Affine2::from_mat2_translation(matrix, center - matrix * size / 2.0)
    }
}

/// Returns the transform of an object at `position` that is rotated clockwise by `degrees`.
pub(super) fn compute_object_transform(position: Vec2, degrees: f32) -> Affine2 {
    let x_axis = compute_unit_vector(degrees.to_radians());
    Affine2::from_cols(x_axis, x_axis.perp(), position)
}

/// Converts the child of an object that has one of [`SHAPE_TAGS`]; with none, it is a rectangle.
/// Returns `None` for a shape that covers nothing, such as a point.
pub(super) fn convert_shape(shape: Option<&Element>, size: Vec2) -> ImportResult<Option<MapShape>> {
    let Some(shape) = shape else { return Ok(MapShape::from_box(size)) };
    Ok(match &*shape.tag {
        "polygon" | "polyline" => {
            let mut points = Vec::new();
            for point in shape.get_attribute("points").unwrap_or_default().split_whitespace() {
                let (x, y) = point.split_once(',').unwrap_or((point, ""));
                points.push(Vec2::new(parse_number("points", x)?, parse_number("points", y)?));
            }
            (!points.is_empty()).then(|| MapShape::new(points, &*shape.tag == "polygon"))
        }
        _ if size == Vec2::ZERO => None,
        "ellipse" => Some(create_rounded_box(size, size / 2.0)),
        "capsule" => Some(create_rounded_box(size, Vec2::splat(size.min_element() / 2.0))),
        _ => None,
    })
}

/// Uses `libm`, so that the result is the same on every platform.
fn compute_unit_vector(radians: f32) -> Vec2 {
    Vec2::new(libm::cosf(radians), libm::sinf(radians))
}

/// Returns a box of `size` whose corners are quarter ellipses with these `radii`.
fn create_rounded_box(size: Vec2, radii: Vec2) -> MapShape {
    let corner_signs = [Vec2::ONE, Vec2::new(-1.0, 1.0), Vec2::NEG_ONE, Vec2::new(1.0, -1.0)];
    let mut points = Vec::new();
    for (quadrant, corner_sign) in (0_u8..).zip(corner_signs) {
        let arc_center = size / 2.0 + corner_sign * (size / 2.0 - radii);
        for segment in 0..=SEGMENTS_PER_QUADRANT {
            let quarter_turns =
                f32::from(quadrant) + f32::from(segment) / f32::from(SEGMENTS_PER_QUADRANT);
            points.push(arc_center + compute_unit_vector(quarter_turns * FRAC_PI_2) * radii);
        }
    }
    MapShape::new(points, true)
}
