//! The inputs of the decision stage.

use super::config::Tactics;
use crate::base::{Point, Ticks};
use crate::brain::firing::block_reason::FireBlockReason;
use crate::brain::memory::config::MemoryConfig;
use crate::brain::memory::state::Memory;

/// The agent's memory and settings, and the previous tick's results from movement and firing.
#[derive(Clone, Copy)]
pub(crate) struct DecisionInput<'a> {
    pub memory: &'a Memory,
    pub memory_config: &'a MemoryConfig,
    pub tactics: &'a Tactics,
    /// The positions of the level's alarm points.
    pub alarm_points: &'a [Point],
    /// The agent's health divided by its kind's health.
    pub health_fraction: f64,
    /// Whether the agent walks back to its home position when it has no goal. A player does not.
    pub returns_home: bool,
    /// The move goal, if the agent has reached it or the end of a partial path to it.
    pub reached_goal: Option<Point>,
    /// Whether the navigator has no path to the move goal.
    pub is_goal_unreachable: bool,
    /// The reason that the firing stage did not hold the trigger on the previous tick.
    pub fire_block_reason: Option<FireBlockReason>,
}

impl DecisionInput<'_> {
    /// Returns whether [`MemoryConfig::reaction`] has elapsed since the agent was alerted.
    pub(super) fn is_reaction_delay_over(&self, now: Ticks) -> bool {
        now >= self.memory.alerted_at() + self.memory_config.reaction
    }
}
