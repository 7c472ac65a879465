//! Steering for flying bodies: plans a path around terrain, and follows it without collisions.

use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

use super::search::FlySearch;
use crate::base::{AtomRect, Atoms, Point};
use crate::body::{Body, Controls, Physics};
use crate::nav::planner::Planner;
use crate::nav::status::{ARRIVAL_REACH, PathFailure, Status};
use crate::nav::steering::{PlannedGoal, REPLAN_DISTANCE_DIVISOR, compute_run_direction};
use crate::terrain::{Space, TerrainVersion};

/// A later waypoint is selected once the body is within one tick's movement of the current
/// waypoint, or within this many atoms.
const MIN_WAYPOINT_RADIUS: Atoms = 8;
/// With the longest lookahead, this keeps the next waypoint within the 64 rows that
/// [`is_area_clear`] can read.
const MAX_WAYPOINT_RADIUS: Atoms = 24;
/// The numbers of path positions to skip when selecting a waypoint, in the order that they are
/// tried.
const LOOKAHEAD_COUNTS: [usize; 6] = [32, 16, 8, 4, 2, 1];
/// The minimum ticks between searches for an unreachable goal.
const RETRY_INTERVAL_TICKS: u8 = 45;
/// [`FlyNavigator::iter_path_samples`] returns one in this many path positions.
const PATH_SAMPLE_INTERVAL: usize = 4;

/// Steers a flying body to its goal.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct FlyNavigator {
    /// If false, the body flies straight toward the goal and stops at a wall.
    pub uses_pathfinding: bool,
    status: Status,
    /// The remaining positions, one atom apart and in reverse: the last is the current waypoint.
    path: Vec<Point>,
    /// The goal for which `path` was planned.
    planned_goal: Option<PlannedGoal>,
    /// The search in progress, with its inputs.
    search: Option<Box<(FlySearch, PlannedGoal)>>,
    /// The ticks until the next search is allowed.
    retry_cooldown: u8,
    /// Whether the body made no progress on the previous tick.
    was_stalled: bool,
}

impl FlyNavigator {
    pub fn new(uses_pathfinding: bool) -> Self {
        Self { uses_pathfinding, ..Self::default() }
    }

    pub fn status(&self) -> Status {
        self.status
    }

    /// Returns whether the goal is unreachable and no waypoint remains after the current one.
    pub fn is_waiting(&self) -> bool {
        matches!(self.status, Status::NoRoute(_)) && self.path.len() <= 1
    }

    /// Returns evenly spaced positions of the remaining path, in order of travel.
    pub fn iter_path_samples(&self) -> impl Iterator<Item = Point> {
        self.path.iter().step_by(PATH_SAMPLE_INTERVAL).rev().copied()
    }

    pub fn steer(
        &mut self,
        planner: &mut Planner,
        physics: &Physics,
        body: &Body,
        space: &Space,
        goal: Option<Point>,
    ) -> Controls {
        let Some(requested_goal) = goal else {
            self.reset(Status::Idle);
            return Controls::default();
        };
        let goal_below_ceiling =
            Point::new(requested_goal.x, requested_goal.y.max(space.flight_ceiling()));
        let projected_goal = planner.project_goal(physics, space, goal_below_ceiling);
        if !space.fits(body.at) {
            self.reset(Status::NoRoute(PathFailure::Buried));
            return Controls::default();
        }
        let Some(goal) = projected_goal else {
            self.reset(Status::NoRoute(PathFailure::NoGround));
            return Controls::default();
        };
        if body.is_still() && body.at.axis_distance(goal) <= ARRIVAL_REACH {
            self.reset(Status::from_projection(requested_goal, goal));
            return Controls::default();
        }

        if !self.uses_pathfinding {
            let controls = steer_to_position(physics, body, goal);
            if body.is_still() && !can_move(controls, physics, body, space) {
                self.reset(Status::NoRoute(PathFailure::Wall));
                return Controls::default();
            }
            self.status = Status::OnTheWay;
            return controls;
        }
        // A charge or a knockback can carry the body above the area that searches cover.
        if body.at.y < space.flight_ceiling() {
            self.reset(Status::OnTheWay);
            return Controls { climb: 1, ..Controls::default() };
        }
        self.update_path(planner, body, space, goal);
        self.follow_path(physics, body, space)
    }

