//! Access to the file system on the desktop, and to the hosting page on the web.
//!
//! `desktop` and `web` implement the same three storage functions, which this module re-exports.

#[cfg(not(target_arch = "wasm32"))]
pub mod atomic_file;
#[cfg(all(not(target_arch = "wasm32"), feature = "app"))]
mod desktop;
#[cfg(all(not(target_arch = "wasm32"), feature = "app"))]
pub mod hot_reload;
pub mod level_text;
#[cfg(not(target_arch = "wasm32"))]
pub mod numbered_file;
#[cfg(target_arch = "wasm32")]
pub mod web;

#[cfg(all(not(target_arch = "wasm32"), feature = "app"))]
pub use desktop::{load_progress, save_progress, save_recording};
#[cfg(target_arch = "wasm32")]
pub use web::{load_progress, save_progress, save_recording};
