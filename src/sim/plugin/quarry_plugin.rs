//! Registers the simulation and its per-frame systems with a Bevy app.

use bevy_app::{App, Plugin, Update};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::SingleThreadedExecutor;

use super::coordinates::CoordinateMapping;
use super::messages::{DespawnedActors, SimEventMessage, publish_events, record_despawn};
use super::timestep::{QuarryTick, TickAccumulator, run_due_ticks};
use super::transform_sync::{
    clear_previous_position, insert_missing_transforms, read_target_transforms,
    register_marked_entities, write_actor_transforms,
};
use crate::sim::definitions::setup::Setup;
use crate::sim::schedule::{Stage, install};

/// Runs a simulation at 60 ticks per second of the app's virtual time, independently of
/// `FixedUpdate`.
///
/// ```
/// # use bevy_app::App;
/// # use bevy_transform::components::Transform;
/// use quarry2d::prelude::*;
///
/// let setup = Level::parse("example", "terrain = { scale = 32, map = 'dddd' }")?.setup;
/// let frame = CoordinateMapping::centred(setup.terrain.bounds(), 3.0);
/// let mut app = App::new();
/// app.add_plugins(QuarryPlugin { setup, frame });
/// app.world_mut().spawn((Target::default(), Transform::from_xyz(120.0, 66.0, 0.0)));
/// app.world_mut().spawn((Enemy::new("hound"), Transform::from_xyz(-120.0, 66.0, 0.0)));
/// # Ok::<(), quarry2d::level::LevelError>(())
/// ```
pub struct QuarryPlugin {
    /// The initial state of the simulation.
    pub setup: Setup,
    /// The mapping between atoms and Bevy's world coordinates.
    pub frame: CoordinateMapping,
}

/// The plugin's system sets. They run once per frame in `Update`, in this order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum QuarrySet {
    /// Registers new enemies and targets, and reads the targets' transforms. Move the player before
    /// this set.
    Read,
    /// Runs [`QuarryTick`] once for each tick that is due.
    Tick,
    /// Writes the enemies' transforms. Read [`SimEventMessage`] after this set.
    Write,
}

impl Plugin for QuarryPlugin {
    fn build(&self, app: &mut App) {
        let world = app.world_mut();
        // The schedule already exists if the game added systems to it before adding the plugin.
        let existing_schedule = world.get_resource_or_init::<Schedules>().remove(QuarryTick);
        let mut tick_schedule = existing_schedule.unwrap_or_else(|| Schedule::new(QuarryTick));
        tick_schedule.set_executor(SingleThreadedExecutor::new());
        install(world, &mut tick_schedule, &self.setup);
        tick_schedule.add_systems(publish_events.after(Stage::Edits));

        app.add_schedule(tick_schedule)
            .insert_resource(self.frame)
            .init_resource::<TickAccumulator>()
            .init_resource::<DespawnedActors>()
            .add_message::<SimEventMessage>()
            .add_observer(clear_previous_position)
            .add_observer(record_despawn)
            .configure_sets(Update, (QuarrySet::Read, QuarrySet::Tick, QuarrySet::Write).chain())
            .add_systems(
                Update,
                (
                    (register_marked_entities, read_target_transforms)
                        .chain()
                        .in_set(QuarrySet::Read),
                    run_due_ticks.in_set(QuarrySet::Tick),
                    (insert_missing_transforms, write_actor_transforms)
                        .chain()
                        .in_set(QuarrySet::Write),
                ),
            );
    }
}
