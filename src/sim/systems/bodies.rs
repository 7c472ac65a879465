//! Runs the physics step of every awake body.

use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;

use super::clock::Clock;
use super::noise::RecentNoises;
use super::sleep::Awake;
use super::terrain::TerrainResource;
use crate::base::{Facing, Point};
use crate::body::{Body, Controls};
use crate::combat::{StatusEffects, TeamId};
use crate::sim::components::{Identity, Overrides, TickDisplacement};
use crate::sim::definitions::kind::Kinds;
use crate::sim::events::{ActorEvent, EventLog};

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct BodyQuery {
    identity: &'static Identity,
    status_effects: &'static StatusEffects,
    body: &'static mut Body,
    displacement: &'static mut TickDisplacement,
    facing: &'static mut Facing,
    controls: &'static mut Controls,
    overrides: &'static mut Overrides,
}

/// Resolves each actor's final controls, steps its body, and emits jump and landing noise events.
pub(crate) fn step_bodies(
    clock: Res<Clock>,
    terrain: Res<TerrainResource>,
    kinds: Res<Kinds>,
    mut noises: ResMut<RecentNoises>,
    mut events: ResMut<EventLog>,
    mut actors: Query<BodyQuery, Awake>,
) {
    let noise_start_index = noises.0.len();
    events.emit_sorted_by_actor(|events| {
        for mut actor in &mut actors {
            if let Some(controls) = actor.overrides.controls() {
                *actor.controls = Controls { aim: controls.aim.clamp_to_world(), ..controls };
                actor.overrides.driver = None;
            }
            if actor.status_effects.is_reeling() {
                *actor.controls = Controls::default();
            }

            let identity = actor.identity;
            let physics = kinds.physics(identity.kind);
            let body = actor.body.into_inner();
            let start_position = body.at;
            let fall_speed = body.velocity.y;
            let has_jumped = physics.step(body, *actor.controls, &terrain.0.space(physics.hull()));
            actor.displacement.0 = body.at - start_position;
            *actor.facing = actor.controls.resolve_facing(*actor.facing);

            if has_jumped {
                events.emit_actor_event(identity.id, ActorEvent::Jump);
            }
            let stimuli = &kinds.get(identity.kind).stimuli;
            if identity.team == TeamId::Players
                && body.grounded
                && fall_speed > stimuli.hard_landing
            {
                // `body.at` is in the top row of the ground, so the noise starts one atom higher.
                let noise_position = body.at - Point::new(0, 1);
                noises.emit(identity.id, noise_position, stimuli.landing_noise, clock.0, events);
            }
        }
    });
    noises.sort_from(noise_start_index);
}
