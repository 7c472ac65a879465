//! Health, damage, weapons, projectiles, hit reactions, attack tokens and factions.
//!
//! The configuration types are read from a kind's tables in a level file. Their field docs give
//! each range in the level file's units: atoms, atoms per second and seconds.

mod attack_token;
mod broad_phase;
mod damage;
mod death;
mod faction;
mod health;
mod hit_reaction;
mod parry_conversion;
mod projectile;
mod splash;
mod team;
mod weapon;

pub(crate) use attack_token::{TokenHolderStatus, TokenRequest};
pub use attack_token::{TokenPool, TokenType};
pub(crate) use broad_phase::{BroadPhase, Hitbox};
pub use damage::Attack;
pub(crate) use damage::{DamageEvent, DamageSource};
pub use death::{Corpse, DeathConfig, Pickup};
pub use faction::{Faction, FactionResponse, FactionRule};
pub(crate) use faction::{FriendlyFireHistory, FriendlyFireRecord};
pub(crate) use health::MAX_HEALTH;
pub use health::{Health, MaxHealth};
pub use hit_reaction::{DurationSeconds, HitReaction, HitReactionConfig, StatusEffects};
pub(crate) use projectile::remove_intercepted_projectiles;
pub use projectile::{Projectile, Trajectory};
pub(crate) use splash::Splash;
pub use team::TeamId;
pub use weapon::{
    AccuracyConfig, Ballistics, Beam, ChargeConfig, MissDistribution, PelletSpread, SummonConfig,
    SweepConfig, WallConfig, Weapon, WeaponAction, WeaponRange, WeaponState, Weapons,
};
pub(crate) use weapon::{ArcHeight, MAX_NOISE_RANGE, WeaponTransition};
