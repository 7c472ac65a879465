//! A copy-on-write paged array, indexed by node.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

use super::node_id::NodeId;
use crate::base::CowArc;

/// The number of elements in a page.
pub const PAGE_SIZE: usize = 128;

/// A page is four nested arrays, because serde supports arrays of at most 32 elements.
pub type NodePage<T> = [[T; PAGE_SIZE / 4]; 4];

/// One value for each node. Clones share unmodified pages, which keeps snapshots cheap.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct PagedVec<T> {
    pages: Vec<CowArc<NodePage<T>>>,
    len: usize,
}

impl<T: Clone + Default> PagedVec<T> {
    pub fn len(&self) -> usize {
        self.len
    }

    /// Appends a default value, and returns its index.
    pub fn push_default(&mut self) -> NodeId {
        if self.len.is_multiple_of(PAGE_SIZE) {
            self.pages.push(CowArc::default());
        }
        self.len += 1;
        NodeId(self.len as u32 - 1)
    }
}

impl<T> Index<NodeId> for PagedVec<T> {
    type Output = T;

    #[inline]
    fn index(&self, id: NodeId) -> &T {
        &self.pages[id.0 as usize / PAGE_SIZE].as_flattened()[id.0 as usize % PAGE_SIZE]
    }
}

impl<T: Clone> IndexMut<NodeId> for PagedVec<T> {
    #[inline]
    fn index_mut(&mut self, id: NodeId) -> &mut T {
        &mut self.pages[id.0 as usize / PAGE_SIZE].as_flattened_mut()[id.0 as usize % PAGE_SIZE]
    }
}
