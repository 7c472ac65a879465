//! Converts movement parameters to the integer constants of the physics step.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::config::{
    MAX_ACCELERATION_SECONDS, MAX_AIR_JUMPS, MAX_APEX_SECONDS, MAX_JUMP_GRACE_SECONDS,
    MAX_JUMP_HEIGHT, Movement,
};
use super::state::Body;
use crate::base::{Atoms, Fixed, Seconds, Size, TICKS_PER_SECOND, Ticks};
use crate::terrain::{ClimbMode, Collider, Space};

/// The denominator of [`Physics::jump_cut`].
pub(super) const JUMP_CUT_SCALE: i64 = 256;
/// The lower limit is 1 because gravity is divided by the square of this duration.
const APEX_TICK_RANGE: RangeInclusive<u32> = 1..=MAX_APEX_SECONDS as u32 * TICKS_PER_SECOND;
/// The lower limit is 1 because the run speed is divided by this duration.
const ACCELERATION_TICK_RANGE: RangeInclusive<u32> =
    1..=MAX_ACCELERATION_SECONDS as u32 * TICKS_PER_SECOND;
/// The range of the coyote time and of the jump buffer.
const JUMP_GRACE_TICK_RANGE: RangeInclusive<u32> =
    0..=MAX_JUMP_GRACE_SECONDS as u32 * TICKS_PER_SECOND;
/// The lowest terminal velocity, which ensures that an unsupported body always falls.
const MIN_FALL_SPEED: Fixed = Fixed(1);
/// The speed that replaces a run speed of zero in deriving acceleration, so that a body that cannot
/// run still stops after a knockback.
const FALLBACK_BRAKING_SPEED: Fixed = Fixed::ATOM;

/// The built-in character controller: a box size and a [`Movement`], converted to integers.
///
/// ```
/// use quarry2d::prelude::*;
///
/// let mut materials = Materials::default();
/// let rock = materials.add("rock", TerrainMaterial::default()).unwrap();
/// let flat_ground = |atom: Point| if atom.y >= 40 { rock } else { MaterialId::AIR };
/// let terrain = Terrain::from_fn(materials, AtomRect::new(0, 0, 200, 60), flat_ground)?;
///
/// let physics = Physics::new(Size::new(6, 12), &Movement::default());
/// let space = terrain.space(physics.hull());
/// let mut body = Body::new(Point::new(10, 40), &space);
/// for _ in 0..60 {
///     physics.step(&mut body, Controls::moving(1, false), &space);
/// }
/// assert!(body.grounded && body.at.x > 90);
/// # Ok::<(), quarry2d::terrain::TerrainBoundsError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Physics {
    #[serde(rename = "hull")]
    pub(super) collider: Collider,
    /// The vertical speed on a ladder or in flight, in atoms per tick.
    pub(crate) climb_speed: Fixed,
    /// The number of extra jumps allowed before landing.
    pub(super) air_jumps: u8,
    /// The top horizontal speed, in atoms per tick.
    pub(crate) run_speed: Fixed,
    /// The horizontal acceleration and deceleration, in atoms per tick². It is always positive.
    pub(crate) acceleration: Fixed,
    /// The height of a full jump, or zero if the body cannot jump.
    pub(crate) jump_height: Atoms,
    /// The time from take-off to the top of a full jump.
    pub(crate) time_to_apex: Ticks,
    /// The maximum height that the body steps up or snaps down per column.
    pub(crate) step_height: Atoms,
    /// The downward acceleration, in atoms per tick².
    pub(super) gravity: Fixed,
    /// The upward speed at take-off, in atoms per tick.
    pub(super) jump_speed: Fixed,
    /// The fraction of upward speed kept when jump is released, multiplied by [`JUMP_CUT_SCALE`].
    pub(super) jump_cut: i64,
    /// The terminal velocity, in atoms per tick.
    pub(super) max_fall_speed: Fixed,
    /// The ticks after leaving a ledge in which a jump is still allowed.
    pub(super) coyote_ticks: u8,
    /// The ticks for which an early jump input stays buffered.
    #[serde(rename = "buffer_ticks")]
    pub(super) jump_buffer_ticks: u8,
}

