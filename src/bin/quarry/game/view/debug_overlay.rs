//! Draws a [`DrawList`] to the window.

use macroquad::prelude::*;

use super::camera::{Camera, to_atom_center, to_vec2};
use crate::game::colors;
use crate::game::drawing::{SMALL_FONT, draw_centered_label};
use crate::render::draw_list::{DrawList, Shape};

const LINE_THICKNESS_PIXELS: f32 = 1.5;
const OUTLINE_THICKNESS_PIXELS: f32 = 2.0;
const DOT_SIZE_ATOMS: f32 = 1.5;

pub fn draw_overlay(list: &DrawList, camera: &Camera) {
    for command in list.commands() {
        let color = colors::from_rgba(command.color);
        match command.shape {
            Shape::Line { from, to } => {
                let [start, end] = [from, to].map(to_atom_center);
                camera.draw_world_line(start, end, LINE_THICKNESS_PIXELS, color);
            }
            Shape::Outline(area) => {
                let Rect { x, y, w, h } = camera.to_screen_rect(area);
                draw_rectangle_lines(x, y, w, h, OUTLINE_THICKNESS_PIXELS, color);
            }
            Shape::Dot(position) => {
                let top_left = to_vec2(position) - vec2(DOT_SIZE_ATOMS / 2.0, 0.0);
                camera.fill_world_rect(top_left, Vec2::splat(DOT_SIZE_ATOMS), color);
            }
            Shape::Label { position, ref text } => {
                draw_centered_label(text, camera.to_screen(to_vec2(position)), SMALL_FONT, color);
            }
        }
    }
}
