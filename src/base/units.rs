//! Units of length, time and speed.

use std::ops::Add;

use derive_more::{AddAssign, Mul, Neg, Sub};
use serde::{Deserialize, Serialize};

/// The fixed rate of the simulation.
pub const TICKS_PER_SECOND: u32 = 60;

/// A length or coordinate in whole atoms. An atom is one cell of the terrain grid.
pub type Atoms = i32;

/// A duration in seconds, as configuration gives it.
pub type Seconds = f64;

/// A duration in ticks, or a tick number. The first tick is number 1. Addition saturates.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Ticks(pub u32);

impl Ticks {
    /// Converts `seconds` to the nearest whole number of ticks.
    pub fn from_seconds(seconds: Seconds) -> Self {
        Self((seconds * f64::from(TICKS_PER_SECOND)).round() as u32)
    }

    /// Returns the ticks elapsed from `earlier` to `self`, or zero if `earlier` is later.
    pub fn since(self, earlier: Self) -> Self {
        Self(self.0.saturating_sub(earlier.0))
    }
}

impl Add for Ticks {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

/// A 16.16 fixed-point length in atoms, or speed in atoms per tick. The raw value counts
/// sub-atoms, of which an atom has 65,536.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    derive_more::Add,
    AddAssign,
    Sub,
    Neg,
    Mul,
)]
pub struct Fixed(pub i32);

impl Fixed {
    /// Zero length or speed.
    pub const ZERO: Self = Self(0);
    /// One atom, or one atom per tick.
    pub const ATOM: Self = Self(1 << 16);

    /// Converts a speed in atoms per second to the nearest speed in atoms per tick.
    pub fn from_atoms_per_second(atoms_per_second: f64) -> Self {
        let scale = f64::from(Self::ATOM.0) / f64::from(TICKS_PER_SECOND);
        Self((atoms_per_second * scale).round() as i32)
    }

    /// Returns the integer part. It rounds toward zero, so that left and right are symmetric.
    pub fn whole(self) -> Atoms {
        self.0 / Self::ATOM.0
    }

    /// Returns the integer part, and leaves only the fractional part in `self`.
    #[inline]
    pub(crate) fn take_whole_atoms(&mut self) -> Atoms {
        let whole_atoms = self.whole();
        self.0 -= whole_atoms * Self::ATOM.0;
        whole_atoms
    }

    /// Returns `self` moved toward `target` by at most `max_delta`.
    #[inline]
    pub(crate) fn move_toward(self, target: Self, max_delta: Self) -> Self {
        self + (target - self).max(-max_delta).min(max_delta)
    }
}
