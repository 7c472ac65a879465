//! Tests of `quarry2d::scenario`.

mod expectations;
