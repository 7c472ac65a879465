//! Closed-form predictions of the physics step that ignore terrain.

use super::physics::Physics;
use super::state::Body;
use crate::base::{Atoms, Fixed, Point, Ticks};

/// The longest fall that is predicted: ten seconds. The limit keeps the sum within an `i64`.
const MAX_FALL_PREDICTION_TICKS: u32 = 600;

impl Physics {
    /// Returns the column where `body` would stop with no input, ignoring terrain.
    #[inline]
    pub fn predict_stop_column(&self, body: &Body) -> Atoms {
        let speed = body.velocity.x.0.abs();
        let deceleration = self.acceleration.0;
        let tick_count = i64::from(speed / deceleration);
        // The sum of `speed - deceleration * tick` over the ticks 1 to `tick_count`, in sub-atoms.
        let distance = tick_count * i64::from(speed)
            - i64::from(deceleration) * tick_count * (tick_count + 1) / 2;
        let displacement =
            distance * i64::from(body.velocity.x.0.signum()) + i64::from(body.remainder.x.0);
        body.at.x + (displacement / i64::from(Fixed::ATOM.0)) as Atoms
    }

    /// Returns the column where `body` would stop after one more tick of running toward
    /// `direction` (-1 or 1), ignoring terrain.
    #[inline]
    pub(crate) fn predict_stop_column_after_run(&self, body: &Body, direction: i32) -> Atoms {
        let mut predicted_body = *body;
        let dx = self.accelerate_horizontally(&mut predicted_body, direction);
        predicted_body.at.x += dx;
        self.predict_stop_column(&predicted_body)
    }

    /// Returns the number of rows that a flying `body` would move in one more tick of input toward
    /// `direction` (-1 or 1), ignoring terrain.
    pub(crate) fn predict_climb_distance(&self, body: &Body, direction: i32) -> Atoms {
        (body.remainder.y + self.compute_climb_velocity(body, direction)).whole().abs()
    }

    /// Returns the downward displacement over `duration` of a body whose vertical velocity starts
    /// at `velocity_y`, ignoring terrain and the terminal velocity.
    pub(crate) fn predict_fall_distance(&self, velocity_y: Fixed, duration: Ticks) -> Atoms {
        let tick_count = i64::from(duration.0.min(MAX_FALL_PREDICTION_TICKS));
        // The sum of `velocity_y + gravity * tick` over the ticks 1 to `tick_count`, in sub-atoms.
        let displacement = i64::from(velocity_y.0) * tick_count
            + i64::from(self.gravity.0) * tick_count * (tick_count + 1) / 2;
        (displacement / i64::from(Fixed::ATOM.0)).min(Point::LIMIT.into()) as Atoms
    }
}
