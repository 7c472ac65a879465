//! Simulates actions from one node, and selects the results that become links.

use smallvec::SmallVec;

use super::cost::{Cost, CostModel, TICK_COST};
use super::maneuver::{
    ActionCursor, ClimbAction, Landing, LinkAction, Maneuver, TrajectorySimulator,
    UNBOUNDED_DISTANCE,
};
use crate::base::{Atoms, Point};
use crate::body::{Gait, Mover};
use crate::terrain::{CHUNK_SIZE, Space};

/// Added to the cost of each jump, so that a path walks wherever jumping is no faster.
const JUMP_PENALTY: Cost = 4 * TICK_COST;
/// A link is kept only if it saves more than this over walking from the start or another landing.
const MIN_LINK_SAVING: Cost = 2 * TICK_COST;
/// The initial capacity of a trajectory, in ticks. Few actions take longer.
const TRAJECTORY_CAPACITY: usize = 120;

/// An action that landed safely when simulated from rest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LinkCandidate {
    pub action: LinkAction,
    pub landing: Landing,
    pub cost: Cost,
}

/// Collects the link candidates of one node.
pub struct LinkBuilder<'a, M: Mover> {
    pub simulator: TrajectorySimulator<'a, M>,
    pub gait: Gait,
    /// The position of the node.
    pub start: Point,
    candidates: Vec<LinkCandidate>,
    /// The foot position after each tick of the last simulated action.
    pub trajectory: Vec<Point>,
    /// The row of the start ledge in each column to the left and to the right, filled on demand.
    ledge_rows: [SmallVec<[Atoms; 128]>; 2],
}

impl<'a, M: Mover> LinkBuilder<'a, M> {
    pub fn new(mover: &'a M, gait: Gait, space: Space<'a>, start: Point) -> Self {
        Self {
            simulator: TrajectorySimulator::new(mover, space, start),
            gait,
            start,
            candidates: Vec::new(),
            trajectory: Vec::new(),
            ledge_rows: Default::default(),
        }
    }

    /// Simulates `action` from rest, and adds a candidate if it lands.
    pub fn sample_action(&mut self, action: LinkAction) -> Option<Landing> {
        let start_state = self.simulator.mover.rest(self.start, &self.simulator.space);
        self.trajectory.clear();
        self.trajectory.reserve(TRAJECTORY_CAPACITY);
        let cursor = ActionCursor::new(action.clone());
        let landing = self
            .simulator
            .simulate_to_rest(start_state, cursor, |position| self.trajectory.push(position))?;
        let cost_model = CostModel::from_gait(&self.gait);
        let acceleration_cost = Cost::from(self.gait.acceleration_ticks) * TICK_COST;
        let action_cost = cost_model.compute_action_cost(&landing);
        let cost = match &action {
            LinkAction::Maneuver(Maneuver { climb: ClimbAction::ToRow(..), .. }) => action_cost,
            // A body usually starts a maneuver at speed, which is faster than starting from rest.
            LinkAction::Maneuver(maneuver) => {
                let min_cost =
                    cost_model.compute_walk_cost(landing.rest_position.x - self.start.x) + 1;
                let cost_at_speed = action_cost.saturating_sub(acceleration_cost / 2).max(min_cost);
                cost_at_speed + if maneuver.hold_ticks > 0 { JUMP_PENALTY } else { 0 }
            }
            LinkAction::InputSequence(_) => action_cost + JUMP_PENALTY + acceleration_cost,
        };
        self.candidates.push(LinkCandidate { action, landing, cost });
        Some(landing)
    }

    /// Removes all candidates, and returns those that are not dominated by a walk from the start or
    /// from the landing of a cheaper candidate.
    pub fn take_undominated_candidates(&mut self) -> Vec<LinkCandidate> {
        let cost_model = CostModel::from_gait(&self.gait);
        let mut retained = Vec::<LinkCandidate>::new();
        let mut candidates = std::mem::take(&mut self.candidates);
        candidates.sort_by_key(|candidate| candidate.cost);
        for candidate in candidates {
            let to = candidate.landing.rest_position;
            let landings = retained.iter().map(|other| (other.landing.rest_position, other.cost));
            let is_dominated = [(self.start, 0)].into_iter().chain(landings).any(|(from, cost)| {
                cost + cost_model.compute_walk_cost(to.x - from.x)
                    <= candidate.cost + MIN_LINK_SAVING
                    && self.can_walk(from, to)
            });
            if !is_dominated {
                retained.push(candidate);
            }
        }
        retained
    }

