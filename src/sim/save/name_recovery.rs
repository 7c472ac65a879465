//! Recovers the names of a snapshot that has only their hash.
//!
//! The old names are probably close to the current ones, so a breadth-first search undoes likely
//! patches until a candidate has the saved hash.

use std::collections::VecDeque;
use std::ops::ControlFlow;

use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::definitions::{KindRecord, NameTable};
use crate::base::SeedLabel;

/// The search fails after hashing this many names, which bounds its time and memory.
const MAX_HASHED_NAMES: usize = 4_000_000;

/// The built-in kinds of the release that wrote format 1, with their weapons.
const RELEASED_KINDS: [(&str, &[&str]); 11] = [
    ("player", &["bolt", "blast", "finish", "spread", "dig", "wall"]),
    ("archer", &["bow"]),
    ("drone", &["hull", "rocket"]),
    ("watcher", &["gaze"]),
    ("brute", &["swipe", "charge"]),
    ("sapper", &["pick", "spade"]),
    ("bomber", &["bomb"]),
    ("scout", &["knife"]),
    ("shaman", &["raise", "call", "hex"]),
    ("wisp", &["dart"]),
    ("hound", &["bite"]),
];
const RELEASED_TOKENS: [&str; 2] = ["melee", "ranged"];

#[derive(Clone)]
struct Candidate<'a> {
    /// The name and the weapon names of each kind.
    kinds: Vec<(&'a str, Vec<&'a str>)>,
    tokens: Vec<&'a str>,
}

impl Candidate<'_> {
    /// Returns the hash that format 1 stores. Its bytes are those of a [`SeedLabel`].
    fn compute_hash(&self) -> u64 {
        let mut bytes = Vec::new();
        (&self.kinds, &self.tokens).write_bytes(&mut bytes);
        xxh3_64(&bytes)
    }

    fn count_names(&self) -> usize {
        self.tokens.len() + self.kinds.iter().map(|(_, weapons)| 1 + weapons.len()).sum::<usize>()
    }

    /// Puts the released kinds and token types first, in their released order.
    fn restore_released_order(&mut self) {
        let mut kinds = Vec::new();
        for (name, released_weapons) in RELEASED_KINDS {
            kinds.push(match self.kinds.iter().position(|kind| kind.0 == name) {
                Some(index) => self.kinds.remove(index),
                None => (name, released_weapons.to_vec()),
            });
        }
        self.kinds.splice(..0, kinds);
        self.tokens.retain(|name| !RELEASED_TOKENS.contains(name));
        self.tokens.splice(..0, RELEASED_TOKENS);
    }

    fn into_table(self) -> NameTable {
        let to_strings = |names: Vec<&str>| names.into_iter().map(str::to_owned).collect();
        let kinds = self.kinds.into_iter().map(|(name, weapons)| KindRecord {
            name: name.to_owned(),
            weapons: to_strings(weapons),
            size: None,
            team: None,
        });
        NameTable { kinds: kinds.collect(), tokens: to_strings(self.tokens) }
    }
}

/// A reversal of one change to a list of names.
#[derive(Clone, Copy)]
enum ListEdit {
    Truncate(usize),
    Remove(usize),
    Swap(usize, usize),
    Move(usize, usize),
}

impl ListEdit {
    /// Iterates over the edits of the elements from `start` to `end`, with removals first.
    fn iter_all(start: usize, end: usize) -> impl Iterator<Item = Self> {
        let removals = (start..end).flat_map(|index| [Self::Truncate(index), Self::Remove(index)]);
        let pairs = (start..end).flat_map(move |low| (low + 1..end).map(move |high| (low, high)));
        removals.chain(pairs.flat_map(|(low, high)| {
            let moves = [Self::Swap(low, high), Self::Move(low, high), Self::Move(high, low)];
            // For adjacent elements the three are the same.
            moves.into_iter().take(if high == low + 1 { 1 } else { 3 })
        }))
    }

