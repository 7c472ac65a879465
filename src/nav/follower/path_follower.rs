//! The state of one agent that follows the planner's paths, and its per-tick update.

use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

use super::fallback_goal::FallbackGoal;
use super::ledge_guard::LedgeGuard;
use super::link_failure::LinkFailureTracker;
use super::link_traversal::LinkTraversal;
use crate::base::{Atoms, Point};
use crate::body::{Controls, Mover, Physics};
use crate::nav::graph::cost::Cost;
use crate::nav::graph::nav_graph::NavLink;
use crate::nav::graph::node_id::NodeId;
use crate::nav::planner::Planner;
use crate::nav::query::agent_cache::AgentNavCache;
use crate::nav::query::goal::ProjectedGoal;
use crate::nav::status::{ARRIVAL_REACH, PathFailure, Status};
use crate::nav::steering::is_buried;
use crate::terrain::Space;

/// One part of a path: a walk along a ledge, and the link at its end.
#[derive(Clone, Hash, Serialize, Deserialize)]
pub struct PathSegment {
    pub walk_to: NodeId,
    /// `None` if the walk ends at the goal.
    pub link: Option<NavLink>,
}

/// Refers to the distance field that an agent follows. It stays in use until the field for a newer
/// goal is ready.
#[derive(Clone, Copy, Hash, Serialize, Deserialize)]
pub struct PathHandle {
    pub goal: ProjectedGoal,
    /// The query's `field_revision` when the current segment was selected.
    pub field_revision: u32,
    /// The cache's `graph_generation` when the current segment was selected.
    pub graph_generation: u32,
    /// The remaining cost when the current segment was selected.
    pub cost: Cost,
}

/// Steers one body along the paths that a [`Planner`] finds.
///
/// A follower works with any [`Mover`], so a game with its own character controller uses it in
/// place of a [`Navigator`](crate::nav::Navigator).
///
/// # Examples
///
/// ```
/// use quarry2d::prelude::*;
///
/// fn run_to_goal<M: Mover>(mover: &M, terrain: &Terrain, start: Point, goal: Point) -> Status {
///     let space = terrain.space(mover.gait().hull);
///     let mut state = mover.rest(start, &space);
///     let mut follower = Follower::default();
///     let mut planner = Planner::default();
///     for _ in 0..180 {
///         let controls = follower.steer(&mut planner, mover, &state, &space, Some(goal));
///         mover.advance(&mut state, controls, &space);
///         planner.think(terrain);
///     }
///     follower.status()
/// }
///
/// let material_at = |position: Point| MaterialId((position.y >= 40).into());
/// let bounds = AtomRect::new(0, 0, 200, 60);
/// let terrain = Terrain::from_fn(Materials::default(), bounds, material_at)?;
/// let mover = Physics::new(Size::new(6, 12), &Movement::default());
/// let status = run_to_goal(&mover, &terrain, Point::new(10, 40), Point::new(100, 40));
/// assert_eq!(status, Status::Arrived);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Follower<M: Mover = Physics> {
    /// If the goal is unreachable, the agent waits this many columns from the node nearest to it,
    /// so that a group spreads out.
    pub(crate) formation_offset: Atoms,
    /// The columns of the goal's ledge to avoid: to the left if negative. A flanking agent sets
    /// this to approach from the other side.
    pub(crate) avoid_span: Atoms,
    pub(in crate::nav) status: Status,
    pub(in crate::nav) path: Option<PathHandle>,
    pub(in crate::nav) segment: Option<PathSegment>,
    pub(in crate::nav) traversal: Option<LinkTraversal<M>>,
    pub(in crate::nav) fallback_goal: Option<FallbackGoal>,
    pub(in crate::nav) is_at_fallback_goal: bool,
    pub(in crate::nav) ledge_guard: LedgeGuard,
    pub(in crate::nav) failure_tracker: LinkFailureTracker,
}

impl<M: Mover> Follower<M> {
    /// Returns the status that the last call to [`Self::steer`] set.
    pub fn status(&self) -> Status {
        self.status
    }

    /// Returns whether there is no path to the goal and the body has reached the end of its partial
    /// path.
    pub fn is_waiting(&self) -> bool {
        match self.status {
            Status::NoRoute(PathFailure::NoGround) => true,
            Status::NoRoute(_) => self.is_at_fallback_goal,
            _ => false,
        }
    }

