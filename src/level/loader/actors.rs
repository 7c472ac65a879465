//! Builds a level's spawn table from actor tables, and resolves the names of actors and groups.

use std::cell::Cell;

use indexmap::IndexMap;
use toml::Spanned;

use crate::base::{ActorId, AtomRect, Atoms, KindId, Point};
use crate::brain::Patrol;
use crate::level::error::{LoadResult, SpannedError};
use crate::level::limits::check_actor_count;
use crate::level::schema::{ActorTable, PatrolValue, SpannedString};
use crate::level::terrain_context::SpawnMarker;
use crate::nav::MAX_GOAL_HEIGHT;
use crate::script::{Spawn, SpawnRegion};
use crate::sim::{Kind, Kinds};
use crate::terrain::{Space, Terrain};

/// The maximum total number of references to actors and points. A group is copied wherever it is
/// named, and a list of points is copied for each actor, so a small file can expand quadratically.
const MAX_REFERENCE_COUNT: usize = 2_000_000;
/// The maximum distance, on each axis, by which a marker's actor is moved to fit. It equals the
/// largest collider size, so an actor that moved further would not overlap its original position.
const MAX_MARKER_DISPLACEMENT: Atoms = 64;

/// Accumulates the actors of a level. The [`ActorId`] of each is its index in `spawns`.
pub(super) struct SpawnTableBuilder<'a> {
    pub spawns: Vec<Spawn>,
    /// The warning for the first goal that is outside the level.
    pub goal_warning: Option<SpannedError>,
    kinds: &'a Kinds,
    terrain: &'a Terrain,
    /// Actors and groups share one namespace.
    actors_by_name: IndexMap<String, ActorId>,
    /// The members of each group, in increasing order.
    groups_by_name: IndexMap<String, Vec<ActorId>>,
    /// The number of default names, such as `hound1`, that have been assigned, indexed by `KindId`.
    default_name_counts: Vec<u32>,
    /// The total that [`MAX_REFERENCE_COUNT`] limits. Name lookups through `&self` increase it.
    reference_count: Cell<usize>,
}

/// The position that an actor table requests.
struct SpawnPosition {
    point: Spanned<Point>,
    /// Whether the actor is moved to the nearest standing position when it spawns.
    snaps_to_ground: bool,
}

impl<'a> SpawnTableBuilder<'a> {
    pub fn new(kinds: &'a Kinds, terrain: &'a Terrain) -> Self {
        Self {
            spawns: Vec::new(),
            goal_warning: None,
            kinds,
            terrain,
            actors_by_name: IndexMap::new(),
            groups_by_name: IndexMap::new(),
            default_name_counts: vec![0; Kinds::MAX_COUNT],
            reference_count: Cell::new(0),
        }
    }

    /// Adds the actors of a map marker, displaced by up to one cell if they do not fit.
    pub fn add_marker_actors(&mut self, marker: &SpawnMarker) -> LoadResult<Vec<ActorId>> {
        let table = &*marker.actor;
        if table.get_ref().has_position() {
            let cause = "an actor in `legend` cannot have `at`, `near`, `within` or `among`, \
                         because the map sets its position";
            return Err(SpannedError::new(table, cause));
        }
        let space = self.create_space(table.get_ref())?;
        let Some(position) = find_marker_position(marker, &space) else {
            let cell_size = marker.cell.width();
            let cause = format!(
                "the `{}` in row {}, column {} of the map does not fit: its size is {} x {} atoms, \
                 and `scale` is {cell_size}",
                table.get_ref().kind,
                marker.cell.top / cell_size + 1,
                marker.cell.left / cell_size + 1,
                space.size().width(),
                space.size().height()
            );
            return Err(SpannedError::new(table, cause));
        };
        self.add_actors(table, position, false)
    }

    /// Adds the actors of an `[[actor]]` table, and validates their position against the terrain.
    pub fn add_initial_actors(&mut self, table: &Spanned<ActorTable>) -> LoadResult<Vec<ActorId>> {
        let actor = table.get_ref();
        let SpawnPosition { point, snaps_to_ground } = get_spawn_position(table)?;
        let position = *point.get_ref();
        let space = self.create_space(actor)?;
        // A random position is chosen when the simulation starts.
        if actor.within.is_some() || actor.among.is_some() {
            return self.add_actors(table, position, true);
        }
        if !snaps_to_ground && space.fits(position) && !space.is_lost(position) {
            return self.add_actors(table, position, false);
        }

        let kind = &actor.kind;
        let Some(standing_position) = space.nearest_standing(position) else {
            let cause = format!("the terrain has no standing position for kind `{kind}`");
            return Err(SpannedError::new(&point, cause));
        };
        if snaps_to_ground {
            return self.add_actors(table, standing_position, false);
        }
        let is_in_bounds = self.terrain.bounds().grown(0, 1).contains(position);
        let problem = if is_in_bounds { "inside terrain" } else { "outside the level" };
        let cause = format!(
            "`at` = {position} puts the `{kind}` {problem}; use `near` to select the nearest \
             standing position, {standing_position}"
        );
        Err(SpannedError::new(&point, cause))
    }

