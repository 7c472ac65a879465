//! Seeded procedural generation of terrain, terrain features and actor positions.

mod actor_placement;
mod feature_placement;
mod noise_terrain;

pub(super) use actor_placement::add_missing_actors;
pub(super) use noise_terrain::generate_terrain;
