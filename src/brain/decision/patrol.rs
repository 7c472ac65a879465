//! Waypoint sequences with a pause at each waypoint: patrols, and searches around an estimate.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::config::Tactics;
use crate::base::{Facing, Point, SeededRng, Ticks};
use crate::brain::agent::AgentContext;
use crate::brain::memory::target_estimate::TargetEstimate;

/// The first search waypoint extrapolates the target's velocity over this many ticks.
const SEARCH_EXTRAPOLATION_TICKS: i32 = 45;
/// The wait at each search waypoint.
const SEARCH_PAUSE: Ticks = Ticks(20);

/// An agent's behaviour while it has no target estimate.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Patrol {
    /// Stand at the home position.
    #[default]
    None,
    /// Walk back and forth along the ledge, up to [`Tactics::pace_reach`] from the home position.
    Pace,
    /// Visit these foot positions in a loop.
    Points(Arc<[Point]>),
}

/// An agent's home position and patrol, and its progress through the current patrol or search.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub(crate) struct PatrolState {
    /// The foot position to which the agent returns when it has no target estimate.
    pub home_position: Point,
    /// The direction that the agent faces at `home_position`.
    pub(super) home_facing: Facing,
    pub(super) patrol: Patrol,
    /// The generator for search waypoints.
    rng: SeededRng,
    waypoint: Option<Point>,
    /// The number of waypoints completed in the current sequence.
    waypoint_index: u32,
    /// The tick on which the pause at `waypoint` ends. It is `None` until the agent arrives.
    pause_end_tick: Option<Ticks>,
}

impl PatrolState {
    pub fn new(home_position: Point, home_facing: Facing, patrol: Patrol, rng: SeededRng) -> Self {
        Self {
            home_position,
            home_facing,
            patrol,
            rng,
            waypoint: None,
            waypoint_index: 0,
            pause_end_tick: None,
        }
    }

    /// Makes the next patrol or search start from its first waypoint.
    pub(super) fn reset_waypoints(&mut self) {
        self.waypoint = None;
        self.waypoint_index = 0;
        self.pause_end_tick = None;
    }

    /// Advances the patrol by one tick, and returns its current waypoint.
    ///
    /// Each waypoint is computed on departure, so it reflects terrain edits. An unreachable
    /// waypoint counts as reached at the end of the partial path to it.
    pub(super) fn advance_patrol(
        &mut self,
        agent: &AgentContext,
        tactics: &Tactics,
        reached_goal: Option<Point>,
    ) -> Option<Point> {
        let needs_waypoint = self.update_pause(agent.now, tactics.pause, reached_goal);
        if needs_waypoint {
            self.waypoint = self.select_patrol_waypoint(agent, tactics);
        }
        self.waypoint
    }

    /// Advances the search around `estimate` by one tick, and returns its current waypoint.
    pub(super) fn advance_search(
        &mut self,
        agent: &AgentContext,
        tactics: &Tactics,
        estimate: TargetEstimate,
        reached_goal: Option<Point>,
    ) -> Option<Point> {
        let needs_waypoint = self.update_pause(agent.now, SEARCH_PAUSE, reached_goal);
        if needs_waypoint && agent.body.is_supported() {
            self.waypoint = Some(self.select_search_waypoint(agent, tactics, estimate));
        }
        self.waypoint
    }

    /// Starts the pause on arrival at the waypoint, and increments `waypoint_index` when the pause
    /// ends. Returns whether a new waypoint is needed.
    fn update_pause(&mut self, now: Ticks, pause: Ticks, reached_goal: Option<Point>) -> bool {
        if self.waypoint.is_none() {
            return true;
        }
        if self.pause_end_tick.is_none() && reached_goal == self.waypoint {
            self.pause_end_tick = Some(now + pause);
        }
        let is_pause_over = self.pause_end_tick.is_some_and(|end_tick| now >= end_tick);
        if is_pause_over {
            self.pause_end_tick = None;
            self.waypoint_index += 1;
        }
        is_pause_over
    }

    fn select_patrol_waypoint(&self, agent: &AgentContext, tactics: &Tactics) -> Option<Point> {
        match &self.patrol {
            Patrol::Points(points) => {
                points.get(self.waypoint_index as usize % points.len().max(1)).copied()
            }
            // `Intent::Patrol` makes an agent with `Patrol::None` pace too.
            Patrol::Pace | Patrol::None => {
                let forward = self.home_facing.sign();
                let side = if self.waypoint_index.is_multiple_of(2) { forward } else { -forward };
                let column = self.home_position.x + side * tactics.pace_reach;
                Some(agent.find_walk_limit(agent.body.at, column))
            }
        }
    }

    /// The first waypoint is in the target's direction of travel, and may be below a short drop.
    /// Later waypoints are random positions on the agent's ledge, biased in that direction.
    fn select_search_waypoint(
        &mut self,
        agent: &AgentContext,
        tactics: &Tactics,
        estimate: TargetEstimate,
    ) -> Point {
        let radius = tactics.search_reach;
        let predicted_offset =
            (estimate.velocity * SEARCH_EXTRAPOLATION_TICKS).whole().clamp(-radius, radius);
        if self.waypoint_index > 0 {
            let offset = predicted_offset / 2 + self.rng.within(-radius..radius + 1);
            return agent.find_walk_limit(agent.body.at, estimate.at.x + offset);
        }

        let predicted_column = estimate.at.x + predicted_offset;
        let walk_end = agent.find_walk_limit(agent.body.at, predicted_column);
        let has_stopped_short = (predicted_column - walk_end.x) * predicted_offset > 0;
        let past_ledge = walk_end + Point::new(predicted_offset.signum(), 0);
        if has_stopped_short
            && let Some(landing) = agent.space().find_ground_below(past_ledge)
            && landing.y - walk_end.y <= radius
        {
            return landing;
        }
        walk_end
    }
}
