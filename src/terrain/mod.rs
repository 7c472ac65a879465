//! Destructible terrain: materials, edits, casts and collision queries.
//!
//! A [`Terrain`] is a grid of atoms, each with one [`MaterialId`]. An [`Edit`] carves or fills it,
//! and a [`Space`] answers collision queries for one [`Collider`].

mod collision;
mod dynamics;
mod edit;
mod error;
mod material;
mod mutation;
mod query;
mod state;
mod storage;
mod sync;

pub use collision::collider::{ClimbMode, Collider};
pub(crate) use collision::ground_step::StepResult;
pub use collision::view::Space;
pub(crate) use dynamics::doors::OpenDoors;
pub use dynamics::sand::SandSimulation;
pub use edit::{Area, Edit, EditFilter};
pub use error::TerrainBoundsError;
pub use material::{Colour, Door, Layer, MaterialId, Materials, TerrainMaterial};
pub use query::flood_fill::FloodFill;
pub use query::ray_cast::CastHit;
pub use state::Terrain;
pub(crate) use storage::bitplane::iter_set_bits;
pub(crate) use storage::change_log::TerrainVersion;
pub(crate) use storage::chunk_index::atom_to_chunk;
pub use storage::chunk_index::{CHUNK_SIZE, chunk_to_rect, rect_to_chunks};
pub(crate) use storage::serialization::SavedTerrain;
pub use sync::material_remap::MissingMaterialError;
