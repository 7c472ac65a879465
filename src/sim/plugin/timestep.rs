//! Runs the tick schedule at a fixed rate, independently of the frame rate.

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleLabel;
use bevy_time::Time;

use crate::base::Pacer;

/// The label of the schedule that runs one tick. Add systems to it between
/// [`Stage`](crate::sim::Stage)s, or run it manually for rollback.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct QuarryTick;

/// The frame time that has not been simulated yet.
#[derive(Resource, Default)]
pub(super) struct TickAccumulator(pub Pacer);

pub(super) fn run_due_ticks(world: &mut World) {
    let frame_time = world.get_resource::<Time>().map(Time::delta).unwrap_or_default();
    let tick_count = world.resource_mut::<TickAccumulator>().0.ticks_for(frame_time);
    for _ in 0..tick_count {
        world.run_schedule(QuarryTick);
    }
}
