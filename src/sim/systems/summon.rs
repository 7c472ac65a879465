//! Summons minions and revives corpses.

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};

use super::clock::Clock;
use super::death::CorpsesAndPickups;
use super::terrain::TerrainResource;
use crate::base::{ActorId, Atoms, KindId, Point, WeaponId};
use crate::combat::{SummonConfig, TeamId, WeaponAction, WeaponState};
use crate::script::Spawn;
use crate::sim::components::{Actor, ActorEntityMap, get_actor};
use crate::sim::definitions::kind::Kinds;
use crate::sim::definitions::rules::Rules;
use crate::sim::events::{ActorEvent, EventLog};
use crate::sim::match_state::MatchState;
use crate::sim::spawn::spawn_actor;
use crate::sim::spawn_table::SpawnTable;

/// The vertical gap between the top of a caster and the feet of a new minion.
const MINION_SPAWN_GAP: Atoms = 4;
/// The horizontal offsets of successive minions from their caster, in caster widths.
const MINION_SPAWN_OFFSETS: [i32; 3] = [-1, 0, 1];

/// The release of a weapon that summons or revives.
pub(crate) struct SpellCast {
    pub caster: ActorId,
    pub weapon: WeaponId,
}

/// The spells that the weapons stage has released on this tick.
#[derive(Resource, Default)]
pub(crate) struct SpellQueue(pub Vec<SpellCast>);

/// The ids of each caster's minions, living or dead. A new minion reuses the id of a dead one,
/// which keeps the spawn table bounded.
#[derive(Resource, Clone, Default, Hash, Serialize, Deserialize)]
pub(crate) struct MinionSlots(pub BTreeMap<ActorId, Vec<ActorId>>);

/// Drains the [`SpellQueue`], and revives the corpses that are due under [`Rules::rise_after`].
pub(crate) fn process_summons(world: &mut World) {
    for spell in std::mem::take(&mut world.resource_mut::<SpellQueue>().0) {
        if let Some(spawned_id) = cast_spell(world, &spell) {
            let event = ActorEvent::Summon(spawned_id);
            world.resource_mut::<EventLog>().emit_actor_event(spell.caster, event);
        }
    }
    update_minion_counts(world);
    revive_due_corpses(world);
}

/// Executes `spell`, and returns the id of the actor that it summoned or revived, if any.
fn cast_spell(world: &mut World, spell: &SpellCast) -> Option<ActorId> {
    let kinds = world.resource::<Kinds>().clone();
    let caster = get_actor(world, spell.caster)?;
    let weapon = kinds.get(caster.identity.kind).weapons.get(spell.weapon)?;
    match &weapon.action {
        WeaponAction::Summon(config) => summon_minion(world, spell.caster, config),
        WeaponAction::Revive => revive_corpse(world, caster.memory.revivable_corpse?),
        _ => None,
    }
}

/// Respawns the actor `id` at its corpse. Returns `None` if the corpse no longer exists.
fn revive_corpse(world: &mut World, id: ActorId) -> Option<ActorId> {
    let corpses = &world.resource::<CorpsesAndPickups>().corpses;
    let position = corpses.iter().find(|corpse| corpse.actor == id)?.position;
    let has_spawned = spawn_actor(world, id, Some(position));
    has_spawned.then_some(id)
}

/// Spawns a minion above its caster. Returns `None` if `config.cap` minions are already alive.
fn summon_minion(world: &mut World, caster_id: ActorId, config: &SummonConfig) -> Option<ActorId> {
    let caster = get_actor(world, caster_id)?;
    let minion_kind = world.resource::<Kinds>().id(&config.kind)?;
    let entity_map = world.resource::<ActorEntityMap>();
    let spawn_table = world.resource::<SpawnTable>();
    let slots = world.resource::<MinionSlots>().0.get(&caster_id).map_or(&[][..], Vec::as_slice);
    let living_count = count_living_minions(slots, entity_map);
    if living_count >= config.cap.into() {
        return None;
    }

    let position = find_minion_position(world, caster, minion_kind, living_count);
    let caster_name = &spawn_table.get(caster_id)?.name;
    let reusable_id = slots.iter().copied().find(|&id| {
        !entity_map.contains(id)
            && spawn_table.get(id).is_some_and(|spawn| spawn.kind == minion_kind)
    });
    let minion_id = match reusable_id {
        Some(id) => id,
        None => {
            let name = format!("{caster_name}.{}{}", config.kind, slots.len() + 1);
            let spawn = Spawn {
                facing: *caster.facing,
                hunt: caster.identity.hunts,
                ..Spawn::new(&name, minion_kind, position)
            };
            let id = world.resource_mut::<SpawnTable>().insert(spawn);
            world.resource_mut::<MinionSlots>().0.entry(caster_id).or_default().push(id);
            id
        }
    };
    let has_spawned = spawn_actor(world, minion_id, Some(position));
    has_spawned.then_some(minion_id)
}

/// Returns a position above `caster`, or the last free position toward it if terrain is in between.
fn find_minion_position(
    world: &World,
    caster: Actor,
    minion_kind: KindId,
    living_count: usize,
) -> Point {
    let kinds = world.resource::<Kinds>();
    let caster_size = kinds.get(caster.identity.kind).size;
    let offset_in_widths = MINION_SPAWN_OFFSETS[living_count % MINION_SPAWN_OFFSETS.len()];
    let offset = Point::new(
        offset_in_widths * caster_size.width(),
        -caster_size.height() - MINION_SPAWN_GAP,
    );
    let target_position = caster.body.at + offset;
    let space = world.resource::<TerrainResource>().0.space(kinds.physics(minion_kind).hull());
    let hit = space.cast_box(caster.body.at, target_position);
    hit.map_or(target_position, |hit| hit.last_free_position)
}

fn count_living_minions(slots: &[ActorId], entity_map: &ActorEntityMap) -> usize {
    slots.iter().filter(|&&id| entity_map.contains(id)).count()
}

/// Writes the number of living minions to the [`WeaponState`] of each present caster.
fn update_minion_counts(world: &mut World) {
    let entity_map = world.resource::<ActorEntityMap>();
    let mut counts_by_caster = Vec::new();
    for (&caster_id, slots) in &world.resource::<MinionSlots>().0 {
        if let Some(entity) = entity_map.get(caster_id) {
            counts_by_caster.push((entity, count_living_minions(slots, entity_map)));
        }
    }
    for (entity, living_count) in counts_by_caster {
        if let Some(mut weapon_state) = world.get_mut::<WeaponState>(entity) {
            weapon_state.minion_count = living_count as u8;
        }
    }
}

/// Revives the enemy corpses that are at least [`Rules::rise_after`] old, until the level ends.
fn revive_due_corpses(world: &mut World) {
    let Some(delay) = world.resource::<Rules>().rise_after else { return };
    if world.resource::<MatchState>().outcome.is_some() {
        return;
    }
    let now = world.resource::<Clock>().0;
    let due_corpses: Vec<_> = world
        .resource::<CorpsesAndPickups>()
        .corpses
        .iter()
        .filter(|corpse| now >= corpse.died_at + delay && corpse.team == TeamId::Enemies)
        .copied()
        .collect();
    for corpse in due_corpses {
        spawn_actor(world, corpse.actor, Some(corpse.position));
    }
}
