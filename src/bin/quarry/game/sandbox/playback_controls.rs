//! The pause, single-step, slow-motion and rewind controls.

use macroquad::prelude::*;
use quarry2d::base::{TICKS_PER_SECOND, Ticks};

use crate::game::layout::{FlowLayout, ROW_HEIGHT, SPACING};
use crate::game::menus::MenuCommand;
use crate::game::session::GameSession;
use crate::game::ui::{ButtonStyle, Ui};

const SLOW_MOTION_TIME_SCALE: f32 = 0.2;
/// In pixels.
const BUTTON_WIDTH: f32 = 70.0;
/// On a screen with fewer pixel columns than this, the rewind slider takes a second row.
const MIN_ONE_ROW_WIDTH: f32 = 560.0;

#[derive(Default)]
pub struct PlaybackControls {
    pub is_paused: bool,
    is_slow_motion: bool,
}

impl PlaybackControls {
    /// Returns the simulated seconds per real second.
    pub fn get_time_scale(&self) -> f32 {
        if self.is_paused {
            0.0
        } else if self.is_slow_motion {
            SLOW_MOTION_TIME_SCALE
        } else {
            1.0
        }
    }

    pub fn show_controls(&mut self, session: &mut GameSession, ui: &mut Ui) -> Option<MenuCommand> {
        let row_count = if screen_width() < MIN_ONE_ROW_WIDTH { 2.0 } else { 1.0 };
        let height = row_count * ROW_HEIGHT + SPACING;
        let top = screen_height() - height;
        ui.show_panel(Rect::new(0.0, top, screen_width(), height));
        let mut layout =
            FlowLayout::new(vec2(SPACING, top + SPACING), screen_width() - 2.0 * SPACING);
        let mut show_button = |label, is_selected| {
            let area = layout.allocate_width(BUTTON_WIDTH);
            ui.show_button(area, label, ButtonStyle::from_selected(is_selected))
        };

        if show_button("P pause", self.is_paused) || is_key_pressed(KeyCode::P) {
            self.is_paused = !self.is_paused;
        }
        let steps_forward = show_button(". step", false) || is_key_pressed(KeyCode::Period);
        let steps_backward = is_key_pressed(KeyCode::Comma);
        if show_button("T slow", self.is_slow_motion) || is_key_pressed(KeyCode::T) {
            self.is_slow_motion = !self.is_slow_motion;
        }
        let is_save_pressed = show_button("K save", false);

        let now = session.sim().now();
        let (first_tick, last_tick) = session.timeline.seekable_range().into_inner();
        let rewound_seconds = f64::from(last_tick.since(now).0) / f64::from(TICKS_PER_SECOND);
        let label = format!("rewind {rewound_seconds:.1} s");
        let slider_area = layout.allocate_rest_of_row();
        let slider_tick = ui.show_slider(slider_area, &label, now.0, first_tick.0..=last_tick.0);

        let step = i32::from(steps_forward) - i32::from(steps_backward);
        let step_tick = (step != 0).then(|| now.0.saturating_add_signed(step));
        if let Some(target_tick) = slider_tick.or(step_tick).map(Ticks) {
            if target_tick > last_tick {
                session.run_tick();
            } else {
                session.seek_to_tick(target_tick);
            }
            self.is_paused = true;
        }
        is_save_pressed.then_some(MenuCommand::SaveRecording)
    }
}
