//! The `[terrain]` table.

use indexmap::IndexMap;
use serde::Deserialize;
use toml::Spanned;

use super::actor::NameOrActor;
use super::spanned_string::SpannedString;
use crate::base::validation::deserialize_optional_i32;
use crate::base::{Atoms, Point};

/// Exactly one of `map`, `image`, `generate` and `import` must be set.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct TerrainTable {
    /// Atoms per map character, pixel or tile. For generated terrain, it scales the noise.
    #[serde(default, deserialize_with = "deserialize_optional_i32::<1, 1024, _>")]
    pub scale: Option<Atoms>,
    pub map: Option<SpannedString>,
    pub image: Option<SpannedString>,
    pub generate: Option<Spanned<GeneratorConfig>>,
    pub import: Option<SpannedString>,
    /// The level to import from an LDtk project.
    pub level: Option<SpannedString>,
    /// The layers or groups to import as terrain, in drawing order.
    pub layers: Option<Vec<SpannedString>>,
    #[serde(default)]
    pub legend: IndexMap<SpannedString, Spanned<NameOrActor>>,
}

/// The `terrain.generate` table.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct GeneratorConfig {
    pub style: TerrainStyle,
    /// The width and height, in atoms.
    pub size: Point,
    /// The number of features, such as platforms or pools, to place for each material name.
    #[serde(default, rename = "furnish")]
    pub feature_counts: IndexMap<String, u16>,
}

/// The overall shape of generated terrain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum TerrainStyle {
    /// Tunnels and chambers, enclosed by bedrock.
    Caves,
    /// A surface with cliffs and overhangs, open at the top.
    Hills,
    /// Floating islands, open at the top and the bottom.
    Islands,
}
