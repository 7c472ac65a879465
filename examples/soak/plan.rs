//! The input of one soak run: a level, and the actions to apply to it.

use quarry2d::base::KindId;
use quarry2d::prelude::*;
use quarry2d::script::Setting;

#[derive(Clone)]
pub struct SoakPlan {
    pub level: Level,
    /// Whether the level's terrain is copied into a streamed terrain before the run.
    pub is_streamed: bool,
    pub tick_count: u32,
    /// Sorted by tick.
    pub actions: Vec<TimedAction>,
}

impl SoakPlan {
    /// Returns the actions that are applied immediately before `tick`.
    pub fn get_actions(&self, tick: u32) -> impl Iterator<Item = SoakAction> {
        let start = self.actions.partition_point(|timed| timed.tick < tick);
        let end = self.actions.partition_point(|timed| timed.tick <= tick);
        self.actions[start..end].iter().map(|timed| timed.action)
    }
}

#[derive(Clone, Copy)]
pub struct TimedAction {
    /// The action is applied immediately before this tick. The first tick is 1.
    pub tick: u32,
    pub action: SoakAction,
}

/// A change to a running simulation.
///
/// No action depends on an earlier one, so the shrinker can remove any subset.
#[derive(Clone, Copy, Debug)]
pub enum SoakAction {
    Edit(Edit),
    /// Spawns an actor. It is skipped if it would exceed the enemy limit or add a second player.
    Spawn(KindId, Point),
    /// Sends an order to the living enemy with this index, modulo the number of living enemies.
    OrderEnemy(usize, Order),
    OrderPlayer(Order),
    Tune(KindId, Setting),
    Unload(AtomRect),
    /// Copies the area in from the level's original terrain.
    Load(AtomRect),
    /// Takes a snapshot, runs ahead and restores the snapshot. The replay must give the same hash.
    Rollback {
        /// The number of ticks to run after the next one.
        extra_ticks: u32,
        /// Whether the snapshot is serialised, and restored into a new simulation.
        is_serialized: bool,
    },
}
