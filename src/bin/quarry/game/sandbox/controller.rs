//! The sandbox's state, camera control and screen layout.

use macroquad::prelude::*;
use quarry2d::base::{ActorId, Atoms};
use quarry2d::script::{Action, Order};
use quarry2d::sim::Actor;

use super::playback_controls::PlaybackControls;
use super::tools::Toolbox;
use super::{inspector, tuning_panel};
use crate::game::layout::{FlowLayout, LINE_HEIGHT, ROW_HEIGHT, SPACING};
use crate::game::menus::MenuCommand;
use crate::game::session::GameSession;
use crate::game::ui::{ButtonStyle, Ui};
use crate::game::view::camera::Camera;
use crate::game::view::debug_overlay::draw_overlay;
use crate::render::draw_list::DrawList;
use crate::render::palette;

/// Enemies this far off screen also get debug shapes, because their rays and ranges can be visible.
const DEBUG_SHAPE_MARGIN: Atoms = 100;
/// The gap between the selected actor's collider and its outline.
const SELECTION_MARGIN: Atoms = 3;
/// The width of the selected actor's panel, in pixels.
const PANEL_WIDTH: f32 = 370.0;
const PANEL_BUTTON_COUNT: usize = 4;
const MAX_NAME_CHARACTERS: usize = 10;
/// The limits of the zoom, in pixels per atom.
const MIN_ZOOM: f32 = 1.0;
const MAX_ZOOM: f32 = 8.0;

#[derive(Default)]
pub struct Sandbox {
    pub toolbox: Toolbox,
    pub playback: PlaybackControls,
    selected_id: Option<ActorId>,
    /// Whether the selected actor's panel shows the tuning sliders instead of the inspector.
    shows_tuning_panel: bool,
    shows_all_debug_shapes: bool,
    /// Whether the user has dragged the camera, which stops it from following an actor.
    is_panned: bool,
    /// The difference from the default zoom, in pixels per atom.
    zoom_offset: f32,
}

impl Sandbox {
    /// Applies the selected tool to this frame's pointer input.
    pub fn apply_tools(&mut self, session: &mut GameSession, ui: &Ui) {
        let previous_selection = self.selected_id;
        let did_pan = self.toolbox.apply_tool(session, ui, &mut self.selected_id);
        let is_player_running =
            session.sim().player().is_some_and(|player| player.controls.run != 0);
        if is_player_running || self.selected_id != previous_selection {
            self.is_panned = false;
        } else if did_pan {
            self.is_panned = true;
        }

        if !session.pending_actions.is_empty() {
            session.is_modified = true;
            // Actions are applied by a tick, so an edit during a pause advances by one tick.
            if self.playback.is_paused {
                session.run_tick();
            }
        }
    }

    pub fn update_camera(&mut self, session: &mut GameSession) {
        let (_, wheel_y) = mouse_wheel();
        let zoom_step = wheel_y.clamp(-1.0, 1.0).round();
        let default_zoom = Camera::compute_default_zoom();
        let zoom = (default_zoom + self.zoom_offset + zoom_step).clamp(MIN_ZOOM, MAX_ZOOM);
        self.zoom_offset = zoom - default_zoom;
        session.view.camera.zoom = zoom;

        // Camera movement during a drag would move the tool's position, so the camera stays fixed.
        let target = if self.is_panned || self.toolbox.is_in_use {
            None
        } else {
            let followed_actor = self.get_selected_actor(session).or(session.sim().player());
            followed_actor.map(|actor| session.get_camera_target(actor))
        };
        let mut bounds = session.sim().terrain().bounds();
        if self.is_panned || self.selected_id.is_some() {
            // The margin lets the edges of the level scroll clear of the panel.
            bounds = bounds.grown((PANEL_WIDTH / zoom) as Atoms, 0);
        }
        session.view.camera.follow_target(target, bounds, screen_height() / 3.0);
    }

