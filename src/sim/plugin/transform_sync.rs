//! Synchronizes the game's entities and transforms with the simulation's actors and bodies.

use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use bevy_math::Vec2;
use bevy_time::Time;
use bevy_transform::helper::TransformHelper;
use bevy_transform::prelude::*;

use super::coordinates::CoordinateMapping;
use super::markers::{Enemy, Target};
use super::send_order::SendOrder;
use super::timestep::TickAccumulator;
use crate::base::{Atoms, Fixed, Point, Size};
use crate::body::{Body, Motion};
use crate::combat::TeamId;
use crate::script::{Order, Spawn};
use crate::sim::components::{Identity, TickDisplacement};
use crate::sim::definitions::kind::Kinds;
use crate::sim::spawn::register_actor;
use crate::sim::systems::terrain::TerrainResource;

/// The center of a body in column `x` is at `x` for an even width and at `x + 0.5` for an odd
/// width. Adding this many atoms before `floor` gives `x` in both cases, despite rounding errors.
const COLUMN_ROUNDING_BIAS: f32 = 0.25;

/// A target is grounded if the gap below its feet is less than this.
const GROUND_TOLERANCE: Atoms = 2;

/// The foot position of a target on the previous frame, in atoms, from which its velocity is
/// derived.
#[derive(Component)]
pub(super) struct PreviousPosition(Vec2);

/// Discards a target's previous position when a restore reinserts its components, so that the jump
/// in position is not read as velocity.
pub(super) fn clear_previous_position(insertion: On<Insert<Identity>>, mut commands: Commands) {
    commands.entity(insertion.entity).try_remove::<PreviousPosition>();
}

type MarkerQuery<'a> = AnyOf<(&'a Enemy, &'a Target)>;

/// Spawns an actor on each entity that has an [`Enemy`] or [`Target`] marker and is not yet an
/// actor.
pub(super) fn register_marked_entities(
    mapping: Res<CoordinateMapping>,
    kinds: Res<Kinds>,
    new_entities: Query<(Entity, MarkerQuery), Without<Identity>>,
    transforms: TransformHelper,
    mut commands: Commands,
) {
    for (entity, (enemy, target)) in &new_entities {
        let target_kind_name = target.map(|target| target.kind.as_str());
        let enemy_kind_name = enemy.map(|enemy| enemy.kind.as_str());
        let kind_name = target_kind_name.or(enemy_kind_name).unwrap_or_default();
        let is_player = target.is_some();
        let Some(kind_id) = kinds.id(kind_name).filter(|&id| kinds.get(id).player == is_player)
        else {
            let valid_kinds = kinds.iter().filter(|(_, kind)| kind.player == is_player);
            let valid_names: Vec<_> = valid_kinds.map(|(_, kind)| &kind.name).collect();
            log::error!(
                "invalid kind `{kind_name}` on entity {entity}: expected one of {valid_names:?}"
            );
            commands.entity(entity).try_remove::<(Enemy, Target)>();
            continue;
        };
        let kind = kinds.get(kind_id);
        let foot_position = compute_foot_position(entity, kind.size, &mapping, &transforms);
        let position = Point::new(
            (foot_position.x + COLUMN_ROUNDING_BIAS).floor() as i32,
            foot_position.y.round() as i32,
        );
        let spawn = Spawn {
            hunt: enemy.is_some_and(|enemy| enemy.hunt),
            immortal: enemy.is_none_or(|enemy| enemy.immortal),
            ..Spawn::new(&kind.name, kind_id, position)
        };
        commands.queue(move |world: &mut World| {
            // An earlier command can have despawned the entity.
            if world.get_entity(entity).is_ok() {
                register_actor(world, spawn, Some(entity));
            }
        });
    }
}

