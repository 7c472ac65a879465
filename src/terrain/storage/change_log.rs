//! The recent changes to a terrain, from which caches find out what to invalidate.

use std::collections::VecDeque;
use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;
use serde::{Deserialize, Serialize};

use crate::base::{AtomRect, CowArc};

/// The number of revisions kept. A reader that is further behind must invalidate everything.
const CAPACITY: usize = 1024;

/// Identifies one state of a terrain. Clones that were edited differently can have equal
/// revisions, but have different versions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct TerrainVersion {
    /// The number of changes so far, which wraps on overflow.
    pub revision: u32,
    /// A hash of the initial content and of every write up to `revision`.
    history_hash: u64,
}

// `history_hash` depends on the platform's word size, so it must not reach a state hash.
impl Hash for TerrainVersion {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.revision.hash(hasher);
    }
}

/// The step from one revision to the next.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Change {
    area: AtomRect,
    /// The `history_hash` of the revision before the change.
    parent_hash: u64,
}

/// The current version, and the area that each recent revision changed.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct ChangeLog {
    pub version: TerrainVersion,
    /// The `history_hash` of the next revision. It includes the writes since the current one.
    pending_hash: u64,
    /// One entry per revision, oldest first. The last belongs to `version`.
    changes: CowArc<VecDeque<Change>>,
}

impl ChangeLog {
    /// Creates the log of a terrain whose initial content has the hash `content_hash`.
    pub fn new(content_hash: u64) -> Self {
        Self {
            version: TerrainVersion { revision: 0, history_hash: content_hash },
            pending_hash: content_hash,
            changes: CowArc::default(),
        }
    }

    /// Adds `write`, which describes a change to the atoms, to the history of the next revision.
    pub fn record_write(&mut self, write: impl Hash) {
        let mut hasher = FxHasher::default();
        (self.pending_hash, write).hash(&mut hasher);
        self.pending_hash = hasher.finish();
    }

    /// Adds a revision that changed `area`. `area` is empty if no atom changed its material.
    pub fn record_change(&mut self, area: AtomRect) {
        let changes = &mut *self.changes;
        if changes.len() >= CAPACITY {
            changes.pop_front();
        }
        changes.push_back(Change { area, parent_hash: self.version.history_hash });
        self.version = TerrainVersion {
            revision: self.version.revision.wrapping_add(1),
            history_hash: self.pending_hash,
        };
    }

    /// Returns whether `version` is the current version or one of the logged earlier ones.
    pub fn contains_version(&self, version: TerrainVersion) -> bool {
        let next_index = self.find_next_change(version.revision);
        match next_index.and_then(|index| self.changes.get(index)) {
            Some(next_change) => next_change.parent_hash == version.history_hash,
            None => version == self.version,
        }
    }

    /// Iterates over the non-empty areas changed after `revision`. Yields only [`AtomRect::WORLD`]
    /// if the log no longer goes back that far.
    pub fn iter_changes_since(&self, revision: u32) -> impl Iterator<Item = AtomRect> {
        let next_index = self.find_next_change(revision);
        self.changes
            .range(next_index.unwrap_or(self.changes.len())..)
            .map(|change| change.area)
            .filter(|area| !area.is_empty())
            .chain(next_index.is_none().then_some(AtomRect::WORLD))
    }

    /// Returns the index in `changes` that follows `revision`, or `None` if `revision` is too old.
    fn find_next_change(&self, revision: u32) -> Option<usize> {
        let change_count = self.version.revision.wrapping_sub(revision) as usize;
        self.changes.len().checked_sub(change_count)
    }
}
