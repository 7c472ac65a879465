//! Read-only queries against atoms: ray casts, shape casts, flood fills and hazard damage.

pub(super) mod flood_fill;
mod hazard;
pub(super) mod ray_cast;
mod shape_cast;
