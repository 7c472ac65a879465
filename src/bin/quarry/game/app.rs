//! The top-level state of the game: the frame update, the current screen, and menu commands.

use macroquad::prelude::*;
use quarry2d::base::Ticks;
use quarry2d::level::{Level, LevelError};
use quarry2d::sim::Outcome;

use super::drawing::{draw_paragraph, get_paragraph_width, wrap_lines};
use super::game_mode::{CAMPAIGN, GameMode};
use super::input::TOUCH_BUTTON_SIZE;
use super::layout::{LINE_HEIGHT, SPACING};
use super::menus::{self, MenuCommand};
use super::sandbox::Sandbox;
use super::save_data::{DEFAULT_DIFFICULTY, SaveData};
use super::session::GameSession;
use super::ui::Ui;
use super::view::world_view::SharedTextures;
use super::{colors, hud, title_screen};
use crate::platform;

/// The delay between the outcome and the ending menu, during which the last hit stays visible.
const ENDING_MENU_DELAY: Ticks = Ticks(50);
const NOTICE_DURATION_SECONDS: f64 = 6.0;
/// The pixels below a notice, which keep it clear of the touch buttons and playback controls.
const NOTICE_BOTTOM_MARGIN: f32 = 96.0;

/// The web page receives the `Debug` output of this type as `screen().menu`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Menu {
    Levels,
    Pause,
    Ending(Outcome),
}

/// A message at the bottom of the screen, shown until it expires or is pressed.
pub struct Notice {
    pub text: String,
    color: Color,
    /// The expiry time, in seconds on the clock of [`get_time`].
    expires_at: f64,
}

impl Notice {
    fn new(text: String, color: Color, duration_seconds: f64) -> Self {
        Self { text, color, expires_at: get_time() + duration_seconds }
    }
}

pub struct App {
    pub session: GameSession,
    /// The open menu. The simulation is paused while there is one.
    pub menu: Option<Menu>,
    pub sandbox: Option<Sandbox>,
    pub ui: Ui,
    pub save_data: SaveData,
    pub notice: Option<Notice>,
    pub is_running: bool,
    /// The tick on which the level's outcome was first observed.
    outcome_tick: Option<Ticks>,
    textures: SharedTextures,
}

impl App {
    pub fn new(initial_level: Option<Level>) -> Self {
        let session = match initial_level {
            Some(level) => GameSession::new(GameMode::Custom, level),
            None => {
                let level = GameMode::Title.load_level(DEFAULT_DIFFICULTY).and_then(Result::ok);
                GameSession::new(GameMode::Title, level.expect("the title level is valid"))
            }
        };
        Self {
            session,
            menu: None,
            sandbox: None,
            ui: Ui::new(),
            save_data: SaveData::from_json(&platform::load_progress()),
            notice: None,
            is_running: true,
            outcome_tick: None,
            textures: SharedTextures::new(),
        }
    }

    /// Replaces the current level. If `level` is an error, shows it and keeps the current level.
    pub fn start_level(&mut self, mode: GameMode, level: Result<Level, LevelError>) {
        match level {
            Ok(level) => {
                self.notice = level.warnings.first().map(|warning| {
                    Notice::new(warning.to_string(), colors::YELLOW, NOTICE_DURATION_SECONDS)
                });
                self.session = GameSession::new(mode, level);
                self.menu = None;
                self.outcome_tick = None;
            }
            Err(error) => {
                self.notice = Some(Notice::new(error.to_string(), colors::RED, f64::INFINITY));
            }
        }
    }

    /// Updates and draws one frame. `after_tick` is called after each tick of normal playback.
    pub fn run_frame(&mut self, after_tick: impl FnMut(&GameSession)) {
        let previous_save_data = self.save_data.clone();
        self.ui.begin_frame();
        if self.menu.is_none() {
            self.update_session(after_tick);
        }
        self.update_camera();
        self.update_outcome();
        self.session.draw_world(&self.textures);
        let widget_command = self.show_interface();
        if let Some(command) = widget_command.or_else(|| self.read_shortcut()) {
            self.execute_command(command);
        }
        self.show_notice();
        if self.save_data != previous_save_data
            && let Err(message) = platform::save_progress(&self.save_data.to_json())
        {
            self.report_result(Err(message));
        }
    }

    fn is_on_title_screen(&self) -> bool {
        self.session.mode == GameMode::Title && self.sandbox.is_none()
    }

    fn update_session(&mut self, after_tick: impl FnMut(&GameSession)) {
        let is_on_title_screen = self.is_on_title_screen();
        let Self { session, ui, sandbox, .. } = self;
        match sandbox {
            Some(sandbox) => {
                session.input.read_devices(ui, sandbox.toolbox.is_cast_tool_selected());
                sandbox.apply_tools(session, ui);
            }
            None if is_on_title_screen => {
                session.input.read_devices(ui, false);
                title_screen::update_scene(session, ui);
            }
            None => session.input.read_devices(ui, true),
        }
        let time_scale = sandbox.as_ref().map_or(1.0, |sandbox| sandbox.playback.get_time_scale());
        session.run_due_ticks(time_scale, after_tick);
    }

    fn update_camera(&mut self) {
        if let Some(sandbox) = &mut self.sandbox {
            sandbox.update_camera(&mut self.session);
        } else if self.is_on_title_screen() {
            title_screen::update_camera(&mut self.session);
        } else if self.ui.pointers.is_touch {
            // The level is raised above the touch buttons, and toward the middle of a tall screen.
            let portrait_margin = (screen_height() - screen_width()) / 2.0;
            self.session.follow_player(TOUCH_BUTTON_SIZE.max(portrait_margin));
        } else {
            self.session.follow_player(0.0);
        }
    }

