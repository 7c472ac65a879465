//! Builds terrain and spawn markers from a `[terrain]` table.

use std::collections::BTreeMap;

use image::Rgba;

use super::png::{decode_png, format_missing_air_error};
use crate::base::{AtomRect, Atoms};
use crate::level::error::{LoadResult, SpannedError};
use crate::level::generator::generate_terrain;
#[cfg(feature = "import")]
use crate::level::import::import_terrain;
use crate::level::limits::check_actor_count;
use crate::level::schema::{SpannedString, TerrainTable};
use crate::level::terrain_context::{LegendEntry, LoadedTerrain, SpawnMarker, TerrainContext};
use crate::terrain::{Colour, MaterialId, Terrain, TerrainBoundsError};

/// The default of `terrain.scale` for maps, images and generated terrain.
const DEFAULT_SCALE: Atoms = 1;
/// A pixel with a lower alpha value is air.
const MIN_OPAQUE_ALPHA: u8 = 128;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum LegendKey {
    Character(char),
    Colour([u8; 3]),
}

type Legend = BTreeMap<LegendKey, LegendEntry>;

pub(super) fn load_terrain(context: &TerrainContext) -> LoadResult<LoadedTerrain> {
    let TerrainTable { map, image, generate, import, level, layers, scale, .. } =
        context.table.get_ref();
    if import.is_none() && (level.is_some() || layers.is_some()) {
        return Err(SpannedError::new(context.table, "`level` and `layers` require `import`"));
    }
    let scale = scale.unwrap_or(DEFAULT_SCALE);
    match (map, image, generate, import) {
        (Some(map), None, None, None) => load_map(context, map, scale),
        (None, Some(relative_path), None, None) => load_image(context, relative_path, scale),
        (None, None, Some(config), None) => {
            let terrain =
                generate_terrain(config.get_ref(), &context.materials, context.seed, scale)
                    .map_err(|error| SpannedError::new(config, error))?;
            Ok(LoadedTerrain::new(terrain, Vec::new()))
        }
        #[cfg(feature = "import")]
        (None, None, None, Some(relative_path)) => import_terrain(context, relative_path),
        #[cfg(not(feature = "import"))]
        (None, None, None, Some(relative_path)) => Err(context.create_read_error(
            relative_path,
            "Tiled and LDtk files require the `import` feature, which is disabled in this build",
        )),
        _ => Err(SpannedError::new(
            context.table,
            "[terrain] requires exactly one of `map`, `image`, `generate` and `import`",
        )),
    }
}

fn load_map(
    context: &TerrainContext,
    map: &SpannedString,
    scale: Atoms,
) -> LoadResult<LoadedTerrain> {
    let rows = split_map_rows(map.get_ref());
    let legend = build_legend(context, map)?;
    for &character in rows.iter().flatten() {
        if !legend.contains_key(&LegendKey::Character(character)) {
            return Err(create_unknown_character_error(context, map, &legend, character));
        }
    }
    let column_count = rows.iter().map(Vec::len).max().unwrap_or(0);
    expand_grid(context, map, column_count, rows.len(), scale, |column, row| {
        legend.get(&LegendKey::Character(*rows[row].get(column)?))
    })
}

/// Splits a map into rows, and removes its leading and trailing blank lines, its common indentation
/// and trailing whitespace.
fn split_map_rows(text: &str) -> Vec<Vec<char>> {
    let lines = text.trim_end().lines().map(str::trim_end).skip_while(|line| line.is_empty());
    let common_indent = lines
        .clone()
        .filter_map(|line| line.chars().position(|character| !character.is_whitespace()))
        .min()
        .unwrap_or(0);
    lines.map(|line| line.chars().skip(common_indent).collect()).collect()
}

/// Creates an error at the first occurrence of `character` in the source text of `map`.
fn create_unknown_character_error(
    context: &TerrainContext,
    map: &SpannedString,
    legend: &Legend,
    character: char,
) -> SpannedError {
    let valid_characters: Vec<_> = legend
        .keys()
        .filter_map(|key| match key {
            LegendKey::Character(' ') | LegendKey::Colour(_) => None,
            LegendKey::Character(valid) => Some(valid.to_string()),
        })
        .collect();
    let map_source = context.source_map.get_text(map.span());
    let offset = map.span().start + map_source.find(character).unwrap_or(0);
    let cause = format!(
        "unknown map character {character:?}; add it to `legend`, or use one of: {}",
        valid_characters.join(" ")
    );
    SpannedError { span: offset..offset, cause }
}

