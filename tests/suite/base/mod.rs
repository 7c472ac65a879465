//! Tests of `quarry2d::base`.

mod seeds;
