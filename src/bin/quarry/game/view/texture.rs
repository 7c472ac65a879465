//! Uploads images to the GPU and draws them unfiltered.

use image::RgbaImage;
use macroquad::prelude::*;

use crate::game::colors;

pub fn create_texture(image: &RgbaImage) -> Texture2D {
    let texture = Texture2D::from_rgba8(image.width() as u16, image.height() as u16, image);
    texture.set_filter(FilterMode::Nearest);
    texture
}

/// Draws the whole of `texture`, scaled to `area` in pixels.
pub fn draw_stretched_texture(texture: &Texture2D, area: Rect) {
    let params = DrawTextureParams { dest_size: Some(area.size()), ..Default::default() };
    draw_texture_ex(texture, area.x, area.y, colors::NO_TINT, params);
}
