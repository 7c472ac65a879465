//! Draws text and simple shapes in screen coordinates.

use std::ops::RangeInclusive;

use macroquad::prelude::*;

use super::colors;
use super::layout::{LINE_HEIGHT, SPACING};

/// The font sizes are multiples of the bitmap font's native size, at which it stays sharp.
pub const SMALL_FONT: u16 = 16;
pub const LARGE_FONT: u16 = 32;
pub const HUGE_FONT: u16 = 64;

const SUPPORTED_CHARACTERS: RangeInclusive<char> = ' '..='~';
/// The width of a character in the small font, in pixels.
const CHARACTER_WIDTH: f32 = 7.0;
/// The distance from the top of a line to its baseline, as a fraction of the font size.
const BASELINE_FRACTION: f32 = 0.78;
/// Half the width of an arrow's base, as a fraction of its length.
const ARROW_HALF_WIDTH_FRACTION: f32 = 0.55;

/// Caches every glyph. Call it before the first frame: when the font texture fills up, macroquad
/// deletes it even if the current frame is using it.
pub fn preload_glyphs() {
    let characters = Vec::from_iter(SUPPORTED_CHARACTERS);
    for font_size in [SMALL_FONT, LARGE_FONT, HUGE_FONT] {
        get_default_font().populate_font_cache(&characters, font_size);
    }
}

pub fn fill_rect(area: Rect, color: Color) {
    draw_rectangle(area.x, area.y, area.w, area.h, color);
}

/// Draws a triangle that points along the unit vector `direction`.
pub fn draw_arrow(tip: Vec2, direction: Vec2, length: f32, color: Color) {
    let base = tip - direction * length;
    let half_width = direction.perp() * length * ARROW_HALF_WIDTH_FRACTION;
    draw_triangle(tip, base + half_width, base - half_width, color);
}

/// Returns the width of `text` in the small font.
pub fn measure_text_width(text: &str) -> f32 {
    text.chars().count() as f32 * CHARACTER_WIDTH
}

pub fn draw_label(text: &str, top_left: Vec2, font_size: u16, color: Color) {
    let baseline = top_left.y + f32::from(font_size) * BASELINE_FRACTION;
    let text = replace_unsupported_characters(text);
    draw_text(text, top_left.x.round(), baseline.round(), font_size.into(), color);
}

/// Draws `text` with a shadow, which keeps it legible on any background.
pub fn draw_centered_label(text: &str, center: Vec2, font_size: u16, color: Color) {
    let scale = f32::from(font_size / SMALL_FONT);
    let top_left = center - vec2(measure_text_width(text), LINE_HEIGHT) * scale / 2.0;
    draw_label(text, top_left + scale, font_size, colors::BLACK);
    draw_label(text, top_left, font_size, color);
}

/// Splits `text` into lines that are at most `max_width` wide in the small font.
pub fn wrap_lines(text: &str, max_width: f32) -> Vec<String> {
    let text = replace_unsupported_characters(text);
    wrap_text(&text, None, SMALL_FONT, 1.0, max_width).lines().map(String::from).collect()
}

/// Returns the width at which [`draw_paragraph`] wraps.
pub fn get_paragraph_width() -> f32 {
    screen_width() - 4.0 * SPACING
}

/// Draws wrapped, horizontally centered lines from `top` downward, and returns their bottom.
pub fn draw_paragraph(text: &str, top: f32, color: Color) -> f32 {
    let mut line_top = top;
    for line in wrap_lines(text, get_paragraph_width()) {
        let center = vec2(screen_width() / 2.0, line_top + LINE_HEIGHT / 2.0);
        draw_centered_label(line.trim(), center, SMALL_FONT, color);
        line_top += LINE_HEIGHT;
    }
    line_top
}

fn replace_unsupported_characters(text: &str) -> String {
    text.replace(|character| !SUPPORTED_CHARACTERS.contains(&character) && character != '\n', "?")
}
