//! The operations that timelines, triggers and arenas perform on a simulation.

use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

use super::order::Order;
use super::outcome::Outcome;
use super::spawn::Spawn;
use crate::base::validation::convert_number;
use crate::base::{ActorId, KindId, ValueError};
use crate::body::{MAX_AIR_JUMPS, MAX_JUMP_HEIGHT, MAX_RUN_SPEED};
use crate::brain::{MAX_CONE_DEGREES, MAX_SIGHT_RANGE};
use crate::nav::Method;
use crate::terrain::Edit;

/// One scripted operation on a simulation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Action {
    /// Edits the terrain.
    Edit(Edit),
    /// Spawns the actor that has this id in the spawn table, unless it is already present.
    Spawn(ActorId),
    /// Adds an entry to the spawn table under the next free id, and spawns it.
    Add(Box<Spawn>),
    /// Changes one setting of a kind, for existing and future actors.
    Tune(KindId, Setting),
    /// Sends an order to an actor. It is ignored if the actor is not present.
    Order(ActorId, Order),
    /// Ends the level with this outcome, unless it has already ended.
    End(Outcome),
}

/// A numeric key of a kind that can be changed while a level runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Parameter {
    /// The run speed: 0 to 3,000 atoms per second.
    RunSpeed,
    /// The height of a full jump: a whole number from 0 to 1,000 atoms.
    JumpHeight,
    /// The number of extra jumps before landing: 0 to 3.
    AirJumps,
    /// The sight range: a whole number from 0 to 100,000 atoms.
    Sight,
    /// The full angle of the view cone while the actor is not alerted: 0 to 360 degrees.
    Cone,
}

impl Parameter {
    /// Returns the greatest valid value. The least is 0.
    pub(crate) fn get_max(self) -> i32 {
        match self {
            Self::RunSpeed => MAX_RUN_SPEED,
            Self::JumpHeight => MAX_JUMP_HEIGHT,
            Self::AirJumps => MAX_AIR_JUMPS,
            Self::Sight => MAX_SIGHT_RANGE,
            Self::Cone => MAX_CONE_DEGREES,
        }
    }

    /// Returns the key in a level file.
    pub fn get_key(self) -> &'static str {
        match self {
            Self::RunSpeed => "run_speed",
            Self::JumpHeight => "jump_height",
            Self::AirJumps => "air_jumps",
            Self::Sight => "sight",
            Self::Cone => "cone",
        }
    }
}

/// A new value for one key of a kind. It has the same limits as that key in a level file.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Setting {
    /// A [`Setting::Number`] for [`Parameter::RunSpeed`].
    RunSpeed(u16),
    /// A [`Setting::Number`] for [`Parameter::JumpHeight`].
    JumpHeight(u8),
    /// A [`Setting::Number`] for [`Parameter::AirJumps`].
    AirJumps(u8),
    /// A [`Setting::Number`] for [`Parameter::Sight`].
    Sight(u16),
    /// A [`Setting::Number`] for [`Parameter::Cone`].
    Cone(u16),
    /// The navigation method.
    Navigator(Method),
    /// Any value of a numeric key.
    Number(Parameter, f64),
}

impl Setting {
    /// Checks the value against the limit that the same key has in a kind.
    pub(crate) fn validate(self) -> Result<(), ValueError> {
        let Some((parameter, value)) = self.to_number() else { return Ok(()) };
        let range = 0..=parameter.get_max();
        let violation = match parameter {
            Parameter::RunSpeed | Parameter::Cone => convert_number::<f64>(value, range).err(),
            Parameter::JumpHeight | Parameter::AirJumps | Parameter::Sight => {
                convert_number::<i32>(value, range).err()
            }
        };
        violation.map_or(Ok(()), |violation| Err(ValueError::new(parameter.get_key(), violation)))
    }

    /// Returns the key and the value of a numeric setting, or `None` for [`Setting::Navigator`].
    pub fn to_number(self) -> Option<(Parameter, f64)> {
        match self {
            Self::RunSpeed(speed) => Some((Parameter::RunSpeed, speed.into())),
            Self::JumpHeight(height) => Some((Parameter::JumpHeight, height.into())),
            Self::AirJumps(count) => Some((Parameter::AirJumps, count.into())),
            Self::Sight(range) => Some((Parameter::Sight, range.into())),
            Self::Cone(degrees) => Some((Parameter::Cone, degrees.into())),
            Self::Number(parameter, value) => Some((parameter, value)),
            Self::Navigator(_) => None,
        }
    }
}

// Equivalent settings have equal hashes, because a recording stores each as a `Number`.
impl Hash for Setting {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.to_number().map(|(parameter, value)| (parameter, value.to_bits())).hash(hasher);
        if let Self::Navigator(method) = self {
            method.hash(hasher);
        }
    }
}
