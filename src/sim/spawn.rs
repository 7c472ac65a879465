//! Creates, positions and despawns actors.

use bevy_ecs::prelude::*;

use super::components::{ActorEntityMap, ActorState, Identity, Overrides, TickDisplacement};
use super::definitions::kind::{Kind, Kinds};
use super::definitions::setup::Seed;
use super::events::{ActorEvent, EventLog};
use super::spawn_table::SpawnTable;
use super::systems::clock::Clock;
use super::systems::death::CorpsesAndPickups;
use super::systems::sleep::Sleeping;
use super::systems::terrain::TerrainResource;
use super::systems::triggers::EncounterState;
use crate::base::{ActorId, AtomRect, Point, SeededRng, Ticks};
use crate::body::{Body, Controls};
use crate::brain::{
    BreadcrumbTrail, Decision, Firing, Formation, Memory, Patrol, PatrolState, Perception,
};
use crate::combat::{FriendlyFireHistory, Health, MaxHealth, StatusEffects, WeaponState};
use crate::script::{Spawn, SpawnRegion};
use crate::terrain::{Space, Terrain};

/// The number of random columns of a spawn region to try before falling back to [`Spawn::at`].
const MAX_PLACEMENT_ATTEMPTS: usize = 200;

/// Spawns the actor `id` from the spawn table, at `position` if one is given. Returns `false` if
/// the actor is already present, has no entry, or has an unknown kind.
pub(super) fn spawn_actor(world: &mut World, id: ActorId, position: Option<Point>) -> bool {
    spawn_actor_on_entity(world, id, position, None)
}

/// Adds `spawn` to the spawn table and spawns it, on the game's `entity` if one is given. Returns
/// the new id, or `None` if `spawn.kind` is unknown.
pub(super) fn register_actor(
    world: &mut World,
    spawn: Spawn,
    entity: Option<Entity>,
) -> Option<ActorId> {
    if !world.resource::<Kinds>().contains(spawn.kind) {
        return None;
    }
    let id = world.resource_mut::<SpawnTable>().insert(spawn);
    let has_spawned = spawn_actor_on_entity(world, id, None, entity);
    has_spawned.then_some(id)
}

fn spawn_actor_on_entity(
    world: &mut World,
    id: ActorId,
    position: Option<Point>,
    entity: Option<Entity>,
) -> bool {
    if world.resource::<ActorEntityMap>().contains(id) {
        return false;
    }
    let Some(mut spawn) = world.resource::<SpawnTable>().get(id).cloned() else { return false };
    let kinds = world.resource::<Kinds>();
    if !kinds.contains(spawn.kind) {
        return false;
    }
    let terrain = &world.resource::<TerrainResource>().0;
    if let Some(position) = position {
        spawn.at = position;
        spawn.region = None;
        // An actor that is revived inside a hazard would die again at once.
        spawn.settles |= terrain.space(kinds.physics(spawn.kind).hull()).touches_hazard(position);
    }
    let seed = world.resource::<Seed>().0;
    let now = world.resource::<Clock>().0;
    let state = create_actor_state(id, &spawn, kinds, terrain, seed, now);
    insert_actor(world, state, entity);
    world.resource_mut::<CorpsesAndPickups>().corpses.retain(|corpse| corpse.actor != id);
    world.resource_mut::<EncounterState>().0.record_spawn(id);
    world.resource_mut::<EventLog>().emit_actor_event(id, ActorEvent::Spawn);
    true
}

/// Inserts `state` on `entity`, or on a new entity if `entity` is `None` or no longer exists.
pub(super) fn insert_actor(world: &mut World, state: ActorState, entity: Option<Entity>) {
    let id = state.identity.id;
    let entity = match entity.and_then(|entity| world.get_entity_mut(entity).ok()) {
        Some(mut existing_entity) => existing_entity.insert(state).id(),
        None => world.spawn(state).id(),
    };
    let replaced_entity = world.resource_mut::<ActorEntityMap>().0.insert(id, entity);
    debug_assert!(replaced_entity.is_none(), "{id:?} already has an entity");
}

/// Removes an actor from the simulation. The entity of an immortal actor belongs to the game, so it
/// is kept if it has any components besides the actor's.
pub(super) fn despawn_actor(world: &mut World, entity: Entity) {
    let Ok(mut entity) = world.get_entity_mut(entity) else { return };
    if entity.get::<Identity>().is_some_and(|identity| identity.is_immortal) {
        entity.remove::<(ActorState, Sleeping)>();
        if entity.archetype().component_count() > 0 {
            return;
        }
    }
    entity.despawn();
}

