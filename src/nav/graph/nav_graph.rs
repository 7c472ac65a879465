//! The nodes and links for one mover, built on demand and repaired after terrain edits.

use std::collections::{BTreeMap, VecDeque};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::cost::{Cost, CostModel};
use super::link_builder::{LinkBuilder, LinkCandidate, find_walk_neighbor};
use super::link_sampling::SamplingTier;
use super::maneuver::LinkAction;
use super::node_id::NodeId;
use super::paged_vec::PagedVec;
use crate::base::{AtomRect, CowArc, Point};
use crate::body::{Gait, Mover};
use crate::terrain::{Space, atom_to_chunk, rect_to_chunks};

/// A graph with at most this many invalid nodes is never rebuilt.
const REBUILD_THRESHOLD_NODES: usize = 20_000;
/// The cost of storing one tier's links, in physics steps.
const LINK_STORAGE_STEPS: i64 = 4;

/// A jump, drop or climb that landed safely when simulated from rest.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct NavLink {
    /// The node at which the body comes to rest.
    pub to: NodeId,
    pub cost: Cost,
    /// The tier that found the link.
    pub tier: SamplingTier,
    #[serde(rename = "played")]
    pub action: LinkAction,
}

/// A foot position at which the collider was supported when the node was added.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct NavNode {
    pub position: Point,
    /// False if an edit has removed the ground or filled the position. The node is then *invalid*.
    pub is_supported: bool,
    /// The left and right neighbors, computed on first use.
    walk_neighbors: Option<[Option<NodeId>; 2]>,
    /// For each tier, whether its links are up to date.
    is_sampled: [bool; 3],
}

/// The data that determines whether an edit invalidates a node's links.
#[derive(Clone, Default, Serialize, Deserialize)]
struct NodeDependencies {
    /// For each tier, the bounds of the positions that its simulations read. Failed simulations are
    /// included, because an edit can create a link as well as remove one.
    bounds: [Option<AtomRect>; 3],
    is_queued_for_repair: bool,
}

/// The nodes in one terrain chunk.
#[derive(Clone, Serialize, Deserialize)]
struct NavTile {
    node_ids: Vec<NodeId>,
    /// The union of the dependency bounds of the nodes.
    dependency_bounds: AtomRect,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct NavGraph<M> {
    pub mover: M,
    pub gait: Gait,
    pub cost_model: CostModel,
    /// The number of edits, repairs and link removals that may have invalidated a path.
    pub invalidation_count: u32,
    /// Increases on each invalidation, and also when links are added.
    pub version: u32,
    // The per-node data is a structure of arrays, because searches are limited by memory latency.
    nodes: PagedVec<NavNode>,
    links: PagedVec<Vec<NavLink>>,
    incoming_links: PagedVec<SmallVec<[(NodeId, Cost); 2]>>,
    dependencies: PagedVec<NodeDependencies>,
    ids_by_position: CowArc<FxHashMap<Point, NodeId>>,
    /// The tiles, by chunk coordinates.
    tiles: BTreeMap<Point, CowArc<NavTile>>,
    repair_queue: VecDeque<NodeId>,
    invalid_node_count: usize,
}

impl<M: Mover> NavGraph<M> {
    pub fn new(mover: M) -> Self {
        let gait = mover.gait().clamp_to_limits();
        Self {
            mover,
            gait,
            cost_model: CostModel::from_gait(&gait),
            invalidation_count: 0,
            version: 0,
            nodes: PagedVec::default(),
            links: PagedVec::default(),
            incoming_links: PagedVec::default(),
            dependencies: PagedVec::default(),
            ids_by_position: CowArc::default(),
            tiles: BTreeMap::new(),
            repair_queue: VecDeque::new(),
            invalid_node_count: 0,
        }
    }

    #[inline]
    pub fn get_node(&self, id: NodeId) -> &NavNode {
        &self.nodes[id]
    }

    /// Returns the links that start at `from`.
    #[inline]
    pub fn get_links(&self, from: NodeId) -> &[NavLink] {
        &self.links[from]
    }

    /// Returns the start node and the cost of each link that ends at `to`.
    #[inline]
    pub fn get_incoming_links(&self, to: NodeId) -> &[(NodeId, Cost)] {
        &self.incoming_links[to]
    }

    /// Returns the valid nodes in the chunks that overlap `area`.
    pub fn iter_nodes_near(&self, area: AtomRect) -> impl Iterator<Item = NodeId> {
        let chunks = rect_to_chunks(area);
        let tiles = self.tiles.iter().filter(move |(chunk, _)| chunks.contains(**chunk));
        let node_ids = tiles.flat_map(|(_, tile)| &tile.node_ids).copied();
        node_ids.filter(|&id| self.get_node(id).is_supported)
    }

