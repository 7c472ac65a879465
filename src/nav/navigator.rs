//! The per-agent entry point, which dispatches to the walking, reactive, flying or digging backend.

use serde::{Deserialize, Serialize};

use super::dig::navigator::DigNavigator;
use super::dig::params::DigParams;
use super::fly::navigator::FlyNavigator;
use super::follower::path_follower::Follower;
use super::planner::Planner;
use super::reactive::ReactiveNavigator;
use super::status::Status;
use crate::base::{DebugCategory, DebugShape, Point};
use crate::body::{Body, Controls, Physics};
use crate::terrain::Space;

/// The navigation algorithm that a kind uses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    /// Searches for a path to any position that the body can reach.
    #[default]
    Planner,
    /// Runs toward the goal with no path, and jumps the gaps and walls directly ahead. The body
    /// stops at a gap if no simulated jump lands.
    Reflex,
    /// Steers like [`Method::Reflex`], but jumps at a gap even if no simulated jump lands.
    Reckless,
}

/// Steers one body: takes the terrain, the body and a goal, and produces [`Controls`] and a
/// [`Status`].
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
/// let mut body = Body::new(Point::new(10, 40), &space);
///
/// let mut navigator = Navigator::new(&physics);
/// let mut planner = Planner::default();
/// let goal = Some(Point::new(100, 40));
/// for _ in 0..180 {
///     let controls = navigator.steer(&mut planner, &physics, &body, &space, goal);
///     physics.step(&mut body, controls, &space);
///     planner.think(&terrain);
/// }
/// assert_eq!(navigator.status(), Status::Arrived);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Hash)]
pub struct Navigator(pub(super) NavigatorBackend);

/// The choices with which a navigator was created. The names here are part of the saved format.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct NavigatorConfig {
    method: Method,
    flies: bool,
    dig_params: Option<DigParams>,
}

#[derive(Clone, Hash, Serialize, Deserialize)]
#[expect(
    clippy::large_enum_variant,
    reason = "`Walk` is the most common variant and is read on every tick, so it is not boxed"
)]
pub(super) enum NavigatorBackend {
    Walk(Follower),
    Reactive(ReactiveNavigator),
    Fly(FlyNavigator),
    Dig(Box<DigNavigator>),
}

impl Navigator {
    /// Creates a pathfinding navigator for a body that walks or flies according to `physics`.
    pub fn new(physics: &Physics) -> Self {
        Self::with_method(Method::Planner, physics, None)
    }

    /// Creates a navigator that uses `method`.
    ///
    /// `dig_params` enables digging. It is ignored if the body flies, or if `method` is not
    /// [`Method::Planner`].
    pub fn with_method(method: Method, physics: &Physics, dig_params: Option<DigParams>) -> Self {
        Self::from_config(NavigatorConfig { method, flies: physics.flies(), dig_params })
    }

    /// Creates a navigator that stands in for one that is saved elsewhere.
    pub(crate) fn create_placeholder() -> Self {
        Self::from_config(NavigatorConfig::default())
    }

    pub(crate) fn from_config(config: NavigatorConfig) -> Self {
        let NavigatorConfig { method, flies, dig_params } = config;
        let uses_pathfinding = method == Method::Planner;
        let backend = if flies {
            NavigatorBackend::Fly(FlyNavigator::new(uses_pathfinding))
        } else if !uses_pathfinding {
            NavigatorBackend::Reactive(ReactiveNavigator::new(method == Method::Reckless))
        } else if let Some(dig_params) = dig_params {
            NavigatorBackend::Dig(Box::new(DigNavigator::new(dig_params)))
        } else {
            NavigatorBackend::Walk(Follower::default())
        };
        Self(backend)
    }

    /// Returns a configuration from which [`Self::from_config`] creates this navigator's backend.
    pub(crate) fn get_config(&self) -> NavigatorConfig {
        let mut config = NavigatorConfig::default();
        match &self.0 {
            NavigatorBackend::Walk(_) => {}
            NavigatorBackend::Reactive(reactive) => {
                config.method =
                    if reactive.is_reckless { Method::Reckless } else { Method::Reflex };
            }
            NavigatorBackend::Fly(flyer) => {
                config.flies = true;
                config.method =
                    if flyer.uses_pathfinding { Method::Planner } else { Method::Reflex };
            }
            NavigatorBackend::Dig(digger) => config.dig_params = Some(digger.params),
        }
        config
    }

