//! Units, geometry, ids, seeded random numbers, hashing and debug shapes, used by every other module.

mod cow;
mod debug_draw;
mod fixed_timestep;
mod fixed_vec2;
mod geometry;
mod hash;
mod ids;
pub(crate) mod revision;
mod rng;
pub(crate) mod save_format;
mod seed_label;
mod units;
pub(crate) mod validation;

pub(crate) use cow::CowArc;
pub use debug_draw::{DebugCategory, DebugPrimitive, DebugShape};
pub use fixed_timestep::Pacer;
pub use fixed_vec2::FixedVec2;
pub use geometry::{AtomRect, Facing, Point, Size};
pub use hash::StateHasher;
pub use ids::{ActorId, KindId, WeaponId};
pub use rng::SeededRng;
pub use seed_label::SeedLabel;
pub use units::{Atoms, Fixed, Seconds, TICKS_PER_SECOND, Ticks};
pub use validation::{LimitViolation, ValueError};
