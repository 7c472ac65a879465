//! The types of attack, and the settings that are particular to each.

use super::ballistics::Ballistics;
use super::spell::{SummonConfig, WallConfig};
use super::sweep_beam::SweepConfig;
use crate::base::validation::define_limits;
use crate::base::{Atoms, Facing, Fixed, FixedVec2, Point, Ticks};
use crate::combat::hit_reaction::HitReaction;

/// The length of a pellet's aim vector. At this length, rounding its components to integers changes
/// its angle by less than 0.1 degrees.
const PELLET_AIM_LENGTH: f64 = 1000.0;

/// The effect of using a [`Weapon`](super::Weapon).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum WeaponAction {
    /// Hits the opponents in range in front of the attacker.
    Strike {
        /// Whether the strike also hits behind the attacker, and kills the attacker.
        is_fatal: bool,
    },
    /// Hits the opponents in range on both sides, with no trigger input.
    Contact {
        /// Whether a hit kills the attacker.
        is_fatal: bool,
    },
    /// Dashes in a straight line, and hits the first opponent on contact.
    Charge(ChargeConfig),
    /// Digs one tunnel segment, at most as long as the weapon's range. It deals no damage.
    Dig {
        /// The maximum material hardness that is removed: 1 to 255.
        strength: u8,
    },
    /// Fires projectiles along the aim.
    Projectile {
        /// The motion and the impact of each projectile.
        ballistics: Ballistics,
        /// The number and the directions of the projectiles.
        spread: PelletSpread,
    },
    /// Hits instantly along the aim, up to the weapon's horizontal range.
    Beam {
        /// The impact of each beam. Its speed, gravity and lifetime are unused.
        impact: Ballistics,
        /// The number and the directions of the beams.
        spread: PelletSpread,
    },
    /// Hits the opponents that touch continuous oscillating beams, with no trigger input.
    Sweep(SweepConfig),
    /// Spawns a minion.
    Summon(SummonConfig),
    /// Revives a corpse in range.
    Revive,
    /// Builds a wall.
    Build(WallConfig),
}

impl WeaponAction {
    /// Returns whether the action kills its user.
    pub fn is_fatal(&self) -> bool {
        match *self {
            Self::Strike { is_fatal }
            | Self::Contact { is_fatal }
            | Self::Charge(ChargeConfig { is_fatal, .. }) => is_fatal,
            _ => false,
        }
    }
}

/// The settings of a [`WeaponAction::Charge`].
#[derive(Clone, Copy, Debug)]
pub struct ChargeConfig {
    /// The duration of the dash: 0 to 4 seconds.
    pub duration: Ticks,
    /// The speed of the dash: 1 to 3,000 atoms per second.
    pub speed: Fixed,
    /// The reaction applied to the attacker when terrain stops the dash.
    pub crash: Option<HitReaction>,
    /// The maximum material hardness that the dash digs through: 0 to 255. 0 disables digging.
    pub dig_strength: u8,
    /// Whether the first collision kills the attacker.
    pub is_fatal: bool,
}

define_limits!(ChargeConfig, pub(super) mod deserialize_charge {
    duration as "charge": 0..=4,
    speed as "charge_speed": 1..=3000,
});

impl ChargeConfig {
    /// Returns the velocity of the dash: along `aim` if `can_fly`, and otherwise along `facing`.
    pub(crate) fn compute_velocity(&self, aim: Point, facing: Facing, can_fly: bool) -> FixedVec2 {
        let direction = if can_fly { aim } else { Point::new(facing.sign(), 0) };
        FixedVec2::from_direction(direction, self.speed)
    }
}

/// The projectiles or beams of one release.
#[derive(Clone, Copy, Debug)]
pub struct PelletSpread {
    /// The number of pellets: 1 to 32.
    pub pellets: i32,
    /// The full angle over which the pellets are spread: 0 to 360 degrees.
    pub fan: f64,
}

define_limits!(PelletSpread, pub(super) mod deserialize_pellet_spread {
    pellets: 1..=32,
    fan: 0..=360,
});

impl Default for PelletSpread {
    fn default() -> Self {
        Self { pellets: 1, fan: 0.0 }
    }
}

impl PelletSpread {
    /// Returns the direction of each pellet, evenly spread over `fan` and centred on `aim`.
    pub(crate) fn compute_pellet_aims(&self, aim: Point) -> impl Iterator<Item = Point> + use<> {
        let pellet_count = self.pellets;
        let spread_angle = self.fan.to_radians();
        (0..pellet_count).map(move |index| {
            if pellet_count == 1 {
                return aim;
            }
            let aim_angle = libm::atan2(aim.y.into(), aim.x.into());
            let spread_fraction = f64::from(index) / f64::from(pellet_count - 1) - 0.5;
            let (sin, cos) = libm::sincos(aim_angle + spread_angle * spread_fraction);
            Point::new((cos * PELLET_AIM_LENGTH) as Atoms, (sin * PELLET_AIM_LENGTH) as Atoms)
        })
    }
}
