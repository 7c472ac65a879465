//! Maps the ids in a snapshot to those of the same names in the current definitions.

use super::definitions::NameTable;
use super::error::SnapshotMismatchError;
use crate::base::{KindId, WeaponId};

/// An id that was invalid in the snapshot stays unchanged for as long as it is still invalid, so
/// the map between equal tables is the identity.
pub(super) struct IdMap<'a> {
    old_names: &'a NameTable,
    new_names: &'a NameTable,
    /// For each old kind, its new index.
    kind_indices: Vec<Option<usize>>,
}

impl<'a> IdMap<'a> {
    pub fn new(old_names: &'a NameTable, new_names: &'a NameTable) -> Self {
        let new_kind_names: Vec<_> = new_names.kinds.iter().map(|kind| &kind.name).collect();
        let old_kinds = old_names.kinds.iter().enumerate();
        let kind_indices =
            old_kinds.map(|(index, kind)| find_name(&new_kind_names, &&kind.name, index)).collect();
        Self { old_names, new_names, kind_indices }
    }

    /// Returns whether every kind has the id that it had.
    pub fn preserves_kind_ids(&self) -> bool {
        self.kind_indices.iter().enumerate().all(|(index, new_index)| *new_index == Some(index))
    }

    /// Returns the new id of a kind, or `None` if the kind was removed.
    pub fn map_kind(&self, id: KindId) -> Option<KindId> {
        match self.kind_indices.get(usize::from(id.0)) {
            Some(new_index) => new_index.map(|index| KindId(index as u16)),
            None if usize::from(id.0) < self.new_names.kinds.len() => Some(KindId::UNKNOWN),
            None => Some(id),
        }
    }

    /// Returns the new id of the kind that the actor called `actor_name` needs.
    pub fn require_kind(
        &self,
        id: KindId,
        actor_name: &str,
    ) -> Result<KindId, SnapshotMismatchError> {
        self.map_kind(id).ok_or_else(|| SnapshotMismatchError::MissingKind {
            kind: self.old_names.kinds[usize::from(id.0)].name.clone(),
            actor: actor_name.to_owned(),
        })
    }

    /// Returns the new id of a weapon of the old kind `kind_id`, or `None` if it was removed.
    pub fn map_weapon(&self, kind_id: KindId, id: WeaponId) -> Option<WeaponId> {
        let new_weapons = get_weapon_names(self.new_names, self.map_kind(kind_id)?);
        let index = usize::from(id.0);
        match get_weapon_names(self.old_names, kind_id).get(index) {
            Some(name) => find_name(new_weapons, name, index).map(|index| WeaponId(index as u8)),
            None => (index >= new_weapons.len()).then_some(id),
        }
    }

    /// Returns the number of weapons of the new kind `kind_id`.
    pub fn count_new_weapons(&self, kind_id: KindId) -> usize {
        get_weapon_names(self.new_names, kind_id).len()
    }

    /// Iterates over the new token types, and yields the old index of each.
    pub fn iter_old_token_indices(&self) -> impl Iterator<Item = Option<usize>> {
        let new_tokens = self.new_names.tokens.iter().enumerate();
        new_tokens.map(|(index, name)| find_name(&self.old_names.tokens, name, index))
    }
}

fn get_weapon_names(names: &NameTable, kind_id: KindId) -> &[String] {
    names.kinds.get(usize::from(kind_id.0)).map_or(&[], |kind| &kind.weapons)
}

/// Returns the index of `name`. Kinds that are built in code can share a name, so
/// `preferred_index` is tried first.
fn find_name<T: PartialEq>(names: &[T], name: &T, preferred_index: usize) -> Option<usize> {
    if names.get(preferred_index) == Some(name) {
        return Some(preferred_index);
    }
    names.iter().position(|other| other == name)
}
