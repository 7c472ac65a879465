//! Opens the window and runs the frame loop.

use std::cell::RefCell;
use std::path::PathBuf;

use macroquad::prelude::*;
use quarry2d::level::{Level, LevelError};

use super::app::App;
#[cfg(feature = "sound")]
use super::audio::AudioPlayer;
use super::game_mode::GameMode;
use super::view::terrain::clear_texture_pool;

/// The initial size of the window, in pixels.
const WINDOW_WIDTH: i32 = 1280;
const WINDOW_HEIGHT: i32 = 720;

thread_local! {
    /// The app lives outside the frame loop, so that the web page can query it between frames.
    static APP: RefCell<Option<App>> = const { RefCell::new(None) };
}

/// Runs the game until the window closes, starting in `initial_level` or on the title screen.
///
/// `poll_level` is called on each frame with the current level and the path of any file that was
/// dropped on the window. If it returns a level, that level replaces the current one.
pub fn run_window(
    initial_level: Option<Level>,
    mut poll_level: impl FnMut(&Level, Option<PathBuf>) -> Option<Result<Level, LevelError>> + 'static,
) {
    let config = Conf {
        window_title: "Quarry".into(),
        window_width: WINDOW_WIDTH,
        window_height: WINDOW_HEIGHT,
        ..Conf::default()
    };
    macroquad::Window::from_config(config, async move {
        #[cfg(feature = "sound")]
        let mut audio_player = AudioPlayer::load().await;
        APP.set(Some(App::new(initial_level)));
        let mut run_frame = |app: &mut App| {
            let dropped_file = get_dropped_files().pop().and_then(|file| file.path);
            if let Some(level) = poll_level(app.session.timeline.level(), dropped_file) {
                app.start_level(GameMode::Custom, level);
            }
            #[cfg(feature = "sound")]
            {
                let is_muted = app.save_data.is_muted;
                app.run_frame(|session| {
                    if !is_muted {
                        let listener = session.view.camera.compute_visible_area().centre();
                        audio_player.play_event_sounds(session.sim(), listener);
                    }
                });
            }
            #[cfg(not(feature = "sound"))]
            app.run_frame(|_session| {});
            app.is_running
        };
        while with_app(&mut run_frame) == Some(true) {
            next_frame().await;
        }
        // Textures must be dropped while the graphics context exists.
        APP.take();
        clear_texture_pool();
    });
}

/// Calls `callback` with the app, or returns `None` if the app is not running.
pub fn with_app<T>(callback: impl FnOnce(&mut App) -> T) -> Option<T> {
    APP.with_borrow_mut(|app| app.as_mut().map(callback))
}
