//! Tests of `quarry2d::body`.

mod character_physics;