    /// Discards the path and any search in progress, and sets the status.
    fn reset(&mut self, status: Status) {
        *self = Self { status, ..Self::new(self.uses_pathfinding) };
    }

    /// Starts or continues a search if the path is stale. The old path stays in use until the
    /// search completes.
    fn update_path(&mut self, planner: &mut Planner, body: &Body, space: &Space, goal: Point) {
        let terrain_version = space.terrain().get_version();
        self.retry_cooldown = self.retry_cooldown.saturating_sub(1);
        if self.search.is_none() && self.is_path_stale(body, goal, terrain_version) {
            let planned_goal = PlannedGoal { position: goal, terrain_version };
            if let Some(path) = find_straight_path(body.at, goal, space) {
                self.path = path;
                self.planned_goal = Some(planned_goal);
            } else {
                self.search = Some(Box::new((FlySearch::new(body.at, goal, space), planned_goal)));
            }
        }

        if let Some((search, planned_goal)) = self.search.as_deref_mut() {
            let planned_goal = *planned_goal;
            let result = planner
                .run_auxiliary_search(|remaining_steps| search.advance(space, remaining_steps));
            if let Some(mut path) = result {
                // The body has moved since the search started, so it joins at the nearest position.
                let nearest_index =
                    (0..path.len()).min_by_key(|&index| path[index].distance_squared(body.at));
                path.truncate(nearest_index.map_or(0, |index| index + 1));
                self.path = path;
                self.search = None;
                self.planned_goal = Some(planned_goal);
                self.retry_cooldown =
                    if self.path_ends_at(planned_goal.position) { 0 } else { RETRY_INTERVAL_TICKS };
            }
        }

        self.status = match self.planned_goal {
            None => Status::Thinking,
            Some(planned_goal) if self.path_ends_at(planned_goal.position) => Status::OnTheWay,
            Some(_) => Status::NoRoute(PathFailure::CutOff),
        };
    }

    fn is_path_stale(&self, body: &Body, goal: Point, terrain_version: TerrainVersion) -> bool {
        let Some(planned_goal) = self.planned_goal else { return true };
        let tolerance = body.at.axis_distance(goal) / REPLAN_DISTANCE_DIVISOR;
        let has_goal_moved = planned_goal.position.axis_distance(goal) > tolerance;
        let may_be_reachable_now = !self.path_ends_at(planned_goal.position)
            && planned_goal.terrain_version != terrain_version;
        (has_goal_moved || may_be_reachable_now) && self.retry_cooldown == 0
    }

    fn path_ends_at(&self, position: Point) -> bool {
        self.path.first() == Some(&position)
    }

    fn follow_path(&mut self, physics: &Physics, body: &Body, space: &Space) -> Controls {
        self.advance_waypoint(physics, body, space);
        let Some(&waypoint) = self.path.last() else { return Controls::default() };
        let controls = steer_to_position(physics, body, waypoint);

        // Two consecutive stalled ticks mean that an edit or a knockback has blocked the path.
        let is_at_path_end = waypoint == body.at && self.path.len() == 1;
        let is_stalled = !is_at_path_end
            && (body.is_still()
                || (controls != Controls::default() && !can_move(controls, physics, body, space)));
        if is_stalled && self.was_stalled && self.search.is_none() {
            self.planned_goal = None;
            self.was_stalled = false;
        } else {
            self.was_stalled = is_stalled;
        }

        if space.terrain().has_hazards() {
            filter_hazardous_input(controls, physics, body, space)
        } else {
            controls
        }
    }

    /// If the body is near its waypoint, skips to the furthest candidate for which the whole
    /// rectangle between the two is clear. The body then cannot hit a corner on any trajectory.
    fn advance_waypoint(&mut self, physics: &Physics, body: &Body, space: &Space) {
        let Some(waypoint) = self.path.last() else { return };
        let tick_distance = physics.run_speed.max(physics.climb_speed).whole();
        let radius = tick_distance.clamp(MIN_WAYPOINT_RADIUS, MAX_WAYPOINT_RADIUS);
        if waypoint.axis_distance(body.at) > radius {
            return;
        }
        let stop_position = Point::new(physics.predict_stop_column(body), body.at.y);
        let coast_bounds = AtomRect::between(body.at, stop_position);
        for skip_count in LOOKAHEAD_COUNTS {
            let index = self.path.len().saturating_sub(skip_count + 1);
            if is_area_clear(coast_bounds.union(AtomRect::from_atom(self.path[index])), space) {
                self.path.truncate(index + 1);
                return;
            }
        }
    }
}

