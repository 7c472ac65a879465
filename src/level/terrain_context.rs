//! The input and output types that all terrain sources share: maps, images and imports.

use std::fmt::Display;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use toml::Spanned;

use super::error::{LoadResult, SpannedError, format_unknown_name};
use super::file_io::FileResolver;
use super::schema::{ActorTable, NameOrActor, SpannedString, TerrainTable};
use super::source_map::SourceMap;
use crate::base::{AtomRect, Point};
use crate::sim::Kinds;
use crate::terrain::{MaterialId, Materials, Terrain};

/// The material of opaque pixels and imported tiles that have no legend entry.
const DEFAULT_SOLID_MATERIAL: &str = "dirt";

/// A `[terrain]` table, with the definitions that its names refer to.
pub(super) struct TerrainContext<'a> {
    pub table: &'a Spanned<TerrainTable>,
    pub materials: Arc<Materials>,
    pub kinds: &'a Kinds,
    pub source_map: &'a SourceMap<'a>,
    pub seed: u64,
    pub resolver: FileResolver<'a>,
}

/// The result of loading a `[terrain]` table.
pub(super) struct LoadedTerrain {
    pub terrain: Terrain,
    /// In row-major order, which determines the actors' ids and default names.
    pub markers: Vec<SpawnMarker>,
    /// The images and imported files that were read or referenced.
    pub files: Vec<PathBuf>,
    pub warnings: Vec<SpannedError>,
}

/// An actor that a map, an image or an imported file places.
pub(super) struct SpawnMarker {
    pub actor: Rc<Spanned<ActorTable>>,
    /// The bounds of the grid cell that contains the marker, in atoms.
    pub cell: AtomRect,
}

/// The value that a map character, a pixel colour or an imported name resolves to.
pub(super) enum LegendEntry {
    Material(MaterialId),
    Actor(Rc<Spanned<ActorTable>>),
}

impl TerrainContext<'_> {
    /// Creates an error about the file that `relative_path` names. The message includes the path
    /// unless the file was opened directly, in which case `LevelError::file` already has it.
    pub fn create_read_error(
        &self,
        relative_path: &SpannedString,
        cause: impl Display,
    ) -> SpannedError {
        let path = self.source_map.resolve_path(relative_path);
        if self.source_map.iter_paths().any(|source_path| source_path == path) {
            SpannedError::new(relative_path, cause)
        } else {
            SpannedError::new(relative_path, format!("cannot read {}: {cause}", path.display()))
        }
    }

    /// Returns `None` if the level removed [`DEFAULT_SOLID_MATERIAL`].
    pub fn get_default_solid_entry(&self) -> Option<LegendEntry> {
        self.materials.id(DEFAULT_SOLID_MATERIAL).map(LegendEntry::Material)
    }

    /// Iterates over the names of all materials, followed by those of all kinds.
    pub fn iter_definition_names(&self) -> impl Iterator<Item = &str> {
        let material_names = self.materials.iter().map(|(_, name, _)| name);
        material_names.chain(self.kinds.iter().map(|(_, kind)| kind.name.as_str()))
    }

    pub fn resolve_legend_value(&self, value: &Spanned<NameOrActor>) -> LoadResult<LegendEntry> {
        match value.get_ref() {
            NameOrActor::Name(name) => self.resolve_name(name, value),
            NameOrActor::Actor(actor) => {
                Ok(LegendEntry::Actor(Rc::new(Spanned::new(value.span(), (**actor).clone()))))
            }
        }
    }

    /// Resolves the name of a material or, with lower precedence, a kind. Errors about the entry
    /// are reported at `location`.
    pub fn resolve_name<T>(&self, name: &str, location: &Spanned<T>) -> LoadResult<LegendEntry> {
        if let Some(material) = self.materials.id(name) {
            return Ok(LegendEntry::Material(material));
        }
        if self.kinds.id(name).is_none() {
            let cause = format_unknown_name("material or kind", name, self.iter_definition_names());
            return Err(SpannedError::new(location, cause));
        }
        let actor = ActorTable::from_kind(Spanned::new(location.span(), name.into()));
        Ok(LegendEntry::Actor(Rc::new(Spanned::new(location.span(), actor))))
    }
}

impl LoadedTerrain {
    pub fn new(terrain: Terrain, markers: Vec<SpawnMarker>) -> Self {
        Self { terrain, markers, files: Vec::new(), warnings: Vec::new() }
    }
}

impl SpawnMarker {
    /// Returns the midpoint of the cell's bottom edge.
    pub fn get_foot_position(&self) -> Point {
        Point::new(self.cell.centre().x, self.cell.bottom)
    }
}

impl LegendEntry {
    pub fn as_material(&self) -> Option<MaterialId> {
        match self {
            Self::Material(id) => Some(*id),
            Self::Actor(_) => None,
        }
    }
}