    /// Returns the inputs for this tick. If `goal` is `None`, the body finishes any jump and stops.
    ///
    /// Call [`Planner::think`] once per tick, after all navigators have steered.
    #[inline]
    pub fn steer(
        &mut self,
        planner: &mut Planner,
        physics: &Physics,
        body: &Body,
        space: &Space,
        goal: Option<Point>,
    ) -> Controls {
        let goal = goal.map(Point::clamp_to_world);
        match &mut self.0 {
            NavigatorBackend::Walk(follower) => follower.steer(planner, physics, body, space, goal),
            NavigatorBackend::Reactive(reactive) => reactive.steer(physics, body, space, goal),
            NavigatorBackend::Fly(flyer) => flyer.steer(planner, physics, body, space, goal),
            NavigatorBackend::Dig(digger) => digger.steer(planner, physics, body, space, goal),
        }
    }

    /// Returns the status that the last call to [`Self::steer`] set.
    pub fn status(&self) -> Status {
        match &self.0 {
            NavigatorBackend::Walk(follower) => follower.status(),
            NavigatorBackend::Reactive(reactive) => reactive.status(),
            NavigatorBackend::Fly(flyer) => flyer.status(),
            NavigatorBackend::Dig(digger) => digger.status(),
        }
    }

    /// Returns the predicted landing position of the jump or drop in progress. Reactive and flying
    /// navigators always return `None`.
    #[inline]
    pub fn touchdown(&self) -> Option<Point> {
        match &self.0 {
            NavigatorBackend::Walk(follower) => follower.touchdown(),
            NavigatorBackend::Dig(digger) => digger.follower().touchdown(),
            NavigatorBackend::Reactive(_) | NavigatorBackend::Fly(_) => None,
        }
    }

    /// Returns whether the navigator has no goal and is not traversing a link.
    #[inline]
    pub(crate) fn is_idle(&self) -> bool {
        self.status() == Status::Idle && self.touchdown().is_none()
    }

    /// Returns whether there is no path to the goal and the body has reached the end of its partial
    /// path.
    pub fn is_waiting(&self) -> bool {
        match &self.0 {
            NavigatorBackend::Walk(follower) => follower.is_waiting(),
            NavigatorBackend::Reactive(reactive) => matches!(reactive.status(), Status::NoRoute(_)),
            NavigatorBackend::Fly(flyer) => flyer.is_waiting(),
            NavigatorBackend::Dig(digger) => digger.is_waiting(),
        }
    }

    /// Returns the path follower of a walking navigator, or `None` for any other backend.
    pub(crate) fn follower_mut(&mut self) -> Option<&mut Follower> {
        if let NavigatorBackend::Walk(follower) = &mut self.0 { Some(follower) } else { None }
    }

    /// Returns the predicted foot positions along the current path, starting at the body. A
    /// reactive navigator that walks has no path, and returns an empty list.
    pub fn route(
        &self,
        planner: &Planner,
        physics: &Physics,
        body: &Body,
        space: &Space,
    ) -> Vec<Point> {
        match &self.0 {
            NavigatorBackend::Walk(follower) => follower.route(planner, physics, body, space),
            NavigatorBackend::Reactive(_) => Vec::new(),
            NavigatorBackend::Fly(flyer) => {
                std::iter::once(body.at).chain(flyer.iter_path_samples()).collect()
            }
            NavigatorBackend::Dig(digger) => {
                let mut path = digger.follower().route(planner, physics, body, space);
                path.extend(digger.iter_tunnel_positions());
                path
            }
        }
    }

    /// Appends the current path to `shapes`, or a reactive navigator's probe or jump arc.
    pub fn collect_debug_shapes(
        &self,
        planner: &Planner,
        physics: &Physics,
        body: &Body,
        space: &Space,
        shapes: &mut Vec<DebugShape>,
    ) {
        if let NavigatorBackend::Reactive(reactive) = &self.0 {
            reactive.collect_debug_shapes(physics, body, space, shapes);
        } else {
            let path = self.route(planner, physics, body, space);
            shapes.extend(DebugCategory::Path.create_polyline(&path));
        }
    }
}
