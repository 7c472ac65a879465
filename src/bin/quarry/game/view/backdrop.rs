//! Draws the parallax layers behind the terrain.

use macroquad::prelude::*;

use super::camera::Camera;
use super::texture::{create_texture, draw_stretched_texture};
use crate::render::backdrop::generate_backdrop;

pub struct Backdrop {
    layers: [ParallaxTexture; 3],
}

struct ParallaxTexture {
    texture: Texture2D,
    /// The fraction of the camera's horizontal movement by which the layer scrolls.
    parallax: f32,
}

impl Backdrop {
    pub fn new() -> Self {
        let layers = generate_backdrop().map(|layer| ParallaxTexture {
            texture: create_texture(&layer.image),
            parallax: layer.parallax,
        });
        Self { layers }
    }

    /// Draws each layer scaled to the screen's height and repeated across its width.
    pub fn draw(&self, camera: &Camera) {
        for ParallaxTexture { texture, parallax } in &self.layers {
            let size = (texture.size() * screen_height() / texture.height()).ceil();
            let scroll = camera.center().x * camera.zoom * parallax;
            let mut left = -scroll.rem_euclid(size.x).round();
            while left < screen_width() {
                draw_stretched_texture(texture, Rect::new(left, 0.0, size.x, size.y));
                left += size.x;
            }
        }
    }
}
