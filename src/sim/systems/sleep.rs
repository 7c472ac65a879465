//! Puts idle enemies to sleep, so that most systems skip them.
//!
//! Sleep is derived from the state at the start of the perception stage, and is not saved. It
//! must not change any result: `tests/suite/sim/sleep_equivalence.rs` compares runs with and without
//! it. A sleeping enemy is tested again only after Quarry or the game has written to one of the
//! sleep test's inputs.

use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;

use super::clock::Clock;
use super::terrain::TerrainResource;
use crate::base::{Point, Ticks};
use crate::body::{Body, Controls};
use crate::brain::{Decision, Firing, Memory, Perception};
use crate::combat::{StatusEffects, TeamId, WeaponState};
use crate::nav::Navigator;
use crate::sim::components::{Identity, Overrides, TickDisplacement};
use crate::sim::definitions::kind::Kinds;
use crate::terrain::Terrain;

/// Whether idle enemies sleep. It is `true` by default, and affects only the cost of a tick.
#[derive(Resource, Clone, Copy, Debug)]
pub struct SleepEnabled(pub bool);

impl Default for SleepEnabled {
    fn default() -> Self {
        Self(true)
    }
}

/// Marks an enemy whose state no stage except perception would change.
#[derive(Component)]
pub(crate) struct Sleeping {
    /// The tick before which perception also skips the enemy, unless there is a noise.
    pub next_sight_tick: Ticks,
    /// The wrapping sum of the ECS change ticks of the [`SleepInputs`] at the last sleep test.
    change_tick_sum: u32,
}

/// The query filter that excludes sleeping enemies.
pub(crate) type Awake = Without<Sleeping>;

/// Generates [`SleepInputs`] and its change tick sum from one list of components, so that the sleep
/// test cannot read a component whose changes are not detected.
macro_rules! define_sleep_inputs {
    ($($field:ident: $component:ty,)*) => {
        /// The components that the sleep test reads. Its other inputs are the terrain and the
        /// kinds.
        #[derive(QueryData)]
        pub(crate) struct SleepInputs {
            $($field: Ref<'static, $component>,)*
        }

        impl SleepInputsItem<'_, '_> {
            #[inline]
            fn sum_change_ticks(&self) -> u32 {
                0_u32$(.wrapping_add(self.$field.last_changed().get()))*
            }
        }
    };
}

define_sleep_inputs! {
    identity: Identity,
    body: Body,
    displacement: TickDisplacement,
    controls: Controls,
    overrides: Overrides,
    weapon_state: WeaponState,
    status_effects: StatusEffects,
    perception: Perception,
    memory: Memory,
    decision: Decision,
    navigator: Navigator,
    firing: Firing,
}

impl SleepInputsItem<'_, '_> {
    /// Returns whether a tick with no stimuli would leave the actor unchanged.
    fn can_sleep(&self, kinds: &Kinds, terrain: &Terrain) -> bool {
        let kind = kinds.get(self.identity.kind);
        self.identity.team == TeamId::Enemies
            && !self.identity.hunts
            && self.decision.can_sleep()
            && self.memory.is_empty()
            && self.perception.is_empty()
            && self.navigator.is_idle()
            && self.firing.is_idle()
            && *self.controls == Controls::default()
            && self.overrides.controls().is_none()
            && self.status_effects.reaction().is_none()
            && !self.weapon_state.is_attacking()
            && !kind.weapons.has_passive()
            && !terrain.is_out_of_bounds(kind.size, self.body.at)
            && self.is_body_at_rest(kinds, terrain)
    }

    /// Returns whether the body did not move on the last tick, and a physics step with no input
    /// would not change it.
    fn is_body_at_rest(&self, kinds: &Kinds, terrain: &Terrain) -> bool {
        let physics = kinds.physics(self.identity.kind);
        let mut next_body = *self.body;
        physics.step(&mut next_body, Controls::default(), &terrain.space(physics.hull()));
        next_body == *self.body && self.displacement.0 == Point::ZERO
    }
}

/// Adds [`Sleeping`] to the enemies that can sleep, and removes it from those that no longer can.
#[expect(clippy::too_many_arguments, reason = "the sleep test has four shared inputs")]
pub(crate) fn update_sleep_state(
    is_enabled: Res<SleepEnabled>,
    clock: Res<Clock>,
    terrain: Res<TerrainResource>,
    kinds: Res<Kinds>,
    awake_actors: Query<(Entity, &Decision), Awake>,
    mut sleeping_actors: Query<(Entity, SleepInputs, &mut Sleeping)>,
    sleep_inputs: Query<SleepInputs>,
    mut commands: Commands,
) {
    let run_sleep_test = |entity| {
        let inputs = sleep_inputs.get(entity).ok()?;
        if !is_enabled.0 || !inputs.can_sleep(&kinds, &terrain.0) {
            return None;
        }
        let Identity { id, kind, .. } = *inputs.identity;
        Some(Sleeping {
            next_sight_tick: kinds.get(kind).senses.get_next_sight_tick(id, clock.0),
            change_tick_sum: inputs.sum_change_ticks(),
        })
    };
    for (entity, decision) in &awake_actors {
        // The decision alone rules out most awake actors, without fetching their other components.
        if decision.can_sleep()
            && let Some(sleeping) = run_sleep_test(entity)
        {
            commands.entity(entity).try_insert(sleeping);
        }
    }
    let has_shared_input_changed =
        is_enabled.is_changed() || terrain.is_changed() || kinds.is_changed();
    for (entity, inputs, mut sleeping) in &mut sleeping_actors {
        if has_shared_input_changed || sleeping.change_tick_sum != inputs.sum_change_ticks() {
            if let Some(updated) = run_sleep_test(entity) {
                *sleeping = updated;
            } else {
                commands.entity(entity).try_remove::<Sleeping>();
            }
        }
    }
}