    /// Records a win, and opens the ending menu after [`ENDING_MENU_DELAY`].
    fn update_outcome(&mut self) {
        let now = self.session.sim().now();
        let outcome = match self.session.sim().outcome() {
            Some(outcome) if self.session.mode != GameMode::Title => outcome,
            _ => {
                self.outcome_tick = None;
                return;
            }
        };
        let outcome_tick = *self.outcome_tick.get_or_insert(now);
        if outcome == Outcome::Won && !self.session.is_modified {
            self.record_win();
        }
        if self.sandbox.is_none() && self.menu.is_none() && now >= outcome_tick + ENDING_MENU_DELAY
        {
            self.menu = Some(Menu::Ending(outcome));
        }
    }

    fn record_win(&mut self) {
        match self.session.mode {
            GameMode::Endless { round, .. } => {
                self.save_data.best_round = self.save_data.best_round.max(round);
            }
            GameMode::Campaign(_) | GameMode::Horde => {
                self.save_data.won_levels.insert(self.session.timeline.level().name.clone());
            }
            GameMode::Title | GameMode::Custom => {}
        }
    }

    /// Shows the widgets of the current screen, and returns the command of a pressed one.
    fn show_interface(&mut self) -> Option<MenuCommand> {
        let Self { session, ui, save_data, .. } = self;
        match (self.menu, &mut self.sandbox) {
            (Some(Menu::Levels), _) => menus::show_level_menu(ui, save_data),
            (Some(Menu::Pause), _) => menus::show_pause_menu(ui, save_data),
            (Some(Menu::Ending(outcome)), _) => menus::show_ending_menu(ui, outcome, session.mode),
            (None, Some(sandbox)) => sandbox.show_interface(session, ui),
            (None, None) if session.mode == GameMode::Title => {
                title_screen::show_title_screen(session, ui)
            }
            (None, None) => hud::show_hud(session, ui),
        }
    }

    /// Returns the command of a pressed shortcut key, or a pause if the window lost focus in play.
    fn read_shortcut(&self) -> Option<MenuCommand> {
        let escape_command =
            if self.menu.is_some() { MenuCommand::Resume } else { MenuCommand::Pause };
        let shortcuts = [
            (KeyCode::Escape, escape_command),
            (KeyCode::R, MenuCommand::Restart),
            (KeyCode::Tab, MenuCommand::ToggleSandbox),
            (KeyCode::K, MenuCommand::SaveRecording),
            (KeyCode::M, MenuCommand::ToggleMute),
        ];
        for (key, command) in shortcuts {
            if is_key_pressed(key) {
                return Some(command);
            }
        }
        let is_playing = self.menu.is_none() && !self.is_on_title_screen();
        (is_playing && self.ui.pointers.has_lost_focus).then_some(MenuCommand::Pause)
    }

    fn execute_command(&mut self, command: MenuCommand) {
        match command {
            MenuCommand::Play(mode) => self.start_mode(mode),
            MenuCommand::ContinueCampaign => {
                let won_levels = &self.save_data.won_levels;
                match CAMPAIGN.iter().position(|level| !won_levels.contains(&level.name)) {
                    Some(index) => self.start_mode(GameMode::Campaign(index)),
                    None => self.menu = Some(Menu::Levels),
                }
            }
            MenuCommand::Restart => {
                let level = self.session.timeline.level().clone();
                self.start_level(self.session.mode, Ok(level));
            }
            MenuCommand::OpenLevelMenu => self.menu = Some(Menu::Levels),
            MenuCommand::Pause => match &mut self.sandbox {
                // On focus loss the sandbox uses its own pause, which keeps the level visible.
                Some(sandbox) if self.ui.pointers.has_lost_focus => {
                    sandbox.playback.is_paused = true;
                }
                _ => self.menu = Some(Menu::Pause),
            },
            MenuCommand::Resume => self.menu = None,
            MenuCommand::ToggleSandbox => {
                if self.menu.is_none() && self.sandbox.is_some() {
                    self.sandbox = None;
                } else {
                    self.menu = None;
                    self.sandbox.get_or_insert_default();
                }
            }
            MenuCommand::SaveRecording => {
                let timeline = &self.session.timeline;
                let result = match timeline.recording() {
                    Some(recording) => platform::save_recording(timeline.level(), &recording),
                    None => Err("This level cannot be recorded.".into()),
                };
                self.report_result(result);
            }
            MenuCommand::ToggleMute => self.save_data.is_muted = !self.save_data.is_muted,
            MenuCommand::Quit => self.is_running = false,
        }
    }

    fn start_mode(&mut self, mode: GameMode) {
        self.sandbox = None;
        if let Some(level) = mode.load_level(&self.save_data.difficulty) {
            self.start_level(mode, level);
        }
    }

    fn report_result(&mut self, result: Result<String, String>) {
        self.notice = Some(match result {
            Ok(message) => Notice::new(message, colors::WHITE, NOTICE_DURATION_SECONDS),
            Err(message) => Notice::new(message, colors::RED, NOTICE_DURATION_SECONDS),
        });
    }

    fn show_notice(&mut self) {
        self.notice.take_if(|notice| get_time() > notice.expires_at);
        let Some(notice) = &self.notice else { return };
        let line_count = wrap_lines(&notice.text, get_paragraph_width()).len();
        let height = line_count as f32 * LINE_HEIGHT + 2.0 * SPACING;
        let top = screen_height() - NOTICE_BOTTOM_MARGIN - height;
        let area = Rect::new(0.0, top, screen_width(), height);
        self.ui.show_panel(area);
        draw_paragraph(&notice.text, top + SPACING, notice.color);
        let mut pointers = self.ui.pointers.active.iter();
        if pointers.any(|pointer| pointer.is_just_pressed && area.contains(pointer.position)) {
            self.notice = None;
        }
    }
}
