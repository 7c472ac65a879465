//! Continuous beams that oscillate about the attacker's facing direction.

use std::f64::consts::TAU;

use parry2d::math::Pose;
use parry2d::query::intersection_test;
use parry2d::shape::{Cuboid, Triangle};
use serde::Deserialize;

use crate::base::validation::{MAX_SECONDS, define_limits};
use crate::base::{AtomRect, Atoms, Facing, Point, Ticks};
use crate::combat::parry_conversion::{to_half_extents, to_relative_centre, to_vector};
use crate::terrain::{Layer, Terrain};

/// Beams start above the attacker's centre, by its height divided by this value.
const ORIGIN_HEIGHT_DIVISOR: Atoms = 6;

/// The settings of a weapon's oscillating beams: a weapon's `sweep` table.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SweepConfig {
    /// The number of beams: 1 to 16. Their phases are evenly spaced.
    #[serde(deserialize_with = "deserialize_sweep::beams")]
    pub beams: i32,
    /// The full angle swept, centred on the facing direction: 0 to 360 degrees.
    #[serde(deserialize_with = "deserialize_sweep::arc")]
    pub arc: f64,
    /// The period of the oscillation: 0 to 3,600 seconds.
    #[serde(deserialize_with = "deserialize_sweep::period")]
    pub period: Ticks,
    /// The width of each beam at its origin: 1 to 64 atoms. A beam tapers to a point.
    #[serde(deserialize_with = "deserialize_sweep::width")]
    pub width: Atoms,
}

define_limits!(SweepConfig, mod deserialize_sweep {
    beams: 1..=16,
    arc: 0..=360,
    period: 0..=MAX_SECONDS,
    width: 1..=64,
});

impl Default for SweepConfig {
    fn default() -> Self {
        Self { beams: 2, arc: 120.0, period: Ticks::from_seconds(4.0), width: 3 }
    }
}

impl SweepConfig {
    /// Returns the beams on tick `now`, each at most `length` atoms long and clipped by `terrain`.
    /// Their origins are evenly spaced across the width of `attacker_rect`.
    pub fn cast_beams(
        self,
        attacker_rect: AtomRect,
        facing: Facing,
        length: Atoms,
        terrain: &Terrain,
        now: Ticks,
    ) -> impl Iterator<Item = Beam> {
        let period = self.period.0.max(1);
        (0..self.beams).map(move |index| {
            let forward_offset =
                attacker_rect.width() * (2 * index + 1 - self.beams) / (2 * self.beams);
            let vertical_offset = -attacker_rect.height() / ORIGIN_HEIGHT_DIVISOR;
            let origin = attacker_rect.centre()
                + Point::new(forward_offset * facing.sign(), vertical_offset);

            let phase = f64::from(now.0 % period) / f64::from(period)
                + f64::from(index) / f64::from(self.beams);
            let angle = libm::sin(phase * TAU) * self.arc.to_radians() / 2.0;
            let (sin, cos) = libm::sincos(angle);
            let offset = Point::new(
                (cos * f64::from(facing.sign()) * f64::from(length)) as Atoms,
                (sin * f64::from(length)) as Atoms,
            );

            let end = origin + offset;
            let hit = terrain.cast_ray(origin, end, Layer::Bodies);
            let tip = hit.map_or(end, |hit| hit.last_free_position);
            Beam { origin, tip, width: self.width }
        })
    }
}

/// The triangle that one beam covers on one tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Beam {
    /// The centre of the triangle's base, in atoms.
    pub origin: Point,
    /// The triangle's apex, at the first terrain hit or at the end of the range, in atoms.
    pub tip: Point,
    /// The width of the base: 1 to 64 atoms.
    pub width: Atoms,
}

impl Beam {
    /// Returns a rect that contains the beam.
    pub fn bounds(self) -> AtomRect {
        AtomRect::between(self.origin, self.tip).grown(self.width, self.width)
    }

    /// Returns whether the beam intersects `rect`. A beam of zero length intersects nothing.
    pub fn intersects(self, rect: AtomRect) -> bool {
        if self.tip == self.origin {
            return false;
        }
        let axis = to_vector(self.tip - self.origin);
        let half_base = axis.perp().normalize_or_zero() * self.width as f32 / 2.0;
        let triangle = Triangle::new(half_base, -half_base, axis);
        let cuboid = Cuboid::new(to_half_extents(rect));
        let cuboid_pose = Pose::from_translation(to_relative_centre(rect, self.origin));
        intersection_test(&Pose::IDENTITY, &triangle, &cuboid_pose, &cuboid)
            .is_ok_and(|result| result.intersecting)
    }
}