    /// Returns whether the body can walk from `from` to `to` and stop there.
    pub fn can_walk(&mut self, from: Point, to: Point) -> bool {
        if (to.x - from.x).checked_rem(self.gait.min_move_distance) != Some(0) {
            return from == to;
        }
        // Most actions land on the start ledge, whose rows are cached.
        match [from, to].map(|position| self.is_on_start_ledge(position)) {
            [false, false] => {
                let end = self.simulator.walk_to_column(from, to.x, self.gait.step_height).last();
                end.unwrap_or(from) == to
            }
            [is_from_on_ledge, is_to_on_ledge] => is_from_on_ledge == is_to_on_ledge,
        }
    }

    /// Returns whether a jump in `direction` can land only on the start ledge, in which case no
    /// jump needs sampling. This test is much cheaper than simulating the jumps.
    pub fn is_only_start_ledge_in_range(&mut self, direction: i32) -> bool {
        let start = self.start;
        let gait = self.gait;
        let space = self.simulator.space;
        let apex_row = start.y - gait.jump_height;
        let jump_range =
            gait.compute_run_distance(2 * gait.apex_ticks) + gait.compute_braking_distance();
        let has_no_ledge_above = |position: Point| {
            let row_count = (position.y - apex_row).max(0) + 1;
            let blocked_rows = space
                .read_blocked_rows(Point::new(position.x, apex_row), row_count.min(CHUNK_SIZE));
            row_count <= CHUNK_SIZE && (blocked_rows >> 1) & !blocked_rows == 0
        };
        if !space.has_only_solid_surfaces() || gait.air_jumps > 0 || !has_no_ledge_above(start) {
            return false;
        }
        let rows = &mut self.ledge_rows[usize::from(direction > 0)];
        rows.clear();
        let mut end = start;
        let mut lowest_row = start.y;
        // Descending ground extends the range of a jump.
        let is_out_of_range = |position: Point| {
            (position.x - start.x) * direction > jump_range + (position.y - start.y).max(0)
        };
        let far_column = start.x + direction * UNBOUNDED_DISTANCE;
        for position in space.walk_to_column(start, far_column, gait.step_height) {
            rows.push(position.y);
            end = position;
            lowest_row = lowest_row.max(position.y);
            if is_out_of_range(position) || !has_no_ledge_above(position) {
                break;
            }
        }
        self.simulator.step_count += rows.len() as i64 / 2;
        self.simulator.extend_dependency_bounds(Point::new(end.x, apex_row));
        self.simulator.extend_dependency_bounds(Point::new(end.x, lowest_row));
        is_out_of_range(end)
    }

    fn is_on_start_ledge(&mut self, position: Point) -> bool {
        let start = self.start;
        let x_offset = position.x - start.x;
        let distance = x_offset.unsigned_abs() as usize;
        let rows = &mut self.ledge_rows[usize::from(x_offset > 0)];
        let cached_end = Point::new(
            start.x + x_offset.signum() * rows.len() as Atoms,
            *rows.last().unwrap_or(&start.y),
        );
        if distance > rows.len() {
            let walk = self.simulator.walk_to_column(cached_end, position.x, self.gait.step_height);
            rows.extend(walk.map(|ledge_position| ledge_position.y));
        }
        position == start || (x_offset != 0 && rows.get(distance - 1) == Some(&position.y))
    }
}

/// Returns the nearest position in `direction` where the body can stop, if it can walk there and
/// back.
pub fn find_walk_neighbor(
    gait: &Gait,
    space: &Space,
    start: Point,
    direction: i32,
) -> Option<Point> {
    let walk_to_column = |from: Point, column: Atoms| {
        space.walk_to_column(from, column, gait.step_height).last().filter(|end| end.x == column)
    };
    let neighbor = walk_to_column(start, start.x + direction * gait.min_move_distance)?;
    // The walk back can end on a different row only if the collider is no taller than its step.
    let is_reversible = gait.hull.size.height() > gait.step_height
        || walk_to_column(neighbor, start.x) == Some(start);
    is_reversible.then_some(neighbor)
}
