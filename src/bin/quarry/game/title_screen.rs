//! The title screen: a live chase in which each click or tap makes a crater.

use macroquad::prelude::*;
use quarry2d::base::{Atoms, Point};
use quarry2d::combat::TeamId;
use quarry2d::script::{Action, Order};
use quarry2d::sim::{Actor, Sim};
use quarry2d::terrain::Edit;

use super::colors;
use super::drawing::{HUGE_FONT, LARGE_FONT, draw_centered_label, draw_paragraph};
use super::layout::{FlowLayout, SPACING};
use super::menus::{MenuCommand, MenuItem, draw_input_help, show_menu_items};
use super::session::GameSession;
use super::ui::Ui;
use super::view::camera::Camera;
use super::view::debug_overlay::draw_overlay;
use crate::render::draw_list::DrawList;

const CRATER_RADIUS: Atoms = 19;
/// The player is teleported to the other side of the level when the hound is within this distance.
const TELEPORT_DISTANCE: Atoms = 22;

/// If fitting the level's width needs fewer pixels per atom, the camera follows the hound instead.
const MIN_FIT_ZOOM: f32 = 1.5;
/// The row of atoms above the bridge that is kept [`TEXT_AREA_HEIGHT`] pixels below the top edge.
const BRIDGE_CLEARANCE_ROW: f32 = 40.0;
const TEXT_AREA_HEIGHT: f32 = 150.0;
/// On a portrait screen, this fraction of the height in excess of the width is left below the level.
const PORTRAIT_MARGIN_FRACTION: f32 = 0.25;

/// On a screen with fewer pixel rows than this, the title is smaller and closer to the top.
const MIN_TALL_SCREEN_HEIGHT: f32 = 500.0;
const COMPACT_TITLE_Y: f32 = 20.0;
/// The center of the full-size title, as a fraction of the screen's height.
const TITLE_Y_FRACTION: f32 = 0.09;
/// The distance from the center of the title to the prompt, as a fraction of the font size.
const PROMPT_OFFSET_FRACTION: f32 = 0.55;
const MAX_MENU_WIDTH: f32 = 420.0;

const MENU_ITEMS: [MenuItem; 4] = [
    MenuItem::new("Play", MenuCommand::ContinueCampaign),
    MenuItem::new("Levels", MenuCommand::OpenLevelMenu),
    MenuItem::new("Sandbox", MenuCommand::ToggleSandbox),
    MenuItem::new("Rebuild", MenuCommand::Restart),
];

/// Queues a crater for each new press, and keeps the chase going until the user takes control.
pub fn update_scene(session: &mut GameSession, ui: &Ui) {
    for pointer in ui.pointers.iter_uncaptured().filter(|pointer| pointer.is_just_pressed) {
        let center = session.view.camera.to_atom(pointer.position);
        session.pending_actions.push(Action::Edit(Edit::crater(center, CRATER_RADIUS)));
    }
    if session.input.has_received_input || !session.pending_actions.is_empty() {
        return;
    }
    let sim = session.timeline.sim();
    if let Some(player) = sim.player()
        && let Some(hound) = find_hound(sim)
        && hound.body.at.is_within(TELEPORT_DISTANCE, player.body.at)
    {
        let origin = player.body.at;
        let destination = Point::new(sim.terrain().bounds().right - origin.x, origin.y);
        session
            .pending_actions
            .push(Action::Order(player.identity.id, Order::Teleport(destination)));
        session.view.effects.emit_teleport_particles(origin);
        session.view.effects.emit_teleport_particles(destination);
    }
}

/// Fits the whole level to the screen's width, or follows the hound on a narrow screen.
pub fn update_camera(session: &mut GameSession) {
    let bounds = session.sim().terrain().bounds();
    let fit_zoom = screen_width() / bounds.width() as f32;
    let zoom = if fit_zoom < MIN_FIT_ZOOM { Camera::compute_default_zoom() } else { fit_zoom };
    let x = find_hound(session.sim()).map_or(0.0, |hound| session.get_camera_target(hound).x);
    // On a short screen this crops the bottom of the level, so that the text does not hide the bridge.
    let max_y = BRIDGE_CLEARANCE_ROW - TEXT_AREA_HEIGHT / zoom + screen_height() / zoom / 2.0;
    let y = max_y.min(bounds.centre().y as f32);
    let bottom_margin = (screen_height() - screen_width()).max(0.0) * PORTRAIT_MARGIN_FRACTION;
    session.view.camera.zoom = zoom;
    session.view.camera.follow_target(Some(vec2(x, y)), bounds, bottom_margin);
}

pub fn show_title_screen(session: &GameSession, ui: &mut Ui) -> Option<MenuCommand> {
    if let Some(hound) = find_hound(session.sim()) {
        let mut list = DrawList::default();
        list.add_path(&session.sim().route(hound));
        draw_overlay(&list, &session.view.camera);
    }

    let is_compact = screen_height() < MIN_TALL_SCREEN_HEIGHT;
    let font_size = if is_compact { LARGE_FONT } else { HUGE_FONT };
    let title_y = if is_compact { COMPACT_TITLE_Y } else { screen_height() * TITLE_Y_FRACTION };
    draw_centered_label("QUARRY", vec2(screen_width() / 2.0, title_y), font_size, colors::YELLOW);

    let verb = if ui.pointers.is_touch { "Tap" } else { "Click or tap" };
    let prompt = format!("{verb} to blast the bridge. The hound will find another way.");
    let prompt_top = title_y + f32::from(font_size) * PROMPT_OFFSET_FRACTION;
    let menu_top = draw_paragraph(&prompt, prompt_top, colors::WHITE) + SPACING;

    let width = (screen_width() - 2.0 * SPACING).min(MAX_MENU_WIDTH);
    let mut layout = FlowLayout::new(vec2((screen_width() - width) / 2.0, menu_top), width);
    let command = show_menu_items(ui, &mut layout, &MENU_ITEMS, MENU_ITEMS.len());
    draw_input_help(ui, layout.bottom() + SPACING);
    command
}

fn find_hound(sim: &Sim) -> Option<Actor<'_>> {
    sim.actors().find(|actor| actor.identity.team == TeamId::Enemies)
}
