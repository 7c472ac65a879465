//! Terrain that changes during the simulation: automatic doors and falling sand.

pub(super) mod doors;
pub(super) mod sand;
