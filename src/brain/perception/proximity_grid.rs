//! Finds an enemy's nearest allies, at a cost that does not grow with the density of enemies.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::base::save_format::{SaveError, validate_position};
use crate::base::{ActorId, AtomRect, Atoms, Point, Ticks};
use crate::brain::memory::target_estimate::TargetEstimate;

/// The maximum number of allies that one query returns, and that one cell stores.
pub(in crate::brain) const MAX_NEIGHBORS: usize = 4;
/// The width and height of a cell. It must be a power of two.
const CELL_SIZE: Atoms = 32;

/// The data that an enemy exposes to other enemies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct AllyInfo {
    /// The ally's id.
    pub actor: ActorId,
    /// The ally's foot position, in atoms.
    #[serde(rename = "at")]
    pub position: Point,
    /// The point to which line of sight is tested, in atoms.
    #[serde(rename = "head")]
    pub head_position: Point,
    /// The ally's estimate of its target's position, if it shares one.
    #[serde(rename = "news")]
    pub shared_estimate: Option<TargetEstimate>,
}

impl AllyInfo {
    /// Returns the tick on which `shared_estimate` was sensed, or 0 if there is none.
    pub(crate) fn estimate_tick(&self) -> Ticks {
        self.shared_estimate.map_or(Ticks(0), |estimate| estimate.sensed_at)
    }

    pub(crate) fn validate_saved(&self) -> Result<(), SaveError> {
        validate_position(self.position)?;
        validate_position(self.head_position)?;
        self.shared_estimate.iter().try_for_each(TargetEstimate::validate_saved)
    }
}

/// A spatial index of the enemies on one tick.
///
/// Each cell keeps only the [`MAX_NEIGHBORS`] enemies that have the newest estimates.
#[derive(Default)]
pub(crate) struct ProximityGrid {
    pub(super) all_allies: SortedAllyList,
    /// The subset of `all_allies` that has a shared estimate.
    pub(super) informed_allies: SortedAllyList,
    /// The enemies inserted since the last [`Self::finish_update`], by cell coordinates.
    pending_cells: FxHashMap<Point, SmallVec<[AllyInfo; MAX_NEIGHBORS]>>,
}

impl ProximityGrid {
    /// Returns the atoms of all cells that can affect a query within `range` of `position`.
    pub fn compute_query_bounds(range: Atoms, position: Point) -> AtomRect {
        let bounds = AtomRect::from_atom(position).grown(range, range);
        let to_cell_start = |coordinate: Atoms| coordinate & -CELL_SIZE;
        AtomRect {
            left: to_cell_start(bounds.left),
            top: to_cell_start(bounds.top),
            right: to_cell_start(bounds.right) + CELL_SIZE,
            bottom: to_cell_start(bounds.bottom) + CELL_SIZE,
        }
    }

    /// Adds an enemy for the next [`Self::finish_update`]. Insertion order does not affect queries.
    #[inline]
    pub fn insert(&mut self, ally: AllyInfo) {
        let cell = Point::new(
            ally.position.x.div_euclid(CELL_SIZE),
            ally.position.y.div_euclid(CELL_SIZE),
        );
        let cell_allies = self.pending_cells.entry(cell).or_default();
        insert_bounded(cell_allies, ally, |ally| (Reverse(ally.estimate_tick()), ally.actor));
    }

    /// Replaces the previous tick's enemies with those inserted since.
    pub fn finish_update(&mut self) {
        self.all_allies.rebuild(self.pending_cells.drain().flat_map(|(_, allies)| allies));
        let informed = self.all_allies.allies.iter().filter(|ally| ally.shared_estimate.is_some());
        self.informed_allies.rebuild(informed.copied());
    }
}

/// Allies sorted by column, so that a query can skip those that are too far to either side.
#[derive(Default)]
pub(super) struct SortedAllyList {
    allies: Vec<AllyInfo>,
    /// The maximum [`AllyInfo::estimate_tick`] in `allies`.
    latest_estimate_tick: Ticks,
}

/// One result of a nearest-allies query. The field order is the ranking order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Neighbor {
    lacks_new_estimate: bool,
    distance_squared: i64,
    actor: ActorId,
    /// The index into [`SortedAllyList::allies`].
    index: usize,
}

impl SortedAllyList {
    fn rebuild(&mut self, allies: impl Iterator<Item = AllyInfo>) {
        self.allies.clear();
        self.allies.extend(allies);
        self.allies.sort_unstable_by_key(|ally| (ally.position.x, ally.actor));
        self.latest_estimate_tick =
            self.allies.iter().map(AllyInfo::estimate_tick).max().unwrap_or_default();
    }

    /// Returns up to [`MAX_NEIGHBORS`] allies within `range` of `position`, other than
    /// `excluded_actor`. Allies with an estimate newer than `estimate_cutoff` come first; within
    /// each group the order is by distance and then by id.
    pub fn find_nearest(
        &self,
        excluded_actor: ActorId,
        position: Point,
        range: Atoms,
        estimate_cutoff: Ticks,
    ) -> impl Iterator<Item = &AllyInfo> {
        let has_any_new_estimate = self.latest_estimate_tick > estimate_cutoff;
        let split_index = self.allies.partition_point(|ally| ally.position.x < position.x);
        let mut left_indices = (0..split_index).rev();
        let mut right_indices = split_index..self.allies.len();
        let mut neighbors = SmallVec::new();
        let mut radius_squared = i64::from(range).pow(2);
        // Scan outward on both sides, until both pass the search radius horizontally.
        loop {
            let is_column_in_radius = |&index: &usize| {
                i64::from(self.allies[index].position.x - position.x).pow(2) <= radius_squared
            };
            let left_index = left_indices.next().filter(is_column_in_radius);
            let right_index = right_indices.next().filter(is_column_in_radius);
            if left_index.is_none() && right_index.is_none() {
                break;
            }
            for index in [left_index, right_index].into_iter().flatten() {
                let ally = &self.allies[index];
                let distance_squared = ally.position.distance_squared(position);
                if ally.actor != excluded_actor && distance_squared <= radius_squared {
                    let neighbor = Neighbor {
                        lacks_new_estimate: ally.estimate_tick() <= estimate_cutoff,
                        distance_squared,
                        actor: ally.actor,
                        index,
                    };
                    insert_bounded(&mut neighbors, neighbor, |neighbor| *neighbor);
                }
            }
            // Once the result is full, a more distant ally can replace its last entry only by
            // having a new estimate where that entry has none.
            if let Some(last) = neighbors.get(MAX_NEIGHBORS - 1)
                && !(last.lacks_new_estimate && has_any_new_estimate)
            {
                radius_squared = last.distance_squared;
            }
        }
        neighbors.into_iter().map(|neighbor| &self.allies[neighbor.index])
    }
}

/// Inserts `item` into `sorted_items`, keeping the [`MAX_NEIGHBORS`] items with the lowest keys.
#[inline]
fn insert_bounded<T, K: Ord>(
    sorted_items: &mut SmallVec<[T; MAX_NEIGHBORS]>,
    item: T,
    get_key: impl Fn(&T) -> K,
) {
    debug_assert!(sorted_items.len() <= MAX_NEIGHBORS);
    let key = get_key(&item);
    if sorted_items.len() == MAX_NEIGHBORS {
        if key > get_key(&sorted_items[MAX_NEIGHBORS - 1]) {
            return;
        }
        sorted_items.pop();
    }
    let index = sorted_items.partition_point(|other| get_key(other) < key);
    sorted_items.insert(index, item);
}
