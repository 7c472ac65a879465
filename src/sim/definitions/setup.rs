//! The initial configuration of a simulation.

use bevy_ecs::prelude::Resource;
use serde::{Deserialize, Serialize};

use super::kind::Kinds;
use super::rules::Rules;
use crate::script::{Encounters, Script, Spawn, WinCondition};
use crate::terrain::Terrain;

/// All the data that a simulation starts from.
///
/// Take one from a [`Level`](crate::level::Level), or build one around the game's own terrain with
/// [`Setup::on`].
///
/// ```
/// use quarry2d::prelude::*;
///
/// let bounds = AtomRect::new(0, 0, 200, 60);
/// let terrain =
///     Terrain::from_fn(Materials::default(), bounds, |atom| MaterialId((atom.y >= 40).into()))?;
/// let mut setup = Setup::on(terrain, "kind.hound.movement.run_speed = 84")?;
/// setup.seed = 7;
/// let sim = Sim::new(&setup);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Setup {
    /// The seed from which all random number generators are derived.
    pub seed: u64,
    /// The initial terrain.
    pub terrain: Terrain,
    /// The actor kinds.
    pub kinds: Kinds,
    /// The level-wide combat rules.
    pub rules: Rules,
    /// The initial spawn table. An actor's id is its index in this list.
    pub cast: Vec<Spawn>,
    /// The number of leading entries of `cast` that are present at tick 0. `script` and
    /// `encounters` spawn the others.
    pub present: usize,
    /// The actions that run at fixed ticks.
    pub script: Script,
    /// The triggers and arenas.
    pub encounters: Encounters,
    /// The condition under which the players win.
    pub win_condition: WinCondition,
    /// The number of physics steps that each team's planner can simulate per tick. A larger budget
    /// finds paths in fewer ticks, and makes the slowest tick slower.
    pub planning_budget: u32,
}

impl Setup {
    pub(crate) const MIN_PLANNING_BUDGET: i32 = 100;
    pub(crate) const MAX_PLANNING_BUDGET: i32 = 1_000_000_000;
}

/// The running simulation's copy of [`Setup::seed`].
#[derive(Resource, Clone, Copy, Hash, Serialize, Deserialize)]
pub(crate) struct Seed(pub u64);
