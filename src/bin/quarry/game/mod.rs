//! The playable game and its sandbox. This is the only module that uses macroquad.

mod app;
#[cfg(feature = "sound")]
mod audio;
mod colors;
#[cfg(not(target_arch = "wasm32"))]
mod desktop_window;
mod drawing;
mod game_mode;
mod hud;
mod input;
mod layout;
mod menus;
mod pointers;
mod sandbox;
mod save_data;
mod session;
mod title_screen;
mod ui;
mod view;
#[cfg(target_arch = "wasm32")]
mod web_query;
mod window;

#[cfg(not(target_arch = "wasm32"))]
pub use desktop_window::try_run_window;
#[cfg(target_arch = "wasm32")]
pub use window::run_window;
