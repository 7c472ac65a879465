//! Navigation for digging bodies: A* with dig edges, and the inputs that dig each tunnel.

pub mod navigator;
pub mod params;
mod search;