/// Reports the position, velocity and ground contact of each [`Target`] to the simulation.
pub(super) fn read_target_transforms(
    mapping: Res<CoordinateMapping>,
    kinds: Res<Kinds>,
    terrain: Res<TerrainResource>,
    time: Option<Res<Time>>,
    targets: Query<(Entity, &Identity, &Body, Option<&PreviousPosition>), With<Target>>,
    transforms: TransformHelper,
    mut commands: Commands,
) {
    let frame_seconds = time.map_or(0.0, |time| time.delta_secs());
    if frame_seconds <= 0.0 {
        return;
    }
    for (entity, identity, body, previous_position) in &targets {
        let collider = kinds.physics(identity.kind).hull();
        let foot_position = compute_foot_position(entity, collider.size, &mapping, &transforms);
        let velocity = match previous_position {
            Some(previous_position) => (foot_position - previous_position.0) / frame_seconds,
            None => Vec2::new(
                to_atoms_per_second(body.velocity.x),
                to_atoms_per_second(body.velocity.y),
            ),
        };
        let foot_atom = Point::new(foot_position.x.round() as i32, foot_position.y.round() as i32);
        let space = terrain.0.space(collider);
        let ground_gap =
            space.measure_clearance_below(foot_atom.clamp_to_world(), GROUND_TOLERANCE);
        let motion = Motion {
            feet: foot_position.into(),
            velocity: velocity.into(),
            grounded: ground_gap < GROUND_TOLERANCE,
        };
        commands.entity(entity).try_insert(PreviousPosition(foot_position));
        commands.queue(SendOrder(entity, Order::Report(motion)));
    }
}

/// Inserts a `Transform` and a marker on each actor that the level, a summon or a restore created.
pub(super) fn insert_missing_transforms(
    mapping: Res<CoordinateMapping>,
    kinds: Res<Kinds>,
    new_actors: Query<(Entity, &Identity, &Body), Without<Transform>>,
    mut commands: Commands,
) {
    for (entity, identity, body) in &new_actors {
        let kind = kinds.get(identity.kind);
        let center = mapping.center_of(kind.size.at(body.at));
        let mut entity = commands.entity(entity);
        entity.try_insert(Transform::from_translation(center.extend(0.0)));
        match identity.team {
            TeamId::Enemies => {
                entity.try_insert(Enemy {
                    kind: kind.name.clone(),
                    hunt: identity.hunts,
                    immortal: identity.is_immortal,
                });
            }
            TeamId::Players if identity.is_immortal => {
                entity.try_insert(Target { kind: kind.name.clone() });
            }
            // The simulation moves a mortal player, so it is not a `Target`.
            TeamId::Players => {}
        }
    }
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct ActorTransformQuery {
    identity: &'static Identity,
    body: &'static Body,
    displacement: &'static TickDisplacement,
    child_of: Option<&'static ChildOf>,
    transform: &'static mut Transform,
}

/// Sets the translation of each actor that the simulation moves, interpolated between its last two
/// ticks. The z coordinate is preserved.
pub(super) fn write_actor_transforms(
    mapping: Res<CoordinateMapping>,
    kinds: Res<Kinds>,
    accumulator: Res<TickAccumulator>,
    mut actors: Query<ActorTransformQuery, Without<Target>>,
    global_transforms: Query<&GlobalTransform>,
) {
    let lag = accumulator.0.interpolation_lag();
    for mut actor in &mut actors {
        let size = kinds.get(actor.identity.kind).size;
        let current_center = mapping.center_of(size.at(actor.body.at));
        let previous_center = mapping.center_of(size.at(actor.body.at - actor.displacement.0));
        let mut translation = current_center.lerp(previous_center, lag).extend(0.0);
        if let Some(child_of) = actor.child_of
            && let Ok(parent_transform) = global_transforms.get(child_of.parent())
        {
            translation = parent_transform.affine().inverse().transform_point3(translation);
        }
        actor.transform.translation = translation.with_z(actor.transform.translation.z);
    }
}

/// Returns the bottom center, in atoms, of a body of `size` that is centered on `entity`.
fn compute_foot_position(
    entity: Entity,
    size: Size,
    mapping: &CoordinateMapping,
    transforms: &TransformHelper,
) -> Vec2 {
    let center = transforms.compute_global_transform(entity).unwrap_or_default().translation();
    mapping.to_atoms(center.truncate()) + Vec2::new(0.0, size.height() as f32 / 2.0)
}

fn to_atoms_per_second(speed: Fixed) -> f32 {
    speed.0 as f32 / Fixed::from_atoms_per_second(1.0).0 as f32
}
