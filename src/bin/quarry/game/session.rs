//! The level that is being played, with its timeline, player input and view.

use std::time::Duration;

use macroquad::prelude::*;
use quarry2d::base::{Pacer, Ticks};
use quarry2d::level::Level;
use quarry2d::scenario::Timeline;
use quarry2d::script::{Action, Order};
use quarry2d::sim::{Actor, Sim};

use super::game_mode::GameMode;
use super::input::PlayerInput;
use super::view::actors::interpolate_position;
use super::view::camera::Camera;
use super::view::world_view::{SharedTextures, WorldView};

/// The offset from an actor's feet to the point on which the camera centers, in atoms.
const CAMERA_TARGET_OFFSET: Vec2 = vec2(0.0, -16.0);

pub struct GameSession {
    pub mode: GameMode,
    pub timeline: Timeline,
    pub view: WorldView,
    pub input: PlayerInput,
    /// The actions that the next tick applies, in addition to the player's input.
    pub pending_actions: Vec<Action>,
    /// Whether the sandbox has edited or rewound the level, in which case a win is not saved.
    pub is_modified: bool,
    pacer: Pacer,
}

impl GameSession {
    pub fn new(mode: GameMode, mut level: Level) -> Self {
        level.populate();
        Self {
            mode,
            view: WorldView::new(&level),
            timeline: Timeline::new(level),
            input: PlayerInput::default(),
            pending_actions: Vec::new(),
            is_modified: false,
            pacer: Pacer::default(),
        }
    }

    pub fn sim(&self) -> &Sim {
        self.timeline.sim()
    }

    /// Simulates the ticks that are due in this frame's duration multiplied by `time_scale`.
    pub fn run_due_ticks(&mut self, time_scale: f32, mut after_tick: impl FnMut(&Self)) {
        let elapsed =
            Duration::try_from_secs_f32(get_frame_time() * time_scale).unwrap_or_default();
        for _ in 0..self.pacer.ticks_for(elapsed) {
            self.run_tick();
            after_tick(self);
        }
    }

    pub fn run_tick(&mut self) {
        let input_action = self.take_input_action();
        self.timeline.tick(self.pending_actions.drain(..).chain(input_action));
        self.view.update_effects(self.timeline.sim());
    }

    pub fn seek_to_tick(&mut self, tick: Ticks) {
        self.timeline.seek(tick);
        self.view.reset_after_seek(self.timeline.sim());
        self.is_modified = true;
    }

    /// Returns the point on which the camera centers to follow `actor`, in atoms.
    pub fn get_camera_target(&self, actor: Actor) -> Vec2 {
        interpolate_position(actor, self.pacer.interpolation_lag()) + CAMERA_TARGET_OFFSET
    }

    /// Moves the camera toward the player, or the first actor of an undecided level that has no
    /// player. At most `bottom_margin` pixels are shown below the level.
    pub fn follow_player(&mut self, bottom_margin: f32) {
        let sim = self.timeline.sim();
        let followed_actor = match sim.player() {
            None if sim.outcome().is_none() => sim.actors().next(),
            player => player,
        };
        let target = followed_actor.map(|actor| self.get_camera_target(actor));
        self.view.camera.zoom = Camera::compute_default_zoom();
        self.view.camera.follow_target(target, sim.terrain().bounds(), bottom_margin);
    }

    pub fn draw_world(&mut self, textures: &SharedTextures) {
        self.view.draw(self.timeline.sim(), textures, self.pacer.interpolation_lag());
    }

    /// Returns the order that sets the player's controls, if they differ from the held controls.
    fn take_input_action(&mut self) -> Option<Action> {
        let sim = self.timeline.sim();
        let player = sim.player()?;
        // A player that the sandbox spawned is only a target for the enemies.
        let is_from_level =
            (player.identity.id.0 as usize) < self.timeline.level().setup.cast.len();
        if !is_from_level {
            return None;
        }
        let controls = self.input.take_controls(sim, player, &self.view.camera)?;
        let has_changed = player.overrides.script != Some(controls);
        has_changed.then_some(Action::Order(player.identity.id, Order::Hold(controls)))
    }
}