    /// If the goal is unreachable, makes the agent wait at `position` instead of near the goal.
    pub(crate) fn set_fallback_position(&mut self, position: Point) {
        if let Some(fallback_goal) = &mut self.fallback_goal {
            fallback_goal.position = position;
        }
    }

    /// Returns the predicted landing position of the jump or drop in progress.
    pub fn touchdown(&self) -> Option<Point> {
        self.traversal.as_ref().map(|traversal| traversal.landing.touchdown)
    }

    /// Returns the inputs for this tick. If `goal` is `None`, the body lands safely and stops.
    ///
    /// Call [`Planner::think`] once per tick, after all followers have steered.
    pub fn steer(
        &mut self,
        planner: &mut Planner<M>,
        mover: &M,
        state: &M::State,
        space: &Space,
        goal: Option<Point>,
    ) -> Controls {
        if goal.is_none() && self.traversal.is_none() && mover.is_supported(state) {
            *self = Self {
                formation_offset: self.formation_offset,
                avoid_span: self.avoid_span,
                ..Self::default()
            };
            return Controls::default();
        }
        if is_buried(mover, state, space) {
            *self = Self {
                status: Status::NoRoute(PathFailure::Buried),
                is_at_fallback_goal: true,
                ..Self::default()
            };
            return Controls::default();
        }
        let cache = planner.get_or_create_cache(mover, space);
        if !self.is_path_valid_for(cache) {
            self.clear_path();
        }
        let projected_goal = goal
            .and_then(|goal| cache.project_goal(goal.clamp_to_world(), space))
            .map(|goal| goal.with_avoid_span(self.avoid_span));
        self.update_link_traversal(cache, state, space, projected_goal);
        let position = mover.feet(state);
        let has_arrived = |goal: ProjectedGoal| {
            mover.is_still(state) && position.axis_distance(goal.position) <= ARRIVAL_REACH
        };
        let is_at_goal = self.traversal.is_none() && projected_goal.is_some_and(has_arrived);
        self.status = match (goal, projected_goal) {
            (None, _) => Status::Idle,
            (Some(_), None) => Status::NoRoute(PathFailure::NoGround),
            (Some(goal), Some(projected)) if is_at_goal => {
                Status::from_projection(goal, projected.position)
            }
            (Some(_), Some(projected)) => self.update_segment(cache, state, space, projected),
        };
        let should_move = !is_at_goal && !matches!(self.status, Status::Idle | Status::Arrived);
        let direction = match projected_goal {
            Some(goal) if should_move && self.traversal.is_none() && mover.is_supported(state) => {
                self.follow_segment(cache, state, space, goal)
            }
            _ => 0,
        };
        match &mut self.traversal {
            Some(traversal) => traversal.next_input(mover, space),
            None => Controls::moving(direction, false),
        }
    }

    /// Returns whether the path's node ids refer to the graph of `cache`, and not to an earlier
    /// generation or to another planner's graph.
    #[inline]
    pub(in crate::nav) fn is_path_valid_for(&self, cache: &AgentNavCache<M>) -> bool {
        let is_in_graph = |segment: &PathSegment| {
            let max_id =
                segment.link.as_ref().map_or(segment.walk_to, |link| link.to.max(segment.walk_to));
            cache.graph.contains_node(max_id)
        };
        self.path.is_none_or(|path| path.graph_generation == cache.graph_generation)
            && self.segment.as_ref().is_none_or(is_in_graph)
    }

    pub(super) fn clear_path(&mut self) {
        self.path = None;
        self.segment = None;
    }
}

impl<M: Mover> Default for Follower<M> {
    fn default() -> Self {
        Self {
            formation_offset: 0,
            avoid_span: 0,
            status: Status::Idle,
            path: None,
            segment: None,
            traversal: None,
            fallback_goal: None,
            is_at_fallback_goal: false,
            ledge_guard: LedgeGuard::default(),
            failure_tracker: LinkFailureTracker::default(),
        }
    }
}

impl<M: Mover> Hash for Follower<M> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.formation_offset, self.avoid_span, self.status).hash(hasher);
        (self.path, &self.segment, &self.traversal).hash(hasher);
        (self.fallback_goal, self.is_at_fallback_goal).hash(hasher);
        (self.ledge_guard, self.failure_tracker).hash(hasher);
    }
}