    #[inline]
    pub fn contains_node(&self, id: NodeId) -> bool {
        (id.0 as usize) < self.nodes.len()
    }

    pub fn find_node(&self, position: Point) -> Option<NodeId> {
        self.ids_by_position.get(&position).copied()
    }

    /// Returns the node at `position`, where the collider must be supported.
    pub fn get_or_insert_node(&mut self, position: Point) -> NodeId {
        if let Some(id) = self.find_node(position) {
            return id;
        }
        let id = self.nodes.push_default();
        let parallel_ids = [
            self.links.push_default(),
            self.incoming_links.push_default(),
            self.dependencies.push_default(),
        ];
        debug_assert_eq!(parallel_ids, [id; 3], "the per-node arrays must have equal lengths");
        let node = &mut self.nodes[id];
        node.position = position;
        node.is_supported = true;
        self.ids_by_position.insert(position, id);
        let walk_bounds = self.add_walk_margin(AtomRect::from_atom(position));
        self.extend_tile_bounds(position, walk_bounds).node_ids.push(id);
        id
    }

    /// Returns the nodes to the left and right of `id` to which the body can walk.
    #[inline]
    pub fn get_walk_neighbors(&mut self, id: NodeId, space: &Space) -> [Option<NodeId>; 2] {
        match self.get_node(id).walk_neighbors {
            Some(neighbors) => neighbors,
            None => self.compute_walk_neighbors(id, space),
        }
    }

    #[inline(never)]
    fn compute_walk_neighbors(&mut self, id: NodeId, space: &Space) -> [Option<NodeId>; 2] {
        let &NavNode { position, is_supported, .. } = self.get_node(id);
        let mut neighbors = [None; 2];
        if is_supported {
            for (neighbor, direction) in neighbors.iter_mut().zip([-1, 1]) {
                if let Some(position) = find_walk_neighbor(&self.gait, space, position, direction) {
                    *neighbor = Some(self.get_or_insert_node(position));
                }
            }
        }
        *self.nodes[id].walk_neighbors.insert(neighbors)
    }

    /// Returns whether the links of `tier` are up to date. An invalid node needs no sampling.
    pub fn is_sampled(&self, id: NodeId, tier: SamplingTier) -> bool {
        self.get_node(id).is_sampled[tier as usize] || !self.get_node(id).is_supported
    }

    /// Samples the links of the sparse or dense `tier`, unless they are up to date. Returns the
    /// steps spent.
    pub fn sample_links(&mut self, id: NodeId, tier: SamplingTier, space: &Space) -> i64 {
        debug_assert_ne!(tier, SamplingTier::InputSearch, "this tier needs a sliced search");
        if self.is_sampled(id, tier) {
            return 0;
        }
        let mover = self.mover.clone();
        let mut builder = LinkBuilder::new(&mover, self.gait, *space, self.get_node(id).position);
        if tier == SamplingTier::Sparse {
            builder.sample_sparse_tier()
        } else {
            builder.sample_dense_tier()
        }
        self.store_links(id, tier, builder, true)
    }

    /// Replaces the links of `tier` with the candidates of `builder`. `is_complete` states that the
    /// builder sampled the whole tier on the current terrain. Returns the steps spent, including
    /// those of the builder.
    pub fn store_links(
        &mut self,
        id: NodeId,
        tier: SamplingTier,
        mut builder: LinkBuilder<M>,
        is_complete: bool,
    ) -> i64 {
        let candidates = builder.take_undominated_candidates();
        let bounds = self.add_walk_margin(builder.simulator.dependency_bounds);
        self.extend_tile_bounds(self.get_node(id).position, bounds);
        self.set_links(id, tier, candidates);
        let is_sampled = &mut self.nodes[id].is_sampled[tier as usize];
        let stored_bounds = &mut self.dependencies[id].bounds[tier as usize];
        *stored_bounds = Some(match *stored_bounds {
            Some(old_bounds) if !is_complete && *is_sampled => old_bounds.union(bounds),
            _ => bounds,
        });
        *is_sampled |= is_complete;
        builder.simulator.step_count + LINK_STORAGE_STEPS
    }

    /// Removes the links of `from` that match `predicate`, and invalidates the paths that may use
    /// them. Followers call this for a link that their body failed to traverse.
    pub fn invalidate_links(&mut self, from: NodeId, predicate: impl Fn(&NavLink) -> bool) {
        self.remove_links(from, predicate);
        self.record_invalidation();
    }

