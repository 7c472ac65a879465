//! Finds and scores the positions from which ranged enemies have a line of fire to their target.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::base::{
    ActorId, AtomRect, Atoms, DebugCategory, DebugShape, KindId, Point, Size, Ticks,
};
use crate::brain::agent::AgentContext;
use crate::combat::WeaponRange;
use crate::terrain::{Layer, Terrain};

/// The number of line-of-fire tests per tick, for all candidate sets together.
const RAYS_PER_TICK: usize = 24;
/// The horizontal spacing of candidate positions.
const CANDIDATE_SPACING: Atoms = 12;
/// Candidates are regenerated after the target moves more than this distance, or the terrain
/// changes.
const REBUILD_DISTANCE: Atoms = 32;
/// The minimum time between two rebuilds of one candidate set.
const MIN_REBUILD_INTERVAL: Ticks = Ticks(20);
/// A candidate set is removed when it has not been queried for longer than this.
const CANDIDATE_SET_TIMEOUT: Ticks = Ticks(120);
/// A reservation expires after this time.
const RESERVATION_TIMEOUT: Ticks = Ticks(120);
/// The amount that a clear ray adds to a position's halved `visibility`. A value at least this high
/// therefore means that the most recent ray was clear.
const CLEAR_RAY_VISIBILITY: u8 = 127;

/// A position's score is in atoms of error from the preferred distance. One point of score equals
/// this much `visibility`.
const VISIBILITY_PER_SCORE: i32 = 8;
/// The score for each atom of height above the target.
const SCORE_PER_HEIGHT: i32 = 2;
/// The limit on the height difference that is scored, upward and downward.
const MAX_SCORED_HEIGHT: Atoms = 60;
/// The straight-line distance from the agent that costs one point of score.
const TRAVEL_DISTANCE_PER_SCORE: Atoms = 3;

/// The number of failed positions that an agent stores.
const MAX_FAILED_POSITIONS: usize = 4;
/// An agent ignores candidates within this distance of one of its failed positions.
const FAILED_POSITION_RADIUS: Atoms = 2 * CANDIDATE_SPACING;
/// After a failure, the next query is delayed by this many ticks for each stored failed position.
const BACKOFF_TICKS_PER_FAILURE: u32 = 45;

/// The height of the debug marker at a position.
const DEBUG_MARKER_HEIGHT: Atoms = 3;

/// An agent's requirements for a firing position.
#[derive(Clone, Copy)]
pub(crate) struct PositionQuery<'a> {
    /// The agent's kind.
    pub kind: KindId,
    pub target: ActorId,
    /// The target's last seen rect.
    pub target_rect: AtomRect,
    /// The range of the agent's longest-range weapon.
    pub range: WeaponRange,
    /// The ideal distance from the position to the target.
    pub preferred_distance: Atoms,
    /// The value of [`RepositionState::failed_positions`].
    pub failed_positions: &'a [Point],
}

/// The candidate firing positions around each target, shared by all agents of one kind.
#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub(crate) struct FiringPositionCache {
    candidate_sets: BTreeMap<CandidateSetKey, CandidateSet>,
    /// The round-robin index of the non-empty candidate set that received the last ray.
    ray_cursor: usize,
}

impl FiringPositionCache {
    /// Reserves and returns the available position with the highest score. The first query for a
    /// target and kind returns `None`, because [`Self::update_scores`] generates the candidates.
    pub fn reserve_best_position(
        &mut self,
        agent: &AgentContext,
        query: PositionQuery,
    ) -> Option<Point> {
        let PositionQuery { target, target_rect, .. } = query;
        let key = CandidateSetKey { target, kind_index: query.kind.0 };
        let set = self.candidate_sets.entry(key).or_insert_with(|| CandidateSet {
            target_rect,
            agent_size: agent.physics.size(),
            range: query.range,
            last_query_tick: agent.now,
            last_build: None,
            candidates: Vec::new(),
            ray_cursor: 0,
        });
        set.target_rect = target_rect;
        set.last_query_tick = agent.now;

        let is_near_failure = |position: Point| {
            let mut failed_positions = query.failed_positions.iter();
            failed_positions.any(|failed| failed.is_within(FAILED_POSITION_RADIUS, position))
        };
        let best = set
            .candidates
            .iter_mut()
            .filter(|candidate| {
                candidate.has_line_of_fire()
                    && candidate.is_available_to(agent)
                    && !is_near_failure(candidate.position)
            })
            .max_by_key(|candidate| {
                candidate.compute_score(agent.body.at, target_rect, query.preferred_distance)
            })?;
        best.reservation = Some(Reservation { actor: agent.id, tick: agent.now });
        Some(best.position)
    }

    /// Removes unused candidate sets, rebuilds outdated ones, and divides [`RAYS_PER_TICK`] rays
    /// among them in round-robin order.
    pub fn update_scores(&mut self, terrain: &Terrain, now: Ticks) {
        self.candidate_sets
            .retain(|_, set| now.since(set.last_query_tick) <= CANDIDATE_SET_TIMEOUT);
        for set in self.candidate_sets.values_mut() {
            if set.needs_rebuild(terrain, now) {
                set.rebuild(terrain, now);
            }
        }
        let mut active_sets: Vec<_> =
            self.candidate_sets.values_mut().filter(|set| !set.candidates.is_empty()).collect();
        if active_sets.is_empty() {
            return;
        }
        for _ in 0..RAYS_PER_TICK {
            self.ray_cursor = (self.ray_cursor + 1) % active_sets.len();
            active_sets[self.ray_cursor].test_next_candidate(terrain);
        }
    }