impl Hash for FlyNavigator {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.status, self.path.last(), self.planned_goal, self.retry_cooldown).hash(hasher);
    }
}

/// Returns the input that moves the body toward `target`, ignoring terrain.
fn steer_to_position(physics: &Physics, body: &Body, target: Point) -> Controls {
    let y_offset = target.y - body.at.y;
    // Within half of one tick's climb, a further tick would increase the error.
    let should_climb = 2 * y_offset.abs() > physics.predict_climb_distance(body, y_offset.signum());
    let climb = if should_climb { y_offset.signum() as i8 } else { 0 };
    Controls { climb, ..Controls::moving(compute_run_direction(physics, body, target.x), false) }
}

/// Returns whether holding `controls` would move the body on at least one axis.
fn can_move(controls: Controls, physics: &Physics, body: &Body, space: &Space) -> bool {
    let is_free = |offset: Point| {
        let position = body.at + offset;
        space.fits(position) && !space.is_move_forbidden(body.at, position)
    };
    let is_running = controls.run != 0 && physics.run_speed.0 > 0;
    let is_climbing = controls.climb != 0 && physics.climb_speed.0 > 0;
    (is_running && is_free(Point::new(controls.run.into(), 0)))
        || (is_climbing && is_free(Point::new(0, controls.climb.into())))
}

/// Removes from `requested` any axis that would carry the body into a hazard. This is needed
/// because steering can overshoot by an atom.
fn filter_hazardous_input(
    requested: Controls,
    physics: &Physics,
    body: &Body,
    space: &Space,
) -> Controls {
    [requested, Controls { climb: 0, ..requested }, Controls { run: 0, ..requested }]
        .into_iter()
        .find(|&controls| can_stop_safely(controls, physics, body, space))
        .unwrap_or_default()
}

/// Returns whether the body can apply `controls` for one tick and then coast to rest with no
/// forbidden move.
fn can_stop_safely(mut controls: Controls, physics: &Physics, body: &Body, space: &Space) -> bool {
    let mut simulated_body = *body;
    loop {
        physics.step(&mut simulated_body, controls, space);
        if space.is_move_forbidden(body.at, simulated_body.at) {
            return false;
        }
        if simulated_body.is_still() {
            return true;
        }
        controls = Controls::default();
    }
}

/// Returns whether the collider fits, and touches no hazard, at every position in `area`. The area
/// must be at most 64 rows high, since each column is read as one `u64`.
fn is_area_clear(area: AtomRect, space: &Space) -> bool {
    (area.left..area.right).all(|x| {
        let top = Point::new(x, area.top);
        let blocked_rows = space.read_blocked_rows(top, area.height());
        let hazard_rows = space.read_hazard_rows(top, area.height());
        blocked_rows | hazard_rows == 0
    })
}

/// Returns the 4-connected line from `goal` back to `start`, or `None` if any position on it is
/// blocked or hazardous.
fn find_straight_path(start: Point, goal: Point, space: &Space) -> Option<Vec<Point>> {
    if space.cast_box(start, goal).is_some() {
        return None;
    }
    let offset = start - goal;
    let move_count = i64::from(offset.x.abs() + offset.y.abs());
    let mut path = Vec::new();
    for index in 0..=move_count {
        let x_moves = (i64::from(offset.x.abs()) * index + move_count / 2) / move_count.max(1);
        let y_moves = index - x_moves;
        let position = goal
            + Point::new(
                x_moves as Atoms * offset.x.signum(),
                y_moves as Atoms * offset.y.signum(),
            );
        if !space.fits(position) || space.touches_hazard(position) {
            return None;
        }
        path.push(position);
    }
    Some(path)
}
