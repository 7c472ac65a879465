//! Synchronises a [`Body`] with a character that the game moves with its own physics.

use serde::{Deserialize, Serialize};

use super::state::{Body, clamp_speed};
use crate::base::{AtomRect, Atoms, Fixed, FixedVec2, Point};
use crate::terrain::Space;

/// The maximum correction, on each axis, of a reported position that is invalid because of rounding
/// or the skin width of the game's collider.
const SNAP_TOLERANCE: Atoms = 2;
/// The largest sub-atom remainder, in atoms. It is below 1 so that the remainder has no integer part.
const MAX_REMAINDER: f32 = 0.99;

/// The state of a character as the game's own physics reports it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Motion {
    /// The bottom centre of the box as `[x, y]`, in atoms, with y increasing downward.
    pub feet: [f32; 2],
    /// The velocity as `[x, y]`, in atoms per second. Each component is clamped to ±6,000.
    pub velocity: [f32; 2],
    /// Whether the character stands on the ground.
    pub grounded: bool,
}

impl Body {
    /// Sets the position, velocity and contact state from `motion`, and keeps the jump and dash state.
    pub fn sync_from_motion(&mut self, motion: Motion, space: &Space) {
        let [velocity_x, velocity_y] = motion.velocity.map(|atoms_per_second| {
            clamp_speed(Fixed::from_atoms_per_second(atoms_per_second.into()))
        });
        self.velocity =
            FixedVec2 { x: velocity_x, y: if motion.grounded { Fixed::ZERO } else { velocity_y } };

        // The centre of a box of odd width is half an atom to the right of its foot position.
        let foot_x = motion.feet[0] - (space.size().width() % 2) as f32 / 2.0;
        let foot_y = motion.feet[1];
        self.remainder = FixedVec2 {
            x: compute_remainder(foot_x, self.velocity.x),
            y: compute_remainder(foot_y, self.velocity.y),
        };

        let rounded_position =
            Point::new(foot_x.round() as Atoms, foot_y.round() as Atoms).clamp_to_world();
        self.at = snap_to_valid_position(rounded_position, motion.grounded, space);
        self.grounded = self.velocity.y == Fixed::ZERO && space.is_on_ground(self.at);
        self.is_climbing_or_flying &= !self.grounded && space.can_climb_or_fly_at(self.at);
    }
}

/// Converts the fractional part of `coordinate` to a sub-atom remainder in the direction of `velocity`.
fn compute_remainder(coordinate: f32, velocity: Fixed) -> Fixed {
    let direction = velocity.0.signum();
    // The physics step changes atom when the remainder reaches 1, but rounding does so at 0.5.
    let progress = (coordinate - coordinate.round()) * direction as f32 + 0.5;
    Fixed((progress.clamp(0.0, MAX_REMAINDER) * Fixed::ATOM.0 as f32) as i32) * direction
}

/// Returns the nearest position within [`SNAP_TOLERANCE`] where the box fits, and is supported if
/// `needs_support` is set. Returns `position` if there is none.
fn snap_to_valid_position(position: Point, needs_support: bool, space: &Space) -> Point {
    let is_valid = |candidate: &Point| {
        if needs_support { space.is_supported(*candidate) } else { space.fits(*candidate) }
    };
    if is_valid(&position) {
        return position;
    }
    AtomRect::from_atom(position)
        .grown(SNAP_TOLERANCE, SNAP_TOLERANCE)
        .points()
        .filter(is_valid)
        .min_by_key(|candidate| candidate.distance_squared(position))
        .unwrap_or(position)
}