    /// Adds a marker at each position that has a line of fire.
    pub fn collect_debug_shapes(&self, shapes: &mut Vec<DebugShape>) {
        for candidate in self.candidate_sets.values().flat_map(|set| &set.candidates) {
            if candidate.has_line_of_fire() {
                let top = candidate.position - Point::new(0, DEBUG_MARKER_HEIGHT);
                shapes.push(DebugCategory::AttackRange.create_line(candidate.position, top));
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
struct CandidateSetKey {
    target: ActorId,
    kind_index: u16,
}

/// The candidate positions around one target, for one kind.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
struct CandidateSet {
    /// The target's rect in the most recent query.
    target_rect: AtomRect,
    agent_size: Size,
    range: WeaponRange,
    last_query_tick: Ticks,
    last_build: Option<BuildInputs>,
    /// The candidates, sorted by position.
    candidates: Vec<FiringPosition>,
    /// The index of the candidate that received the last ray.
    ray_cursor: usize,
}

/// The state of the world when a set's candidates were generated.
#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
struct BuildInputs {
    target_centre: Point,
    terrain_revision: u32,
    tick: Ticks,
}

impl CandidateSet {
    fn needs_rebuild(&self, terrain: &Terrain, now: Ticks) -> bool {
        let Some(build) = self.last_build else {
            return true;
        };
        let is_outdated = build.terrain_revision != terrain.revision()
            || !build.target_centre.is_within(REBUILD_DISTANCE, self.target_rect.centre());
        is_outdated && now.since(build.tick) >= MIN_REBUILD_INTERVAL
    }

    /// Regenerates the candidates from the supported positions within `range` of the target. A
    /// position that was already a candidate keeps its visibility and reservation.
    fn rebuild(&mut self, terrain: &Terrain, now: Ticks) {
        let target_centre = self.target_rect.centre();
        let space = terrain.space(self.agent_size);
        let area = AtomRect::from_atom(target_centre).grown(self.range.x, self.range.y);
        let mut candidates = Vec::new();
        for x in (area.left..area.right).filter(|x| x % CANDIDATE_SPACING == 0) {
            let column = AtomRect { left: x, right: x + 1, ..area };
            for position in space.standing_spots(column) {
                let search_result =
                    self.candidates.binary_search_by_key(&position, |candidate| candidate.position);
                candidates.push(match search_result {
                    Ok(index) => self.candidates[index],
                    Err(_) => FiringPosition { position, visibility: 0, reservation: None },
                });
            }
        }
        self.candidates = candidates;
        self.last_build =
            Some(BuildInputs { target_centre, terrain_revision: terrain.revision(), tick: now });
    }

    /// Tests the next candidate's line of fire, and updates its visibility.
    fn test_next_candidate(&mut self, terrain: &Terrain) {
        debug_assert!(!self.candidates.is_empty());
        self.ray_cursor = (self.ray_cursor + 1) % self.candidates.len();
        let candidate = &mut self.candidates[self.ray_cursor];
        let agent_rect = self.agent_size.at(candidate.position);
        let target_centre = self.target_rect.centre();
        let is_clear = self.range.compute_bounds(agent_rect).overlaps(self.target_rect)
            && terrain.cast_ray(agent_rect.centre(), target_centre, Layer::Bodies).is_none();
        candidate.visibility /= 2;
        if is_clear {
            candidate.visibility += CLEAR_RAY_VISIBILITY;
        }
    }
}

#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
struct FiringPosition {
    position: Point,
    /// An exponential moving average of the line-of-fire tests: 0 if all fail, 253 if all pass.
    visibility: u8,
    reservation: Option<Reservation>,
}

#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
struct Reservation {
    actor: ActorId,
    tick: Ticks,
}

impl FiringPosition {
    fn has_line_of_fire(&self) -> bool {
        self.visibility >= CLEAR_RAY_VISIBILITY
    }

    fn is_available_to(&self, agent: &AgentContext) -> bool {
        self.reservation.is_none_or(|reservation| {
            reservation.actor == agent.id || agent.now.since(reservation.tick) > RESERVATION_TIMEOUT
        })
    }

    /// Returns a score that is higher for a position that has a steady line of fire, is above the
    /// target, is at `preferred_distance` from it, and is near `agent_position`.
    fn compute_score(
        &self,
        agent_position: Point,
        target_rect: AtomRect,
        preferred_distance: Atoms,
    ) -> i32 {
        let measure_distance =
            |other: Point| self.position.distance_squared(other).isqrt() as Atoms;
        let height =
            (target_rect.bottom - self.position.y).clamp(-MAX_SCORED_HEIGHT, MAX_SCORED_HEIGHT);
        let distance_error = (measure_distance(target_rect.centre()) - preferred_distance).abs();
        i32::from(self.visibility) / VISIBILITY_PER_SCORE + SCORE_PER_HEIGHT * height
            - distance_error
            - measure_distance(agent_position) / TRAVEL_DISTANCE_PER_SCORE
    }
}

/// One agent's progress in moving to a firing position.
#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub(crate) struct RepositionState {
    /// The reserved position that the agent is moving to.
    pub firing_position: Option<Point>,
    /// The most recent positions that were unreachable or had no shot, newest first.
    pub failed_positions: Vec<Point>,
    /// The agent makes no query before this tick.
    pub next_query_tick: Ticks,
}

impl RepositionState {
    /// Records `firing_position` as failed, and delays the next query. Until then the agent chases
    /// its target.
    pub(super) fn reject_position(&mut self, now: Ticks) {
        let Some(position) = self.firing_position.take() else {
            return;
        };
        self.failed_positions.truncate(MAX_FAILED_POSITIONS - 1);
        self.failed_positions.insert(0, position);
        let failure_count = self.failed_positions.len() as u32;
        self.next_query_tick = now + Ticks(BACKOFF_TICKS_PER_FAILURE * failure_count);
    }
}
