//! Tests that editor files give the terrain that the editor shows and a game collides with.

#![cfg(feature = "import")]

use std::collections::BTreeMap;
use std::io::{Cursor, ErrorKind};
use std::path::{Path, PathBuf};

use image::{ImageFormat, RgbaImage};
use quarry2d::base::{AtomRect, Facing, Point};
use quarry2d::level::{Level, LevelError};
use serde_json::{Value, json};

use super::imports::{
    assert_import_error, create_json_map, create_ldtk_level, create_ldtk_project,
    create_object_layer, create_three_layer_map, create_tile_layer, create_tmx_map, import_files,
    list_actor_positions, render_terrain,
};
use crate::support::get_project_path;

/// The width of a tile in the fixtures' terrain, in atoms.
const SCALE: i32 = 8;

/// Imports a file of `tests/fixtures/editors` through a level file, so that no actors are added.
fn import_fixture(file_name: &str) -> Level {
    let path = get_project_path("tests/fixtures/editors/level.toml");
    Level::parse(path, &format!("terrain.import = '{file_name}'"))
        .unwrap_or_else(|error| panic!("{error}"))
}

fn get_material_name(level: &Level, atom: Point) -> &str {
    let terrain = &level.setup.terrain;
    let id = terrain.material_at(atom);
    terrain.materials().iter().find(|&(other, ..)| other == id).unwrap().1
}

/// Asserts the material at the centre of each `(column, row)` cell.
#[track_caller]
fn assert_cells(file_name: &str, expected_cells: &[(i32, i32, &str)]) -> Level {
    let level = import_fixture(file_name);
    for &(column, row, expected) in expected_cells {
        let atom = Point::new(column * SCALE + SCALE / 2, row * SCALE + SCALE / 2);
        assert_eq!(get_material_name(&level, atom), expected, "{file_name}: {column}, {row}");
    }
    level
}

fn join_warnings(level: &Level) -> String {
    level.warnings.iter().map(|warning| warning.cause.as_str()).collect()
}

fn list_actor_names(level: &Level) -> Vec<&str> {
    list_actor_positions(level).into_iter().map(|(name, _)| name).collect()
}

fn format_flag(name: &str, value: bool) -> String {
    format!("<properties><property name='{name}' type='bool' value='{value}'/></properties>")
}

fn load_from_memory(path: &str, files: &[(&str, &[u8])]) -> Result<Level, LevelError> {
    let files: BTreeMap<_, _> = files.iter().map(|&(name, data)| (Path::new(name), data)).collect();
    Level::from_bytes_with_resolver(path, files[Path::new(path)], |referenced_path| {
        Ok(files.get(referenced_path).ok_or(ErrorKind::NotFound)?.to_vec())
    })
}

#[test]
fn makes_platforms_layer_solid_without_other_ground() {
    assert_cells("t01_platforms_and_ladders.tmx", &[(0, 9, "dirt"), (13, 7, "ladder")]);
    for (names, expected, expected_warning) in [
        (["Coins", "Platforms", "Background"], ".d.", ""),
        (["Don't Touch", "Platforms", "Foreground"], ".d.", "ignored `Don't Touch`, `Foreground`"),
        (["Clouds", "Platforms", "Ladders"], ".dH", "ignored `Clouds`"),
        (["Background", "Foreground", "Coins"], ".d.", ""),
        (["Floor", "Platforms", "Far Background"], "d=.", ""),
    ] {
        let map = create_three_layer_map(names);
        assert_eq!(render_terrain(&[("a.tmx", &map)], "scale = 1"), expected, "{names:?}");
        let warnings = join_warnings(&import_files(&[("a.tmx", &map)], Some("")).unwrap());
        assert_eq!(warnings.split(';').next(), Some(expected_warning));
    }
}

#[test]
fn keeps_platforms_solid_when_legend_maps_smaller_layer() {
    let layers =
        create_tile_layer("Platforms", 3, &[1, 1, 0]) + &create_tile_layer("Crates", 3, &[0, 0, 1]);
    let map = create_tmx_map(3, 1, &layers);
    assert_eq!(render_terrain(&[("a.tmx", &map)], "scale = 1\nlegend.Crates = 'rock'"), "dd#");
}

#[test]
fn names_omitted_layers_in_warning() {
    assert!(join_warnings(&import_fixture("t02_unnamed_objects.tmx")).contains("`Blocks`"));
    let warnings = join_warnings(&import_fixture("t20_second_solid_layer.tmx"));
    assert!(warnings.contains("`Breakable Walls`"));
}

