//! Synchronisation with a game's own world: copying atoms, streaming and dynamic obstacles.

mod copy;
mod dynamic_obstacle;
pub(super) mod material_remap;
pub(super) mod streaming;