impl Physics {
    /// Converts `movement` for a box of `size`, clamping each parameter to the range that the
    /// physics step supports.
    pub fn new(size: Size, movement: &Movement) -> Self {
        let run_speed = convert_speed(movement.run_speed);
        let reference_speed =
            if run_speed > Fixed::ZERO { run_speed } else { FALLBACK_BRAKING_SPEED };
        let acceleration_ticks =
            convert_duration(movement.time_to_full_speed, ACCELERATION_TICK_RANGE);
        let acceleration = divide_rounding_up(reference_speed, acceleration_ticks);

        let apex_ticks = convert_duration(movement.time_to_apex, APEX_TICK_RANGE);
        let jump_height =
            if movement.flies { 0 } else { movement.jump_height.clamp(0, MAX_JUMP_HEIGHT) };
        // A body that cannot jump still needs gravity, which is derived from the default jump.
        let reference_height =
            if jump_height > 0 { jump_height } else { Movement::default().jump_height };
        // height = gravity / 2 * time². Rounding up makes a jump rise at least `jump_height`, and
        // less than one atom more.
        let half_gravity =
            divide_rounding_up(Fixed::ATOM * reference_height, apex_ticks * apex_ticks);
        // speed = gravity * (time + 1/2). The half tick compensates for the step applying gravity
        // before it moves the body.
        let jump_speed = half_gravity * (2 * apex_ticks as i32 + 1);

        let climb_speed = convert_speed(movement.climb_speed);
        let climb_mode = if movement.flies {
            ClimbMode::Air
        } else if climb_speed > Fixed::ZERO {
            ClimbMode::Ladders
        } else {
            ClimbMode::None
        };

        Self {
            collider: Collider { climb_mode, ..size.into() },
            climb_speed,
            air_jumps: movement.air_jumps.clamp(0, MAX_AIR_JUMPS) as u8,
            run_speed,
            acceleration,
            jump_height,
            time_to_apex: Ticks(apex_ticks),
            step_height: movement.step_height.clamp(0, Space::STEP_LIMIT),
            gravity: half_gravity * 2,
            jump_speed,
            jump_cut: (movement.jump_cut.clamp(0.0, 1.0) * JUMP_CUT_SCALE as f64) as i64,
            max_fall_speed: convert_speed(movement.max_fall_speed).max(MIN_FALL_SPEED),
            coyote_ticks: convert_duration(movement.coyote_time, JUMP_GRACE_TICK_RANGE) as u8,
            jump_buffer_ticks: convert_duration(movement.jump_buffer, JUMP_GRACE_TICK_RANGE) as u8,
        }
    }

    /// Returns a copy with [`Collider::is_player`] set to `is_player`, which determines whether the
    /// body passes through player-only doors.
    pub fn with_player_flag(self, is_player: bool) -> Self {
        Self { collider: Collider { is_player, ..self.collider }, ..self }
    }

    /// Returns the size of the body's box.
    pub fn size(&self) -> Size {
        self.collider.size
    }

    /// Returns the collider to pass to [`Terrain::space`](crate::terrain::Terrain::space).
    pub fn hull(&self) -> Collider {
        self.collider
    }

    /// Returns whether the body flies.
    pub fn flies(&self) -> bool {
        self.collider.climb_mode == ClimbMode::Air
    }
}

/// Converts a speed to atoms per tick, clamped to the range zero to [`Body::SPEED_LIMIT`].
fn convert_speed(atoms_per_second: f64) -> Fixed {
    Fixed::from_atoms_per_second(atoms_per_second).clamp(Fixed::ZERO, Body::SPEED_LIMIT)
}

/// Converts a duration to ticks, clamped to `tick_range`.
fn convert_duration(seconds: Seconds, tick_range: RangeInclusive<u32>) -> u32 {
    Ticks::from_seconds(seconds).0.clamp(*tick_range.start(), *tick_range.end())
}

fn divide_rounding_up(dividend: Fixed, divisor: u32) -> Fixed {
    debug_assert!(dividend >= Fixed::ZERO, "dividend {dividend:?} is negative");
    Fixed((dividend.0 as u32).div_ceil(divisor) as i32)
}
