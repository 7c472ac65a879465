//! Tests of `quarry2d::level`.

mod editor_files;
mod imports;
mod level_files;
mod loaders;
mod long_arrays;
mod recordings;
