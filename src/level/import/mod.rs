//! Imports terrain and actors from Tiled and LDtk files.
//!
//! [`importer`] runs the stages in order:
//!
//! 1. [`tmx`] or [`ldtk`] parses the file into an editor-independent [`map_document`], in which
//!    names, classes, properties and tags are [`labels`].
//! 2. [`layer_selection`] selects the layers that are terrain.
//! 3. [`object_resolver`] resolves each shape to a material or an actor, through [`name_mapping`].
//! 4. [`map_converter`] scales them to atoms, and draws the materials with the [`rasterizer`].

mod element_tree;
mod error;
mod file_reader;
mod importer;
mod labels;
mod layer_selection;
mod ldtk;
mod limits;
mod map_converter;
mod map_document;
mod name_mapping;
mod object_resolver;
mod rasterizer;
mod tile_data;
mod tmx;
mod tmx_geometry;

pub(super) use importer::import_terrain;