/// Builds the initial components of the actor `id`, which spawns on tick `now`.
///
/// The labels passed to [`SeededRng::new`] are hashed into its seed, so changing one changes the
/// result of every recording.
pub(super) fn create_actor_state(
    id: ActorId,
    spawn: &Spawn,
    kinds: &Kinds,
    terrain: &Terrain,
    seed: u64,
    now: Ticks,
) -> ActorState {
    let kind = kinds.get(spawn.kind);
    let space = terrain.space(kinds.physics(spawn.kind).hull());
    let position = match &spawn.region {
        Some(region) => {
            let mut rng = SeededRng::new(seed, (id, "place", now));
            sample_position(region, &space, &mut rng).unwrap_or(spawn.at)
        }
        None => spawn.at,
    };
    let body = place_body(position, spawn.settles, &space);
    let default_patrol = if kind.tactics.paces { Patrol::Pace } else { Patrol::None };
    let patrol = spawn.patrol.clone().unwrap_or(default_patrol);
    let patrol_state = PatrolState::new(body.at, spawn.facing, patrol, SeededRng::new(seed, id));
    ActorState {
        identity: Identity {
            id,
            kind: spawn.kind,
            team: kind.team(),
            hunts: spawn.hunt,
            is_immortal: spawn.immortal,
        },
        body,
        moved: TickDisplacement::default(),
        facing: spawn.facing,
        controls: Controls::default(),
        overrides: Overrides::default(),
        health: Health(spawn.health.unwrap_or(kind.health).max(1)),
        max_health: compute_max_health(spawn, kind),
        arsenal: WeaponState::new(&kind.weapons, kind.mana),
        condition: StatusEffects::new(SeededRng::new(seed, (id, "pain"))),
        friendly_fire_history: FriendlyFireHistory::default(),
        breadcrumb_trail: BreadcrumbTrail::default(),
        perception: Perception::default(),
        memory: Memory::new(spawn.ambush),
        decision: Decision::new(patrol_state, spawn.goal.map(Point::clamp_to_world)),
        navigator: kinds.create_navigator(spawn.kind),
        formation: Formation::default(),
        firing: Firing::new(SeededRng::new(seed, (id, "aim"))),
    }
}

/// Returns the maximum health of the actor that `spawn` creates. A player that starts below its
/// kind's health is injured, so pickups can heal it.
pub(super) fn compute_max_health(spawn: &Spawn, kind: &Kind) -> MaxHealth {
    let health = spawn.health.unwrap_or(kind.health).max(1);
    MaxHealth(if kind.player { health.max(kind.health) } else { health })
}

/// Creates a body at rest at `position`. The nearest standing position is used instead if the body
/// would overlap terrain, or if `requires_support` is set and it would not be safely supported.
pub(super) fn place_body(position: Point, requires_support: bool, space: &Space) -> Body {
    let mut position = position.clamp_to_world();
    let is_valid =
        if requires_support { space.is_safely_supported(position) } else { space.fits(position) };
    if !is_valid {
        position = space.nearest_standing(position).unwrap_or(position);
    }
    Body::new(position, space)
}

fn sample_position(region: &SpawnRegion, space: &Space, rng: &mut SeededRng) -> Option<Point> {
    match region {
        SpawnRegion::Among(positions) => rng.pick(positions).copied(),
        SpawnRegion::Within(area) => {
            sample_supported_position(area.intersection(AtomRect::WORLD), space, rng)
        }
    }
}

/// Samples points in `area` until one is safely supported or has a standing position in its column.
fn sample_supported_position(area: AtomRect, space: &Space, rng: &mut SeededRng) -> Option<Point> {
    for _ in 0..MAX_PLACEMENT_ATTEMPTS {
        let x = rng.within(area.left..area.right);
        let y = rng.within(area.top..area.bottom);
        let position = Point::new(x, y);
        if space.is_safely_supported(position) {
            return Some(position);
        }
        let column = AtomRect { left: x, right: x + 1, ..area };
        let standing_positions: Vec<_> = space.standing_spots(column).collect();
        if let Some(&standing_position) = rng.pick(&standing_positions) {
            return Some(standing_position);
        }
    }
    None
}
