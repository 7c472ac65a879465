//! The navigation graph and the active path queries for one mover.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::distance_field::DistanceField;
use super::goal::{ProjectedGoal, QueryKey};
use super::path_query::{PathQuery, QueryContext, RequestPriority};
use super::reachable_set::PendingInputSearch;
use crate::base::{CowArc, Point};
use crate::body::Mover;
use crate::nav::graph::nav_graph::NavGraph;
use crate::terrain::{Space, Terrain, TerrainVersion};

/// A query is dropped when no agent has used it for this many ticks.
const QUERY_EXPIRY_TICKS: u32 = 60;
/// The cache of goal projections is cleared when it exceeds this many entries.
const MAX_CACHED_PROJECTIONS: usize = 4096;

/// The kinds of work in a planner update, in descending priority.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PlannerPhase {
    /// Resamples the links that terrain edits have invalidated.
    RepairGraph,
    /// Serves agents that have no path.
    FindPaths,
    /// Searches for shortcuts on paths with a long detour.
    OptimizePaths,
    /// Samples the expensive tiers for goals that are unreachable so far.
    ExpandReachability,
}

/// The navigation data that all agents with equal movers share.
#[derive(Clone, Serialize, Deserialize)]
#[serde(bound(
    serialize = "M: Serialize, M::State: Serialize",
    deserialize = "M: DeserializeOwned, M::State: DeserializeOwned"
))]
pub struct AgentNavCache<M: Mover> {
    pub graph: NavGraph<M>,
    pub queries: BTreeMap<QueryKey, PathQuery>,
    /// The number of planner updates since the cache was created.
    pub current_tick: u32,
    /// The number of times that the graph has been rebuilt. A rebuild invalidates every node id.
    pub graph_generation: u32,
    /// The steps that followers may still spend on optional simulations during this tick.
    pub follower_budget: i64,
    /// The number of followers with an unreachable goal that have steered on this tick.
    pub unreachable_follower_count: u32,
    projections: CowArc<FxHashMap<Point, Option<ProjectedGoal>>>,
    /// Avoids the hash lookup when a group of agents projects the same goal in succession.
    last_projection: Option<(Point, Option<ProjectedGoal>)>,
    pending_input_search: CowArc<Option<PendingInputSearch<M>>>,
    /// The version of the terrain with which the graph was last synchronized.
    terrain_version: TerrainVersion,
    /// For each phase, the query that was served last. Queries are served round-robin.
    last_served_keys: [Option<QueryKey>; 4],
    /// The earliest tick on which a search to shorten a detour may start.
    next_optimization_tick: u32,
}

impl<M: Mover> AgentNavCache<M> {
    pub fn new(mover: M, terrain: &Terrain) -> Self {
        Self {
            graph: NavGraph::new(mover),
            queries: BTreeMap::new(),
            current_tick: 0,
            graph_generation: 0,
            follower_budget: 0,
            unreachable_follower_count: 0,
            projections: CowArc::default(),
            last_projection: None,
            pending_input_search: CowArc::default(),
            terrain_version: terrain.get_version(),
            last_served_keys: Default::default(),
            next_optimization_tick: 0,
        }
    }

    /// Invalidates the data that terrain edits have affected. This is not charged to the budget, so
    /// pending queries never delay it.
    #[inline]
    pub fn sync_terrain_changes(&mut self, space: &Space) {
        if space.terrain().get_version() != self.terrain_version {
            self.apply_terrain_changes(space);
        }
    }

    #[cold]
    fn apply_terrain_changes(&mut self, space: &Space) {
        let terrain = space.terrain();
        let are_changes_known = terrain.descends_from(self.terrain_version);
        if are_changes_known {
            for changed_area in space.changes_since(self.terrain_version.revision) {
                self.graph.invalidate_region(changed_area, space);
            }
        }
        self.projections = CowArc::default();
        self.last_projection = None;
        self.terrain_version = terrain.get_version();
        if self.graph.is_mostly_invalid() || !are_changes_known {
            *self = Self {
                current_tick: self.current_tick,
                graph_generation: self.graph_generation + 1,
                ..Self::new(self.graph.mover.clone(), terrain)
            };
        }
    }

