//! Pack movement: side assignment, separation, goal slots and flanking.

use serde::{Deserialize, Serialize};

use crate::base::save_format::{SaveError, ensure_consistent};
use crate::base::{Atoms, Point, Ticks};
use crate::brain::agent::AgentContext;
use crate::brain::decision::config::Tactics;
use crate::brain::perception::proximity_grid::MAX_NEIGHBORS;
use crate::brain::perception::state::Perception;
use crate::nav::{FlankRequest, Navigator, Planner, Status};

/// Within this distance of the pack's goal, an agent moves to its own slot.
const SLOT_APPROACH_RADIUS: Atoms = 64;
/// The minimum horizontal distance from the pack's goal to a slot.
const MIN_SLOT_OFFSET: Atoms = 2;
/// A running agent yields to an ally with a lower id within this distance.
const SEPARATION_RADIUS: Atoms = 3;
/// The minimum time from the end of one yield to the start of the next.
const YIELD_COOLDOWN: Ticks = Ticks(120);
/// The minimum duration of a yield, in ticks.
const MIN_YIELD_TICKS: u32 = 4;
/// The size of the range from which an agent's id selects its additional yield ticks.
const YIELD_TICKS_SPAN: i32 = 16;
/// The interval between an agent's flank path queries, in ticks.
const FLANK_QUERY_INTERVAL: u32 = 12;

/// An agent's role in its pack. Each agent derives its role from its own perception; a pack has no
/// leader and no shared state.
#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub(crate) struct Formation {
    /// The agent's side of the target: -1 for left, 1 for right, or 0 if it is not in a pack.
    side: i32,
    flank_state: FlankState,
    slot: Option<Slot>,
    /// The tick on which the latest yield ends, or 0 if the agent has never yielded.
    yield_end_tick: Ticks,
    /// The last position from which the agent saw a target to which it has no path.
    pub(super) last_view_position: Option<Point>,
}

/// An agent's own position near the goal that its pack shares.
#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
struct Slot {
    /// The goal for which `position` was computed.
    pack_goal: Point,
    position: Point,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
enum FlankState {
    /// No acceptable flank path is known.
    #[default]
    Inactive,
    /// The agent is following a flank path to this position.
    Moving(Point),
    /// The agent has flanked or does not need to, and approaches the target directly.
    Finished,
}

impl FlankState {
    fn goal(self) -> Option<Point> {
        match self {
            Self::Moving(goal) => Some(goal),
            Self::Inactive | Self::Finished => None,
        }
    }
}

impl Formation {
    pub(super) fn is_in_pack(&self) -> bool {
        self.side != 0
    }

    /// Assigns a side of the target when the agent first sees an ally. Sides alternate in id order.
    pub(super) fn join_pack(&mut self, agent: &AgentContext, perception: &Perception) {
        let allies = perception.get_pack_members();
        if self.is_in_pack() || allies.is_empty() {
            return;
        }
        let lower_id_count = allies.iter().filter(|ally| ally.actor < agent.id).count();
        // The count saturates at `MAX_NEIGHBORS`. The id then keeps the sides alternating.
        let rank =
            if lower_id_count == MAX_NEIGHBORS { agent.id.0 as usize } else { lower_id_count };
        self.side = if rank.is_multiple_of(2) { 1 } else { -1 };
    }

    pub(super) fn leave_pack(&mut self) {
        self.side = 0;
        self.flank_state = FlankState::Inactive;
        self.slot = None;
    }

    /// Starts a short stop if the agent is running at the same position as an ally with a lower id.
    pub(super) fn update_yield(
        &mut self,
        agent: &AgentContext,
        perception: &Perception,
        pack_goal: Point,
    ) {
        let is_cooldown_over =
            self.yield_end_tick == Ticks(0) || agent.now >= self.yield_end_tick + YIELD_COOLDOWN;
        let is_running = agent.body.grounded
            && !agent.body.is_still()
            && !pack_goal.is_within(SLOT_APPROACH_RADIUS, agent.body.at);
        let are_allies_current = perception.ally_scan_tick == agent.now;
        if !is_cooldown_over || !is_running || !are_allies_current {
            return;
        }
        let overlaps_ally = perception.get_pack_members().iter().any(|ally| {
            ally.actor < agent.id && ally.position.is_within(SEPARATION_RADIUS, agent.body.at)
        });
        if overlaps_ally {
            let duration = Ticks(MIN_YIELD_TICKS + agent.hash_id_into(YIELD_TICKS_SPAN) as u32);
            self.yield_end_tick = agent.now + duration;
        }
    }

    pub(super) fn is_yielding(&self, now: Ticks) -> bool {
        now < self.yield_end_tick
    }

