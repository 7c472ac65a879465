//! Images and draw commands for the game and for PNG and GIF output. Nothing here needs a window.

pub mod backdrop;
pub mod draw_list;
#[cfg(not(target_arch = "wasm32"))]
pub mod gif;
pub mod palette;
#[cfg(not(target_arch = "wasm32"))]
pub mod png;
pub mod pose;
#[cfg(not(target_arch = "wasm32"))]
mod raster;
#[cfg(not(target_arch = "wasm32"))]
pub mod reachability;
pub mod sprites;
mod terrain_shading;
pub mod terrain_texture;
