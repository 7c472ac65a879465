//! The parameters from which an actor is created.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::base::{AtomRect, Facing, KindId, Point};
use crate::brain::Patrol;

/// The kind, position and initial settings of an actor.
///
/// ```
/// use quarry2d::prelude::*;
///
/// let mut sim = Level::parse("example", "terrain = { scale = 32, map = 'dddd' }")?.start();
/// let kind = sim.kinds().id("hound").unwrap();
/// let spawn = Spawn { hunt: true, ..Spawn::new("guard", kind, Point::new(40, 0)) };
/// let id = sim.spawn(spawn).unwrap();
/// assert_eq!(sim.name(id), "guard");
/// # Ok::<(), quarry2d::level::LevelError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spawn {
    /// The actor's name in traces and expectations.
    pub name: Arc<str>,
    /// The group name by which a level file's triggers and expectations refer to the actor.
    pub group: Option<Arc<str>>,
    /// The actor's kind.
    pub kind: KindId,
    /// The bottom center of the body, in atoms. If the body would overlap terrain there, it is
    /// moved to the nearest standing position.
    pub at: Point,
    /// Whether the body is also moved to the nearest standing position if `at` is in the air or
    /// touches a hazard.
    pub settles: bool,
    /// A region from which a random position is sampled in place of `at`.
    #[serde(rename = "scatter")]
    pub region: Option<SpawnRegion>,
    /// The initial facing direction.
    pub facing: Facing,
    /// A position, in atoms, to which the actor navigates while it ignores all stimuli.
    pub goal: Option<Point>,
    /// The initial and maximum health: 1 to 1,000,000,000. `None` uses the kind's health. A player's
    /// maximum is at least its kind's health.
    pub health: Option<i32>,
    /// Whether the actor always knows the position of the nearest player.
    pub hunt: bool,
    /// Whether the game controls the actor's lifetime. Hits still emit events and cause hit
    /// reactions, but health stops at 1 and only [`Order::Remove`](super::Order::Remove) removes
    /// the actor.
    pub immortal: bool,
    /// Whether the actor stays at its home position when its only stimulus is a noise.
    pub ambush: bool,
    /// The patrol that the actor follows while it has no target. `None` uses the kind's default.
    pub patrol: Option<Patrol>,
}

impl Spawn {
    /// Creates a spawn that faces right and has the health of `kind`.
    pub fn new(name: &str, kind: KindId, position: Point) -> Self {
        Self {
            name: name.into(),
            group: None,
            kind,
            at: position,
            settles: false,
            region: None,
            facing: Facing::default(),
            goal: None,
            health: None,
            hunt: false,
            immortal: false,
            ambush: false,
            patrol: None,
        }
    }
}

/// A set of positions from which a spawn position is sampled.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SpawnRegion {
    /// Any position in this rectangle where the body is supported and touches no hazard.
    Within(AtomRect),
    /// One of these positions, adjusted in the same way as [`Spawn::at`].
    Among(Arc<[Point]>),
}
