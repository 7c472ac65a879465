//! Navigation for flying bodies: A* over 8x8 blocks, and steering along the resulting path.

pub mod navigator;
mod search;