fn load_image(
    context: &TerrainContext,
    relative_path: &SpannedString,
    scale: Atoms,
) -> LoadResult<LoadedTerrain> {
    let path = context.source_map.resolve_path(relative_path);
    let bytes = (context.resolver)(&path)
        .map_err(|error| context.create_read_error(relative_path, error))?;
    let image = decode_png(&bytes, scale)
        .map_err(|error| context.create_read_error(relative_path, error))?;

    let legend = build_legend(context, relative_path)?;
    let air_entry = LegendEntry::Material(MaterialId::AIR);
    let find_entry = |pixel: &Rgba<u8>| {
        let [red, green, blue, alpha] = pixel.0;
        if alpha < MIN_OPAQUE_ALPHA {
            Some(&air_entry)
        } else {
            legend.get(&LegendKey::Colour([red, green, blue]))
        }
    };
    // An image that is solid everywhere is accepted only if the legend maps all of its colours.
    let has_passable_pixel = image
        .pixels()
        .filter_map(|pixel| find_entry(pixel)?.as_material())
        .any(|material| !context.materials.get(material).blocks_bodies);
    if !has_passable_pixel && image.pixels().any(|pixel| find_entry(pixel).is_none()) {
        let cause = format_missing_air_error(&image, relative_path.get_ref());
        return Err(context.create_read_error(relative_path, cause));
    }

    let solid_entry = context.get_default_solid_entry();
    let column_count = image.width() as usize;
    let row_count = image.height() as usize;
    let loaded =
        expand_grid(context, relative_path, column_count, row_count, scale, |column, row| {
            find_entry(image.get_pixel(column as u32, row as u32)).or(solid_entry.as_ref())
        })?;
    Ok(LoadedTerrain { files: vec![path], ..loaded })
}

/// Expands each cell of a grid to `scale` x `scale` atoms. `get_entry` takes a column and a row,
/// and returns `None` for air. Size errors are reported at `location`.
fn expand_grid<'legend>(
    context: &TerrainContext,
    location: &SpannedString,
    column_count: usize,
    row_count: usize,
    scale: Atoms,
    get_entry: impl Fn(usize, usize) -> Option<&'legend LegendEntry>,
) -> LoadResult<LoadedTerrain> {
    let width = column_count as i64 * i64::from(scale);
    let height = row_count as i64 * i64::from(scale);
    TerrainBoundsError::check_size(width, height)
        .map_err(|error| SpannedError::new(location, error))?;

    let mut cell_materials = vec![MaterialId::AIR; column_count * row_count];
    let mut markers = Vec::new();
    for row in 0..row_count {
        for column in 0..column_count {
            match get_entry(column, row) {
                Some(LegendEntry::Material(material)) => {
                    cell_materials[row * column_count + column] = *material;
                }
                Some(LegendEntry::Actor(actor)) => {
                    check_actor_count(markers.len() + 1)
                        .map_err(|cause| SpannedError::new(actor, cause))?;
                    let cell =
                        AtomRect::new(column as Atoms * scale, row as Atoms * scale, scale, scale);
                    markers.push(SpawnMarker { actor: actor.clone(), cell });
                }
                None => {}
            }
        }
    }

    let bounds = AtomRect::new(0, 0, width as Atoms, height as Atoms);
    let terrain = Terrain::from_fn(context.materials.clone(), bounds, |atom| {
        cell_materials[(atom.y / scale) as usize * column_count + (atom.x / scale) as usize]
    })
    .map_err(|error| SpannedError::new(location, error))?;
    Ok(LoadedTerrain::new(terrain, markers))
}

/// Combines, in increasing precedence, the symbols of materials, the symbols of kinds and
/// `terrain.legend`. Errors about actors that a kind's symbol places are reported at `location`.
fn build_legend(context: &TerrainContext, location: &SpannedString) -> LoadResult<Legend> {
    let mut legend = Legend::new();
    legend.insert(LegendKey::Character(' '), LegendEntry::Material(MaterialId::AIR));
    let material_symbols =
        context.materials.iter().map(|(_, name, material)| (material.symbol, name));
    let kind_symbols = context.kinds.iter().map(|(_, kind)| (kind.symbol, kind.name.as_str()));
    for (symbol, name) in material_symbols.chain(kind_symbols) {
        if let Some(symbol) = symbol {
            legend.insert(LegendKey::Character(symbol), context.resolve_name(name, location)?);
        }
    }
    for (key, value) in &context.table.get_ref().legend {
        legend.insert(parse_legend_key(key)?, context.resolve_legend_value(value)?);
    }
    Ok(legend)
}

fn parse_legend_key(key: &SpannedString) -> LoadResult<LegendKey> {
    if let Ok(character) = key.get_ref().parse() {
        return Ok(LegendKey::Character(character));
    }
    if let Ok(Colour(rgb)) = Colour::try_from(key.get_ref().clone()) {
        return Ok(LegendKey::Colour(rgb));
    }
    let cause = format!("legend key `{key}` must be one character or a \"#rrggbb\" colour");
    Err(SpannedError::new(key, cause))
}
