//! The scheduler that divides each tick's step budget among graph repairs and path queries.

use std::hash::{Hash, Hasher};

use super::budget::AuxiliaryBudget;
use super::query::agent_cache::{AgentNavCache, PlannerPhase};
use crate::base::Point;
use crate::body::{Mover, Physics};
use crate::terrain::{Space, Terrain};

/// Unreachable goals may use the whole budget for this many ticks, and a quarter of it afterward.
const FULL_BUDGET_TICKS: u32 = 180;

/// The pathfinding state that all navigators on one terrain share: a navigation graph for each
/// [`Mover`], and a path query for each goal.
///
/// Navigators request paths when they steer, and [`Planner::think`] processes the requests within
/// a budget. The graphs are built on demand and repaired after terrain edits.
///
/// # Examples
///
/// ```
/// use quarry2d::prelude::*;
///
/// let material_at = |position: Point| MaterialId((position.y >= 40).into());
/// let bounds = AtomRect::new(0, 0, 200, 60);
/// let terrain = Terrain::from_fn(Materials::default(), bounds, material_at)?;
/// let physics = Physics::new(Size::new(6, 12), &Movement::default());
/// let space = terrain.space(physics.hull());
/// let body = Body::new(Point::new(10, 40), &space);
///
/// let mut planner = Planner::new(Planner::ROLLBACK_BUDGET);
/// let mut navigator = Navigator::new(&physics);
/// navigator.steer(&mut planner, &physics, &body, &space, Some(Point::new(100, 40)));
/// assert_eq!(navigator.status(), Status::Thinking);
///
/// planner.think(&terrain);
/// assert!(planner.steps_spent() > 0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Planner<M: Mover = Physics> {
    pub(super) caches: Vec<AgentNavCache<M>>,
    /// Physics steps per tick.
    pub(crate) budget: u32,
    /// The steps spent beyond the previous tick's budget, which are deducted from the next.
    pub(super) budget_overrun: i64,
    /// Increases on each tick that spends steps on unreachable goals, and decreases on other ticks.
    pub(super) reachability_load_ticks: u32,
    pub(super) steps_spent: u64,
    pub(super) tick_count: u32,
    pub(super) auxiliary_budget: AuxiliaryBudget,
}

impl Planner {
    /// The default budget, in physics steps per tick. It takes about 2 ms to spend.
    pub const DEFAULT_BUDGET: u32 = 60_000;
    /// A budget for rollback netcode, where one frame may have to simulate eight ticks again.
    pub const ROLLBACK_BUDGET: u32 = 2_000;
}

impl<M: Mover> Planner<M> {
    /// Creates a planner that spends up to `budget` physics steps per tick. Graph searches are
    /// charged as the equivalent number of steps.
    pub fn new(budget: u32) -> Self {
        Self {
            caches: Vec::new(),
            budget,
            budget_overrun: 0,
            reachability_load_ticks: 0,
            steps_spent: 0,
            tick_count: 0,
            auxiliary_budget: AuxiliaryBudget::default(),
        }
    }

    /// Updates pending path queries. Call it once per tick, after all navigators have steered.
    pub fn think(&mut self, terrain: &Terrain) {
        self.update_with_reserved_steps(terrain, 0);
    }

    /// Updates pending path queries with `budget - reserved_steps` physics steps.
    ///
    /// `reserved_steps` is the estimated cost of the other systems, clamped to 2/3 of `budget`.
    /// Deducting it keeps the slowest tick with many agents close to the slowest tick with one.
    pub(crate) fn update_with_reserved_steps(&mut self, terrain: &Terrain, reserved_steps: i64) {
        let budget = i64::from(self.budget) - reserved_steps.min(i64::from(self.budget) * 2 / 3);
        let available_steps = budget - self.budget_overrun;
        let mut remaining_steps = available_steps;
        // Repairs get at most half of the budget before path queries run, so neither starves.
        self.run_phase(PlannerPhase::RepairGraph, budget / 2, terrain, &mut remaining_steps);
        for phase in
            [PlannerPhase::FindPaths, PlannerPhase::RepairGraph, PlannerPhase::OptimizePaths]
        {
            self.run_phase(phase, budget, terrain, &mut remaining_steps);
        }
        let max_steps =
            if self.reachability_load_ticks < FULL_BUDGET_TICKS { budget } else { budget / 4 };
        let steps_before = remaining_steps;
        self.run_phase(PlannerPhase::ExpandReachability, max_steps, terrain, &mut remaining_steps);
        self.reachability_load_ticks = if remaining_steps < steps_before {
            self.reachability_load_ticks + 1
        } else {
            self.reachability_load_ticks.saturating_sub(1)
        };

        let follower_budget = budget / 2 / self.caches.len().max(1) as i64;
        for cache in &mut self.caches {
            cache.end_tick(follower_budget);
        }
        self.steps_spent += (available_steps - remaining_steps) as u64;
        self.budget_overrun = (-remaining_steps).max(0);
        self.tick_count = self.tick_count.wrapping_add(1);
        self.auxiliary_budget.end_tick();
    }

