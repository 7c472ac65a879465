//! Projectile settings, and the solver for the launch direction that hits a given point.

use serde::Deserialize;

use super::range::MAX_NOISE_RANGE;
use crate::base::validation::{MAX_SECONDS, define_limits};
use crate::base::{Atoms, Fixed, Point, TICKS_PER_SECOND, Ticks};

/// The length of a solved direction vector. At this length, rounding its components to integers
/// moves a shot by less than one atom.
const DIRECTION_LENGTH: f64 = 16_384.0;

/// The motion and impact settings of a projectile: a weapon's `projectile` table.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ballistics {
    /// The launch speed: 1 to 60,000 atoms per second.
    #[serde(deserialize_with = "deserialize_ballistics::speed")]
    pub speed: Fixed,
    /// The downward acceleration: 0 to 10,000 atoms per second squared.
    #[serde(deserialize_with = "deserialize_ballistics::gravity")]
    pub gravity: f64,
    /// The flight time after which the projectile is removed: 0 to 3,600 seconds.
    #[serde(deserialize_with = "deserialize_ballistics::lifetime")]
    pub lifetime: Ticks,
    /// The radius in which an impact carves terrain and damages opponents: 0 to 1,000 atoms. With
    /// 0, only a direct hit deals damage.
    #[serde(deserialize_with = "deserialize_ballistics::crater")]
    pub crater: Atoms,
    /// The radius that an impact on terrain carves, without area damage: 0 to 1,000 atoms.
    #[serde(deserialize_with = "deserialize_ballistics::chip")]
    pub chip: Atoms,
    /// Whether the opposing team's projectiles can destroy this projectile.
    pub fragile: bool,
    /// Whether an enemy's projectile can hit another enemy.
    pub friendly_fire: bool,
    /// The range of the impact's noise: 0 to 10,000 atoms.
    #[serde(deserialize_with = "deserialize_ballistics::noise")]
    pub noise: Atoms,
}

define_limits!(Ballistics, mod deserialize_ballistics {
    speed: 1..=Ballistics::MAX_SPEED,
    gravity: 0..=Ballistics::MAX_GRAVITY,
    lifetime: 0..=MAX_SECONDS,
    crater: 0..=1000,
    chip: 0..=1000,
    noise: 0..=MAX_NOISE_RANGE,
});

impl Default for Ballistics {
    fn default() -> Self {
        Self {
            speed: Fixed::from_atoms_per_second(300.0),
            gravity: 0.0,
            lifetime: Ticks::from_seconds(3.0),
            crater: 0,
            chip: 0,
            fragile: false,
            friendly_fire: true,
            noise: 0,
        }
    }
}

/// Selects one of the two parabolas that pass through a point at a given launch speed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ArcHeight {
    /// The flatter arc, which has the shorter flight time.
    Low,
    /// The steeper arc, which exists only under gravity.
    High,
}

impl ArcHeight {
    /// Both arcs, in order of preference.
    pub const ALL: [Self; 2] = [Self::Low, Self::High];
}

/// An arc that passes through a target point.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ArcSolution {
    pub launch_direction: Point,
    /// The direction of travel at the target point.
    pub arrival_direction: Point,
    pub flight_ticks: f64,
}

impl Ballistics {
    const MAX_SPEED: i32 = 60_000;
    const MAX_GRAVITY: i32 = 10_000;

    /// Multiplies the speed by `factor`, or by as much as the limits allow. Gravity is multiplied by
    /// the square, which preserves the shape and the range of the trajectory.
    pub(crate) fn scale_speed(&mut self, factor: f64) {
        let max_gravity = f64::from(Self::MAX_GRAVITY);
        let max_speed = Fixed::from_atoms_per_second(Self::MAX_SPEED.into());
        let speed = f64::from(self.speed.0);
        let factor =
            factor.min(f64::from(max_speed.0) / speed).min((max_gravity / self.gravity).sqrt());
        self.speed =
            Fixed((speed * factor) as i32).clamp(Fixed::from_atoms_per_second(1.0), max_speed);
        self.gravity = (self.gravity * (factor * factor)).min(max_gravity);
    }

    /// Returns the downward speed that gravity adds on each tick, in sub-atoms per tick.
    pub(crate) fn gravity_per_tick(&self) -> Fixed {
        Fixed::from_atoms_per_second(self.gravity / f64::from(TICKS_PER_SECOND))
    }

    /// Returns the launch direction of the low arc through the point at `offset` from the muzzle,
    /// or `None` if the launch speed is too low. Terrain and `lifetime` are ignored.
    ///
    /// ```
    /// use quarry2d::base::Point;
    /// use quarry2d::combat::Ballistics;
    ///
    /// let arrow = Ballistics { gravity: 400.0, ..Ballistics::default() };
    /// let aim = arrow.solve_low_arc(Point::new(100, 0)).unwrap();
    /// assert!(aim.x > 0 && aim.y < 0); // The y axis points down.
    /// assert_eq!(arrow.solve_low_arc(Point::new(1000, 0)), None);
    /// ```
    pub fn solve_low_arc(&self, offset: Point) -> Option<Point> {
        Some(self.solve_arc(offset, ArcHeight::Low)?.launch_direction)
    }

    /// Returns the arc through the point at `offset` from the muzzle, if one exists.
    pub(crate) fn solve_arc(&self, offset: Point, height: ArcHeight) -> Option<ArcSolution> {
        let to_atoms = |value: Fixed| f64::from(value.0) / f64::from(Fixed::ATOM.0);
        let speed = to_atoms(self.speed);
        let gravity = to_atoms(self.gravity_per_tick());
        let x = f64::from(offset.x);
        let y = f64::from(offset.y);
        let distance_squared = x * x + y * y;

        // With flight time t, |offset - gravity t² / 2| = speed t is a quadratic equation in t².
        let linear_term = speed * speed + gravity * y;
        let discriminant_root =
            (linear_term * linear_term - gravity * gravity * distance_squared).sqrt();
        let denominator = match height {
            ArcHeight::Low => linear_term + discriminant_root,
            ArcHeight::High => linear_term - discriminant_root,
        };
        // For an unreachable point `denominator` is NaN, which fails this comparison.
        let has_solution = denominator > 0.0 && (gravity > 0.0 || height == ArcHeight::Low);
        if !has_solution {
            return None;
        }

        let flight_ticks_squared = 2.0 * distance_squared / denominator;
        let fall_distance = gravity * flight_ticks_squared / 2.0;
        Some(ArcSolution {
            launch_direction: to_direction(x, y - fall_distance),
            arrival_direction: to_direction(x, y + fall_distance),
            flight_ticks: flight_ticks_squared.sqrt(),
        })
    }
}

/// Scales the vector (`x`, `y`) to [`DIRECTION_LENGTH`].
fn to_direction(x: f64, y: f64) -> Point {
    let scale = DIRECTION_LENGTH / (x * x + y * y).sqrt().max(1.0);
    Point::new((x * scale) as Atoms, (y * scale) as Atoms)
}
