//! The sandbox: tools that edit a running level, and views of each enemy's AI state.

mod controller;
mod inspector;
mod playback_controls;
mod tools;
mod tuning_panel;

pub use controller::Sandbox;
