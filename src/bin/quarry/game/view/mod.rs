//! Draws a simulation to the window. The view reads state and events, and never changes them.

pub mod actors;
mod backdrop;
pub mod camera;
pub mod debug_overlay;
pub mod effects;
mod indicators;
mod projectiles;
mod sprite_atlas;
pub mod terrain;
mod texture;
pub mod world_view;