    pub fn show_interface(
        &mut self,
        session: &mut GameSession,
        ui: &mut Ui,
    ) -> Option<MenuCommand> {
        self.draw_debug_shapes(session);

        let mut layout = FlowLayout::new(Vec2::splat(SPACING), screen_width() - 2.0 * SPACING);
        let is_close_pressed = ui.show_fitted_button(&mut layout, "Close", ButtonStyle::Dimmed);
        let style = ButtonStyle::from_selected(self.shows_all_debug_shapes);
        if ui.show_fitted_button(&mut layout, "All thoughts", style) {
            self.shows_all_debug_shapes = !self.shows_all_debug_shapes;
        }
        self.toolbox.show_buttons(session.sim(), ui, &mut layout);
        self.show_selection_panel(session, ui, layout.bottom());
        let playback_command = self.playback.show_controls(session, ui);
        playback_command.or(is_close_pressed.then_some(MenuCommand::ToggleSandbox))
    }

    /// Returns the inspector's rows for the selected actor, or none if there is no selection.
    #[cfg(target_arch = "wasm32")]
    pub fn describe_selection(&self, session: &GameSession) -> Vec<inspector::InspectorRow> {
        match self.get_selected_actor(session) {
            Some(actor) => inspector::describe_actor(&session.timeline, actor),
            None => Vec::new(),
        }
    }

    fn get_selected_actor<'a>(&self, session: &'a GameSession) -> Option<Actor<'a>> {
        session.sim().actor(self.selected_id?)
    }

    fn draw_debug_shapes(&self, session: &GameSession) {
        let sim = session.sim();
        let camera = &session.view.camera;
        let mut list = DrawList::default();
        let mut debug_shapes = Vec::new();
        if self.shows_all_debug_shapes {
            let area = camera.compute_visible_area().grown(DEBUG_SHAPE_MARGIN, DEBUG_SHAPE_MARGIN);
            debug_shapes = sim.explain(area);
        }
        if let Some(actor) = self.get_selected_actor(session) {
            sim.explain_actor(actor, &mut debug_shapes);
            let outline = sim.me(actor).rect().grown(SELECTION_MARGIN, SELECTION_MARGIN);
            list.add_outline(outline, palette::YELLOW);
        }
        list.add_debug_shapes(debug_shapes);
        draw_overlay(&list, camera);
    }

    fn show_selection_panel(&mut self, session: &mut GameSession, ui: &mut Ui, top: f32) {
        let Some(actor) = self.get_selected_actor(session) else { return };
        let actor_id = actor.identity.id;
        let kind_id = actor.identity.kind;
        let name: String = session.sim().name(actor_id).chars().take(MAX_NAME_CHARACTERS).collect();

        let width = PANEL_WIDTH.min(screen_width() - 2.0 * SPACING);
        let content_width = width - 2.0 * SPACING;
        let left = screen_width() - width - SPACING;
        let rows = inspector::describe_actor(&session.timeline, actor);
        let rows = inspector::wrap_rows(rows, content_width);
        let content_height = if self.shows_tuning_panel {
            tuning_panel::TUNING_PANEL_HEIGHT
        } else {
            rows.len() as f32 * LINE_HEIGHT
        };
        ui.show_panel(Rect::new(left, top, width, ROW_HEIGHT + content_height + 2.0 * SPACING));

        let mut layout = FlowLayout::new(vec2(left, top) + SPACING, content_width);
        let mut show_button = |label: &str, style| {
            ui.show_button(layout.allocate_column(PANEL_BUTTON_COUNT), label, style)
        };
        if show_button(&name, ButtonStyle::from_selected(!self.shows_tuning_panel)) {
            self.shows_tuning_panel = false;
        }
        if show_button("Tune", ButtonStyle::from_selected(self.shows_tuning_panel)) {
            self.shows_tuning_panel = true;
        }
        let is_hunt_pressed = show_button("Hunt", ButtonStyle::Normal);
        if show_button("Deselect", ButtonStyle::Dimmed) {
            self.selected_id = None;
        }

        if self.shows_tuning_panel {
            let kind = session.sim().kinds().get(kind_id);
            if let Some(setting) = tuning_panel::show_tuning_panel(kind, ui, &mut layout) {
                session.pending_actions.push(Action::Tune(kind_id, setting));
            }
        } else {
            inspector::draw_rows(&rows, vec2(left + SPACING, layout.bottom()));
        }
        if is_hunt_pressed {
            session.pending_actions.push(Action::Order(actor_id, Order::Hunt));
        }
    }
}
