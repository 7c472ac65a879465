//! The dynamic state of a body: position, velocity, contacts and jump timers.

use serde::{Deserialize, Serialize};

use crate::base::save_format::{SaveError, validate_position, validate_vector};
use crate::base::{Fixed, FixedVec2, Point, Ticks};
use crate::terrain::Space;

/// The dynamic state of a character's box.
///
/// Only [`Physics::step`](super::Physics::step) moves a body, unless the game moves it with its own
/// physics and calls [`Self::sync_from_motion`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Body {
    /// The foot position: the bottom centre of the box, in atoms.
    pub at: Point,
    /// The velocity in atoms per tick, at most [`Self::SPEED_LIMIT`] on each axis after a knockback.
    pub velocity: FixedVec2,
    /// Whether the body stands on solid terrain or a platform.
    pub grounded: bool,
    /// Whether the body is on a ladder or in flight, so that gravity does not apply.
    #[serde(rename = "hangs")]
    pub is_climbing_or_flying: bool,
    /// The sub-atom displacement that has not been applied to `at` yet. It is zero at rest, so that
    /// the same inputs from the same position always give the same trajectory.
    pub(super) remainder: FixedVec2,
    /// The remaining ticks in which the body can jump after leaving the ground.
    #[serde(rename = "coyote_left")]
    pub(super) coyote_ticks_left: u8,
    /// The remaining ticks for which an early jump input stays buffered.
    #[serde(rename = "buffer_left")]
    pub(super) jump_buffer_ticks_left: u8,
    /// Whether jump was held on the previous tick.
    pub(super) jump_was_held: bool,
    /// Whether the body is rising from a jump that releasing the button would shorten.
    #[serde(rename = "jumping")]
    pub(super) can_cut_jump: bool,
    /// The number of air jumps since the body was last supported.
    #[serde(rename = "air_jumps_made")]
    pub(super) air_jump_count: u8,
    /// The remaining ticks of a dash, during which gravity and inputs are ignored.
    #[serde(rename = "dash_left")]
    pub(super) dash_ticks_left: u8,
}

impl Body {
    /// The maximum speed on each axis: 100 atoms per tick.
    pub const SPEED_LIMIT: Fixed = Fixed(100 * Fixed::ATOM.0);

    /// Creates a body at rest at `foot_position`.
    pub fn new(foot_position: Point, space: &Space) -> Self {
        let foot_position = foot_position.clamp_to_world();
        let grounded = space.is_on_ground(foot_position);
        let is_climbing_or_flying = !grounded && space.is_supported(foot_position);
        Self { at: foot_position, grounded, is_climbing_or_flying, ..Self::default() }
    }

    /// Returns whether the body is on the ground, on a ladder or in flight.
    #[inline]
    pub fn is_supported(&self) -> bool {
        self.grounded || self.is_climbing_or_flying
    }

    /// Returns whether the body is supported and has zero velocity.
    #[inline]
    pub fn is_still(&self) -> bool {
        self.is_supported() && self.velocity == FixedVec2::default()
    }

    /// Returns whether a dash is in progress.
    #[inline]
    pub fn is_dashing(&self) -> bool {
        self.dash_ticks_left > 0
    }

    /// Returns whether holding jump on the next tick would count as a new button press.
    pub(crate) fn can_press_jump(&self) -> bool {
        !self.jump_was_held
    }

    /// Starts a straight-line dash at `velocity`. The dash ends after `duration`, which is clamped
    /// to 255 ticks, or when terrain blocks it.
    pub fn start_dash(&mut self, velocity: FixedVec2, duration: Ticks) {
        self.apply_knockback(velocity);
        self.dash_ticks_left = duration.0.min(u8::MAX.into()) as u8;
    }

    /// Replaces the velocity with `velocity`, clamped to [`Self::SPEED_LIMIT`] on each axis, and
    /// interrupts any jump, climb or dash.
    pub fn apply_knockback(&mut self, velocity: FixedVec2) {
        self.velocity = FixedVec2 { x: clamp_speed(velocity.x), y: clamp_speed(velocity.y) };
        self.can_cut_jump = false;
        self.is_climbing_or_flying = false;
        self.dash_ticks_left = 0;
        if velocity.y < Fixed::ZERO {
            self.grounded = false;
            self.coyote_ticks_left = 0;
        }
    }

    #[inline(always)]
    pub(super) fn stop_horizontal_motion(&mut self) {
        self.velocity.x = Fixed::ZERO;
        self.remainder.x = Fixed::ZERO;
    }

    #[inline(always)]
    pub(super) fn stop_vertical_motion(&mut self) {
        self.velocity.y = Fixed::ZERO;
        self.remainder.y = Fixed::ZERO;
    }

    pub(crate) fn validate_saved(&self) -> Result<(), SaveError> {
        validate_position(self.at)?;
        // A game can write `velocity` directly, so the limit is well above `SPEED_LIMIT`.
        validate_vector("velocity", self.velocity, 1000)?;
        validate_vector("remainder", self.remainder, 1)
    }
}

/// Clamps one component of a velocity to ±[`Body::SPEED_LIMIT`].
#[inline]
pub(super) fn clamp_speed(speed: Fixed) -> Fixed {
    speed.clamp(-Body::SPEED_LIMIT, Body::SPEED_LIMIT)
}
