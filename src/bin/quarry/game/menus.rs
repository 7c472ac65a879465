//! The level menu, the pause menu and the ending menu.

use macroquad::prelude::*;
use quarry2d::sim::Outcome;

use super::colors;
use super::drawing::{LARGE_FONT, draw_centered_label, draw_paragraph};
use super::game_mode::{CAMPAIGN, GameMode, HORDE_LEVEL};
use super::layout::{FlowLayout, ROW_HEIGHT, SPACING};
use super::save_data::{DIFFICULTIES, SaveData};
use super::ui::{ButtonStyle, Ui};

// Lengths are in pixels.
const LEVEL_MENU_WIDTH: f32 = 560.0;
const LIST_MENU_WIDTH: f32 = 340.0;
const LIST_COLUMN_COUNT: usize = 2;
/// The distance by which the buttons are moved below the screen's center, to balance the heading.
const BUTTONS_OFFSET: f32 = 16.0;
/// The distance from the center of the heading to the first row of buttons.
const HEADING_DISTANCE: f32 = 30.0;
/// The diamond that marks a won level, and its distance from the right edge of the button.
const WIN_MARKER_SIDE_COUNT: u8 = 4;
const WIN_MARKER_RADIUS: f32 = 6.0;
const WIN_MARKER_INSET: f32 = 12.0;
/// The endless mode's seed is the Unix time in seconds, modulo this.
const ENDLESS_SEED_MODULUS: f64 = 1e6;

const KEYBOARD_HELP: &str = "A D run | Space jump | W S climb | click cast | 1-5 spell | right click blast | Q dig | F finish | Tab sandbox | Esc menu";
const TOUCH_HELP: &str = "In a level, the arrows run and jump, and a touch casts the chosen spell.";

/// A request from a button or a shortcut key, which the app executes.
#[derive(Clone, Copy)]
pub enum MenuCommand {
    Play(GameMode),
    /// Plays the first campaign level that has not been won.
    ContinueCampaign,
    OpenLevelMenu,
    ToggleSandbox,
    Pause,
    Resume,
    Restart,
    SaveRecording,
    ToggleMute,
    Quit,
}

pub struct MenuItem {
    pub label: &'static str,
    pub command: MenuCommand,
}

impl MenuItem {
    pub const fn new(label: &'static str, command: MenuCommand) -> Self {
        Self { label, command }
    }
}

struct LevelMenuItem {
    label: String,
    mode: GameMode,
    is_won: bool,
}

pub fn show_level_menu(ui: &mut Ui, save_data: &mut SaveData) -> Option<MenuCommand> {
    let items = collect_level_items(save_data);
    let column_count = if screen_width() > LEVEL_MENU_WIDTH { 3 } else { 2 };
    // The difficulty buttons and the back button take one row each.
    let row_count = items.len().div_ceil(column_count) + 2;
    let mut layout = begin_menu(ui, "Levels", colors::YELLOW, LEVEL_MENU_WIDTH, row_count);

    for difficulty in DIFFICULTIES {
        let is_selected = save_data.difficulty == difficulty;
        let style = if is_selected { ButtonStyle::Selected } else { ButtonStyle::Dimmed };
        if ui.show_button(layout.allocate_column(DIFFICULTIES.len()), difficulty, style) {
            save_data.difficulty = difficulty.into();
        }
    }

    let mut command = None;
    for item in items {
        let area = layout.allocate_column(column_count);
        if ui.show_button(area, &item.label, ButtonStyle::Normal) {
            command.get_or_insert(MenuCommand::Play(item.mode));
        }
        if item.is_won {
            let x = area.right() - WIN_MARKER_INSET;
            let y = area.center().y;
            draw_poly(x, y, WIN_MARKER_SIDE_COUNT, WIN_MARKER_RADIUS, 0.0, colors::YELLOW);
        }
    }

    layout.start_new_row();
    if ui.show_button(layout.allocate_column(1), "Back", ButtonStyle::Dimmed) {
        command.get_or_insert(MenuCommand::Resume);
    }
    command
}

fn collect_level_items(save_data: &SaveData) -> Vec<LevelMenuItem> {
    let mut items = Vec::new();
    for (index, level) in CAMPAIGN.iter().enumerate() {
        items.push(LevelMenuItem {
            label: format!("{}. {}", index + 1, level.title),
            mode: GameMode::Campaign(index),
            is_won: save_data.won_levels.contains(&level.name),
        });
    }
    let seed = (miniquad::date::now() % ENDLESS_SEED_MODULUS) as u32;
    items.push(LevelMenuItem {
        label: match save_data.best_round {
            0 => "Endless".into(),
            best_round => format!("Endless: best {best_round}"),
        },
        mode: GameMode::Endless { round: 1, seed },
        is_won: false,
    });
    items.push(LevelMenuItem {
        label: "The horde".into(),
        mode: GameMode::Horde,
        is_won: save_data.won_levels.contains(HORDE_LEVEL),
    });
    items
}

