//! The interface during play: the objective, health, mana, spells, and off-screen indicators.

use macroquad::prelude::*;
use quarry2d::base::{Point, TICKS_PER_SECOND, Ticks};
use quarry2d::combat::TeamId;
use quarry2d::script::WinCondition;
use quarry2d::sim::{Actor, Sim};

use super::colors;
use super::drawing::{
    LARGE_FONT, SMALL_FONT, draw_arrow, draw_centered_label, draw_label, draw_paragraph, fill_rect,
};
use super::game_mode::GameMode;
use super::input::{PlayerInput, iter_spells};
use super::layout::{BUTTON_HEIGHT, FlowLayout, LINE_HEIGHT, SPACING, get_screen_size};
use super::menus::{MenuCommand, draw_input_help};
use super::session::GameSession;
use super::ui::{ButtonStyle, Ui, measure_button_width};
use super::view::camera::{Camera, to_vec2};

const INTRO_DURATION: Ticks = Ticks(5 * TICKS_PER_SECOND);
/// Arrows point to off-screen enemies once at most this many remain.
const MAX_INDICATED_ENEMIES: usize = 5;

// Lengths are in pixels.
const BAR_WIDTH: f32 = 170.0;
const STATUS_PANEL: Rect = Rect::new(SPACING, SPACING, BAR_WIDTH + 2.0 * SPACING, 56.0);
const HEALTH_BAR: Rect = Rect::new(2.0 * SPACING, 12.0, BAR_WIDTH, 14.0);
const MANA_BAR: Rect = Rect::new(2.0 * SPACING, 30.0, BAR_WIDTH, 9.0);
const OBJECTIVE_POSITION: Vec2 = vec2(2.0 * SPACING, 43.0);
const BELOW_STATUS_PANEL: f32 = STATUS_PANEL.y + STATUS_PANEL.h + SPACING;
const MANA_COST_BAR_HEIGHT: f32 = 3.0;
const MENU_BUTTON_WIDTH: f32 = 60.0;
/// On a wider screen the spell buttons are beside the status panel instead of below it.
const MAX_STACKED_SCREEN_WIDTH: f32 = 780.0;

/// The distances from the bottom of the HUD to the intro's title and hint.
const INTRO_TITLE_OFFSET: f32 = 24.0;
const INTRO_HINT_OFFSET: f32 = 46.0;
/// On a narrower screen the keyboard help takes two lines.
const MIN_ONE_LINE_HELP_WIDTH: f32 = 1000.0;
const HELP_PADDING: f32 = 0.8 * LINE_HEIGHT;

const ARROW_EDGE_MARGIN: f32 = 10.0;
const ARROW_LENGTH: f32 = 16.0;
const ARROW_OUTLINE_LENGTH: f32 = 21.0;
const ARROW_OUTLINE_OFFSET: f32 = 3.0;

pub fn show_hud(session: &mut GameSession, ui: &mut Ui) -> Option<MenuCommand> {
    let sim = session.timeline.sim();
    draw_objective(sim, &session.view.camera);
    let mut hud_bottom = BELOW_STATUS_PANEL;
    if let Some(player) = sim.player() {
        draw_status_bars(sim, player);
        hud_bottom = hud_bottom.max(show_spell_buttons(sim, player, &mut session.input, ui));
    }
    if sim.now() < INTRO_DURATION {
        draw_intro(session.mode, ui, hud_bottom);
    }
    if ui.pointers.is_touch {
        session.input.show_touch_buttons(ui);
    }
    let menu_button_left = screen_width() - MENU_BUTTON_WIDTH - SPACING;
    let menu_button_area = Rect::new(menu_button_left, SPACING, MENU_BUTTON_WIDTH, BUTTON_HEIGHT);
    let is_menu_pressed = ui.show_button(menu_button_area, "Menu", ButtonStyle::Dimmed);
    is_menu_pressed.then_some(MenuCommand::Pause)
}

/// Draws the status panel with the objective's text, and arrows to off-screen objectives.
fn draw_objective(sim: &Sim, camera: &Camera) {
    let text = match sim.win_condition() {
        WinCondition::Reach(exit) => {
            draw_offscreen_arrow(exit.centre(), colors::TEAL, camera);
            "Reach the exit".into()
        }
        WinCondition::KillAll | WinCondition::Event => {
            let iter_enemies =
                || sim.bodies().filter(|(identity, _)| identity.team == TeamId::Enemies);
            let enemy_count = iter_enemies().count();
            if enemy_count <= MAX_INDICATED_ENEMIES {
                for (_, body) in iter_enemies() {
                    draw_offscreen_arrow(body.at, colors::RED, camera);
                }
            }
            format!("Enemies: {enemy_count}")
        }
    };
    fill_rect(STATUS_PANEL, colors::HUD_BACKGROUND);
    draw_label(&text, OBJECTIVE_POSITION, SMALL_FONT, colors::WHITE);
}

