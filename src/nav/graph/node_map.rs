//! A sparse map from nodes to the values of one search.

use serde::{Deserialize, Serialize};

use super::node_id::NodeId;
use super::paged_vec::{NodePage, PAGE_SIZE};

/// One value for each node. Pages are allocated on first write, so a small search of a large graph
/// uses little memory.
#[derive(Clone, Serialize, Deserialize)]
pub struct NodeMap<T> {
    pages: Vec<Option<Box<NodePage<T>>>>,
    /// The value of every node that has not been written.
    default_value: T,
}

impl<T: Copy> NodeMap<T> {
    pub fn new(default_value: T) -> Self {
        Self { pages: Vec::new(), default_value }
    }

    #[inline]
    pub fn get(&self, id: NodeId) -> T {
        let page = self.pages.get(id.0 as usize / PAGE_SIZE).and_then(Option::as_ref);
        page.map_or(self.default_value, |page| page.as_flattened()[id.0 as usize % PAGE_SIZE])
    }

    /// Returns the value for `id`, and allocates its page if necessary.
    #[inline]
    pub fn get_mut(&mut self, id: NodeId) -> &mut T {
        let page_index = id.0 as usize / PAGE_SIZE;
        if self.pages.get(page_index).is_none_or(Option::is_none) {
            self.allocate_page(page_index);
        }
        let page = self.pages[page_index].as_mut().expect("the page at page_index is allocated");
        &mut page.as_flattened_mut()[id.0 as usize % PAGE_SIZE]
    }

    #[cold]
    fn allocate_page(&mut self, page_index: usize) {
        self.pages.resize(self.pages.len().max(page_index + 1), None);
        self.pages[page_index] = Some(Box::new([[self.default_value; PAGE_SIZE / 4]; 4]));
    }
}
