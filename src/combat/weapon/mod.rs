//! Weapon definitions, which are shared by a kind, and weapon timers, which belong to one actor.

mod accuracy;
mod action;
pub(super) mod ballistics;
mod collection;
mod definition;
mod range;
mod schema;
mod spell;
mod state;
mod sweep_beam;

pub use accuracy::{AccuracyConfig, MissDistribution};
pub use action::{ChargeConfig, PelletSpread, WeaponAction};
pub(crate) use ballistics::ArcHeight;
pub use ballistics::Ballistics;
pub use collection::Weapons;
pub use definition::Weapon;
pub(crate) use range::MAX_NOISE_RANGE;
pub use range::WeaponRange;
pub use spell::{SummonConfig, WallConfig};
pub use state::WeaponState;
pub(crate) use state::WeaponTransition;
pub use sweep_beam::{Beam, SweepConfig};