    /// Returns the agent's slot if it is near `pack_goal`, and otherwise `pack_goal` itself, so
    /// that distant members of a pack share one path query.
    pub(super) fn select_slot_goal(
        &mut self,
        agent: &AgentContext,
        tactics: &Tactics,
        pack_goal: Point,
    ) -> Point {
        // An assigned slot stays valid at any distance, because the path to it may lead away from
        // `pack_goal`.
        match self.slot.filter(|slot| slot.pack_goal == pack_goal) {
            Some(slot) if agent.space().is_supported(slot.position) => slot.position,
            None if !pack_goal.is_within(SLOT_APPROACH_RADIUS, agent.body.at) => pack_goal,
            _ => {
                let position = self.find_slot_position(agent, tactics, pack_goal);
                self.slot = Some(Slot { pack_goal, position });
                position
            }
        }
    }

    /// Returns a position on the ledge of `pack_goal` and within weapon range of it. The position
    /// is on the agent's side, unless the ledge allows a larger offset on the opposite side.
    fn find_slot_position(
        &self,
        agent: &AgentContext,
        tactics: &Tactics,
        pack_goal: Point,
    ) -> Point {
        debug_assert!(self.is_in_pack());
        let max_weapon_range = agent.weapons.iter().map(|(_, weapon)| weapon.range.x).max();
        let max_offset = max_weapon_range.map_or(tactics.spread, |range| range.min(tactics.spread));
        let offset = MIN_SLOT_OFFSET + agent.hash_id_into(max_offset - MIN_SLOT_OFFSET + 1);
        let own_side = agent.find_walk_limit(pack_goal, pack_goal.x + self.side * offset);
        let opposite_side = agent.find_walk_limit(pack_goal, pack_goal.x - self.side * offset);
        if (own_side.x - pack_goal.x).abs() >= (opposite_side.x - pack_goal.x).abs() {
            own_side
        } else {
            opposite_side
        }
    }

    /// Returns the signed number of columns that a flank path avoids. They run from the flank
    /// position to its mirror image on the other side of the target.
    pub(super) fn compute_avoid_span(&self, tactics: &Tactics) -> Atoms {
        -self.side * 2 * tactics.flank
    }

    /// Updates the flank state. While the agent is following a flank path, returns the path's goal:
    /// a position up to [`Tactics::flank`] atoms from `target`, on the agent's assigned side.
    pub(super) fn update_flank(
        &mut self,
        agent: &AgentContext,
        tactics: &Tactics,
        target: Point,
        navigator: &mut Navigator,
        planner: &mut Planner,
    ) -> Option<Point> {
        let flank_distance = tactics.flank;
        let position = agent.body.at;
        // Flanking ends near the target, and can restart only once the target is much further away.
        let finish_radius = flank_distance / 2;
        let restart_radius = 2 * flank_distance;
        let stays_finished =
            self.flank_state == FlankState::Finished && position.is_within(restart_radius, target);
        if flank_distance == 0 || position.is_within(finish_radius, target) || stays_finished {
            self.flank_state = FlankState::Finished;
            return None;
        }
        let is_query_due =
            agent.now.0.wrapping_add(agent.id.0).is_multiple_of(FLANK_QUERY_INTERVAL);
        if !is_query_due {
            return self.flank_state.goal();
        }

        let follower = navigator.follower_mut()?;
        let flank_goal = agent.find_walk_limit(target, target.x + self.side * flank_distance);
        let goal_offset = (flank_goal.x - target.x).abs();
        let is_ledge_too_short = goal_offset < finish_radius;
        let has_arrived = position.is_within(goal_offset / 2, flank_goal);
        if is_ledge_too_short || has_arrived {
            self.flank_state = FlankState::Finished;
            return None;
        }

        let is_on_flank_path =
            self.flank_state.goal().is_some() && follower.status() == Status::OnTheWay;
        if !is_on_flank_path {
            let request = FlankRequest {
                flank_position: flank_goal,
                avoid_span: self.compute_avoid_span(tactics),
                max_extra_columns: 2 * flank_distance,
            };
            let has_flank_path = follower.query_flank_path(
                planner,
                agent.physics,
                agent.body,
                &agent.space(),
                request,
            );
            if !has_flank_path {
                self.flank_state = FlankState::Inactive;
                return None;
            }
        }
        self.flank_state = FlankState::Moving(flank_goal);
        Some(flank_goal)
    }

    pub(crate) fn validate_saved(&self) -> Result<(), SaveError> {
        let side = self.side;
        ensure_consistent!(
            (-1..=1).contains(&side),
            "`side` is {side}, outside the limit of -1 to 1"
        );
        Ok(())
    }
}
