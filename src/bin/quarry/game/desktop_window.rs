//! Runs the game on the desktop, with hot reloading and detection of a missing display.

use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use quarry2d::level::Level;

use super::window::run_window;
use crate::platform::hot_reload::LevelReloader;

/// Whether a panic is a failure to open the window, as opposed to a bug.
static IS_OPENING_WINDOW: AtomicBool = AtomicBool::new(true);

/// Runs the game until its window closes, and returns `false` if no window could be opened.
/// `overrides` is TOML that is applied over each dropped or reloaded level file.
pub fn try_run_window(initial_level: Option<Level>, overrides: String) -> bool {
    let mut reloader = LevelReloader::new(overrides);
    let poll_level = move |current_level: &Level, dropped_file: Option<PathBuf>| {
        IS_OPENING_WINDOW.store(false, Ordering::Relaxed);
        match dropped_file {
            Some(path) => Some(reloader.load_level(&path)),
            None => reloader.poll_reload(current_level),
        }
    };

    // miniquad reports a missing display only by panicking, so a panic before the first frame is
    // caught and printed without a backtrace.
    let default_hook = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if IS_OPENING_WINDOW.load(Ordering::Relaxed) {
            let cause = info.payload_as_str().unwrap_or("cannot open a window");
            // A panic in this hook would abort the process.
            writeln!(io::stderr(), "({cause})").ok();
        } else {
            default_hook(info);
        }
    }));
    let result = panic::catch_unwind(AssertUnwindSafe(|| run_window(initial_level, poll_level)));
    let did_open_window = !IS_OPENING_WINDOW.swap(false, Ordering::Relaxed);
    match result {
        Err(payload) if did_open_window => panic::resume_unwind(payload),
        _ => did_open_window,
    }
}
