//! Draws a [`DrawList`] into an image in memory.

use image::{ImageBuffer, Pixel};
use imageproc::drawing::{draw_filled_rect_mut, draw_hollow_rect_mut, draw_line_segment_mut};
use imageproc::rect::Rect;
use quarry2d::base::{AtomRect, Point};

use super::draw_list::{DrawCommand, DrawList, Shape};

/// The mapping between atoms and the pixels of an image.
#[derive(Clone, Copy)]
pub struct Viewport {
    /// The atoms that the image covers.
    pub area: AtomRect,
    /// Pixels per atom, at least 1.
    pub zoom: i32,
}

impl Viewport {
    /// Returns the top left pixel of `atom`, which may be outside the image.
    pub fn to_corner_pixel(self, atom: Point) -> Point {
        Point::new((atom.x - self.area.left) * self.zoom, (atom.y - self.area.top) * self.zoom)
    }

    /// Returns the atom that contains the pixel at column `x` and row `y`.
    pub fn to_atom(self, x: u32, y: u32) -> Point {
        Point::new(self.area.left + x as i32 / self.zoom, self.area.top + y as i32 / self.zoom)
    }

    fn to_center_pixel(self, atom: Point) -> Point {
        self.to_corner_pixel(atom) + Point::new(self.zoom / 2, self.zoom / 2)
    }
}

/// Draws `list` into an RGB or RGBA image, clipped to its bounds. Labels are skipped, because image
/// output has no font.
pub fn rasterize_list<P: Pixel<Subpixel = u8>>(
    list: &DrawList,
    viewport: Viewport,
    image: &mut ImageBuffer<P, Vec<u8>>,
) {
    for DrawCommand { shape, color } in list.commands() {
        let pixel = *P::from_slice(&color.0[..usize::from(P::CHANNEL_COUNT)]);
        match *shape {
            Shape::Line { from, to } => {
                let start = viewport.to_center_pixel(from);
                let end = viewport.to_center_pixel(to);
                draw_line_segment_mut(image, to_coordinates(start), to_coordinates(end), pixel);
            }
            Shape::Outline(AtomRect { left, top, right, bottom }) => {
                let first = viewport.to_center_pixel(Point::new(left, top));
                let last = viewport.to_center_pixel(Point::new(right - 1, bottom - 1));
                draw_hollow_rect_mut(image, to_pixel_rect(first, last), pixel);
            }
            Shape::Dot(position) => {
                let first = viewport.to_corner_pixel(position);
                let last = first + Point::new(viewport.zoom - 1, viewport.zoom - 1);
                draw_filled_rect_mut(image, to_pixel_rect(first, last), pixel);
            }
            Shape::Label { .. } => {}
        }
    }
}

fn to_coordinates(pixel: Point) -> (f32, f32) {
    (pixel.x as f32, pixel.y as f32)
}

/// Returns the smallest rectangle that contains both pixels.
fn to_pixel_rect(first: Point, last: Point) -> Rect {
    let bounds = AtomRect::between(first, last);
    Rect::at(bounds.left, bounds.top).of_size(bounds.width() as u32, bounds.height() as u32)
}
