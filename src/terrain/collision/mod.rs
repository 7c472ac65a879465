//! Collision between terrain and axis-aligned boxes.
//!
//! Each collider has a collision map: the terrain dilated by the collider's box. In that map the box
//! is a point, so an overlap test is one bit, a fall is a bit scan, and a box cast is a ray cast.

pub(super) mod collider;
pub(super) mod collision_map;
mod dilation;
pub(super) mod ground_step;
mod position_search;
pub(super) mod view;
