//! Packs every sprite frame into one texture, so that all actors are drawn in one batch.

use image::{Rgba, RgbaImage, imageops};
use macroquad::prelude::*;
use quarry2d::base::Facing;
use quarry2d::sim::Kind;

use super::camera::{Camera, to_atom_center};
use super::texture::create_texture;
use crate::render::pose::Pose;
use crate::render::sprites::{FRAME_PADDING, SpriteSet, compute_sprite_scale};

/// The atlas is a square grid of cells. Cell 0 holds the glow, and each other cell holds one frame.
const CELLS_PER_SIDE: u32 = 16;
/// In pixels.
const CELL_SIZE: u32 = 32;
const ATLAS_SIZE: u32 = CELLS_PER_SIDE * CELL_SIZE;
const GLOW_CELL: Rect = Rect::new(0.0, 0.0, CELL_SIZE as f32, CELL_SIZE as f32);
/// The glow fades out one pixel inside its cell.
const GLOW_RADIUS_PIXELS: f32 = CELL_SIZE as f32 / 2.0 - 1.0;

/// One actor or corpse to draw.
pub struct SpriteInstance<'a> {
    pub kind: &'a Kind,
    pub pose: Pose,
    pub facing: Facing,
    /// In atoms.
    pub foot_position: Vec2,
    pub tint: Color,
}

struct AtlasFrame {
    /// The frame's pixels in the atlas.
    source: Rect,
    /// In pixels, relative to the top left corner of `source`.
    eye_position: Option<Vec2>,
}

pub struct SpriteAtlas {
    texture: Texture2D,
    frames: SpriteSet<AtlasFrame>,
}

impl SpriteAtlas {
    pub fn new() -> Self {
        let mut image = RgbaImage::from_fn(ATLAS_SIZE, ATLAS_SIZE, compute_glow_pixel);
        let mut cell_index = 0;
        let frames = SpriteSet::generate(|frame| {
            cell_index += 1;
            let x = cell_index % CELLS_PER_SIDE * CELL_SIZE;
            let y = cell_index / CELLS_PER_SIDE * CELL_SIZE;
            let (width, height) = frame.image.dimensions();
            debug_assert!(width <= CELL_SIZE && height <= CELL_SIZE, "a frame exceeds its cell");
            debug_assert!(y < ATLAS_SIZE, "the atlas is full");
            imageops::replace(&mut image, &frame.image, x.into(), y.into());
            AtlasFrame {
                source: Rect::new(x as f32, y as f32, width as f32, height as f32),
                eye_position: frame.eye_pixel.map(to_atom_center),
            }
        });
        Self { texture: create_texture(&image), frames }
    }

    /// Draws `sprite` scaled to its collider, and returns the world position of its eye, if any.
    pub fn draw_sprite(&self, sprite: &SpriteInstance, camera: &Camera) -> Option<Vec2> {
        let frame = self.frames.get_frame(&sprite.kind.appearance, sprite.pose);
        let source = frame.source;
        let scale =
            Vec2::from(compute_sprite_scale(source.w as u32, source.h as u32, sprite.kind.size));
        let foot_pixel = vec2(source.w / 2.0, source.h - FRAME_PADDING as f32);
        let top_left = camera.to_screen(sprite.foot_position - foot_pixel * scale);
        let params = DrawTextureParams {
            dest_size: Some(source.size() * scale * camera.zoom),
            source: Some(source),
            flip_x: sprite.facing == Facing::Left,
            ..Default::default()
        };
        draw_texture_ex(&self.texture, top_left.x, top_left.y, sprite.tint, params);

        let eye_offset = (frame.eye_position? - foot_pixel) * scale;
        Some(sprite.foot_position + eye_offset * vec2(sprite.facing.sign() as f32, 1.0))
    }

    /// Draws a radial gradient. `center` and `radius` are in atoms.
    pub fn draw_glow(&self, center: Vec2, radius: f32, color: Color, camera: &Camera) {
        let top_left = camera.to_screen(center - radius);
        let params = DrawTextureParams {
            dest_size: Some(Vec2::splat(2.0 * radius * camera.zoom)),
            source: Some(GLOW_CELL),
            ..Default::default()
        };
        draw_texture_ex(&self.texture, top_left.x, top_left.y, color, params);
    }
}

/// Returns white with a quadratic falloff of alpha. Outside the glow's cell the alpha is zero.
fn compute_glow_pixel(x: u32, y: u32) -> Rgba<u8> {
    let distance = (vec2(x as f32, y as f32) + 0.5).distance(GLOW_CELL.center());
    let intensity = (1.0 - distance / GLOW_RADIUS_PIXELS).max(0.0);
    Rgba([u8::MAX, u8::MAX, u8::MAX, (intensity * intensity * f32::from(u8::MAX)) as u8])
}
