//! Overlay geometry in atom coordinates, independent of the output.
//!
//! `render::raster` draws a [`DrawList`] into PNG and GIF images, and `game::view::debug_overlay`
//! draws one to the window.

use image::Rgba;
use quarry2d::base::{AtomRect, DebugPrimitive, DebugShape, Point};

use super::palette;

/// The offsets from the center of a cross to two adjacent corners.
const CROSS_ARMS: [Point; 2] = [Point::new(2, 2), Point::new(2, -2)];
/// The number of path positions per dot.
const PATH_DOT_INTERVAL: usize = 3;
/// A path holds foot positions, so its dots are raised clear of the ground.
const PATH_DOT_OFFSET: Point = Point::new(0, -3);

pub enum Shape {
    /// A thin line between the centers of two atoms.
    Line { from: Point, to: Point },
    /// The border of a rectangle.
    Outline(AtomRect),
    /// A filled square of about one atom.
    Dot(Point),
    /// Text that is centered on a position.
    Label { position: Point, text: String },
}

pub struct DrawCommand {
    pub shape: Shape,
    pub color: Rgba<u8>,
}

/// Draw commands in back-to-front order.
#[derive(Default)]
pub struct DrawList {
    commands: Vec<DrawCommand>,
}

impl DrawList {
    pub fn commands(&self) -> &[DrawCommand] {
        &self.commands
    }

    pub fn add_line(&mut self, from: Point, to: Point, color: Rgba<u8>) {
        self.add_shape(Shape::Line { from, to }, color);
    }

    pub fn add_outline(&mut self, rect: AtomRect, color: Rgba<u8>) {
        self.add_shape(Shape::Outline(rect), color);
    }

    pub fn add_cross(&mut self, center: Point, color: Rgba<u8>) {
        for arm in CROSS_ARMS {
            self.add_line(center - arm, center + arm, color);
        }
    }

    /// Adds a navigator's path as a dotted line.
    pub fn add_path(&mut self, path: &[Point]) {
        // Counting from the goal keeps the dots stationary while the actor consumes the path.
        for &position in path.iter().rev().step_by(PATH_DOT_INTERVAL) {
            self.add_shape(Shape::Dot(position + PATH_DOT_OFFSET), palette::PINK);
        }
    }

    /// Adds the simulation's debug shapes, each in the color of its category.
    pub fn add_debug_shapes(&mut self, debug_shapes: Vec<DebugShape>) {
        for DebugShape { category, primitive } in debug_shapes {
            let shape = match primitive {
                DebugPrimitive::Line(from, to) => Shape::Line { from, to },
                DebugPrimitive::Rect(rect) => Shape::Outline(rect),
                DebugPrimitive::Label(position, text) => Shape::Label { position, text },
            };
            self.add_shape(shape, palette::from_rgb(category.colour()));
        }
    }

    fn add_shape(&mut self, shape: Shape, color: Rgba<u8>) {
        self.commands.push(DrawCommand { shape, color });
    }
}
