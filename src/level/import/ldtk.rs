//! Parses LDtk projects and levels into a [`MapDocument`]. The structs mirror the subset of LDtk's
//! JSON schema that affects terrain and actors.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use parry2d::glamx::Vec2;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::element_tree::format_scalar;
use super::error::{ImportResult, add_path_context, create_selection_error, format_name_list};
use super::file_reader::ImportFileReader;
use super::labels::{LabelSource, Labels};
use super::limits::{ImportBudget, check_limit, check_object_count};
use super::map_document::{LayerType, MapDocument, MapLayer, MapObject};
use crate::level::error::format_unknown_name;

/// The IntGrid value of an empty cell.
const EMPTY_CELL: u32 = 0;
/// Limits the enum tags of a tileset, each of which is searched for every distinct tile.
const MAX_TAG_COUNT: usize = 1000;

#[derive(Deserialize)]
struct LdtkProject {
    #[serde(rename = "defs")]
    definitions: LdtkDefinitions,
    #[serde(default)]
    levels: Vec<LdtkLevel>,
    #[serde(default)]
    worlds: Vec<LdtkWorld>,
}

#[derive(Deserialize)]
struct LdtkWorld {
    levels: Vec<LdtkLevel>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct LdtkDefinitions {
    layers: Vec<LdtkLayerDefinition>,
    entities: Vec<LdtkEntityDefinition>,
    tilesets: Vec<LdtkTilesetDefinition>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct LdtkLayerDefinition {
    identifier: String,
    #[serde(default, rename = "intGridValues")]
    values: Vec<LdtkValueDefinition>,
    #[serde(default, rename = "intGridValuesGroups")]
    value_groups: Vec<LdtkValueGroup>,
    /// Zero if the layer scrolls with the level.
    #[serde(default)]
    parallax_factor_x: f32,
    #[serde(default)]
    parallax_factor_y: f32,
    /// The point that a tile shares with its cell, as a fraction of the size of each.
    #[serde(default)]
    tile_pivot_x: f32,
    #[serde(default)]
    tile_pivot_y: f32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LdtkValueDefinition {
    identifier: Option<String>,
    /// Before LDtk 0.8, the value is the 1-based position in the list.
    value: Option<u32>,
    group_uid: Option<u32>,
}

#[derive(Deserialize)]
struct LdtkValueGroup {
    uid: u32,
    identifier: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LdtkTilesetDefinition {
    uid: u32,
    tile_grid_size: Option<f32>,
    #[serde(rename = "relPath")]
    image_path: Option<String>,
    #[serde(default)]
    enum_tags: Vec<LdtkEnumTag>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LdtkEnumTag {
    enum_value_id: String,
    tile_ids: BTreeSet<u32>,
}

#[derive(Deserialize)]
struct LdtkEntityDefinition {
    identifier: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LdtkLevel {
    identifier: String,
    #[serde(rename = "pxWid")]
    width: f32,
    #[serde(rename = "pxHei")]
    height: f32,
    /// The relative path of the file that holds the layers, if the project stores them separately.
    #[serde(rename = "externalRelPath")]
    external_path: Option<String>,
    #[serde(rename = "bgRelPath")]
    background_path: Option<String>,
    /// Ordered from front to back.
    layer_instances: Option<Vec<LdtkLayer>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LdtkLayer {
    #[serde(rename = "__identifier")]
    identifier: String,
    #[serde(rename = "__cWid")]
    column_count: u32,
    #[serde(rename = "__cHei")]
    row_count: u32,
    #[serde(rename = "__gridSize")]
    cell_size: f32,
    #[serde(default, rename = "__pxTotalOffsetX")]
    offset_x: f32,
    #[serde(default, rename = "__pxTotalOffsetY")]
    offset_y: f32,
    /// In row-major order. It is empty unless this is an IntGrid layer.
    #[serde(default, rename = "intGridCsv")]
    values: Vec<u32>,
    /// The non-empty cells of an IntGrid layer before LDtk 0.8.
    #[serde(rename = "intGrid")]
    legacy_cells: Option<Vec<LdtkLegacyCell>>,
    #[serde(rename = "__tilesetDefUid")]
    tileset_uid: Option<u32>,
    #[serde(default)]
    grid_tiles: Vec<LdtkTile>,
    #[serde(default)]
    entity_instances: Vec<LdtkEntity>,
}

#[derive(Deserialize)]
struct LdtkLegacyCell {
    #[serde(rename = "coordId")]
    index: u32,
    /// The IntGrid value, less 1.
    #[serde(rename = "v")]
    value: u16,
}

#[derive(Deserialize)]
struct LdtkTile {
    #[serde(rename = "px")]
    position: [f32; 2],
    #[serde(rename = "t")]
    id: u32,
}

#[derive(Deserialize)]
struct LdtkEntity {
    #[serde(rename = "__identifier")]
    identifier: String,
    /// The point that `position` locates, as a fraction of the entity's size.
    #[serde(rename = "__pivot")]
    pivot: [f32; 2],
    #[serde(rename = "px")]
    position: [f32; 2],
    /// Before LDtk 0.8, an entity has no size, so it is a point.
    #[serde(default)]
    width: f32,
    #[serde(default)]
    height: f32,
    #[serde(default, rename = "__tags")]
    tags: Vec<String>,
    #[serde(default, rename = "fieldInstances")]
    fields: Vec<LdtkField>,
}

#[derive(Deserialize)]
struct LdtkField {
    #[serde(rename = "__identifier")]
    identifier: String,
    #[serde(default, rename = "__type")]
    type_name: String,
    #[serde(rename = "__value")]
    value: Option<Box<RawValue>>,
}

/// Reads one level of the project `text`: the level called `level_name`, or else the only level, or
/// else the only level that contains a player.
pub(super) fn read_ldtk_project(
    path: &Path,
    text: &str,
    file_reader: &mut ImportFileReader,
    level_name: Option<&str>,
    is_player: impl Fn(&Labels) -> bool,
) -> ImportResult<MapDocument> {
    let (definitions, levels) = parse_project(path, text, file_reader)?;
    if levels.is_empty() {
        return Err("the project has no levels".into());
    }
    let level = match level_name {
        Some(name) => find_level_by_name(&levels, name)?,
        None => find_default_level(&levels, path, is_player)?,
    };
    let Some(relative_path) = &level.external_path else {
        return convert_level(level, &definitions);
    };
    let level_path = file_reader.add_reference(path, relative_path)?;
    let external_level = file_reader
        .read_text(&level_path)
        .and_then(|text| Ok(serde_json::from_str(&text)?))
        .map_err(|error| add_path_context(&level_path, error))?;
    convert_level(&external_level, &definitions)
}

/// Reads the separate level file `text`. Its definitions come from its project, if that exists:
/// LDtk stores the levels of `NAME.ldtk` or `NAME.json` in the directory `NAME`.
pub(super) fn read_ldtk_level(
    path: &Path,
    text: &str,
    file_reader: &mut ImportFileReader,
) -> ImportResult<MapDocument> {
    let level = serde_json::from_str(text)?;
    let mut directory = path.with_file_name(".").components().as_path().to_owned();
    // A path such as `Level_0.ldtkl` does not contain the name of its directory.
    if directory.file_name().is_none() {
        directory = directory.canonicalize().unwrap_or(directory);
    }
    for extension in ["ldtk", "json"] {
        let project_path = directory.with_added_extension(extension);
        let Ok(project_text) = file_reader.read_text(&project_path) else { continue };
        if extension == "json" && !project_text.contains(r#""defs""#) {
            continue;
        }
        let (definitions, _) = parse_project(&project_path, &project_text, file_reader)
            .map_err(|error| add_path_context(&project_path, error))?;
        return convert_level(&level, &definitions);
    }
    file_reader.warnings.push(format!(
        "cannot read the project {0}.ldtk or {0}.json, so values and tiles have no names or tags",
        directory.display()
    ));
    convert_level(&level, &LdtkDefinitions::default())
}

/// Returns the definitions and the levels of all worlds, and records the files that they reference.
fn parse_project(
    path: &Path,
    text: &str,
    file_reader: &mut ImportFileReader,
) -> ImportResult<(LdtkDefinitions, Vec<LdtkLevel>)> {
    let LdtkProject { definitions, mut levels, worlds } = serde_json::from_str(text)?;
    levels.extend(worlds.into_iter().flat_map(|world| world.levels));
    let tileset_images = definitions.tilesets.iter().map(|tileset| &tileset.image_path);
    let backgrounds = levels.iter().map(|level| &level.background_path);
    for reference in tileset_images.chain(backgrounds).flatten() {
        file_reader.add_reference(path, reference)?;
    }
    Ok((definitions, levels))
}

fn find_level_by_name<'a>(levels: &'a [LdtkLevel], name: &str) -> ImportResult<&'a LdtkLevel> {
    let matches: Vec<_> =
        levels.iter().filter(|level| level.identifier.eq_ignore_ascii_case(name)).collect();
    match matches[..] {
        [level] => Ok(level),
        [] => Err(format_unknown_name("level", name, iter_level_names(levels)).into()),
        _ => {
            Err(format!("`level` is ambiguous: {} levels are named `{name}`", matches.len()).into())
        }
    }
}

/// Returns the only level, or the only level with a player. `levels` must not be empty.
fn find_default_level<'a>(
    levels: &'a [LdtkLevel],
    path: &Path,
    is_player: impl Fn(&Labels) -> bool,
) -> ImportResult<&'a LdtkLevel> {
    if let [level] = levels {
        return Ok(level);
    }
    let has_player = |level: &LdtkLevel| {
        let layers = level.layer_instances.iter().flatten();
        layers
            .flat_map(|layer| &layer.entity_instances)
            .any(|entity| read_entity_labels(entity).is_ok_and(|labels| is_player(&labels)))
    };
    let levels_with_player: Vec<_> = levels.iter().filter(|level| has_player(level)).collect();
    if let [level] = levels_with_player[..] {
        return Ok(level);
    }
    Err(create_selection_error(
        path,
        &format!("a level from {}", format_name_list(iter_level_names(levels))),
        &format!("level = {:?}", levels[0].identifier),
    ))
}

fn iter_level_names(levels: &[LdtkLevel]) -> impl Iterator<Item = &str> {
    levels.iter().map(|level| level.identifier.as_str())
}

fn convert_level(level: &LdtkLevel, definitions: &LdtkDefinitions) -> ImportResult<MapDocument> {
    let mut defined_names: Vec<_> =
        definitions.entities.iter().filter_map(|entity| entity.identifier.clone()).collect();
    let mut definition_budget = ImportBudget::default();
    let mut value_labels = BTreeMap::new();
    for layer in &definitions.layers {
        definition_budget.count_layer()?;
        let group_names: BTreeMap<_, _> = layer
            .value_groups
            .iter()
            .map(|group| (group.uid, group.identifier.as_deref()))
            .collect();
        for (position, definition) in (1..).zip(&layer.values) {
            let value = definition.value.unwrap_or(position);
            let group_name = definition.group_uid.and_then(|uid| *group_names.get(&uid)?);
            let mut labels = Labels::default();
            labels.add_id(&layer.identifier, value)?;
            labels.add(LabelSource::Class, definition.identifier.as_deref().unwrap_or_default())?;
            labels.add(LabelSource::Class, group_name.unwrap_or_default())?;
            definition_budget.count_labels(&labels)?;
            defined_names.extend(labels.iter().map(|label| label.text.to_string()));
            value_labels.insert((layer.identifier.as_str(), value), labels);
            check_object_count(value_labels.len())?;
        }
    }
    for tileset in &definitions.tilesets {
        definition_budget.count_layer()?;
        check_limit("the number of a tileset's enum tags", tileset.enum_tags.len(), MAX_TAG_COUNT)?;
        defined_names.extend(tileset.enum_tags.iter().map(|tag| tag.enum_value_id.clone()));
    }

    let mut layers = Vec::new();
    let mut budget = ImportBudget::default();
    for layer in level.layer_instances.iter().flatten().rev() {
        budget.count_layer()?;
        let converted_layer = convert_layer(layer, definitions, &value_labels, &mut budget)
            .map_err(|error| format!("layer `{:.100}`: {error}", layer.identifier))?;
        layers.push(converted_layer);
    }
    let size = Vec2::new(level.width, level.height);
    Ok(MapDocument { origin: Vec2::ZERO, size, layers, defined_names })
}

/// `value_labels` has the labels of each defined IntGrid value, by layer identifier and value.
fn convert_layer(
    layer: &LdtkLayer,
    definitions: &LdtkDefinitions,
    value_labels: &BTreeMap<(&str, u32), Labels>,
    budget: &mut ImportBudget,
) -> ImportResult<MapLayer> {
    let name = layer.identifier.as_str();
    let default_definition = LdtkLayerDefinition::default();
    let definition = definitions.layers.iter().find(|definition| definition.identifier == name);
    let definition = definition.unwrap_or(&default_definition);
    let tileset =
        definitions.tilesets.iter().find(|tileset| Some(tileset.uid) == layer.tileset_uid);
    let cell_size = Vec2::splat(layer.cell_size);
    let layer_offset = Vec2::new(layer.offset_x, layer.offset_y);
    let mut objects = Vec::new();
    let mut add_object = |labels, size, instance_offsets| {
        let object = MapObject { instance_offsets, ..MapObject::from_box(labels, size) };
        budget.count_object(&object).map(|()| objects.push(object))
    };

    let offsets_by_value = group_cells_by_value(layer, layer_offset)?;
    let layer_type = if !offsets_by_value.is_empty() {
        LayerType::IntGrid
    } else if layer.entity_instances.is_empty() {
        LayerType::Tiles
    } else {
        LayerType::Objects
    };
    for (value, offsets) in offsets_by_value {
        let mut labels = Labels::default();
        match value_labels.get(&(name, value)) {
            Some(defined_labels) => labels = defined_labels.clone(),
            None => labels.add_id(name, value)?,
        }
        add_object(labels, cell_size, offsets)?;
    }

    let tile_size =
        tileset.and_then(|tileset| tileset.tile_grid_size).map_or(cell_size, Vec2::splat);
    let pivot = Vec2::new(definition.tile_pivot_x, definition.tile_pivot_y);
    let tile_offset = layer_offset + pivot * (cell_size - tile_size);
    let mut offsets_by_id: BTreeMap<u32, Vec<Vec2>> = BTreeMap::new();
    for tile in &layer.grid_tiles {
        offsets_by_id.entry(tile.id).or_default().push(tile_offset + Vec2::from(tile.position));
    }
    for (id, offsets) in offsets_by_id {
        let mut labels = Labels::default();
        labels.add_id(name, id)?;
        for tag in tileset.iter().flat_map(|tileset| &tileset.enum_tags) {
            if tag.tile_ids.contains(&id) {
                labels.add(LabelSource::Flag(true), &tag.enum_value_id)?;
            }
        }
        add_object(labels, tile_size, offsets)?;
    }

    for entity in &layer.entity_instances {
        let size = Vec2::new(entity.width, entity.height);
        let top_left = layer_offset + Vec2::from(entity.position) - Vec2::from(entity.pivot) * size;
        add_object(read_entity_labels(entity)?, size, vec![top_left])?;
    }

    let mut labels = Labels::default();
    labels.add(LabelSource::Name, name)?;
    Ok(MapLayer {
        name: name.into(),
        labels,
        tile_width: layer.cell_size,
        has_parallax: definition.parallax_factor_x != 0.0 || definition.parallax_factor_y != 0.0,
        layer_type,
        objects,
    })
}

/// Returns the top-left corners of the cells that have each IntGrid value.
fn group_cells_by_value(
    layer: &LdtkLayer,
    layer_offset: Vec2,
) -> ImportResult<BTreeMap<u32, Vec<Vec2>>> {
    let LdtkLayer { column_count, row_count, values, .. } = layer;
    let cell_count = u64::from(*column_count) * u64::from(*row_count);
    if !values.is_empty() && values.len() as u64 != cell_count {
        let cause = format!(
            "value count mismatch: expected {cell_count} ({column_count} x {row_count}), found {}",
            values.len()
        );
        return Err(cause.into());
    }
    let legacy_cells = match &layer.legacy_cells {
        Some(cells) if values.is_empty() => cells.as_slice(),
        _ => &[],
    };
    let cells = (0..)
        .zip(values.iter().copied())
        .chain(legacy_cells.iter().map(|cell| (cell.index, u32::from(cell.value) + 1)));
    let column_count = (*column_count).max(1);
    let mut offsets_by_value: BTreeMap<u32, Vec<Vec2>> = BTreeMap::new();
    for (index, value) in cells.filter(|&(_, value)| value != EMPTY_CELL) {
        let cell = Vec2::new((index % column_count) as f32, (index / column_count) as f32);
        offsets_by_value.entry(value).or_default().push(layer_offset + cell * layer.cell_size);
        check_object_count(offsets_by_value.len())?;
    }
    Ok(offsets_by_value)
}

fn read_entity_labels(entity: &LdtkEntity) -> ImportResult<Labels> {
    let mut labels = Labels::default();
    labels.add(LabelSource::Class, &entity.identifier)?;
    for field in &entity.fields {
        // The type of a list of enum values starts with `Array`.
        let is_enum =
            field.type_name.starts_with("LocalEnum") || field.type_name.starts_with("ExternEnum");
        if let Some(value) = &field.value {
            labels.add_property(&field.identifier, &format_scalar(value), is_enum)?;
        }
    }
    for tag in &entity.tags {
        labels.add(LabelSource::Class, tag)?;
    }
    Ok(labels)
}