    /// Updates the nodes near `changed_area`, and queues a repair for each node whose links depend
    /// on it.
    pub fn invalidate_region(&mut self, changed_area: AtomRect, space: &Space) {
        let walk_area = self.add_walk_margin(changed_area);
        let mut is_affected = false;
        let tiles =
            self.tiles.values().filter(|tile| tile.dependency_bounds.overlaps(changed_area));
        for tile in tiles {
            for &id in &tile.node_ids {
                let position = self.nodes[id].position;
                if walk_area.contains(position) {
                    let node = &mut self.nodes[id];
                    let is_supported = space.is_supported(position);
                    self.invalid_node_count = self.invalid_node_count
                        + usize::from(node.is_supported)
                        - usize::from(is_supported);
                    node.is_supported = is_supported;
                    node.walk_neighbors = None;
                    is_affected = true;
                }
                for (tier_index, bounds) in self.dependencies[id].bounds.into_iter().enumerate() {
                    if bounds.is_some_and(|bounds| bounds.overlaps(changed_area)) {
                        self.nodes[id].is_sampled[tier_index] = false;
                        is_affected = true;
                        let dependencies = &mut self.dependencies[id];
                        if !dependencies.is_queued_for_repair {
                            dependencies.is_queued_for_repair = true;
                            self.repair_queue.push_back(id);
                        }
                    }
                }
            }
        }
        if is_affected {
            self.record_invalidation();
        }
    }

    pub fn has_pending_repairs(&self) -> bool {
        !self.repair_queue.is_empty()
    }

    /// Returns whether so many nodes are invalid that the graph should be rebuilt.
    pub fn is_mostly_invalid(&self) -> bool {
        self.invalid_node_count > REBUILD_THRESHOLD_NODES
            && self.invalid_node_count > self.nodes.len() / 2
    }

    /// Repairs the next queued node. The sparse tier is sampled again, and the other tiers keep the
    /// links that still land. Returns the steps spent.
    pub fn repair_next_node(&mut self, space: &Space) -> i64 {
        let Some(id) = self.repair_queue.pop_front() else { return 0 };
        let mover = self.mover.clone();
        let old_version = self.version;
        self.dependencies[id].is_queued_for_repair = false;
        let mut step_count = 1 + self.sample_links(id, SamplingTier::Sparse, space);
        for tier in [SamplingTier::Sparse, SamplingTier::Dense, SamplingTier::InputSearch] {
            let node = self.get_node(id);
            if !node.is_supported {
                self.set_links(id, tier, Vec::new());
            } else if !node.is_sampled[tier as usize]
                && self.dependencies[id].bounds[tier as usize].is_some()
            {
                let mut builder = LinkBuilder::new(&mover, self.gait, *space, node.position);
                for link in self.links[id].iter().filter(|link| link.tier == tier) {
                    builder.sample_action(link.action.clone());
                }
                step_count += self.store_links(id, tier, builder, false);
            }
        }
        self.invalidation_count += u32::from(self.version != old_version);
        step_count
    }

    fn set_links(&mut self, from: NodeId, tier: SamplingTier, candidates: Vec<LinkCandidate>) {
        let create_link = |candidate: LinkCandidate| NavLink {
            to: self.get_or_insert_node(candidate.landing.rest_position),
            cost: candidate.cost,
            tier,
            action: candidate.action,
        };
        let new_links: Vec<_> = candidates.into_iter().map(create_link).collect();
        if self.links[from].iter().filter(|link| link.tier == tier).eq(&new_links) {
            return;
        }
        self.remove_links(from, |link| link.tier == tier);
        for link in &new_links {
            self.incoming_links[link.to].push((from, link.cost));
        }
        self.links[from].reserve_exact(new_links.len());
        self.links[from].extend(new_links);
        self.version += 1;
    }

    fn remove_links(&mut self, from: NodeId, predicate: impl Fn(&NavLink) -> bool) {
        for link in self.links[from].extract_if(.., |link| predicate(link)) {
            let incoming_links = &mut self.incoming_links[link.to];
            let index = incoming_links.iter().position(|incoming| *incoming == (from, link.cost));
            if let Some(index) = index {
                incoming_links.swap_remove(index);
            }
        }
    }

    fn record_invalidation(&mut self) {
        self.invalidation_count += 1;
        self.version += 1;
    }

    /// Grows `area` to include every position that a body inside it reads for its next ground move.
    pub fn add_walk_margin(&self, area: AtomRect) -> AtomRect {
        let column_count = self.gait.min_move_distance.max(self.gait.compute_run_distance(1) + 1);
        area.grown(column_count, column_count * self.gait.step_height + 2)
    }

    /// Adds `bounds` to the dependency bounds of the tile that contains `position`, and returns the
    /// tile.
    fn extend_tile_bounds(&mut self, position: Point, bounds: AtomRect) -> &mut NavTile {
        let tile: &mut NavTile = self
            .tiles
            .entry(atom_to_chunk(position))
            .or_insert_with(|| NavTile { node_ids: Vec::new(), dependency_bounds: bounds }.into());
        tile.dependency_bounds = tile.dependency_bounds.union(bounds);
        tile
    }
}