fn draw_status_bars(sim: &Sim, player: Actor) {
    let kind = sim.kind_of(player);
    let health_fraction = player.health.0 as f32 / player.max_health.0 as f32;
    let mana_fraction = f32::from(player.arsenal.mana) / f32::from(kind.mana.max(1));
    draw_bar(HEALTH_BAR, health_fraction, colors::RED);
    draw_bar(MANA_BAR, mana_fraction, colors::BLUE);
}

fn draw_bar(area: Rect, fraction: f32, color: Color) {
    fill_rect(area, colors::WIDGET_BACKGROUND);
    fill_rect(Rect { w: area.w * fraction.min(1.0), ..area }, color);
}

/// Returns the bottom of the last row of buttons.
fn show_spell_buttons(sim: &Sim, player: Actor, input: &mut PlayerInput, ui: &mut Ui) -> f32 {
    let top_left = if screen_width() > MAX_STACKED_SCREEN_WIDTH {
        vec2(STATUS_PANEL.right() + SPACING, SPACING)
    } else {
        vec2(SPACING, BELOW_STATUS_PANEL)
    };
    let mut layout = FlowLayout::new(top_left, screen_width() - top_left.x - SPACING);
    let max_mana = sim.kind_of(player).mana.max(1);
    for (index, spell) in iter_spells(sim, player).enumerate() {
        let style = if index == input.selected_spell_index {
            ButtonStyle::Selected
        } else if spell.weapon.mana > player.arsenal.mana {
            ButtonStyle::Dimmed
        } else {
            ButtonStyle::Normal
        };
        let label = if ui.pointers.is_touch {
            spell.name.into()
        } else {
            format!("{} {}", index + 1, spell.name)
        };
        let area = layout.allocate_width(measure_button_width(&label));
        if ui.show_button(area, &label, style) {
            input.selected_spell_index = index;
        }
        // The cost is drawn at the scale of the mana bar.
        let cost_fraction = f32::from(spell.weapon.mana) / f32::from(max_mana);
        let cost_width = (BAR_WIDTH * cost_fraction).min(area.w);
        let cost_top = area.bottom() - MANA_COST_BAR_HEIGHT;
        fill_rect(Rect::new(area.x, cost_top, cost_width, MANA_COST_BAR_HEIGHT), colors::BLUE);
    }
    layout.bottom()
}

fn draw_intro(mode: GameMode, ui: &Ui, top: f32) {
    if let Some(intro) = mode.get_intro() {
        let title_center = vec2(screen_width() / 2.0, top + INTRO_TITLE_OFFSET);
        draw_centered_label(&intro.title, title_center, LARGE_FONT, colors::YELLOW);
        draw_paragraph(intro.hint, top + INTRO_HINT_OFFSET, colors::WHITE);
    }
    if !ui.pointers.is_touch {
        let line_count = if screen_width() < MIN_ONE_LINE_HELP_WIDTH { 2.0 } else { 1.0 };
        let height = line_count * LINE_HEIGHT + HELP_PADDING;
        let help_top = screen_height() - height;
        fill_rect(Rect::new(0.0, help_top, screen_width(), height), colors::HUD_BACKGROUND);
        draw_input_help(ui, help_top + SPACING);
    }
}

/// Draws an arrow at the edge of the screen toward `target`, unless `target` is on screen.
fn draw_offscreen_arrow(target: Point, color: Color, camera: &Camera) {
    let half_screen = get_screen_size() / 2.0;
    let offset = camera.to_screen(to_vec2(target)) - half_screen;
    if !offset.abs().cmpgt(half_screen).any() {
        return;
    }
    let scale_to_edge = ((half_screen - ARROW_EDGE_MARGIN) / offset.abs()).min_element();
    let tip = half_screen + offset * scale_to_edge;
    let direction = offset.normalize();
    let outline_tip = tip + direction * ARROW_OUTLINE_OFFSET;
    draw_arrow(outline_tip, direction, ARROW_OUTLINE_LENGTH, colors::BLACK);
    draw_arrow(tip, direction, ARROW_LENGTH, color);
}
