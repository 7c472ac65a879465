//! The `quarry` executable: the command line on the desktop, and the game on the desktop and the web.
//!
//! `cli` and `game` both use `platform` and `render`. Neither uses the other; `main` connects them.

#[cfg(not(target_arch = "wasm32"))]
mod cli;
#[cfg(feature = "app")]
mod game;
mod platform;
#[cfg_attr(
    any(target_arch = "wasm32", not(feature = "app")),
    allow(dead_code, reason = "this build has only one of the module's two users")
)]
mod render;

#[cfg(all(not(target_arch = "wasm32"), feature = "app"))]
fn main() -> std::process::ExitCode {
    cli::run_command_line(Some(game::try_run_window))
}

#[cfg(all(not(target_arch = "wasm32"), not(feature = "app")))]
fn main() -> std::process::ExitCode {
    cli::run_command_line(None)
}

#[cfg(target_arch = "wasm32")]
fn main() {
    // The page loads levels through `game::web_query`, so there is nothing to poll.
    game::run_window(None, |_current_level, _dropped_file| None);
}
