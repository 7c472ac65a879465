//! The noises that enemies are about to hear, or have just heard.

use bevy_ecs::prelude::Resource;
use serde::{Deserialize, Serialize};

use crate::base::{ActorId, Atoms, Point, TICKS_PER_SECOND, Ticks};
use crate::brain::NoiseEvent;
use crate::sim::events::{ActorEvent, EventLog};

/// The time for which a noise is kept after it was heard, so that the debug overlay can draw it.
const NOISE_RETENTION: Ticks = Ticks(TICKS_PER_SECOND / 2);

/// The noises that are heard on the next tick, and those of the last [`NOISE_RETENTION`] ticks.
#[derive(Resource, Clone, Default, Hash, Serialize, Deserialize)]
pub(crate) struct RecentNoises(pub Vec<NoiseEvent>);

impl RecentNoises {
    /// Adds a noise that enemies hear on the tick after `now`, and emits its event. It does nothing
    /// unless `range` is positive.
    pub fn emit(
        &mut self,
        actor: ActorId,
        position: Point,
        range: Atoms,
        now: Ticks,
        events: &mut EventLog,
    ) {
        if range <= 0 {
            return;
        }
        self.0.push(NoiseEvent { position, range, heard_at: now + Ticks(1) });
        events.emit_actor_event(actor, ActorEvent::Noise { position, range });
    }

    /// Sorts the noises from `start_index` on. An enemy hears the last audible noise, so a system
    /// that emits noises in query order needs this to be deterministic.
    pub fn sort_from(&mut self, start_index: usize) {
        self.0[start_index..].sort_unstable_by_key(|noise| (noise.position, noise.range));
    }

    pub fn remove_expired(&mut self, now: Ticks) {
        self.0.retain(|noise| now.since(noise.heard_at) < NOISE_RETENTION);
    }
}
