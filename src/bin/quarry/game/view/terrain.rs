//! Draws the terrain and the level's exit.

use std::cell::RefCell;

use image::RgbaImage;
use macroquad::prelude::*;
use quarry2d::script::WinCondition;
use quarry2d::sim::Sim;
use quarry2d::terrain::Terrain;

use super::camera::Camera;
use super::texture::{create_texture, draw_stretched_texture};
use crate::game::colors;
use crate::render::terrain_texture::ChunkTextureCache;

/// The exit's opacity oscillates about its mean.
const EXIT_MEAN_ALPHA: f32 = 0.45;
const EXIT_ALPHA_AMPLITUDE: f32 = 0.15;
const EXIT_PULSE_TICKS_PER_RADIAN: f32 = 12.0;
/// In atoms.
const EXIT_BORDER_THICKNESS: f32 = 2.0;

thread_local! {
    /// Unused chunk textures, which all have the same size.
    static TEXTURE_POOL: RefCell<Vec<Texture2D>> = const { RefCell::new(Vec::new()) };
}

/// A chunk texture that returns to a pool when dropped. Deleting it is unsafe while frames are
/// being drawn, because miniquad keeps binding deleted textures.
pub struct PooledTexture(Texture2D);

impl PooledTexture {
    fn new(image: RgbaImage) -> Self {
        match TEXTURE_POOL.with_borrow_mut(Vec::pop) {
            Some(texture) => {
                texture.update_from_bytes(image.width(), image.height(), &image);
                Self(texture)
            }
            None => Self(create_texture(&image)),
        }
    }
}

impl Drop for PooledTexture {
    fn drop(&mut self) {
        TEXTURE_POOL.with_borrow_mut(|pool| pool.push(self.0.clone()));
    }
}

/// Deletes the pooled textures. Call it after the last frame, while the graphics context exists.
pub fn clear_texture_pool() {
    TEXTURE_POOL.take();
}

pub fn draw_terrain(
    cache: &mut ChunkTextureCache<PooledTexture>,
    terrain: &Terrain,
    camera: &Camera,
) {
    let view = camera.compute_visible_area();
    for (area, texture) in cache.update_visible_textures(terrain, view, PooledTexture::new) {
        draw_stretched_texture(&texture.0, camera.to_screen_rect(area));
    }
}

pub fn draw_exit(sim: &Sim, camera: &Camera) {
    let WinCondition::Reach(exit) = sim.win_condition() else { return };
    let Rect { x, y, w, h } = camera.to_screen_rect(exit);
    let pulse = libm::sinf(sim.now().0 as f32 / EXIT_PULSE_TICKS_PER_RADIAN);
    let alpha = EXIT_MEAN_ALPHA + EXIT_ALPHA_AMPLITUDE * pulse;
    draw_rectangle(x, y, w, h, colors::TEAL.with_alpha(alpha));
    draw_rectangle_lines(x, y, w, h, EXIT_BORDER_THICKNESS * camera.zoom, colors::TEAL);
}