pub fn show_pause_menu(ui: &mut Ui, save_data: &SaveData) -> Option<MenuCommand> {
    let mut items = vec![
        MenuItem::new("Resume", MenuCommand::Resume),
        MenuItem::new("Restart", MenuCommand::Restart),
        MenuItem::new("Levels", MenuCommand::OpenLevelMenu),
        MenuItem::new("Sandbox", MenuCommand::ToggleSandbox),
        MenuItem::new("Save a recording", MenuCommand::SaveRecording),
        MenuItem::new("Title screen", MenuCommand::Play(GameMode::Title)),
    ];
    if cfg!(feature = "sound") {
        let label = if save_data.is_muted { "Sound: off" } else { "Sound: on" };
        items.push(MenuItem::new(label, MenuCommand::ToggleMute));
    }
    if !cfg!(target_arch = "wasm32") {
        items.push(MenuItem::new("Quit", MenuCommand::Quit));
    }
    // The help text takes one row.
    let row_count = items.len().div_ceil(LIST_COLUMN_COUNT) + 1;
    let mut layout = begin_menu(ui, "Paused", colors::YELLOW, LIST_MENU_WIDTH, row_count);
    let command = show_menu_items(ui, &mut layout, &items, LIST_COLUMN_COUNT);
    draw_input_help(ui, layout.bottom() + SPACING);
    command
}

pub fn show_ending_menu(ui: &mut Ui, outcome: Outcome, mode: GameMode) -> Option<MenuCommand> {
    let next_mode = if outcome == Outcome::Won { mode.get_next_mode() } else { None };
    let replay_command = match mode {
        GameMode::Endless { seed, round } if outcome == Outcome::Lost => {
            MenuCommand::Play(GameMode::Endless { round: 1, seed: seed + round })
        }
        _ => MenuCommand::Restart,
    };
    let mut items = Vec::new();
    if let Some(next_mode) = next_mode {
        items.push(MenuItem::new("Next", MenuCommand::Play(next_mode)));
    }
    items.push(MenuItem::new("Play again", replay_command));
    items.push(MenuItem::new("Levels", MenuCommand::OpenLevelMenu));
    items.push(MenuItem::new("Sandbox", MenuCommand::ToggleSandbox));

    let is_campaign_complete = matches!(mode, GameMode::Campaign(_)) && next_mode.is_none();
    let (heading, heading_color) = match outcome {
        Outcome::Lost => ("You died", colors::RED),
        Outcome::Won if is_campaign_complete => ("The quarry is yours", colors::YELLOW),
        Outcome::Won => ("You win", colors::GREEN),
    };
    let row_count = items.len().div_ceil(LIST_COLUMN_COUNT);
    let mut layout = begin_menu(ui, heading, heading_color, LIST_MENU_WIDTH, row_count);
    show_menu_items(ui, &mut layout, &items, LIST_COLUMN_COUNT)
}

/// Shows a button for each item, and returns the command of a pressed one. The first item is the
/// default, which Enter activates.
pub fn show_menu_items(
    ui: &mut Ui,
    layout: &mut FlowLayout,
    items: &[MenuItem],
    column_count: usize,
) -> Option<MenuCommand> {
    let mut command = None;
    for (index, item) in items.iter().enumerate() {
        let is_default = index == 0;
        let area = layout.allocate_column(column_count);
        let is_pressed = ui.show_button(area, item.label, ButtonStyle::from_selected(is_default));
        if is_pressed || is_default && is_key_pressed(KeyCode::Enter) {
            command.get_or_insert(item.command);
        }
    }
    command
}

pub fn draw_input_help(ui: &Ui, top: f32) {
    let text = if ui.pointers.is_touch { TOUCH_HELP } else { KEYBOARD_HELP };
    draw_paragraph(text, top, colors::LIGHT_GRAY);
}

/// Dims the screen, draws `heading`, and returns a centered layout for `row_count` rows of buttons.
fn begin_menu(
    ui: &mut Ui,
    heading: &str,
    heading_color: Color,
    max_width: f32,
    row_count: usize,
) -> FlowLayout {
    ui.show_panel(Rect::new(0.0, 0.0, screen_width(), screen_height()));
    let width = max_width.min(screen_width() - 2.0 * SPACING);
    let left = ((screen_width() - width) / 2.0).round();
    let top = ((screen_height() - row_count as f32 * ROW_HEIGHT) / 2.0 + BUTTONS_OFFSET).round();
    let heading_center = vec2(screen_width() / 2.0, top - HEADING_DISTANCE);
    draw_centered_label(heading, heading_center, LARGE_FONT, heading_color);
    FlowLayout::new(vec2(left, top), width)
}
