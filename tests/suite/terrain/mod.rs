//! Tests of `quarry2d::terrain`.

mod flood_fill;
mod terrain_features;
mod terrain_queries;
mod terrain_sync;
