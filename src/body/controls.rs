//! The input of one actor for one tick.

use serde::{Deserialize, Serialize};

use crate::base::{Facing, Point, WeaponId};

/// The input for one tick. Keyboard input, scripts and the AI all produce this same type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Controls {
    /// The horizontal input: -1 for left, 0 for none, 1 for right.
    pub run: i8,
    /// Whether jump is held. A new press starts a jump, and holding it makes the jump higher.
    pub jump: bool,
    /// The vertical input: -1 for up, 0 for none, 1 for down. Down also drops through platforms.
    pub climb: i8,
    /// The direction to face and fire in, as an offset in atoms. Zero means straight ahead.
    pub aim: Point,
    /// The weapon whose trigger is held, if any.
    pub fire: Option<WeaponId>,
}

impl Controls {
    /// Creates an input that runs toward the sign of `direction`, and holds jump if `jump` is set.
    pub const fn moving(direction: i32, jump: bool) -> Self {
        Self { run: direction.signum() as i8, jump, climb: 0, aim: Point::ZERO, fire: None }
    }

    /// Returns the facing after this input. `aim` takes priority over `run`, and if both are zero
    /// the result is `current_facing`.
    pub(crate) fn resolve_facing(&self, current_facing: Facing) -> Facing {
        current_facing.turn_toward(self.run.into()).turn_toward(self.aim.x)
    }
}
