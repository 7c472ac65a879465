//! The data structures that hold a terrain's atoms, and their serialised form.

pub(super) mod bitplane;
pub(super) mod change_log;
pub(super) mod chunk;
pub(super) mod chunk_grid;
pub(super) mod chunk_index;
pub(super) mod height_bounds;
pub(super) mod obstacle_overlay;
pub(super) mod serialization;
pub(super) mod uniform_chunks;