    fn apply<T>(self, list: &mut Vec<T>) {
        match self {
            Self::Truncate(length) => list.truncate(length),
            Self::Remove(index) => drop(list.remove(index)),
            Self::Swap(first, second) => list.swap(first, second),
            Self::Move(from, to) => {
                let element = list.remove(from);
                list.insert(to, element);
            }
        }
    }
}

/// Breaks with the matching candidate, or with `None` at [`MAX_HASHED_NAMES`].
type SearchStep<'a> = ControlFlow<Option<Candidate<'a>>>;

struct Search<'a> {
    target_hash: u64,
    hashed_name_count: usize,
    visited_hashes: FxHashSet<u64>,
    queue: VecDeque<Candidate<'a>>,
}

impl<'a> Search<'a> {
    fn run(&mut self, current: &Candidate<'a>) -> SearchStep<'a> {
        self.visit(current, |_| {})?;
        self.visit(current, Candidate::restore_released_order)?;
        while let Some(parent) = self.queue.pop_front() {
            self.expand(&parent)?;
        }
        ControlFlow::Break(None)
    }

    /// Visits the candidates that differ from `parent` by one edit.
    fn expand(&mut self, parent: &Candidate<'a>) -> SearchStep<'a> {
        for edit in ListEdit::iter_all(0, parent.tokens.len()) {
            self.visit(parent, |names| edit.apply(&mut names.tokens))?;
        }
        for (index, (name, weapons)) in parent.kinds.iter().enumerate() {
            for edit in ListEdit::iter_all(0, weapons.len()) {
                self.visit(parent, |names| edit.apply(&mut names.kinds[index].1))?;
            }
            // A weapon that was added to one kind is also in the kinds that extend it.
            for weapon in weapons {
                self.visit(parent, |names| {
                    for (_, weapons) in &mut names.kinds {
                        weapons.retain(|other| other != weapon);
                    }
                })?;
            }
            // Likewise, a change to a built-in kind's weapons is also in the kinds that extend it.
            if let Some((_, released)) = RELEASED_KINDS.iter().find(|kind| kind.0 == *name) {
                self.visit(parent, |names| names.kinds[index].1 = released.to_vec())?;
                self.visit(parent, |names| {
                    for kind in names.kinds.iter_mut().filter(|kind| kind.1 == *weapons) {
                        kind.1 = released.to_vec();
                    }
                })?;
            }
        }
        let released_count = std::iter::zip(&parent.kinds, RELEASED_KINDS)
            .take_while(|(kind, released)| kind.0 == released.0)
            .count();
        for edit in ListEdit::iter_all(released_count, parent.kinds.len()) {
            self.visit(parent, |names| edit.apply(&mut names.kinds))?;
        }
        ControlFlow::Continue(())
    }

    fn visit(
        &mut self,
        parent: &Candidate<'a>,
        edit: impl FnOnce(&mut Candidate<'a>),
    ) -> SearchStep<'a> {
        let mut candidate = parent.clone();
        edit(&mut candidate);
        let hash = candidate.compute_hash();
        if hash == self.target_hash {
            return ControlFlow::Break(Some(candidate));
        }
        self.hashed_name_count += parent.count_names();
        if self.hashed_name_count > MAX_HASHED_NAMES {
            return ControlFlow::Break(None);
        }
        if self.visited_hashes.insert(hash) {
            self.queue.push_back(candidate);
        }
        ControlFlow::Continue(())
    }
}

/// Returns the names that have `target_hash`, if they are a few edits away from `current_names`.
pub(super) fn recover_names(target_hash: u64, current_names: &NameTable) -> Option<NameTable> {
    let kinds = current_names
        .kinds
        .iter()
        .map(|kind| (kind.name.as_str(), kind.weapons.iter().map(String::as_str).collect()));
    let tokens = current_names.tokens.iter().map(String::as_str);
    let current = Candidate { kinds: kinds.collect(), tokens: tokens.collect() };
    let mut search = Search {
        target_hash,
        hashed_name_count: 0,
        visited_hashes: FxHashSet::default(),
        queue: VecDeque::new(),
    };
    Some(search.run(&current).break_value()??.into_table())
}
