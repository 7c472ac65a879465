//! Deletes unreferenced spawn table entries, so that repeated spawning uses bounded memory.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use rustc_hash::FxHashSet;

use super::clock::Clock;
use super::death::CorpsesAndPickups;
use super::projectiles::Projectiles;
use super::script::PendingActions;
use super::summon::MinionSlots;
use crate::base::{ActorId, TICKS_PER_SECOND};
use crate::brain::Memory;
use crate::sim::components::Identity;
use crate::sim::definitions::kind::Kinds;
use crate::sim::spawn_table::SpawnTable;

const PRUNE_INTERVAL_TICKS: u32 = 10 * TICKS_PER_SECOND;

/// The state that can refer to a spawn table entry by its actor id.
#[derive(SystemParam)]
pub(crate) struct ActorIdReferences<'w, 's> {
    actors: Query<'w, 's, (&'static Identity, &'static Memory)>,
    corpses_and_pickups: Res<'w, CorpsesAndPickups>,
    projectiles: Res<'w, Projectiles>,
    pending_actions: PendingActions<'w>,
}

/// Deletes the entries of enemies that were added at run time and that no state refers to.
pub(crate) fn prune_spawn_table(
    clock: Res<Clock>,
    kinds: Res<Kinds>,
    references: ActorIdReferences,
    mut spawn_table: ResMut<SpawnTable>,
    mut minion_slots: ResMut<MinionSlots>,
) {
    let now = clock.0;
    if !now.0.is_multiple_of(PRUNE_INTERVAL_TICKS) || !spawn_table.has_dynamic_entries() {
        return;
    }
    let ActorIdReferences { actors, corpses_and_pickups, projectiles, pending_actions } =
        references;
    let mut referenced_ids: FxHashSet<ActorId> =
        actors.iter().map(|(identity, _)| identity.id).collect();
    referenced_ids.extend(corpses_and_pickups.corpses.iter().map(|corpse| corpse.actor));
    // A caster keeps its minion slots while it is present or can return: from a corpse, or because
    // the level lists it.
    minion_slots.0.retain(|&caster, _| {
        referenced_ids.contains(&caster) || !spawn_table.is_dynamic_entry(caster)
    });
    referenced_ids.extend(minion_slots.0.values().flatten());
    referenced_ids.extend(actors.iter().filter_map(|(_, memory)| memory.target_id()));
    referenced_ids.extend(projectiles.0.iter().map(|projectile| projectile.attack.attacker));
    referenced_ids.extend(pending_actions.iter_spawns());
    // Players are always kept, because a recording looks up the names of the weapons that they
    // fired.
    spawn_table.retain_dynamic_entries(|id, spawn| {
        referenced_ids.contains(&id) || kinds.get(spawn.kind).player
    });
}