    /// Frees the graph and the queries of a `mover` that is no longer in use.
    pub fn remove_mover(&mut self, mover: &M) {
        self.caches.retain(|cache| cache.graph.mover != *mover);
    }

    /// Returns the physics steps spent on searches since the planner was created.
    pub fn steps_spent(&self) -> u64 {
        self.steps_spent
    }

    /// Calls `search` with one slice of the auxiliary budget, and charges the steps that it spends.
    pub(super) fn run_auxiliary_search<T>(&mut self, search: impl FnOnce(&mut i64) -> T) -> T {
        let budget_slice = self.request_budget_slice();
        let mut remaining_steps = budget_slice;
        let result = search(&mut remaining_steps);
        self.charge_auxiliary_steps(budget_slice - remaining_steps);
        result
    }

    /// Returns the steps that one fly or dig search may spend on this tick. The caller reports the
    /// steps spent to [`Self::charge_auxiliary_steps`].
    pub(super) fn request_budget_slice(&mut self) -> i64 {
        self.auxiliary_budget.request_slice(i64::from(self.budget))
    }

    pub(super) fn charge_auxiliary_steps(&mut self, step_count: i64) {
        self.auxiliary_budget.charge_steps(step_count);
        self.steps_spent += step_count as u64;
    }

    /// Returns the result of [`Space::project_goal`], cached until the terrain changes.
    pub(super) fn project_goal(&mut self, mover: &M, space: &Space, goal: Point) -> Option<Point> {
        if space.is_safely_supported(goal) && !space.is_lost(goal) {
            return Some(goal);
        }
        let projected_goal = self.get_or_create_cache(mover, space).project_goal(goal, space)?;
        Some(projected_goal.position)
    }

    pub(super) fn find_cache(&self, mover: &M) -> Option<&AgentNavCache<M>> {
        self.caches.iter().find(|cache| cache.graph.mover == *mover)
    }

    /// Returns the cache for `mover`, synchronized with the terrain of `space`.
    #[inline]
    pub(super) fn get_or_create_cache(
        &mut self,
        mover: &M,
        space: &Space,
    ) -> &mut AgentNavCache<M> {
        let index = match self.caches.iter().position(|cache| cache.graph.mover == *mover) {
            Some(index) => index,
            None => {
                self.caches.push(AgentNavCache::new(mover.clone(), space.terrain()));
                self.caches.len() - 1
            }
        };
        self.caches[index].sync_terrain_changes(space);
        &mut self.caches[index]
    }

    /// Spends up to `max_steps` of `remaining_steps` on `phase`. The cache that runs first rotates
    /// on each tick.
    fn run_phase(
        &mut self,
        phase: PlannerPhase,
        max_steps: i64,
        terrain: &Terrain,
        remaining_steps: &mut i64,
    ) {
        let cache_count = self.caches.len();
        let phase_budget = max_steps.min(*remaining_steps);
        let mut remaining_phase_steps = phase_budget;
        for offset in 0..cache_count {
            let index = (offset + self.tick_count as usize % cache_count) % cache_count;
            let cache = &mut self.caches[index];
            let space = terrain.space(cache.graph.gait.hull);
            cache.sync_terrain_changes(&space);
            cache.run_phase(phase, &space, &mut remaining_phase_steps);
        }
        *remaining_steps -= phase_budget - remaining_phase_steps;
    }
}

impl<M: Mover> Default for Planner<M> {
    fn default() -> Self {
        Self::new(Planner::DEFAULT_BUDGET)
    }
}

/// Hashes counters in place of the graphs. Two planners whose graphs differ soon differ in the
/// steps that they have spent.
impl<M: Mover> Hash for Planner<M> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.steps_spent, self.budget_overrun).hash(hasher);
        for cache in &self.caches {
            cache.graph.version.hash(hasher);
        }
    }
}