    /// Adds actors that an event or an arena spawns. Their position is not validated, because the
    /// terrain may change before they spawn.
    pub fn add_deferred_actors(&mut self, table: &Spanned<ActorTable>) -> LoadResult<Vec<ActorId>> {
        let SpawnPosition { point, snaps_to_ground } = get_spawn_position(table)?;
        self.add_actors(table, point.into_inner(), snaps_to_ground)
    }

    /// Returns the actor, or the members of the group, that has this name. Each counts towards
    /// [`MAX_REFERENCE_COUNT`].
    pub fn resolve_actors(&self, name: &SpannedString) -> LoadResult<&[ActorId]> {
        let actors = if let Some(actor) = self.actors_by_name.get(name.get_ref()) {
            std::slice::from_ref(actor)
        } else if let Some(members) = self.groups_by_name.get(name.get_ref()) {
            members.as_slice()
        } else {
            let valid_names =
                self.actors_by_name.keys().chain(self.groups_by_name.keys()).map(String::as_str);
            return Err(SpannedError::unknown_name("actor or group", name, valid_names));
        };
        self.count_references(actors.len(), name)?;
        Ok(actors)
    }

    pub fn resolve_kind(&self, name: &SpannedString) -> LoadResult<KindId> {
        self.kinds.id(name.get_ref()).ok_or_else(|| {
            let valid_names = self.kinds.iter().map(|(_, kind)| kind.name.as_str());
            SpannedError::unknown_name("kind", name, valid_names)
        })
    }

    /// Returns whether an actor or a group has this name.
    pub fn contains_name(&self, name: &str) -> bool {
        self.actors_by_name.contains_key(name) || self.groups_by_name.contains_key(name)
    }

    /// Returns the kind of `actor`, or the fallback kind if the id is not in the table.
    pub fn get_kind(&self, actor: ActorId) -> &Kind {
        let spawn = self.spawns.get(actor.0 as usize);
        self.kinds.get(spawn.map_or(KindId::UNKNOWN, |spawn| spawn.kind))
    }

    /// Adds `count` to the reference total, and reports an error at `location` if the total exceeds
    /// [`MAX_REFERENCE_COUNT`].
    pub fn count_references<T>(&self, count: usize, location: &Spanned<T>) -> LoadResult<()> {
        let total = self.reference_count.get().saturating_add(count);
        self.reference_count.set(total);
        if total > MAX_REFERENCE_COUNT {
            let cause = format!(
                "{total} references to actors and points exceed the limit of \
                 {MAX_REFERENCE_COUNT}; each member of a group counts as one reference"
            );
            return Err(SpannedError::new(location, cause));
        }
        Ok(())
    }

    /// Records a warning at `location` if `goal` is outside the level.
    pub fn check_goal<T>(&mut self, goal: Option<Point>, location: &Spanned<T>) {
        let Some(goal) = goal else { return };
        let bounds = self.terrain.bounds();
        // A body can stand on the top row, so a goal slightly above the level is valid.
        let valid_area = AtomRect { top: bounds.top - MAX_GOAL_HEIGHT, ..bounds.grown(1, 1) };
        if self.goal_warning.is_none() && !valid_area.contains(goal) {
            let cause = format!("`goal` = {goal} is outside the level, whose bounds are {bounds}");
            self.goal_warning = Some(SpannedError::new(location, cause));
        }
    }

