//! The table that maps each actor id to its spawn parameters.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use bevy_ecs::prelude::Resource;
use serde::{Deserialize, Serialize};

use crate::base::save_format::{SaveError, ensure_consistent};
use crate::base::{ActorId, CowArc, KindId};
use crate::script::Spawn;

/// Leaves half of the ids unused, so that a loaded table cannot overflow.
const MAX_SAVED_NEXT_ID: u32 = u32::MAX / 2;

/// The [`Spawn`] of each actor, whether it is present or not. An id is never assigned twice.
#[derive(Resource, Clone, Serialize, Deserialize)]
pub(crate) struct SpawnTable {
    /// The entries from the setup, indexed by actor id. They are never removed.
    static_entries: Arc<[Spawn]>,
    /// The entries added at run time. All their ids follow those of `static_entries`.
    dynamic_entries: CowArc<BTreeMap<ActorId, Arc<Spawn>>>,
    next_id: ActorId,
}

impl SpawnTable {
    pub fn new(static_entries: &[Spawn]) -> Self {
        Self {
            static_entries: static_entries.into(),
            dynamic_entries: CowArc::default(),
            next_id: ActorId(static_entries.len() as u32),
        }
    }

    pub fn get(&self, id: ActorId) -> Option<&Spawn> {
        let static_entry = self.static_entries.get(id.0 as usize);
        static_entry.or_else(|| self.dynamic_entries.get(&id).map(Arc::as_ref))
    }

    /// Iterates over all entries in id order.
    pub fn iter(&self) -> impl Iterator<Item = (ActorId, &Spawn)> {
        let static_entries = (0..).map(ActorId).zip(&*self.static_entries);
        let dynamic_entries = self.dynamic_entries.iter().map(|(id, spawn)| (*id, spawn.as_ref()));
        static_entries.chain(dynamic_entries)
    }

    /// Adds a dynamic entry and returns its id.
    pub fn insert(&mut self, spawn: Spawn) -> ActorId {
        let id = self.next_id;
        self.dynamic_entries.insert(id, spawn.into());
        self.next_id.0 += 1;
        id
    }

    pub fn has_dynamic_entries(&self) -> bool {
        !self.dynamic_entries.is_empty()
    }

    pub fn is_dynamic_entry(&self, id: ActorId) -> bool {
        self.dynamic_entries.contains_key(&id)
    }

    /// Removes each dynamic entry for which `should_keep` returns `false`.
    pub fn retain_dynamic_entries(&mut self, should_keep: impl Fn(ActorId, &Spawn) -> bool) {
        self.dynamic_entries.retain(|id, spawn| should_keep(*id, spawn));
    }

    /// Replaces the kind id of every entry.
    pub fn remap_kinds(&mut self, map_kind: impl Fn(KindId) -> KindId) {
        let dynamic_entries = self.dynamic_entries.values_mut().map(Arc::make_mut);
        for spawn in Arc::make_mut(&mut self.static_entries).iter_mut().chain(dynamic_entries) {
            spawn.kind = map_kind(spawn.kind);
        }
    }

    pub fn validate_saved(&self) -> Result<(), SaveError> {
        let static_count = self.static_entries.len() as u32;
        let next_id = self.next_id.0;
        ensure_consistent!(
            (static_count..=MAX_SAVED_NEXT_ID).contains(&next_id),
            "`next_id` is {next_id}, outside the limit of {static_count} to {MAX_SAVED_NEXT_ID}"
        );
        for ActorId(id) in self.dynamic_entries.keys() {
            ensure_consistent!(
                (static_count..next_id).contains(id),
                "the dynamic spawn {id} must be at least {static_count} and below {next_id}"
            );
        }
        Ok(())
    }
}

// Entries never change after insertion, so only the counts are hashed.
impl Hash for SpawnTable {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.next_id.hash(hasher);
        self.dynamic_entries.len().hash(hasher);
    }
}
