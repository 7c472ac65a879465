//! Adapts saved state to definitions that have changed since it was saved.
//!
//! With unchanged definitions, nothing here changes the state.

use std::sync::Arc;

use super::definitions::{NameTable, NavigationProfile};
use super::error::SnapshotMismatchError;
use super::id_map::IdMap;
use super::state::SimState;
use crate::base::{ActorId, KindId, WeaponId};
use crate::body::Controls;
use crate::brain::FireBlockReason;
use crate::combat::{Attack, DamageSource};
use crate::script::{Action, Order};
use crate::sim::components::ActorState;
use crate::sim::definitions::kind::Kinds;
use crate::sim::events::{ActorEvent, EventLog, SimEvent};
use crate::sim::spawn::{compute_max_health, place_body};
use crate::sim::spawn_table::SpawnTable;
use crate::sim::systems::firing_positions::FiringPositions;
use crate::terrain::{Collider, Edit, Materials, MissingMaterialError};

/// Rewrites the kind, weapon, token and material ids of one [`SimState`].
pub(super) struct Remapper<'a> {
    ids: &'a IdMap<'a>,
    old_materials: Arc<Materials>,
    new_materials: Arc<Materials>,
    /// The spawn table with its old kind ids.
    old_spawns: SpawnTable,
}

impl<'a> Remapper<'a> {
    pub fn new(state: &SimState, ids: &'a IdMap, new_materials: Arc<Materials>) -> Self {
        let old_materials = Arc::clone(state.terrain.0.materials());
        Self { ids, old_materials, new_materials, old_spawns: state.spawn_table.clone() }
    }

    /// Rewrites every id in `state`. After an error, `state` must be discarded.
    pub fn remap_state(&self, state: &mut SimState) -> Result<(), SnapshotMismatchError> {
        for actor in &mut state.actors {
            self.remap_actor(actor)?;
        }
        state.terrain.0.remap_materials(Arc::clone(&self.new_materials))?;
        self.remap_pending_actions(state)?;

        state.tuning.remap_kinds(|id| self.ids.map_kind(id));
        state.spawn_table.remap_kinds(|id| self.ids.map_kind(id).unwrap_or(KindId::UNKNOWN));
        // A corpse can be revived, so it goes with its kind.
        let corpses = &mut state.corpses_and_pickups.corpses;
        corpses.retain(|corpse| self.ids.map_kind(self.get_old_kind(corpse.actor)).is_some());
        state.projectiles.0.retain_mut(|projectile| self.remap_attack(&mut projectile.attack));
        state.damage_queue.0.retain_mut(|event| match &mut event.source {
            DamageSource::Weapon { attack, .. } => self.remap_attack(attack),
            DamageSource::Reported { .. } | DamageSource::Hazard => true,
        });

        let old_pools = &state.attack_tokens.pools;
        let get_pool = |index: Option<usize>| old_pools.get(index?).cloned();
        let pools = self.ids.iter_old_token_indices().map(get_pool);
        state.attack_tokens.pools = pools.map(Option::unwrap_or_default).collect();

        if !self.ids.preserves_kind_ids() {
            state.firing_positions = FiringPositions::default();
        }
        self.remap_events(&mut state.events);
        Ok(())
    }

    fn remap_actor(&self, actor: &mut ActorState) -> Result<(), SnapshotMismatchError> {
        let old_kind = actor.identity.kind;
        let name = self.old_spawns.get(actor.identity.id).map_or("", |spawn| &spawn.name);
        actor.identity.kind = self.ids.require_kind(old_kind, name)?;

        let map_weapon = |id| self.ids.map_weapon(old_kind, id);
        actor.arsenal.remap_weapons(self.ids.count_new_weapons(actor.identity.kind), map_weapon);
        actor.decision.remap_weapons(map_weapon);
        if let Some(FireBlockReason::NoToken(id)) = actor.firing.block_reason {
            actor.firing.block_reason = map_weapon(id).map(FireBlockReason::NoToken);
        }
        let overrides = actor.overrides.script.iter_mut().chain(&mut actor.overrides.driver);
        for controls in overrides.chain([&mut actor.controls]) {
            controls.fire = controls.fire.and_then(map_weapon);
        }
        Ok(())
    }

    fn remap_pending_actions(&self, state: &mut SimState) -> Result<(), SnapshotMismatchError> {
        state.script.0.remap_pending_actions(|action| self.remap_action(action))?;
        state.encounters.0.remap_pending_actions(|action| self.remap_action(action))?;
        for id in state.encounters.0.iter_pending_arena_actors() {
            self.require_spawn_kind(id)?;
        }
        for action in std::mem::take(&mut state.command_queue.0) {
            state.command_queue.0.extend(self.remap_action(&action)?);
        }
        Ok(())
    }

