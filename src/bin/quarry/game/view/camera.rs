//! The transform between world coordinates in atoms and screen coordinates in pixels.

use macroquad::prelude::*;
use quarry2d::base::{AtomRect, Point};

use crate::game::layout::get_screen_size;

/// The approximate number of atoms on screen at the default zoom, for any aspect ratio.
const DEFAULT_VISIBLE_ATOMS: f32 = 420.0 * 240.0;
/// The exponential decay rate of the distance to the target, per second.
const FOLLOW_RATE: f32 = 7.0;
/// The atoms added to each side of the visible area, to cover rounding and the vertical shake.
const VISIBLE_MARGIN: Point = Point::new(1, 4);

/// Returns the world position of the top left corner of `atom`.
pub fn to_vec2(atom: Point) -> Vec2 {
    vec2(atom.x as f32, atom.y as f32)
}

/// Returns the world position of the center of `atom`.
pub fn to_atom_center(atom: Point) -> Vec2 {
    to_vec2(atom) + 0.5
}

pub struct Camera {
    /// Pixels per atom.
    pub zoom: f32,
    /// This is `None` until the first update, so that the camera starts on its first target.
    center: Option<Vec2>,
    /// The vertical displacement of the screen shake, in atoms.
    shake_offset: f32,
}

impl Camera {
    pub fn new() -> Self {
        Self { zoom: 1.0, center: None, shake_offset: 0.0 }
    }

    /// The result is an integer, so that all atoms have the same size on screen.
    pub fn compute_default_zoom() -> f32 {
        (get_screen_size().element_product() / DEFAULT_VISIBLE_ATOMS).sqrt().round().max(1.0)
    }

    /// Moves toward `target` for one frame. The view stays within `bounds` horizontally if it fits,
    /// and extends at most `bottom_margin` pixels below `bounds`.
    pub fn follow_target(&mut self, target: Option<Vec2>, bounds: AtomRect, bottom_margin: f32) {
        let fraction = 1.0 - libm::expf(-FOLLOW_RATE * get_frame_time());
        let previous_center = self.center.or(target).unwrap_or(to_vec2(bounds.centre()));
        let center = previous_center.lerp(target.unwrap_or(previous_center), fraction);

        let half_size = get_screen_size() / self.zoom / 2.0;
        let bounds_center_x = bounds.centre().x as f32;
        let min_x = (bounds.left as f32 + half_size.x).min(bounds_center_x);
        let max_x = (bounds.right as f32 - half_size.x).max(bounds_center_x);
        let max_y = bounds.bottom as f32 - half_size.y + bottom_margin / self.zoom;
        self.center = Some(vec2(center.x.clamp(min_x, max_x), center.y.min(max_y)));
        // The shake reverses direction on each frame as it decays.
        self.shake_offset *= -(1.0 - fraction);
    }

    pub fn pan_by_pixels(&mut self, delta: Vec2) {
        self.center = Some(self.center() - delta / self.zoom);
    }

    /// Raises the amplitude of the screen shake to at least `amplitude` atoms.
    pub fn start_shake(&mut self, amplitude: f32) {
        self.shake_offset = self.shake_offset.abs().max(amplitude);
    }

    pub fn center(&self) -> Vec2 {
        self.center.unwrap_or_default()
    }

    pub fn to_screen(&self, world_position: Vec2) -> Vec2 {
        let center = self.center() + Vec2::Y * self.shake_offset;
        let screen_origin = (center * self.zoom - get_screen_size() / 2.0).round();
        (world_position * self.zoom).round() - screen_origin
    }

    pub fn to_screen_rect(&self, area: AtomRect) -> Rect {
        let top_left = self.to_screen(to_vec2(Point::new(area.left, area.top)));
        let size = self.to_screen(to_vec2(Point::new(area.right, area.bottom))) - top_left;
        Rect::new(top_left.x, top_left.y, size.x, size.y)
    }

    /// Returns the atom under `pixel`, ignoring the screen shake.
    pub fn to_atom(&self, pixel: Vec2) -> Point {
        let position = (self.center() + (pixel - get_screen_size() / 2.0) / self.zoom).floor();
        Point::new(position.x as i32, position.y as i32).clamp_to_world()
    }

    pub fn compute_visible_area(&self) -> AtomRect {
        AtomRect::between(self.to_atom(Vec2::ZERO), self.to_atom(get_screen_size()))
            .grown(VISIBLE_MARGIN.x, VISIBLE_MARGIN.y)
    }

    /// Fills a rectangle whose position and size are in atoms.
    pub fn fill_world_rect(&self, top_left: Vec2, size: Vec2, color: Color) {
        let pixel = self.to_screen(top_left);
        draw_rectangle(pixel.x, pixel.y, size.x * self.zoom, size.y * self.zoom, color);
    }

    /// Draws a line whose ends are in atoms.
    pub fn draw_world_line(&self, from: Vec2, to: Vec2, thickness_pixels: f32, color: Color) {
        let start = self.to_screen(from);
        let end = self.to_screen(to);
        draw_line(start.x, start.y, end.x, end.y, thickness_pixels, color);
    }
}
