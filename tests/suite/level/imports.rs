//! Tests of the Tiled and LDtk importers.

#![cfg(feature = "import")]

use std::fs;
use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use quarry2d::base::{Facing, Point};
use quarry2d::level::{Level, LevelError};
use quarry2d::scenario::Run;
use serde_json::{Value, json};

/// Global id 1 is a full block, 2 is a slope in the tile's bottom-left half, and 3 is a ladder.
const TILESET: &str = r#"<tileset firstgid="1" name="set" tilewidth="16" tileheight="16" tilecount="4">
    <image source="set.png" width="64" height="16"/>
    <tile id="1"><objectgroup><object x="0" y="8"><polygon points="0,0 16,8 0,8"/></object></objectgroup></tile>
    <tile id="2" class="Ladder"/></tileset>"#;
/// The global tile ids of a 3 x 2 layer.
const SAMPLE_TILES: [u32; 6] = [0, 0, 1, 1, 3, 1];
/// The result of [`render_terrain`] for [`SAMPLE_TILES`] at `scale = 1`.
const SAMPLE_TERRAIN: &str = "..d dHd";

/// The relative path and the text of each file of an import. The first file is the one imported.
type FileList<'a> = [(&'a str, &'a str)];

/// Writes `files` to a temporary directory. With `terrain_keys`, the first file is imported through
/// a level file whose `[terrain]` table has those keys; otherwise it is opened directly.
pub fn import_files(files: &FileList, terrain_keys: Option<&str>) -> Result<Level, LevelError> {
    let directory = tempfile::tempdir().unwrap();
    for (relative_path, text) in files {
        let path = directory.path().join(relative_path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let (map_path, _) = files[0];
    match terrain_keys {
        Some(keys) => {
            let text = format!("[terrain]\nimport = '{map_path}'\n{keys}");
            Level::parse(directory.path().join("level.toml"), &text)
        }
        None => Level::open(directory.path().join(map_path)),
    }
}

/// Imports `files`, and returns the terrain as material symbols, with a space between rows.
pub fn render_terrain(files: &FileList, terrain_keys: &str) -> String {
    let level = import_files(files, Some(terrain_keys)).unwrap_or_else(|error| panic!("{error}"));
    let terrain = level.setup.terrain;
    let bounds = terrain.bounds();
    let get_symbol = |x, y| terrain.materials().get(terrain.material_at(Point::new(x, y))).symbol;
    let rows: Vec<String> = (0..bounds.bottom)
        .map(|y| (0..bounds.right).filter_map(|x| get_symbol(x, y)).collect())
        .collect();
    rows.join(" ")
}

/// Asserts that the import fails with a message that contains `expected_text`, and returns it.
#[track_caller]
pub fn assert_import_error(
    files: &FileList,
    terrain_keys: Option<&str>,
    expected_text: &str,
) -> String {
    let Err(error) = import_files(files, terrain_keys) else {
        panic!("expected an error containing {expected_text:?}, but the import succeeded");
    };
    let message = error.to_string();
    assert!(message.contains(expected_text), "expected {expected_text:?} in: {message}");
    message
}

pub fn list_actor_positions(level: &Level) -> Vec<(&str, Point)> {
    level.setup.cast.iter().map(|spawn| (&*spawn.name, spawn.at)).collect()
}

/// Returns a TMX map of 16-pixel tiles that embeds [`TILESET`].
pub fn create_tmx_map(width: u32, height: u32, layers: &str) -> String {
    format!(
        r#"<?xml version="1.0"?><map version="1.10" orientation="orthogonal" width="{width}"
        height="{height}" tilewidth="16" tileheight="16" infinite="0">{TILESET}{layers}</map>"#
    )
}

pub fn create_tile_layer(name: &str, width: usize, tiles: &[u32]) -> String {
    let height = tiles.len() / width;
    let csv = tiles.iter().map(u32::to_string).collect::<Vec<_>>().join(",");
    let data = format!(r#"<data encoding="csv">{csv}</data>"#);
    format!(r#"<layer name="{name}" width="{width}" height="{height}">{data}</layer>"#)
}

pub fn create_object_layer(name: &str, objects: &str) -> String {
    format!(r#"<objectgroup name="{name}">{objects}</objectgroup>"#)
}

fn create_sample_map() -> String {
    create_tmx_map(3, 2, &create_tile_layer("a", 3, &SAMPLE_TILES))
}

/// Returns a 3 x 1 map in which layer N has one tile in column N. The third layer is in the group
/// `G`, whose offset moves its tile there.
pub fn create_three_layer_map(names: [&str; 3]) -> String {
    let first = create_tile_layer(names[0], 3, &[1, 0, 0]);
    let second = create_tile_layer(names[1], 3, &[0, 1, 0]);
    let third = create_tile_layer(names[2], 3, &[1, 0, 0]);
    create_tmx_map(3, 1, &format!("{first}{second}<group name='G' offsetx='32'>{third}</group>"))
}

/// Returns a map with a gap, a slope, a one-way platform, a player that is three tiles tall, and an
/// object called `Slime` that matches no kind.
pub fn create_obstacle_map() -> String {
    let collision_objects =
        "<object y='176' width='200' height='16'/><object x='280' y='176' width='360' height='16'/>
        <object x='400' y='176'><polygon points='0,0 64,-48 240,-48 240,0'/></object>
        <object type='platform' x='540' y='64'><polyline points='0,0 100,0'/></object>";
    let actor_objects = "<object name='mainPlayer' x='8' y='128' width='16' height='48'/>
        <object name='Slime' x='100' y='176'><point/></object>";
    let layers = create_object_layer("Actors", actor_objects)
        + &create_object_layer("Collision", collision_objects);
    create_tmx_map(40, 12, &layers)
}

fn encode_base64_tiles(tiles: &[u32], compression: &str) -> String {
    let bytes: Vec<_> = tiles.iter().flat_map(|tile| tile.to_le_bytes()).collect();
    let mut output = Vec::new();
    match compression {
        "zlib" => ZlibEncoder::new(&mut output, Compression::fast()).write_all(&bytes).unwrap(),
        "gzip" => GzEncoder::new(&mut output, Compression::fast()).write_all(&bytes).unwrap(),
        "zstd" => zstd::stream::copy_encode(&*bytes, &mut output, 0).unwrap(),
        _ => output = bytes,
    }
    BASE64_STANDARD.encode(output)
}

/// Returns a 3 x 2 map in Tiled's JSON format, with a tileset equivalent to [`TILESET`].
pub fn create_json_map(layers: Value) -> Value {
    let polygon = json!([{ "x": 0, "y": 0 }, { "x": 16, "y": 8 }, { "x": 0, "y": 8 }]);
    let slope = json!({ "x": 0, "y": 8, "polygon": polygon });
    let tiles =
        json!([{ "id": 1, "objectgroup": { "objects": [slope] } }, { "id": 2, "type": "Ladder" }]);
    let tileset =
        json!({ "firstgid": 1, "name": "set", "tilewidth": 16, "tileheight": 16, "tiles": tiles });
    json!({
        "orientation": "orthogonal", "width": 3, "height": 2, "tilewidth": 16, "tileheight": 16,
        "tilesets": [tileset],
        "layers": layers,
    })
}

/// Returns a 3 x 2 LDtk level with the IntGrid `values`, and with the entities in its first cell.
pub fn create_ldtk_level(name: &str, values: [u32; 6], entity_names: &[&str]) -> Value {
    let create_entity = |entity_name: &str| {
        json!({
            "__identifier": entity_name, "__pivot": [0.5, 1], "px": [8, 16],
            "width": 16, "height": 16,
        })
    };
    let create_layer = |layer_name: &str, values: &[u32], entities: Vec<Value>| {
        json!({
            "__identifier": layer_name, "__cWid": 3, "__cHei": 2, "__gridSize": 16,
            "intGridCsv": values, "entityInstances": entities,
        })
    };
    let entities = entity_names.iter().copied().map(create_entity).collect();
    let layers =
        [create_layer("Things", &[], entities), create_layer("Walls", &values, Vec::new())];
    json!({ "identifier": name, "pxWid": 48, "pxHei": 32, "layerInstances": layers })
}

/// Returns an LDtk project that names the IntGrid values 1 to 3.
pub fn create_ldtk_project(levels: &[Value]) -> String {
    let values = json!([
        { "value": 1, "identifier": "Stone" },
        { "value": 2, "identifier": "ladder" },
        { "value": 3, "identifier": "water" },
    ]);
    let layers = json!([{ "identifier": "Walls", "intGridValues": values }]);
    json!({ "defs": { "layers": layers }, "levels": levels }).to_string()
}

#[test]
fn decodes_every_tile_encoding_to_same_terrain() {
    let tile_elements = SAMPLE_TILES
        .map(|gid| if gid == 0 { "<tile/>".into() } else { format!("<tile gid='{gid}'/>") });
    let mut xml_data = vec![
        format!("<data>{}</data>", tile_elements.concat()),
        "<data encoding='csv'>\n0,0,1,\n1,3,1\n</data>".into(),
    ];
    let mut json_layers = vec![json!({ "data": SAMPLE_TILES })];
    for compression in ["", "zlib", "gzip", "zstd"] {
        let text = encode_base64_tiles(&SAMPLE_TILES, compression);
        xml_data.push(format!(
            "<data encoding='base64' compression='{compression}'>\n {text}\n</data>"
        ));
        json_layers.push(json!({ "data": text, "encoding": "base64", "compression": compression }));
    }

    let mut maps = Vec::new();
    for data in xml_data {
        let layer = format!("<layer width='3' height='2'>{data}</layer>");
        maps.push(("a.tmx", create_tmx_map(3, 2, &layer)));
    }
    for mut layer in json_layers {
        layer["type"] = json!("tilelayer");
        layer["width"] = json!(3);
        layer["height"] = json!(2.0);
        maps.push(("a.json", create_json_map(json!([layer])).to_string()));
    }
    for (path, text) in maps {
        assert_eq!(render_terrain(&[(path, &text)], "scale = 1"), SAMPLE_TERRAIN, "{text}");
        let windows_text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert_eq!(render_terrain(&[(path, &windows_text)], "scale = 1"), SAMPLE_TERRAIN, "{text}");
    }
}

#[test]
fn loads_external_tileset_in_each_format() {
    let reference = "<tileset firstgid='1' source='art/set'></tileset>";
    let map = create_sample_map().replace(TILESET, reference);
    let json_tileset = create_json_map(json!([]))["tilesets"][0].to_string();
    let legacy_json_tileset =
        r#"{ "tilewidth": 16, "tileheight": 16, "tiles": { "2": { "type": "ladder" } } }"#;
    for tileset in [TILESET, &json_tileset, legacy_json_tileset] {
        let files = [("a.tmx", &*map), ("art/set", tileset)];
        assert_eq!(render_terrain(&files, "scale = 1"), SAMPLE_TERRAIN);
    }
}

#[test]
fn accepts_doctype_without_entity_declarations() {
    let add_doctype =
        |doctype: &str| create_sample_map().replace("<map ", &format!("{doctype}<map "));
    let map = add_doctype("<!DOCTYPE map SYSTEM 'map.dtd'>");
    assert_eq!(render_terrain(&[("a.tmx", &map)], "scale = 1"), SAMPLE_TERRAIN);
    let map = add_doctype("<!DOCTYPE map [<!ENTITY name 'value'>]>");
    assert_import_error(&[("a.tmx", &map)], None, "invalid XML");
}

#[test]
fn preserves_xml_special_characters_in_names() {
    let map = create_tmx_map(1, 1, &create_tile_layer("&lt;&quot;a&quot;&gt; &amp; b", 1, &[1]));
    let terrain_keys = "scale = 1\nlegend = { '<\"a\"> & b' = 'sand' }";
    assert_eq!(render_terrain(&[("a.tmx", &map)], terrain_keys), "s");
}

#[test]
fn crops_infinite_map_to_its_content() {
    let mut xml_chunks = String::new();
    let mut json_chunks = Vec::new();
    for (x, y, tiles) in [(-17, -1, [0, 1]), (-14, 0, [3, 0])] {
        let text = encode_base64_tiles(&tiles, "zlib");
        xml_chunks += &format!("<chunk x='{x}' y='{y}' width='2' height='1'>{text}</chunk>");
        json_chunks.push(json!({ "x": x, "y": y, "width": 2, "height": 1, "data": tiles }));
    }
    let xml_data = format!("<data encoding='base64' compression='zlib'>{xml_chunks}</data>");
    let xml_map = create_tmx_map(9, 9, &format!("<layer width='9' height='9'>{xml_data}</layer>"))
        .replace(r#"infinite="0""#, r#"infinite="1""#);
    let json_layer = json!({ "type": "tilelayer", "width": 9, "height": 9, "chunks": json_chunks });
    let mut json_map = create_json_map(json!([json_layer]));
    json_map["infinite"] = json!(true);

    assert_eq!(render_terrain(&[("a.tmx", &xml_map)], "scale = 1"), "d.. ..H");
    assert_eq!(render_terrain(&[("a.tmj", &json_map.to_string())], "scale = 1"), "d.. ..H");
}

#[test]
fn applies_flip_flags_to_tile_collision_shape() {
    const SLOPE_GID: u32 = 2;
    const FLIP_HORIZONTAL: u32 = 1 << 31;
    const FLIP_VERTICAL: u32 = 1 << 30;
    const FLIP_DIAGONAL: u32 = 1 << 29;

    for (flags, expected) in [
        (0, ".... .... d... ddd."),
        (FLIP_HORIZONTAL, ".... .... ...d .ddd"),
        (FLIP_VERTICAL, "ddd. d... .... ...."),
        (FLIP_DIAGONAL, "..dd ...d ...d ...."),
        // This combination is a clockwise rotation by 90 degrees.
        (FLIP_DIAGONAL | FLIP_HORIZONTAL, "dd.. d... d... ...."),
    ] {
        let map = create_tmx_map(1, 1, &create_tile_layer("a", 1, &[SLOPE_GID | flags]));
        assert_eq!(render_terrain(&[("a.tmx", &map)], "scale = 4"), expected);
    }
}

#[test]
fn rasterizes_each_collision_object_shape() {
    let one_way_object = "<object width='8' height='4'>
        <properties><property name='oneWay' type='bool' value='true'/></properties></object>";
    let template = "<template><object type='rock' width='8' height='4'/></template>";
    for (object, expected) in [
        ("<object x='4' y='8' width='8' height='8'/>", ".... .... .dd. .dd."),
        ("<object x='16'><polygon points='0,-1 0,16 -17,16'/></object>", "...d ..dd .ddd dddd"),
        ("<object width='16' height='16'><ellipse/></object>", ".dd. dddd dddd .dd."),
        ("<object x='4' width='12' height='4' rotation='90'/>", "d... d... d... ...."),
        ("<object gid='2147483650' y='16' width='16' height='16'/>", ".... .... ...d .ddd"),
        ("<object x='8'><polyline points='0,0 0,8'/></object>", ".dd. .dd. .... ...."),
        (
            "<object type='platform' y='4'><polyline points='0,0 12,0'/></object>",
            ".... ===. ===. ....",
        ),
        (one_way_object, "==.. .... .... ...."),
        ("<object template='parts/block.tx' x='8'/>", "..## .... .... ...."),
    ] {
        let layers = create_tile_layer("Art", 1, &[1]) + &create_object_layer("Collisions", object);
        let map = create_tmx_map(1, 1, &layers);
        let files = [("a.tmx", &*map), ("parts/block.tx", template)];
        assert_eq!(render_terrain(&files, "scale = 4"), expected, "{object}");
    }
}

#[test]
fn selects_terrain_layers_by_name() {
    let ambiguous_names = ["Sky", "R&amp;D", "Trees"];
    for (layer_names, terrain_keys, expected) in [
        (["Background", "Ground Layer", "Trees"], "", ".d."),
        (["Ground", "Ladders", "collision"], "", ".Hd"),
        (["Rocks", "Platforms", "Collision"], "", ".=d"),
        (["Ground", "Bricks", "Platforms"], "", "d#="),
        (["Tile Layer 1", "Ladders", "Vines"], "legend.Vines = 'ladder'", "dHH"),
        (ambiguous_names, "layers = ['sky', 'G']", "d.d"),
        (ambiguous_names, "legend = { 'r&d' = 'rock', Trees = 'ladder' }", ".#H"),
        (ambiguous_names, "layers = ['Sky']\nlegend = { 'set:0' = 'sand' }", "s.."),
    ] {
        let map = create_three_layer_map(layer_names);
        let actual = render_terrain(&[("a.tmx", &map)], &format!("scale = 1\n{terrain_keys}"));
        assert_eq!(actual, expected, "{layer_names:?} {terrain_keys}");
    }
}

#[test]
fn treats_only_layer_as_solid_regardless_of_name() {
    let map = create_tmx_map(1, 1, &create_tile_layer("Platforms", 1, &[1]));
    assert_eq!(render_terrain(&[("a.tmx", &map)], "scale = 1"), "d");
}

#[test]
fn lists_layers_when_selection_is_ambiguous_or_misspelled() {
    let map = create_three_layer_map(["Sky", "R&amp;D", "Trees"]);
    let files = [("a.tmx", &*map)];
    assert_import_error(&files, None, "select the solid layers from `Sky`, `R&D`, `Trees`");
    assert_import_error(&files, Some("layers = ['Tres']"), "did you mean `Trees`?");
    assert_import_error(&files, Some("legend = { Skye = 'rock' }"), "did you mean `Sky`?");

    for layer_names in [["Clouds", "Trees", "Ladders"], ["Background", "Lava", "Ladders"]] {
        let map = create_three_layer_map(layer_names);
        assert_import_error(&[("a.tmx", &map)], None, "select the solid layers");
    }
}

#[test]
fn warns_about_ignored_layer_with_tile_in_legend() {
    let map = create_three_layer_map(["Ground", "Traps", "Trees"]).replace(">0,1,0<", ">0,4,0<");
    let level = import_files(&[("a.tmx", &map)], Some("legend = { 3 = 'lava' }")).unwrap();
    assert!(level.warnings[0].cause.starts_with("ignored `Traps`, `Trees`;"));
}

#[test]
fn scales_directly_opened_map_to_player_and_adds_enemies() {
    let level = import_files(&[("a.tmx", &create_obstacle_map())], None).unwrap();
    assert_eq!(level.setup.terrain.bounds().right, 160);
    assert_eq!(list_actor_positions(&level)[0], ("player1", Point::new(4, 44)));
    assert!(level.setup.cast.len() > 1);
    assert!(level.warnings[0].cause.starts_with("ignored `Slime`;"));
}

#[test]
fn spawns_legend_actor_that_crosses_imported_map() {
    let keys = "scale = 4
        legend.slime = { kind = 'hound', facing = 'left', goal = [150, 16] }
        legend.mainPlayer = 'air'
        [[expect]]
        actor = 'hound1'
        finally = { inside = [148, 16, 5, 1] }";
    let level = import_files(&[("a.tmx", &create_obstacle_map())], Some(keys)).unwrap();
    assert_eq!(list_actor_positions(&level), [("hound1", Point::new(25, 44))]);
    assert_eq!(level.setup.cast[0].facing, Facing::Left);
    assert_eq!(level.warnings, []);
    assert_eq!(Run::new(&level).finish(), []);
}

#[test]
fn resolves_ldtk_values_by_identifier_or_legend() {
    let create_project = |values| create_ldtk_project(&[create_ldtk_level("Only", values, &[])]);

    let named_values = create_project([0, 0, 2, 1, 1, 1]);
    assert_eq!(render_terrain(&[("a.ldtk", &named_values)], "scale = 1"), "..H ###");

    let one_unnamed_value = create_project([0, 0, 0, 4, 4, 4]);
    assert_eq!(render_terrain(&[("a.json", &one_unnamed_value)], "scale = 1"), "... ddd");

    let unknown_values = create_project([0, 3, 2, 1, 1, 4]);
    let files = [("a.ldtk", &*unknown_values)];
    let keys = "scale = 1\nlegend = { Water = 'air', 4 = 'lava', 'walls:1' = 'sand' }";
    assert_eq!(render_terrain(&files, keys), "..H ss~");
    assert_import_error(&files, None, "for `water`, `4` in `Walls`");
}

#[test]
fn selects_ldtk_level_by_name_or_by_player() {
    let project = create_ldtk_project(&[
        create_ldtk_level("Cellar", [1; 6], &[]),
        create_ldtk_level("Hall", [0, 0, 0, 1, 1, 1], &["Player"]),
    ]);
    let files = [("a.ldtk", &*project)];
    let level = import_files(&files, Some("")).unwrap();
    assert_eq!(list_actor_positions(&level), [("player1", Point::new(4, 8))]);
    assert_eq!(render_terrain(&files, "scale = 1\nlevel = 'cellar'"), "### ###");
}

#[test]
fn loads_ldtk_level_from_external_file() {
    let create_reference = |name: &str| {
        let path = format!("a/{name}.ldtkl");
        json!({ "identifier": name, "pxWid": 48, "pxHei": 32, "externalRelPath": path })
    };
    let project = create_ldtk_project(&[create_reference("Cellar"), create_reference("Hall")]);
    let cellar = create_ldtk_level("Cellar", [1; 6], &[]).to_string();
    let project_file = ("a.ldtk", &*project);
    let level_file = ("a/Cellar.ldtkl", &*cellar);

    let files = [project_file, level_file];
    assert_import_error(&files, None, "select a level from `Cellar`, `Hall`");
    assert_import_error(&files, Some("level = 'Hal'"), "did you mean `Hall`?");
    assert_import_error(&files, Some("level = 'Hall'"), "Hall.ldtkl");
    assert_eq!(render_terrain(&files, "scale = 1\nlevel = 'Cellar'"), "### ###");
    // A level file that is imported directly gets the names of its values from its project.
    assert_eq!(render_terrain(&[level_file, project_file], "scale = 1"), "### ###");
}

#[test]
fn rejects_invalid_or_oversized_map_with_file_name() {
    let valid_map = create_sample_map();
    let oversized_data_layer = format!(
        "<layer width='1' height='1'><data encoding='base64' compression='zstd'>{}</data></layer>",
        encode_base64_tiles(&vec![1; 1 << 20], "zstd")
    );
    let nested_groups = "<group>".repeat(99) + &"</group>".repeat(99);
    let large_objects = "<object width='32768' height='32768'/>".repeat(4000);
    let create_object_map = |object: &str| create_tmx_map(1, 1, &create_object_layer("a", object));
    let recursive_template = "<template><object template='loop.tx'/></template>";
    for (text, expected_cause) in [
        (TILESET.into(), "expected a Tiled map, but the root element is `tileset`"),
        ("{}".into(), "neither a Tiled map nor an LDtk project"),
        (valid_map.replace("</layer>", "</lair>"), "expected 'layer' tag, not 'lair' at 5:"),
        (valid_map.replace("orthogonal", "isometric"), "only orthogonal"),
        (
            valid_map.replace("3,1<", "3<"),
            "layer `a`: tile count mismatch: expected 6 (width x height), decoded 5",
        ),
        (valid_map.replace(TILESET, "<tileset firstgid='1' source='missing.tsx'/>"), "missing.tsx"),
        (
            valid_map.replace(r#""a" width="3""#, r#""a" width="9999999""#),
            "cells in all layers is 19999998, which exceeds the limit of 8388608",
        ),
        (valid_map.replace(r#"tile id="2""#, "tile"), "`id` of `tile` must be an unsigned integer"),
        (
            create_tmx_map(1, 1, &oversized_data_layer),
            "expected 1 (width x height), decoded at least 2",
        ),
        (
            create_tmx_map(99_999, 1, &create_tile_layer("a", 3, &SAMPLE_TILES)),
            "limit of 1 to 65536",
        ),
        (
            create_tmx_map(1, 1, &nested_groups),
            "nesting depth is 33, which exceeds the limit of 32",
        ),
        (
            create_object_map("<object x='nan' width='1' height='1'/>"),
            "`x` must be a finite number",
        ),
        (create_object_map("<object template='loop.tx'/>"), "a template cannot use the template"),
        (
            create_tmx_map(2048, 64, &create_object_layer("a", &large_objects)),
            "rasterization steps",
        ),
        (valid_map.replace(TILESET, ""), "no tileset contains the global tile id 1"),
        (create_tmx_map(1, 1, &"<a/>".repeat(3_000_000)), "exceeds the limit of 3000000"),
        (create_tmx_map(1, 1, ""), "no tiles, values or shapes"),
    ] {
        let files = [("a.tmx", &*text), ("loop.tx", recursive_template)];
        let message = assert_import_error(&files, None, expected_cause);
        assert!(message.contains("a.tmx: "), "{message}");
    }
}

#[test]
fn ignores_declared_tile_count() {
    let map = create_sample_map().replace(r#"tilecount="4""#, r#"tilecount="4000000000""#);
    assert_eq!(render_terrain(&[("a.tmx", &map)], "scale = 1"), SAMPLE_TERRAIN);
}