#[test]
fn selects_layers_by_class_and_property() {
    assert_cells("t03_layer_class_and_property.tmx", &[(0, 9, "dirt"), (6, 7, "air")]);
    let solid = format_flag("collides", true);
    let passable = format_flag("collides", false);
    for (group_content, layer_content, layer_name, expected) in [
        (&*solid, "", "Trees", "dd"),
        (&solid, &passable, "Trees", "d."),
        (&passable, "", "Walls", "d."),
        (&passable, &solid, "Trees", "dd"),
        (&passable, "", "Ladders", "dH"),
        (&format_flag("oneWay", true), "", "Trees", "d="),
        (&format_flag("oneWay", true), &format_flag("one_way", false), "Platforms", "dd"),
    ] {
        let layer = create_tile_layer(layer_name, 2, &[0, 1])
            .replace("<data", &format!("{layer_content}<data"));
        let ground = create_tile_layer("Ground", 2, &[1, 0]);
        let map = create_tmx_map(2, 1, &format!("{ground}<group>{group_content}{layer}</group>"));
        assert_eq!(render_terrain(&[("a.tmx", &map)], "scale = 1"), expected, "{map}");
    }
}

#[test]
fn applies_false_properties() {
    assert_cells("t04_tile_collides_false.tmx", &[(0, 9, "dirt"), (6, 8, "air"), (12, 8, "air")]);
    assert_cells("t05_false_override.tmx", &[(6, 8, "dirt"), (12, 8, "dirt")]);
}

#[test]
fn collides_only_with_marked_tiles_in_each_json_version() {
    let property = json!({ "name": "collides", "type": "bool", "value": true });
    for (key, value) in [
        ("tiles", json!([{ "id": 0, "properties": [property] }])),
        ("tileproperties", json!({ "0": { "collides": true } })),
    ] {
        let create_layer = |name: &str, data: [u32; 6]| json!({ "type": "tilelayer", "name": name, "width": 3, "height": 2, "data": data });
        let layers =
            [create_layer("Below", [4, 0, 0, 0, 0, 0]), create_layer("World", [0, 4, 0, 1, 1, 1])];
        let mut map = create_json_map(json!(layers));
        map["tilesets"][0][key] = value;
        let files = [("a.json", &*map.to_string())];
        assert_eq!(render_terrain(&files, "scale = 1"), "... ddd");
        let warnings = join_warnings(&import_files(&files, Some("")).unwrap());
        assert!(warnings.starts_with("ignored `3`, `Below`;"), "{warnings}");
    }
}

#[test]
fn places_tiles_by_offset_and_fill_mode() {
    let cells = [(8, 5, "dirt"), (8, 3, "air"), (10, 5, "dirt"), (10, 3, "air")];
    assert_cells("t06_tile_object_offset.tmx", &cells);
    // The offset is scaled with the tile, and a 64 x 16 tile fills the middle quarter of its cell.
    let level = assert_cells("t07_fill_mode.tmx", &[(12, 3, "dirt"), (12, 2, "air")]);
    let column: Vec<_> = (26..30).map(|y| get_material_name(&level, Point::new(52, y))).collect();
    assert_eq!(column, ["air", "dirt", "dirt", "air"]);
}

#[test]
fn reads_class_of_collision_shape() {
    let level = import_fixture("t08_collision_shape_class.tmx");
    assert_eq!(get_material_name(&level, Point::new(52, 48)), "platform");
    assert!(join_warnings(&level).starts_with("used dirt for `spikes`;"));
}

#[test]
fn opens_template_in_tile_and_image_without_size() {
    assert_cells("t09_template_in_tile.tmx", &[(0, 9, "dirt")]);
    let level = assert_cells("t13_image_without_size.tmx", &[(0, 9, "dirt"), (0, 8, "air")]);
    assert!(join_warnings(&level).contains("tile.png"));

    let tileset = "<tileset tilewidth='16' tileheight='16'><tile id='0'><objectgroup>
        <object template='slope.tx'/></objectgroup></tile></tileset>";
    let template = "<template><object><polygon points='0,8 16,16 0,16'/></object></template>";
    let map = create_tmx_map(1, 1, &create_tile_layer("a", 1, &[9]))
        .replace("<layer", "<tileset firstgid='9' source='art/b.tsx'/><layer");
    let files = [("a.tmx", &*map), ("art/b.tsx", tileset), ("art/slope.tx", template)];
    assert_eq!(render_terrain(&files, "scale = 4"), ".... .... d... ddd.");
}

