//! Interface metrics in pixels, and a layout that places widgets in rows.

use macroquad::prelude::*;

pub const LINE_HEIGHT: f32 = 17.0;
/// The gap between two widgets, and between a widget and the edge of the screen.
pub const SPACING: f32 = 6.0;
pub const BUTTON_HEIGHT: f32 = 32.0;
pub const ROW_HEIGHT: f32 = BUTTON_HEIGHT + SPACING;

/// The amount by which a widget may exceed its row, to absorb rounding errors.
const OVERFLOW_TOLERANCE: f32 = 0.5;
/// A widget that fills the rest of a row moves to a new row if it would be narrower than this.
const MIN_FILL_WIDTH: f32 = 160.0;

pub fn get_screen_size() -> Vec2 {
    vec2(screen_width(), screen_height())
}

/// Places widgets from left to right, and wraps to a new row when one does not fit.
pub struct FlowLayout {
    left: f32,
    width: f32,
    /// The top left corner of the next widget.
    cursor: Vec2,
}

impl FlowLayout {
    pub fn new(top_left: Vec2, width: f32) -> Self {
        Self { left: top_left.x, width, cursor: top_left }
    }

    /// Returns the area of the next widget, which is `width` wide.
    pub fn allocate_width(&mut self, width: f32) -> Rect {
        if self.cursor.x + width > self.right() + OVERFLOW_TOLERANCE {
            self.start_new_row();
        }
        let area = Rect::new(self.cursor.x, self.cursor.y, width, BUTTON_HEIGHT);
        self.cursor.x += width + SPACING;
        area
    }

    /// Returns the area of the next widget, which is one of `column_count` equal columns.
    pub fn allocate_column(&mut self, column_count: usize) -> Rect {
        self.allocate_width(((self.width + SPACING) / column_count as f32 - SPACING).floor())
    }

    /// Returns the rest of the current row, or a whole new row if the rest is too narrow.
    pub fn allocate_rest_of_row(&mut self) -> Rect {
        let remaining_width = self.right() - self.cursor.x;
        self.allocate_width(if remaining_width < MIN_FILL_WIDTH {
            self.width
        } else {
            remaining_width
        })
    }

    pub fn start_new_row(&mut self) {
        self.cursor = vec2(self.left, self.bottom());
    }

    /// Returns the top of the first empty row.
    pub fn bottom(&self) -> f32 {
        if self.cursor.x > self.left { self.cursor.y + ROW_HEIGHT } else { self.cursor.y }
    }

    fn right(&self) -> f32 {
        self.left + self.width
    }
}