    /// Adds the `count` actors of `table` at `position`.
    fn add_actors(
        &mut self,
        table: &Spanned<ActorTable>,
        position: Point,
        snaps_to_ground: bool,
    ) -> LoadResult<Vec<ActorId>> {
        let actor = table.get_ref();
        // The air above the terrain is part of the level.
        let level_bounds = AtomRect { top: -Point::LIMIT, ..self.terrain.bounds() };
        if let Some(area) = actor.within
            && !area.overlaps(level_bounds)
        {
            let cause = format!(
                "`within` = {area} is outside the level, whose bounds are {}",
                self.terrain.bounds()
            );
            return Err(SpannedError::new(table, cause));
        }
        self.check_goal(actor.goal, table);
        let count = actor.count.unwrap_or(1) as usize;
        check_actor_count(self.spawns.len() + count)
            .map_err(|cause| SpannedError::new(table, cause))?;
        let patrol_point_count = match &actor.patrol {
            Some(PatrolValue::Points(points)) => points.len(),
            _ => 0,
        };
        let points_per_actor = patrol_point_count + actor.among.as_ref().map_or(0, Vec::len);
        self.count_references(points_per_actor.saturating_mul(count), table)?;

        let kind = self.resolve_kind(&actor.kind)?;
        let mut ids = Vec::with_capacity(count);
        for _ in 0..count {
            let id = ActorId(self.spawns.len() as u32);
            let name = self.register_actor_name(table, id, kind)?;
            if let Some(group) = &actor.group {
                self.add_group_member(group, id)?;
            }
            self.spawns.push(Spawn {
                name: name.into(),
                group: actor.group.as_ref().map(|group| group.get_ref().as_str().into()),
                kind,
                at: position,
                settles: snaps_to_ground,
                region: create_spawn_region(actor),
                facing: actor.facing,
                goal: actor.goal,
                health: actor.health,
                hunt: actor.hunt,
                immortal: false,
                ambush: actor.ambush,
                patrol: actor.patrol.as_ref().map(convert_patrol),
            });
            ids.push(id);
        }
        Ok(ids)
    }

    /// Registers and returns the name of actor `id`: the table's `id` key, or the next default name
    /// for `kind`.
    fn register_actor_name(
        &mut self,
        table: &Spanned<ActorTable>,
        id: ActorId,
        kind: KindId,
    ) -> LoadResult<String> {
        let name = match &table.get_ref().id {
            Some(name) => name.clone(),
            None => {
                let suffix = &mut self.default_name_counts[usize::from(kind.0)];
                *suffix += 1;
                Spanned::new(table.span(), format!("{}{suffix}", table.get_ref().kind))
            }
        };
        if self.contains_name(name.get_ref()) {
            return Err(SpannedError::duplicate_name(&name));
        }
        self.actors_by_name.insert(name.get_ref().clone(), id);
        Ok(name.into_inner())
    }

    fn add_group_member(&mut self, group: &SpannedString, id: ActorId) -> LoadResult<()> {
        if self.actors_by_name.contains_key(group.get_ref()) {
            return Err(SpannedError::duplicate_name(group));
        }
        self.groups_by_name.entry(group.get_ref().clone()).or_default().push(id);
        Ok(())
    }

    /// Returns the collision queries for the collider of the actor's kind.
    fn create_space(&self, actor: &ActorTable) -> LoadResult<Space<'a>> {
        let kind = self.resolve_kind(&actor.kind)?;
        Ok(self.terrain.space(self.kinds.physics(kind).hull()))
    }
}

/// Returns the collision-free position that is nearest to the marker, and the lowest among equals.
fn find_marker_position(marker: &SpawnMarker, space: &Space) -> Option<Point> {
    let foot_position = marker.get_foot_position();
    if space.fits(foot_position) {
        return Some(foot_position);
    }
    let radius = marker.cell.width().min(MAX_MARKER_DISPLACEMENT);
    AtomRect::from_atom(foot_position)
        .grown(radius, radius)
        .points()
        .filter(|&position| space.fits(position))
        .min_by_key(|position| (position.distance_squared(foot_position), -position.y))
}

/// For `within` and `among`, the result is a representative point of the region.
fn get_spawn_position(table: &Spanned<ActorTable>) -> LoadResult<SpawnPosition> {
    let ActorTable { at, near, within, among, .. } = table.get_ref();
    let point = match (at, near, within, among.as_deref()) {
        (Some(point), None, None, None) | (None, Some(point), None, None) => point.clone(),
        (None, None, Some(area), None) => Spanned::new(table.span(), area.centre()),
        (None, None, None, Some(&[first, ..])) => Spanned::new(table.span(), first),
        _ => {
            let cause =
                "an actor requires exactly one of `at`, `near`, `within` and a non-empty `among`";
            return Err(SpannedError::new(table, cause));
        }
    };
    Ok(SpawnPosition { point, snaps_to_ground: at.is_none() })
}

fn create_spawn_region(actor: &ActorTable) -> Option<SpawnRegion> {
    if let Some(area) = actor.within {
        return Some(SpawnRegion::Within(area));
    }
    actor.among.as_deref().map(|points| SpawnRegion::Among(points.into()))
}

fn convert_patrol(value: &PatrolValue) -> Patrol {
    match value {
        PatrolValue::Points(points) if !points.is_empty() => {
            Patrol::Points(points.as_slice().into())
        }
        PatrolValue::Pace(true) => Patrol::Pace,
        PatrolValue::Points(_) | PatrolValue::Pace(false) => Patrol::None,
    }
}
