//! Immediate-mode widgets for mouse and touch input.
//!
//! Each `show_*` function draws a widget and handles its input, so it must be called on every frame
//! on which the widget is visible.

use std::ops::RangeInclusive;

use macroquad::prelude::*;

use super::colors;
use super::drawing::{
    SMALL_FONT, draw_arrow, draw_label, fill_rect, measure_text_width, preload_glyphs,
};
use super::layout::{FlowLayout, LINE_HEIGHT, SPACING};
use super::pointers::PointerTracker;

// Lengths are in pixels.
const BUTTON_PADDING: f32 = 9.0;
const BUTTON_SHADOW_OFFSET: Vec2 = vec2(0.0, 2.0);
const SLIDER_HANDLE_WIDTH: f32 = 3.0;

/// The radius of a touch button, as a fraction of the width of its area.
const TOUCH_RADIUS_FRACTION: f32 = 0.45;
const TOUCH_HELD_COLOR: Color = Color { a: 0.4, ..colors::WHITE };
const TOUCH_RELEASED_COLOR: Color = Color { a: 0.14, ..colors::WHITE };
const TOUCH_ARROW_COLOR: Color = Color { a: 0.8, ..colors::WHITE };
const TOUCH_ARROW_TIP_DISTANCE: f32 = 12.0;
const TOUCH_ARROW_LENGTH: f32 = 22.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ButtonStyle {
    Normal,
    Selected,
    Dimmed,
}

impl ButtonStyle {
    pub fn from_selected(is_selected: bool) -> Self {
        if is_selected { Self::Selected } else { Self::Normal }
    }
}

pub struct Widget {
    #[cfg_attr(
        not(target_arch = "wasm32"),
        expect(dead_code, reason = "only the web page looks up widgets by label")
    )]
    pub label: String,
    pub area: Rect,
}

pub struct Ui {
    pub pointers: PointerTracker,
    /// The widgets shown since the last call to [`Self::begin_frame`].
    pub widgets: Vec<Widget>,
}

impl Ui {
    pub fn new() -> Self {
        preload_glyphs();
        Self { pointers: PointerTracker::new(), widgets: Vec::new() }
    }

    /// Reads pointer events, and tests each new press against the previous frame's widgets.
    pub fn begin_frame(&mut self) {
        self.pointers.read_events();
        for pointer in &mut self.pointers.active {
            if pointer.is_just_pressed {
                pointer.is_captured =
                    self.widgets.iter().any(|widget| widget.area.contains(pointer.position));
            }
        }
        self.widgets.clear();
    }

    /// Shows a translucent background that captures presses.
    pub fn show_panel(&mut self, area: Rect) {
        fill_rect(area, colors::PANEL_BACKGROUND);
        self.register_widget("", area);
    }

    /// Returns whether the button was pressed on this frame.
    pub fn show_button(&mut self, area: Rect, label: &str, style: ButtonStyle) -> bool {
        let is_hovered = !self.pointers.is_touch && area.contains(mouse_position().into());
        let (face_color, text_color) = match style {
            ButtonStyle::Selected => (colors::YELLOW, colors::BLACK),
            _ if is_hovered => (colors::GRAY, colors::WHITE),
            ButtonStyle::Normal => (colors::BUTTON_FACE, colors::WHITE),
            ButtonStyle::Dimmed => (colors::WIDGET_BACKGROUND, colors::LIGHT_GRAY),
        };
        fill_rect(area.offset(BUTTON_SHADOW_OFFSET), colors::BLACK);
        fill_rect(area, face_color);
        let text_size = vec2(measure_text_width(label), LINE_HEIGHT);
        draw_label(label, area.center() - text_size / 2.0, SMALL_FONT, text_color);
        self.register_widget(label, area);

        for pointer in &mut self.pointers.active {
            if pointer.is_just_pressed && pointer.is_captured && area.contains(pointer.position) {
                // The press is consumed, so that an overlapping widget does not receive it too.
                pointer.is_just_pressed = false;
                return true;
            }
        }
        false
    }

    /// Shows a button that fits its label at the next position of `layout`, and returns whether it
    /// was pressed.
    pub fn show_fitted_button(
        &mut self,
        layout: &mut FlowLayout,
        label: &str,
        style: ButtonStyle,
    ) -> bool {
        self.show_button(layout.allocate_width(measure_button_width(label)), label, style)
    }

    /// Returns whether the button is held. A finger can slide from one touch button to another.
    pub fn show_touch_button(&mut self, area: Rect, label: &str, arrow_direction: Vec2) -> bool {
        let mut pointers = self.pointers.active.iter();
        let is_held =
            pointers.any(|pointer| pointer.is_captured && area.contains(pointer.position));
        let center = area.center();
        let color = if is_held { TOUCH_HELD_COLOR } else { TOUCH_RELEASED_COLOR };
        draw_circle(center.x, center.y, area.w * TOUCH_RADIUS_FRACTION, color);
        let arrow_tip = center + arrow_direction * TOUCH_ARROW_TIP_DISTANCE;
        draw_arrow(arrow_tip, arrow_direction, TOUCH_ARROW_LENGTH, TOUCH_ARROW_COLOR);
        self.register_widget(label, area);
        is_held
    }

    /// Returns the value that the slider is being dragged to, if it differs from `value`.
    pub fn show_slider(
        &mut self,
        area: Rect,
        label: &str,
        value: u32,
        range: RangeInclusive<u32>,
    ) -> Option<u32> {
        let (min, max) = range.into_inner();
        let span = (max - min).max(1) as f32;
        let fraction = (value.saturating_sub(min) as f32 / span).min(1.0);
        let handle_x = area.x + (area.w - SLIDER_HANDLE_WIDTH) * fraction;
        fill_rect(area, colors::WIDGET_BACKGROUND);
        fill_rect(Rect { w: area.w * fraction, ..area }, colors::DARK_BLUE);
        fill_rect(Rect { x: handle_x, w: SLIDER_HANDLE_WIDTH, ..area }, colors::BLUE);
        let label_position = vec2(area.x + SPACING, area.center().y - LINE_HEIGHT / 2.0);
        draw_label(label, label_position, SMALL_FONT, colors::WHITE);
        self.register_widget(label, area);

        let mut pointers = self.pointers.active.iter();
        let pointer = pointers
            .find(|pointer| pointer.is_captured && area.contains(pointer.press_position))?;
        let new_fraction = ((pointer.position.x - area.x) / area.w).clamp(0.0, 1.0);
        let new_value = (min + (new_fraction * span).round() as u32).min(max);
        (new_value != value).then_some(new_value)
    }

    fn register_widget(&mut self, label: &str, area: Rect) {
        self.widgets.push(Widget { label: label.into(), area });
    }
}

pub fn measure_button_width(label: &str) -> f32 {
    measure_text_width(label) + 2.0 * BUTTON_PADDING
}