#[test]
fn omits_parallax_and_decoration_layers() {
    assert_cells("t10_parallax_and_group.tmx", &[(0, 9, "dirt"), (6, 7, "air"), (13, 8, "air")]);
    assert_cells("t17_decoration_class.tmx", &[(0, 9, "dirt"), (9, 7, "air")]);
    let map = create_three_layer_map(["Ground", "Trees", "Walls"])
        .replace("<group ", "<group parallaxy='0.5' ");
    assert_eq!(render_terrain(&[("a.tmx", &map)], "scale = 1"), "d..");
}

#[test]
fn prefers_instance_class_to_template_class() {
    assert_eq!(
        list_actor_names(&import_fixture("t11_template_class_1_9.tmx")),
        ["player1", "archer1"]
    );
}

#[test]
fn rejects_tiled_world_by_name() {
    let error = Level::open(get_project_path("tests/fixtures/editors/t14.world")).err().unwrap();
    assert!(error.cause.contains("Tiled worlds"), "{error}");
}

#[test]
fn extends_terrain_to_shapes_outside_map() {
    assert_cells("t15_floor_below_map.tmx", &[(0, 10, "dirt"), (19, 10, "dirt")]);
    let objects = "<object x='-16' width='16' height='32'/><object y='-16' width='32' height='16'/>
        <object y='32'><polyline points='0,0 40,0'/></object><object y='900' width='9' height='9'/>";
    let map = create_tmx_map(2, 2, &create_object_layer("Collision", objects));
    let level = import_files(&[("a.tmx", &map)], Some("")).unwrap();
    assert_eq!(level.setup.terrain.bounds(), AtomRect::new(-8, -8, 24, 26));
    for atom in [Point::new(-1, 0), Point::new(0, -1), Point::new(0, 16)] {
        assert_eq!(get_material_name(&level, atom), "dirt");
    }
    assert!(join_warnings(&level).starts_with("ignored a shape in `Collision`;"));
}

#[test]
fn reads_actor_facing_from_flip_and_kind_from_layer() {
    let level = import_fixture("t16_flipped_enemy.tmx");
    let facings: Vec<_> = level.setup.cast.iter().map(|spawn| spawn.facing).collect();
    assert_eq!(facings, [Facing::Right, Facing::Right, Facing::Left]);
    assert_eq!(
        list_actor_names(&import_fixture("t18_enemy_layer_name.tmx")),
        ["player1", "hound1"]
    );
}

#[test]
fn spawns_one_player_from_layer_with_other_objects() {
    let actors = "<object name='mainPlayer' x='24' y='32'/><object name='Exit' x='40' y='32'/>
        <object gid='1' x='64' y='32'/>";
    let edge_wall = "<object x='96'><polyline points='0,0 0,32'/></object>";
    let layers =
        create_object_layer("Player", actors) + &create_object_layer("Collision", edge_wall);
    let level = import_files(&[("a.tmx", &create_tmx_map(6, 2, &layers))], Some("")).unwrap();
    assert_eq!(list_actor_names(&level), ["player1"]);
    assert_eq!(level.setup.terrain.bounds().right, 6 * SCALE);
}

#[test]
fn scales_ldtk_level_by_grid_of_its_terrain() {
    let get_bounds = |file_name| import_fixture(file_name).setup.terrain.bounds();
    assert_eq!(get_bounds("l01_top_grid.ldtk"), get_bounds("l01_control.ldtk"));
    let floor: Vec<_> = (0..20).flat_map(|x| [(x, 8, "dirt"), (x, 9, "dirt")]).collect();
    assert_cells("l02_large_tiles.ldtk", &floor);
}

#[test]
fn reads_ldtk_tags_fields_and_value_groups() {
    assert_cells("l03_enum_tags.ldtk", &[(0, 9, "dirt"), (10, 5, "ladder")]);
    assert_cells("l06_value_groups.ldtk", &[(0, 9, "dirt"), (10, 8, "dirt")]);
    assert_eq!(list_actor_names(&import_fixture("l04_entity_fields.ldtk")), ["player1", "hound1"]);
}

#[test]
fn ignores_ldtk_fields_that_describe_other_things() {
    let create_project = |entity: &str, field: &str, field_type: &str, value: Value| {
        let mut level = create_ldtk_level("A", [0, 0, 0, 1, 1, 1], &[entity]);
        level["layerInstances"][0]["entityInstances"][0]["fieldInstances"] =
            json!([{ "__identifier": field, "__type": field_type, "__value": value }]);
        create_ldtk_project(&[level])
    };
    for (field, expected) in [("loot", "... ###"), ("material", "s.. ###")] {
        let project = create_project("Box", field, "LocalEnum.Item", json!("Sand"));
        assert_eq!(render_terrain(&[("a.ldtk", &project)], "scale = 1"), expected);
    }
    for (is_locked, expected) in [(true, "locked_door"), (false, "door")] {
        let project = create_project("Door", "locked", "Bool", json!(is_locked));
        let level = import_files(&[("a.ldtk", &project)], Some("")).unwrap();
        assert_eq!(get_material_name(&level, Point::new(4, 4)), expected);
    }
}

