//! The palette's colors as macroquad values.

use image::Rgba;
use macroquad::color::Color;

use crate::render::palette;

pub const BLACK: Color = from_rgba(palette::BLACK);
pub const GRAY: Color = from_rgba(palette::GRAY);
pub const LIGHT_GRAY: Color = from_rgba(palette::LIGHT_GRAY);
pub const WHITE: Color = from_rgba(palette::WHITE);
pub const RED: Color = from_rgba(palette::RED);
pub const DARK_RED: Color = from_rgba(palette::DARK_RED);
pub const ORANGE: Color = from_rgba(palette::ORANGE);
pub const YELLOW: Color = from_rgba(palette::YELLOW);
pub const GREEN: Color = from_rgba(palette::GREEN);
pub const TEAL: Color = from_rgba(palette::TEAL);
pub const BLUE: Color = from_rgba(palette::BLUE);
pub const DARK_BLUE: Color = from_rgba(palette::DARK_BLUE);
pub const PINK: Color = from_rgba(palette::PINK);
pub const BROWN: Color = from_rgba(palette::BROWN);
pub const DARK_BROWN: Color = from_rgba(palette::DARK_BROWN);

pub const BUTTON_FACE: Color = from_rgba(palette::SKY_MIDDLE);
pub const WIDGET_BACKGROUND: Color = from_rgba(palette::NEAR_HILLS);
pub const PANEL_BACKGROUND: Color = Color { a: 0.82, ..BLACK };
pub const HUD_BACKGROUND: Color = Color { a: 0.7, ..BLACK };
/// The tint that leaves a texture's colors unchanged.
pub const NO_TINT: Color = macroquad::color::WHITE;

pub const fn from_rgba(Rgba([red, green, blue, alpha]): Rgba<u8>) -> Color {
    Color::from_rgba(red, green, blue, alpha)
}
