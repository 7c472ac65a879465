//! The tick counter, and the start and end of a tick.

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};

use crate::base::Ticks;
use crate::sim::events::EventLog;

/// The number of the tick in progress, or of the last completed tick between ticks.
#[derive(Resource, Clone, Copy, Default, Hash, Serialize, Deserialize)]
pub(crate) struct Clock(pub Ticks);

pub(crate) fn begin_tick(mut clock: ResMut<Clock>) {
    clock.0 = clock.0 + Ticks(1);
}

/// Publishes the events of this tick, after those that were emitted since the previous tick ended.
pub(crate) fn end_tick(mut events: ResMut<EventLog>) {
    events.publish();
}