    /// Returns `action` with new ids, or `None` if it only tunes a kind that was removed.
    fn remap_action(&self, action: &Action) -> Result<Option<Action>, SnapshotMismatchError> {
        let mut action = action.clone();
        match &mut action {
            Action::Edit(edit) => self.remap_edit(edit)?,
            Action::Spawn(id) => self.require_spawn_kind(*id)?,
            Action::Add(spawn) => spawn.kind = self.ids.require_kind(spawn.kind, &spawn.name)?,
            Action::Tune(kind_id, _) => match self.ids.map_kind(*kind_id) {
                Some(new_id) => *kind_id = new_id,
                None => return Ok(None),
            },
            Action::Order(id, Order::Hold(Controls { fire, .. })) => {
                *fire = fire.and_then(|weapon_id| self.map_actor_weapon(*id, weapon_id));
            }
            Action::Order(..) | Action::End(_) => {}
        }
        Ok(Some(action))
    }

    /// Drops the events whose weapon or material was removed.
    fn remap_events(&self, log: &mut EventLog) {
        let mut unpublished_events = log.events.split_off(log.get_published().len());
        log.events.retain_mut(|event| self.remap_event(event));
        unpublished_events.retain_mut(|event| self.remap_event(event));
        log.published_count = log.events.len();
        log.events.append(&mut unpublished_events);
    }

    /// Returns whether the event is still valid.
    fn remap_event(&self, event: &mut SimEvent) -> bool {
        match event {
            SimEvent::Edit(edit) | SimEvent::Request(edit) => self.remap_edit(edit).is_ok(),
            SimEvent::Actor(
                actor_id,
                ActorEvent::WindUp(id) | ActorEvent::Attack(id, _) | ActorEvent::Dig(id),
            ) => {
                let Some(new_id) = self.map_actor_weapon(*actor_id, *id) else { return false };
                *id = new_id;
                true
            }
            _ => true,
        }
    }

    /// Returns whether the attack's weapon still exists.
    fn remap_attack(&self, attack: &mut Attack) -> bool {
        let Some(kind) = self.ids.map_kind(attack.kind) else { return false };
        let Some(weapon) = self.ids.map_weapon(attack.kind, attack.weapon) else { return false };
        *attack = Attack { kind, weapon, ..*attack };
        true
    }

    fn remap_edit(&self, edit: &mut Edit) -> Result<(), MissingMaterialError> {
        edit.material = self.old_materials.remap_id(edit.material, &self.new_materials)?;
        Ok(())
    }

    fn require_spawn_kind(&self, id: ActorId) -> Result<(), SnapshotMismatchError> {
        if let Some(spawn) = self.old_spawns.get(id) {
            self.ids.require_kind(spawn.kind, &spawn.name)?;
        }
        Ok(())
    }

    fn map_actor_weapon(&self, actor_id: ActorId, weapon_id: WeaponId) -> Option<WeaponId> {
        self.ids.map_weapon(self.get_old_kind(actor_id), weapon_id)
    }

    fn get_old_kind(&self, id: ActorId) -> KindId {
        self.old_spawns.get(id).map_or(KindId::UNKNOWN, |spawn| spawn.kind)
    }
}

/// Updates the parts of `state` that depend on the properties of `kinds`. `state` has the new ids,
/// and `old_kind_ids` yields the old kind of each of its actors.
pub(super) fn apply_kind_changes(
    state: &mut SimState,
    kinds: &Kinds,
    old_kind_ids: impl Iterator<Item = KindId>,
    old_names: &NameTable,
    old_profiles: &[NavigationProfile],
) {
    for (actor, old_kind_id) in state.actors.iter_mut().zip(old_kind_ids) {
        let kind_id = actor.identity.kind;
        let kind = kinds.get(kind_id);
        let old_index = usize::from(old_kind_id.0);
        let mut is_path_valid =
            old_profiles.get(old_index) == Some(&NavigationProfile::new(kinds, kind_id));

        if let Some(old_kind) = old_names.kinds.get(old_index) {
            if old_kind.team != Some(kind.team()) {
                actor.identity.team = kind.team();
            }
            // A body that was buried when it was saved stays buried.
            let collider = kinds.physics(kind_id).hull();
            let fits =
                |size| state.terrain.0.space(Collider { size, ..collider }).fits(actor.body.at);
            if old_kind.size.is_some_and(fits) && !fits(kind.size) {
                actor.body = place_body(actor.body.at, false, &state.terrain.0.space(collider));
                is_path_valid = false;
            }
        }
        if !is_path_valid {
            actor.navigator = kinds.create_navigator(kind_id);
        }
        // A snapshot that was converted from format 1 has no maximum health.
        if actor.max_health.0 == 0
            && let Some(spawn) = state.spawn_table.get(actor.identity.id)
        {
            actor.max_health.0 = compute_max_health(spawn, kind).0.max(actor.health.0);
        }
    }

    for NavigationProfile { physics, .. } in old_profiles {
        if kinds.iter().all(|(id, _)| kinds.physics(id) != physics) {
            for planner in state.planners.iter_mut() {
                planner.remove_mover(physics);
            }
        }
    }
}
