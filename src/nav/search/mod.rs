//! Searches over a mover's states, which need no navigation graph.

pub mod input_search;