    /// Returns the result of [`ProjectedGoal::from_position`], cached until the terrain changes.
    #[inline]
    pub fn project_goal(&mut self, goal: Point, space: &Space) -> Option<ProjectedGoal> {
        if let Some((last_goal, projection)) = self.last_projection
            && last_goal == goal
        {
            return projection;
        }
        let projection = self.projections.get(&goal).copied().unwrap_or_else(|| {
            let projection = ProjectedGoal::from_position(goal, &self.graph.gait, space);
            self.projections.insert(goal, projection);
            projection
        });
        self.last_projection = Some((goal, projection));
        projection
    }

    /// Returns the published distance field of the query for `key`.
    pub fn get_field(&self, key: QueryKey) -> Option<&DistanceField> {
        self.queries.get(&key)?.field.as_deref()
    }

    /// Spends `remaining_steps` on `phase`, for the queries that were requested on this tick.
    pub fn run_phase(&mut self, phase: PlannerPhase, space: &Space, remaining_steps: &mut i64) {
        let current_tick = self.current_tick;
        let is_active = |query: &PathQuery| query.last_requested_tick == current_tick;
        if phase == PlannerPhase::RepairGraph {
            let has_active_query = self.queries.values().any(is_active);
            while has_active_query && self.graph.has_pending_repairs() && *remaining_steps > 0 {
                *remaining_steps -= self.graph.repair_next_node(space);
            }
            return;
        }
        if phase == PlannerPhase::FindPaths {
            self.reuse_reachable_sets(space, remaining_steps);
        }
        let mut context = QueryContext {
            graph: &mut self.graph,
            pending_input_search: &mut self.pending_input_search,
            space: *space,
            current_tick,
        };
        let last_served_key = &mut self.last_served_keys[phase as usize];
        let mut active_queries: Vec<_> =
            self.queries.iter_mut().filter(|(_, query)| is_active(query)).collect();
        let served_count =
            active_queries.partition_point(|(key, _)| Some(**key) <= *last_served_key);
        active_queries.rotate_left(served_count);
        for (key, query) in active_queries {
            if *remaining_steps <= 0 {
                return;
            }
            *last_served_key = Some(*key);
            match phase {
                PlannerPhase::RepairGraph | PlannerPhase::FindPaths => {
                    query.find_paths(RequestPriority::High, &mut context, remaining_steps);
                }
                PlannerPhase::OptimizePaths => {
                    let next_search_tick = &mut self.next_optimization_tick;
                    query.optimize_paths(&mut context, next_search_tick, remaining_steps);
                }
                PlannerPhase::ExpandReachability => {
                    query.expand_reachability(&mut context, remaining_steps);
                }
            }
        }
    }

    /// Copies reachable sets from existing queries to those that have none.
    ///
    /// A moving goal creates a new query every few ticks. An agent that could not reach the
    /// previous goal usually cannot reach the new one, and validating a set is much cheaper than
    /// building it.
    fn reuse_reachable_sets(&mut self, space: &Space, remaining_steps: &mut i64) {
        let queries_without_set =
            self.queries.iter().filter(|(_, query)| query.needs_reachable_set());
        for key in Vec::from_iter(queries_without_set.map(|(key, _)| *key)) {
            let candidates =
                self.queries.values().filter_map(|query| query.reachable_set.as_deref());
            let set = self.queries[&key].find_reusable_set(
                candidates,
                &self.graph,
                space,
                remaining_steps,
            );
            self.queries.entry(key).and_modify(|query| query.reachable_set = set.map(CowArc::from));
        }
    }

    /// Drops expired data, and gives followers `follower_budget` steps for the next tick.
    pub fn end_tick(&mut self, follower_budget: i64) {
        self.follower_budget = follower_budget;
        self.unreachable_follower_count = 0;
        self.queries.retain(|_, query| {
            query.end_tick();
            self.current_tick - query.last_used_tick <= QUERY_EXPIRY_TICKS
        });
        if self.projections.len() > MAX_CACHED_PROJECTIONS {
            self.projections = CowArc::default();
        }
        self.current_tick += 1;
    }
}
