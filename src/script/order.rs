//! Commands that a script or the game sends to one actor.

use serde::{Deserialize, Serialize};

use crate::base::{ActorId, Atoms, Point};
use crate::body::{Controls, Motion};
use crate::brain::Intent;

/// A command for one actor. Positions and distances are in atoms.
///
/// ```
/// use quarry2d::prelude::*;
///
/// let mut sim = Level::parse("example", "terrain = { scale = 32, map = 'dddd' }")?.start();
/// let kind = sim.kinds().id("hound").unwrap();
/// let hound = sim.spawn(Spawn::new("hound", kind, Point::new(40, 0))).unwrap();
/// sim.order(hound, Order::Hit { by: None, damage: 1000 });
/// sim.tick();
/// assert!(sim.actor(hound).is_none());
/// # Ok::<(), quarry2d::level::LevelError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Order {
    /// Overrides the brain's output with these controls until [`Order::Release`].
    Hold(Controls),
    /// Cancels [`Order::Hold`], [`Order::Intend`] and [`Order::Go`], which returns control to the
    /// brain. A goal that [`Order::Hold`] has suspended is resumed, and a second release cancels it.
    Release,
    /// Replaces the decision stage with this intent until [`Order::Release`].
    Intend(Intent),
    /// Sets the body's state from the game's own physics. On a tick with no report, Quarry's
    /// physics continues from the last state.
    Report(Motion),
    /// Reports a hit by the game's own weapons. It is applied in the next damage stage.
    Hit {
        /// The attacker, or `None` if the source of the damage is not an actor.
        by: Option<ActorId>,
        /// The damage in health points, from 0. Armor scales it if the attacker is present.
        damage: i32,
    },
    /// Moves the body to this position with zero velocity, and makes that its home position.
    Teleport(Point),
    /// Makes the actor navigate to this position and ignore all stimuli.
    Go(Point),
    /// Makes the actor investigate this position, unless it has a better target estimate.
    Alert(Point),
    /// Cancels [`Order::Go`], and makes the actor always know the position of the nearest player.
    Hunt,
    /// Emits a noise with this range, at most 10,000, from the center of the body.
    Noise(Atoms),
    /// Removes the actor from the simulation without a death event.
    Remove,
}