#[test]
fn reads_ldtk_level_in_legacy_format() {
    let mut level = create_ldtk_level("A", [0; 6], &[]);
    level["layerInstances"][0]["entityInstances"] =
        json!([{ "__identifier": "Door", "__pivot": [0, 0], "px": [8, 8] }]);
    level["layerInstances"][1]["intGridCsv"] = json!([]);
    level["layerInstances"][1]["intGrid"] =
        json!([{ "coordId": 2, "v": 1 }, { "coordId": 3, "v": 0 }]);
    let project = create_ldtk_project(&[level]);
    assert_eq!(render_terrain(&[("a.ldtk", &project)], "scale = 1"), "..H #..");
}

#[test]
fn finds_json_project_of_ldtk_level() {
    let level = assert_cells("l05_json/Level_0.ldtkl", &[(0, 9, "dirt"), (10, 8, "lava")]);
    assert!(level.files.iter().any(|path| path.ends_with("l05_json.json")));
}

#[test]
fn lists_choices_without_guessing() {
    let project = create_ldtk_project(&[create_ldtk_level("A", [0, 3, 0, 1, 1, 1], &[])]);
    let message = assert_import_error(&[("a.ldtk", &project)], None, "`air`, `dirt`, `rock`");
    assert!(message.ends_with(r#"legend = { "water" = "MATERIAL" }"#), "{message}");
    let map = create_three_layer_map(["Hills", "Caves", "Trees"]);
    assert_import_error(&[("a.tmx", &map)], None, r#"layers = ["NAME"]"#);
}

#[test]
fn loads_tiled_map_through_resolver_and_lists_its_files() {
    let mut png = Cursor::new(Vec::new());
    RgbaImage::new(32, 16).write_to(&mut png, ImageFormat::Png).unwrap();
    let tileset = "<tileset tilewidth='16' tileheight='16'>
        <tile id='0'><image source='wide.png'/></tile></tileset>";
    let layers = "<tileset firstgid='9' source='../art/b.tsx'/>
        <imagelayer><image source='sky.png'/></imagelayer>"
        .to_owned()
        + &create_tile_layer("a", 3, &[9, 0, 0]);
    let map = create_tmx_map(3, 1, &layers);
    let files: [(&str, &[u8]); 5] = [
        ("level.toml", b"include = ['kinds.toml']\nterrain.import = 'maps/a.tmx'"),
        ("kinds.toml", b"kind.hound.health = 7"),
        ("maps/a.tmx", map.as_bytes()),
        ("art/b.tsx", tileset.as_bytes()),
        ("art/wide.png", png.get_ref()),
    ];
    for path in ["maps/a.tmx", "level.toml"] {
        let level = load_from_memory(path, &files).unwrap();
        assert_eq!(get_material_name(&level, Point::new(15, 4)), "dirt");
        assert_eq!(get_material_name(&level, Point::new(16, 4)), "air");
        for expected in ["a.tmx", "set.png", "sky.png", "../art/b.tsx", "../art/wide.png"] {
            assert!(level.files.contains(&PathBuf::from("maps").join(expected)), "{expected}");
        }
    }
    let error = load_from_memory("maps/a.tmx", &files[..3]).err().unwrap();
    assert!(error.cause.contains("b.tsx"), "{error}");
}

#[test]
fn loads_ldtk_level_through_resolver_and_lists_its_files() {
    let level = create_ldtk_level("A", [0, 0, 2, 1, 1, 1], &[]).to_string();
    let reference =
        json!({ "identifier": "A", "pxWid": 48, "pxHei": 32, "externalRelPath": "w/A.ldtkl" });
    let mut project: Value = serde_json::from_str(&create_ldtk_project(&[reference])).unwrap();
    project["defs"]["tilesets"] = json!([{ "uid": 1, "relPath": "atlas.png" }]);
    let project = project.to_string();
    let files = [("w.ldtk", project.as_bytes()), ("w/A.ldtkl", level.as_bytes())];
    for path in ["w.ldtk", "w/A.ldtkl"] {
        let level = load_from_memory(path, &files).unwrap();
        assert_eq!(get_material_name(&level, Point::new(20, 4)), "ladder");
        for expected in ["w.ldtk", "w/A.ldtkl", "atlas.png"] {
            assert!(level.files.contains(&PathBuf::from(expected)), "{expected}");
        }
    }
}
