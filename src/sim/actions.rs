//! Executes the actions and orders that come from scripts, triggers and the game.

use bevy_ecs::prelude::*;

use super::components::{ActorEntityMap, Identity, Overrides};
use super::definitions::kind::Kinds;
use super::definitions::rules::Rules;
use super::definitions::tuning::Tuning;
use super::events::EventLog;
use super::match_state::MatchState;
use super::spawn::{despawn_actor, place_body, register_actor, spawn_actor};
use super::systems::clock::Clock;
use super::systems::damage::DamageQueue;
use super::systems::movement::TeamPlanners;
use super::systems::noise::RecentNoises;
use super::systems::terrain::{TerrainResource, apply_or_request_edit};
use super::validation::validate_material;
use crate::base::{ActorId, KindId};
use crate::body::Body;
use crate::brain::{Decision, Memory, StimulusType};
use crate::combat::{DamageEvent, DamageSource, MAX_NOISE_RANGE};
use crate::nav::Navigator;
use crate::script::{Action, Order, Setting};

/// Executes `action`. It does nothing if an id is unknown, and clamps a value that is out of range.
pub(super) fn execute_action(world: &mut World, action: Action) {
    match action {
        Action::Edit(edit) => world.resource_scope(|world, mut events: Mut<EventLog>| {
            let rules = world.resource::<Rules>().clone();
            let mut terrain = world.resource_mut::<TerrainResource>();
            if validate_material(edit.material, &terrain.0).is_ok() {
                apply_or_request_edit(edit, &mut terrain.0, &rules, &mut events);
            }
        }),
        Action::Spawn(id) => {
            spawn_actor(world, id, None);
        }
        Action::Add(spawn) => {
            register_actor(world, *spawn, None);
        }
        Action::Tune(kind_id, setting) => tune_kind(world, kind_id, setting),
        Action::Order(id, order) => {
            execute_order(world, id, order);
        }
        Action::End(outcome) => world.resource_scope(|world, mut match_state: Mut<MatchState>| {
            match_state.end_level(outcome, &mut world.resource_mut());
        }),
    }
}

/// Applies `order` to the actor `id`. Returns `None` if the actor is not present.
fn execute_order(world: &mut World, id: ActorId, order: Order) -> Option<()> {
    let entity = world.resource::<ActorEntityMap>().get(id)?;
    let kind_id = world.get::<Identity>(entity)?.kind;
    let kinds = world.resource::<Kinds>().clone();
    let collider = kinds.physics(kind_id).hull();
    match order {
        Order::Hold(controls) => world.get_mut::<Overrides>(entity)?.script = Some(controls),
        Order::Release => {
            world.get_mut::<Decision>(entity)?.intent = None;
            let held_controls = world.get_mut::<Overrides>(entity)?.script.take();
            if held_controls.is_some() {
                // The held controls moved the body, so the navigator's state is out of date.
                world.entity_mut(entity).insert(kinds.create_navigator(kind_id));
            } else {
                world.get_mut::<Decision>(entity)?.ordered_goal = None;
            }
        }
        Order::Intend(intent) => world.get_mut::<Decision>(entity)?.intent = Some(intent),
        Order::Report(motion) => {
            let mut body = *world.get::<Body>(entity)?;
            body.sync_from_motion(motion, &world.resource::<TerrainResource>().0.space(collider));
            *world.get_mut::<Body>(entity)? = body;
        }
        Order::Hit { by, damage } => {
            let source = DamageSource::Reported { attacker: by };
            let event = DamageEvent { victim: id, amount: damage.max(0), source };
            world.resource_mut::<DamageQueue>().0.push(event);
        }
        Order::Teleport(position) => {
            let terrain = &world.resource::<TerrainResource>().0;
            let body = place_body(position, false, &terrain.space(collider));
            world.entity_mut(entity).insert((body, kinds.create_navigator(kind_id)));
            world.get_mut::<Decision>(entity)?.patrol_state.home_position = body.at;
        }
        Order::Go(goal) => {
            world.get_mut::<Decision>(entity)?.ordered_goal = Some(goal.clamp_to_world());
        }
        Order::Alert(position) => {
            let now = world.resource::<Clock>().0;
            let mut memory = world.get_mut::<Memory>(entity)?;
            memory.report_stimulus(id, position.clamp_to_world(), StimulusType::Sound, now);
        }
        Order::Hunt => {
            world.get_mut::<Identity>(entity)?.hunts = true;
            world.get_mut::<Decision>(entity)?.ordered_goal = None;
        }
        Order::Noise(range) => {
            let center = collider.size.at(world.get::<Body>(entity)?.at).centre();
            let now = world.resource::<Clock>().0;
            world.resource_scope(|world, mut noises: Mut<RecentNoises>| {
                noises.emit(id, center, range.min(MAX_NOISE_RANGE), now, &mut world.resource_mut());
            });
        }
        Order::Remove => {
            despawn_actor(world, entity);
            #[cfg(feature = "bevy")]
            super::plugin::markers::remove_markers(world, entity);
        }
    }
    Some(())
}

/// Changes one setting of the kind `kind_id`, and discards the navigation state that depended on
/// it.
fn tune_kind(world: &mut World, kind_id: KindId, setting: Setting) {
    let old_kinds = world.resource::<Kinds>().clone();
    let is_nan = setting.to_number().is_some_and(|(_, value)| value.is_nan());
    if is_nan || !old_kinds.contains(kind_id) {
        return;
    }
    let mut tuning = world.resource::<Tuning>().clone();
    tuning.insert_setting(kind_id, setting);
    tuning.rebuild_kinds(world);
    world.insert_resource(tuning);

    let kinds = world.resource::<Kinds>().clone();
    let old_physics = old_kinds.physics(kind_id);
    let is_old_physics_unused = kinds.iter().all(|(id, _)| kinds.physics(id) != old_physics);
    if is_old_physics_unused {
        for planner in world.resource_mut::<TeamPlanners>().iter_mut() {
            planner.remove_mover(old_physics);
        }
    }
    if kinds.physics(kind_id) != old_physics || matches!(setting, Setting::Navigator(_)) {
        let mut actors = world.query::<(&Identity, &mut Navigator)>();
        for (identity, mut navigator) in actors.iter_mut(world) {
            if identity.kind == kind_id {
                *navigator = kinds.create_navigator(kind_id);
            }
        }
    }
}
