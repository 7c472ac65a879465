//! Buttons and sliders that change the selected actor's kind at run time.

use quarry2d::nav::Method;
use quarry2d::script::Setting;
use quarry2d::sim::Kind;

use crate::game::layout::{FlowLayout, ROW_HEIGHT};
use crate::game::ui::{ButtonStyle, Ui};

/// The height of one row of navigator buttons and three rows of sliders, in pixels.
pub const TUNING_PANEL_HEIGHT: f32 = 4.0 * ROW_HEIGHT;
const SLIDER_COLUMN_COUNT: usize = 2;

const NAVIGATORS: [(&str, Method); 3] =
    [("planner", Method::Planner), ("reflex", Method::Reflex), ("reckless", Method::Reckless)];

/// A slider from 0 to `max`, in the units of the corresponding level key.
struct TuningSlider {
    label: &'static str,
    max: u32,
    get_value: fn(&Kind) -> u32,
    create_setting: fn(u32) -> Setting,
}

const SLIDERS: [TuningSlider; 5] = [
    TuningSlider {
        label: "run speed",
        max: 240,
        get_value: |kind| kind.movement.run_speed as u32,
        create_setting: |value| Setting::RunSpeed(value as u16),
    },
    TuningSlider {
        label: "jump height",
        max: 100,
        get_value: |kind| kind.movement.jump_height as u32,
        create_setting: |value| Setting::JumpHeight(value as u8),
    },
    TuningSlider {
        label: "air jumps",
        max: 3,
        get_value: |kind| kind.movement.air_jumps as u32,
        create_setting: |value| Setting::AirJumps(value as u8),
    },
    TuningSlider {
        label: "sight",
        max: 600,
        get_value: |kind| kind.senses.sight as u32,
        create_setting: |value| Setting::Sight(value as u16),
    },
    TuningSlider {
        label: "cone",
        max: 360,
        get_value: |kind| kind.senses.cone as u32,
        create_setting: |value| Setting::Cone(value as u16),
    },
];

/// Returns the first setting that the user changed on this frame.
pub fn show_tuning_panel(kind: &Kind, ui: &mut Ui, layout: &mut FlowLayout) -> Option<Setting> {
    let mut setting = None;
    for (label, method) in NAVIGATORS {
        let style = ButtonStyle::from_selected(kind.navigator == method);
        if ui.show_button(layout.allocate_column(NAVIGATORS.len()), label, style) {
            setting.get_or_insert(Setting::Navigator(method));
        }
    }
    for slider in &SLIDERS {
        let value = (slider.get_value)(kind);
        let area = layout.allocate_column(SLIDER_COLUMN_COUNT);
        let label = format!("{} {value}", slider.label);
        if let Some(new_value) = ui.show_slider(area, &label, value, 0..=slider.max) {
            setting.get_or_insert((slider.create_setting)(new_value));
        }
    }
    setting
}
