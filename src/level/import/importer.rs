//! Runs the stages of an import.

use std::collections::BTreeSet;
use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::error::{ImportResult, format_name_list};
use super::file_reader::ImportFileReader;
use super::labels::Labels;
use super::layer_selection::{
    ClassifiedLayer, classify_layers, infer_terrain_layers, select_layers_by_name,
};
use super::ldtk::{read_ldtk_level, read_ldtk_project};
use super::map_converter::{MAX_MARGIN_TILES, MapConverter, compute_default_scale};
use super::map_document::{LayerType, MapDocument};
use super::name_mapping::{NameMapping, check_legend_keys};
use super::object_resolver::ObjectResolver;
use super::tmx::read_tiled_map;
use crate::level::error::{LoadResult, SpannedError};
use crate::level::file_io::has_extension;
use crate::level::schema::SpannedString;
use crate::level::terrain_context::{LoadedTerrain, TerrainContext};

/// The top-level keys that distinguish the formats that share the extension `json`.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct JsonFormatKeys {
    defs: Option<IgnoredAny>,
    layer_instances: Option<IgnoredAny>,
    maps: Option<IgnoredAny>,
    patterns: Option<IgnoredAny>,
}

/// Imports the file that `terrain.import` names.
pub(crate) fn import_terrain(
    context: &TerrainContext,
    relative_path: &SpannedString,
) -> LoadResult<LoadedTerrain> {
    let table = context.table.get_ref();
    let path = context.source_map.resolve_path(relative_path);
    let to_spanned_error = |error| context.create_read_error(relative_path, error);

    let mapping = NameMapping::new(context, relative_path)?;
    let is_player = |labels: &Labels| {
        mapping.resolve_free_object(labels).is_some_and(|meaning| mapping.is_player(meaning))
    };
    let level_name = table.level.as_ref().map(|name| name.get_ref().as_str());
    let mut file_reader = ImportFileReader::new(context.resolver);
    let document =
        read_document(&path, &mut file_reader, level_name, is_player).map_err(to_spanned_error)?;
    check_legend_keys(&document, table.legend.keys())?;

    let layers = classify_layers(&document, &mapping);
    let terrain_layers = match &table.layers {
        Some(names) => select_layers_by_name(&layers, names)?,
        None => infer_terrain_layers(&layers, &mapping, &path).map_err(to_spanned_error)?,
    };
    let mut resolved = ObjectResolver::resolve_layers(&layers, &terrain_layers, &mapping, &path)
        .map_err(to_spanned_error)?;

    let tile_width = select_tile_width(&terrain_layers, &layers).map_err(to_spanned_error)?;
    let scale = table
        .scale
        .unwrap_or_else(|| compute_default_scale(&resolved.actors, context.kinds, tile_width));
    let converter = MapConverter { document: &document, tile_width, scale };
    let mut distant_layers = BTreeSet::new();
    let terrain = converter
        .build_terrain(&resolved.terrain, &context.materials, &mut distant_layers)
        .map_err(to_spanned_error)?;
    let markers = converter.place_actors(&resolved.actors).map_err(to_spanned_error)?;

    // An explicit `layers` key omits the other layers intentionally, so they get no warning.
    if table.layers.is_none() {
        resolved.ignored_objects.append(&mut resolved.ignored_layers);
    }
    let advice = "a level file's `legend` can map each to a kind, a material or air";
    let distance = format!("it is more than {MAX_MARGIN_TILES} tiles outside the map");
    let mut warnings = file_reader.warnings;
    for (action, names, detail) in [
        ("ignored", resolved.ignored_objects, advice),
        ("used dirt for", resolved.defaulted_names, advice),
        ("ignored a shape in", distant_layers, &distance),
    ] {
        if !names.is_empty() {
            warnings.push(format!("{action} {}; {detail}", format_name_list(names.into_iter())));
        }
    }
    let warnings = warnings.iter().map(|cause| SpannedError::new(relative_path, cause)).collect();
    Ok(LoadedTerrain { terrain, markers, files: file_reader.paths.into_iter().collect(), warnings })
}

/// Selects a parser by the file's extension or, for `.json`, which both editors write, by its keys.
fn read_document(
    path: &Path,
    file_reader: &mut ImportFileReader,
    level_name: Option<&str>,
    is_player: impl Fn(&Labels) -> bool,
) -> ImportResult<MapDocument> {
    let text = file_reader.read_text(path)?;
    let keys: JsonFormatKeys = serde_json::from_str(&text).unwrap_or_default();
    if has_extension(path, "world") || keys.maps.is_some() || keys.patterns.is_some() {
        Err("Tiled worlds are not supported; open one of the maps that this world lists".into())
    } else if has_extension(path, "ldtk") || keys.defs.is_some() {
        read_ldtk_project(path, &text, file_reader, level_name, is_player)
    } else if let Some(name) = level_name {
        Err(format!("`level` is \"{name}\", but the file is not an LDtk project").into())
    } else if has_extension(path, "ldtkl") || keys.layer_instances.is_some() {
        read_ldtk_level(path, &text, file_reader)
    } else {
        read_tiled_map(path, &text, file_reader)
    }
}

/// Returns the cell width of the terrain layer that has the largest area, with IntGrid layers
/// before tile layers. LDtk's layers may have different grids.
fn select_tile_width(
    terrain_layers: &[ClassifiedLayer],
    all_layers: &[ClassifiedLayer],
) -> ImportResult<f32> {
    let candidates = if terrain_layers.is_empty() { all_layers } else { terrain_layers };
    let layer = candidates
        .iter()
        .map(|entry| entry.layer)
        .max_by_key(|layer| (layer.layer_type == LayerType::IntGrid, layer.compute_area() as u64))
        .ok_or("the map has no layers")?;
    if layer.tile_width < 1.0 {
        return Err(format!("tile width {} is below the limit of 1 pixel", layer.tile_width).into());
    }
    Ok(layer.tile_width)
}
