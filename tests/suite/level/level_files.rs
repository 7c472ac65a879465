//! Tests of valid and invalid TOML level files.

use std::fs;

use image::{Rgba, RgbaImage};
use quarry2d::base::{AtomRect, Facing, Point, Size, Ticks, WeaponId};
use quarry2d::level::Level;
use quarry2d::scenario::Run;

use crate::support::parse_level;

/// A 64 x 24 terrain whose floor is at y = 16. Keys appended to it are inside `[terrain]`.
const FLAT_TERRAIN: &str = "[terrain]\nscale = 8\nmap = '''\n........\n........\n########\n'''\n";
/// Four lines that define an archer called `a`.
const ARCHER: &str = "[[actor]]\nid = 'a'\nkind = 'archer'\nat = [9, 16]\n";

fn get_material_name(level: &Level, x: i32, y: i32) -> &str {
    let terrain = &level.setup.terrain;
    let material = terrain.material_at(Point::new(x, y));
    let (_, name, _) = terrain.materials().iter().find(|(id, ..)| *id == material).unwrap();
    name
}

/// Asserts that `text` fails to load, with an error on `expected_line` that contains
/// `expected_cause`.
#[track_caller]
fn assert_file_error(text: &str, expected_line: usize, expected_cause: &str) {
    let error = Level::parse("bad.toml", text).err().expect(text);
    assert!(error.cause.contains(expected_cause), "{text}\n{error}");
    assert_eq!(error.file, "bad.toml", "{text}\n{error}");
    assert_eq!(error.line, Some(expected_line), "{text}\n{error}");
}

/// Calls [`assert_file_error`] on [`FLAT_TERRAIN`] followed by `text`. `expected_line` is relative
/// to `text`.
#[track_caller]
fn assert_error(text: &str, expected_line: usize, expected_cause: &str) {
    let line_offset = FLAT_TERRAIN.lines().count();
    assert_file_error(
        &format!("{FLAT_TERRAIN}{text}"),
        line_offset + expected_line,
        expected_cause,
    );
}

#[test]
fn reports_invalid_terrain_keys() {
    assert_error("oops", 1, "expected `=`");
    assert_error("scael = 3", 1, "unknown key `scael`; did you mean `scale`?");
    assert_error(
        "legend = { w = { kind = 'hound', facng = 'left' } }",
        1,
        "did you mean `facing`?",
    );
    assert_error("legend = { w = 'rok' }", 1, "did you mean `rock`?");
    assert_error("legend = { ww = 'rock' }", 1, "legend key `ww` must be one character");
}

#[test]
fn reports_invalid_kinds() {
    assert_error("[kind.hound]\nmovement = { run_sped = 3 }", 2, "did you mean `run_speed`?");
    assert_error("[kind.x]\nextends = 'hund'", 2, "unknown kind `hund`; did you mean `hound`?");
    assert_error("[kind.x]\nextends = 'y'\n[kind.y]\nextends = 'x'", 2, "cycle: y → x → y");
    assert_error("[kind.x]\nnavigator = 'reflx'", 2, "did you mean `reflex`?");
    assert_error(
        "[kind.x]\nsize = [6, 99]",
        2,
        "`kind.x.size`: 99 is outside the limit of 1 to 64",
    );
    assert_error("[kind.x]\nsize = [6, 9, 1]", 2, "expected [width, height]");
    assert_error("[kind.x.movement]\nrun_speed = nan", 2, "NaN is outside the limit");
    assert_error("[kind.x]\nhealth = 1.5", 2, "1.5 is not a whole number");
    assert_error("[kind.x]\nhealth = '7'", 2, "expected a number");
}

#[test]
fn reports_invalid_weapons() {
    assert_error("[kind.x.weapons.y]\nsummons = { kind = 'x', cap = 1 }", 1, "cannot summon");
    assert_error("[kind.x.weapons.y]\nsummons = { kind = 'player', cap = 1 }", 1, "the other team");
    assert_error(
        "[kind.x]\nweapons.y = { beam = true, passive = true }",
        2,
        "both `beam` and `passive`",
    );
}

#[test]
fn reports_invalid_actors() {
    assert_error("[[actor]]\nkind = 'archr'\nat = [9, 16]", 2, "did you mean `archer`?");
    assert_error("[[actor]]\nkind = 'archer'\nat = [9, 20]", 3, "inside terrain");
    assert_error("[[actor]]\nkind = 'archer'\nat = [900, 9]", 3, "outside the level");
    assert_error("[[actor]]\nkind = 'hound'\nwithin = [900, 0, 9, 9]", 1, "outside the level");
    assert_error("[[actor]]\nkind = 'archer'", 1, "one of `at`, `near`");
    assert_error("[[actor]]\nat = [9, 16]", 1, "missing key `kind`");
    assert_error(
        "[[actor]]\nkind = 'hound'\nnear = [9, 9]\ncount = 200001",
        4,
        "limit of 1 to 200000",
    );
    assert_error(&ARCHER.repeat(2), 6, "duplicate name `a`");
}

#[test]
fn reports_invalid_events() {
    // The event's header is on line 5, and `keys` starts on line 7.
    let create_event = |keys: &str| format!("{ARCHER}[[event]]\ntick = 1\n{keys}");
    for (keys, expected_line, expected_cause) in [
        ("", 5, "the event has no action"),
        ("remove = true", 5, "missing key `actor`"),
        ("actor = 'A'\nremove = true", 7, "did you mean `a`?"),
        ("actor = 'a'\ninput = { fire = 'bo' }", 8, "did you mean `bow`?"),
        ("actor = 'a'\ninput = { move = 2 }", 8, "limit of -1 to 1"),
        ("fill = { rect = [0, 0, 1, 1], material = 'drt' }", 7, "did you mean `dirt`?"),
        ("carve = { at = [0, 0] }", 7, "`at` and `radius`, or `rect`"),
    ] {
        assert_error(&create_event(keys), expected_line, expected_cause);
    }
    assert_error("[[event]]\nend = 'won'", 1, "one of `tick` and `when`");
}

#[test]
fn reports_invalid_triggers() {
    assert_error("[[event]]\nend = 'won'\nwhen = { hurt = 'a' }", 3, "`hurt` with `below`");
    assert_error("[[event]]\nend = 'won'\nwhen = { alarm = 'any' }", 3, "no [[alarm]] table");
    assert_error(
        &format!("{ARCHER}[[event]]\nend = 'won'\nwhen.dead = 'aa'"),
        7,
        "did you mean `a`?",
    );
    assert_error(
        "[[event]]\nspawn = { id = 'x', kind = 'hound', at = [9, 9] }\nwhen.dead = 'x'",
        3,
        "an actor that the same event spawns",
    );
    assert_error(&"[[alarm]]\nid = 'x'\nat = [9, 16]\n".repeat(2), 5, "duplicate name `x`");
}

#[test]
fn reports_invalid_arenas() {
    let arena = "[[arena]]\nwithin = [0, 0, 9, 9]\n";
    assert_error(arena, 1, "at least one entry in `waves`");
    assert_error(&format!("{arena}waves = [{{ captain = 'brut' }}]"), 3, "did you mean `brute`?");
}

#[test]
fn reports_invalid_expectations() {
    assert_error("[[expect]]\nevent = 'jump'\nuntil = 601", 1, "within the run's 600 ticks");
    assert_error("[[expect]]\nuntil = 60", 1, "has no assertion");
    assert_error(&format!("[[expect]]\nevent = 'attack'\nby = 'a'\n{ARCHER}"), 1, "use `actor`");
}

#[test]
fn reports_invalid_top_level_keys_and_terrain_sources() {
    for (text, expected_line, expected_cause) in [
        ("", 1, "missing [terrain] table"),
        ("future_key = 1\nformat = 2", 2, "format 2 is newer"),
        ("[terrain]\nmap = '''\n...\n.?.\n'''", 4, "unknown map character '?'"),
        ("[terrain]\nmap = '''\n#h#\n###\n'''", 2, "row 1, column 2 of the map does not fit"),
        ("win = 'event'\nterrain.map = '#'", 1, "no event has `end"),
        ("[terrain]\nmap = ''", 2, "0 x 0 atoms is outside the limit"),
        (
            "[terrain]\ngenerate = { style = 'hills', size = [60000, 60000] }",
            2,
            "outside the limit",
        ),
        ("[terrain]\nimage = 'missing.png'", 2, "cannot read missing.png"),
        ("include = ['missing.toml']", 1, "cannot include missing.toml"),
    ] {
        assert_file_error(text, expected_line, expected_cause);
    }
}

#[test]
fn ignores_whitespace_case_and_number_format() {
    let canonical = "[terrain]\nscale = 8\nmap = '''\n..........\n.h......P.\n####..####\n'''
[kind.hound]\nnavigator = 'reflex'\n[[actor]]\nkind = 'archer'\nat = [20, 16]\nfacing = 'left'\n";
    let compute_final_hash = |text: &str| {
        let level = parse_level(text);
        let mut run = Run::new(&level);
        run.finish();
        run.sim().hash()
    };
    let expected_hash = compute_final_hash(canonical);
    for variant in [
        format!("\u{feff}{}", canonical.replace('\n', "\r\n")),
        canonical.replace('\n', "  \n\t"),
        canonical.replace("'''\n.", "'''\n\n\n.").replace("#\n'''", "#\n\n  '''"),
        canonical.replace("..........", ".").replace(".h......P.", ".h      P"),
        canonical.replace("hound", "Hound").replace("archer", "ARCHER").replace("left", "Left"),
        canonical.replace("= 8", "= 8.0").replace("[20, 16]", "[2e1, 16.0]"),
    ] {
        assert_eq!(compute_final_hash(&variant), expected_hash, "{variant}");
    }
}

#[test]
fn places_and_names_map_actors_in_row_major_order() {
    let level = parse_level(
        "[terrain]\nscale = 4\nlegend = { w = { kind = 'hound', facing = 'left' }, '?' = 'bedrock' }
        map = '''\n....w....h\nh.....P...\n?d########'''",
    );
    let actual: Vec<_> =
        level.setup.cast.iter().map(|spawn| (&*spawn.name, spawn.at, spawn.facing)).collect();
    let expected = [
        ("hound1", Point::new(18, 4), Facing::Left),
        ("hound2", Point::new(36, 4), Facing::Right),
        ("hound3", Point::new(4, 8), Facing::Right),
        ("player1", Point::new(26, 8), Facing::Right),
    ];
    assert_eq!(actual, expected);
    assert_eq!([3, 4, 8].map(|x| get_material_name(&level, x, 8)), ["bedrock", "dirt", "rock"]);
}

#[test]
fn merges_inherited_kinds_key_by_key() {
    let level = parse_level(&format!(
        "{FLAT_TERRAIN}
        [kind.child]\nextends = 'archer'\nweapons = {{ bow.cooldown = 1.5, axe = {{}} }}
        [kind.archer]\nsize = [4, 9]
        [kind.grandchild]\nextends = 'child'\nweapons.bow = false"
    ));
    let kinds = &level.setup.kinds;
    let [archer, child, grandchild] =
        ["archer", "child", "grandchild"].map(|name| kinds.get(kinds.id(name).unwrap()));
    assert_eq!(child.size, Size::new(4, 9));
    assert_eq!(&*child.appearance, "archer");
    assert_eq!(child.symbol, None);

    let child_bow = child.weapons.get(WeaponId(0)).unwrap();
    assert_eq!(child_bow.cooldown, Ticks(90));
    assert_eq!(child_bow.range, archer.weapons.get(WeaponId(0)).unwrap().range);
    assert_eq!(grandchild.weapons.names().collect::<Vec<_>>(), ["axe"]);
}

#[test]
fn resolves_includes_and_images_relative_to_level_file() {
    let directory = tempfile::tempdir().unwrap();
    let level_path = directory.path().join("level.toml");
    let include_path = directory.path().join("included.toml");
    let pixels = [[9, 9, 9, 127], [9, 9, 9, 128], [255, 0, 0, 255]];
    let image = RgbaImage::from_fn(3, 1, |x, _| Rgba(pixels[x as usize]));
    image.save(directory.path().join("Ground.png")).unwrap();
    fs::write(&include_path, "[material.Brick]\n[kind.hound]\nhealth = 7").unwrap();
    let level_text = "include = ['included.toml']
        [terrain]\nimage = 'Ground.png'\nscale = 2\nlegend.'#FF0000' = 'brick'";
    fs::write(&level_path, level_text).unwrap();

    let level = Level::open(&level_path).unwrap();
    assert_eq!(level.setup.terrain.bounds(), AtomRect::new(0, 0, 6, 2));
    assert_eq!([1, 2, 4].map(|x| get_material_name(&level, x, 1)), ["air", "dirt", "brick"]);
    assert_eq!(level.setup.kinds.get(level.setup.kinds.id("hound").unwrap()).health, 7);

    // An error in an included file is reported at that file's own path and line.
    for (include_text, expected_cause) in [
        ("\nkind.hound.helth = 1", "`health`"),
        ("\ninclude = ['included.toml']", "cycle"),
        ("\nseed = 1", "`seed`"),
    ] {
        fs::write(&include_path, include_text).unwrap();
        let error = Level::open(&level_path).err().unwrap();
        assert!(error.file.ends_with("included.toml"), "{error}");
        assert_eq!(error.line, Some(2), "{error}");
        assert!(error.cause.contains(expected_cause), "{error}");
    }
}

#[test]
fn generates_terrain_deterministically_from_seed() {
    for style in ["caves", "hills", "islands"] {
        let compute_hash = |seed: u64| {
            let text = format!(
                "seed = {seed}\nterrain.generate = {{ style = '{style}', size = [300, 200] }}"
            );
            parse_level(&text).start().hash()
        };
        assert_eq!(compute_hash(1), compute_hash(1));
        assert_ne!(compute_hash(1), compute_hash(2));
    }
}

#[test]
fn reports_each_exceeded_limit() {
    let group = "[[actor]]\nkind = 'hound'\nat = [9, 16]\ngroup = 'g'\ncount = 2000\n";
    let point_list = format!("[{}]", "[1, 1],".repeat(2000));
    let derived_kinds: String =
        (0..400).map(|index| format!("[kind.k{index}]\nextends = 'big'\n")).collect();
    let empty_kinds: String = (0..1000).map(|index| format!("[kind.k{index}]\n")).collect();
    let reference_limit = "references to actors and points exceed the limit of 2000000";
    for (text, expected_cause) in [
        (format!("ticks = 1e9\n{FLAT_TERRAIN}"), "limit of 0 to 100000000"),
        (
            format!("terrain = {{ scale = 1024, map = '{}' }}", "#".repeat(65)),
            "66560 x 1024 atoms is outside the limit of 1 to 65536",
        ),
        (format!("{FLAT_TERRAIN}[kind.x.movement]\njump_height = 1e6"), "outside the limit"),
        (
            format!("{FLAT_TERRAIN}[kind.x.movement]\ntime_to_apex = inf"),
            "inf is outside the limit",
        ),
        (format!("{FLAT_TERRAIN}{empty_kinds}"), "exceeds the limit of 1000 kinds"),
        (
            format!("{FLAT_TERRAIN}[kind.{}]", "x".repeat(1025)),
            "name length 1025 exceeds the limit of 1024 bytes",
        ),
        (
            format!("{FLAT_TERRAIN}{derived_kinds}[kind.big]\nsize = {point_list}"),
            "limit of 1000000 inherited values",
        ),
        (
            format!("{FLAT_TERRAIN}{group}{}", group.replace("2000", "199000")),
            "actor count 201000 exceeds the limit of 200000",
        ),
        (format!("{FLAT_TERRAIN}{group}patrol = {point_list}"), reference_limit),
        (
            format!("{FLAT_TERRAIN}{group}[[expect]]\nactor = 'g'\nevent = 'hit'\nby = 'g'"),
            reference_limit,
        ),
    ] {
        let error = Level::parse("bad.toml", &text).err().expect(expected_cause);
        assert!(error.cause.contains(expected_cause), "{expected_cause}: {error}");
    }
}

#[test]
fn limits_file_size_and_include_depth() {
    // Each of the files 0 to 16 includes the next, and file 17 is one byte over the size limit.
    let directory = tempfile::tempdir().unwrap();
    let get_path = |index: u32| directory.path().join(format!("{index}.toml"));
    for index in 0..17 {
        fs::write(get_path(index), format!("include = ['{}.toml']", index + 1)).unwrap();
    }
    fs::File::create(get_path(17)).unwrap().set_len((64 << 20) + 1).unwrap();

    let size_error = "file size of 67108865 bytes exceeds the limit of 64 MiB";
    for (index, expected_cause) in
        [(0, "include depth 17 exceeds the limit of 16"), (1, size_error), (17, size_error)]
    {
        let error = Level::open(get_path(index)).err().unwrap();
        assert!(error.cause.ends_with(expected_cause), "{error}");
    }
}

#[test]
fn warns_about_event_after_last_tick() {
    let load_warnings = |timing_keys: &str| {
        parse_level(&format!("{FLAT_TERRAIN}[[event]]\nend = 'won'\n{timing_keys}")).warnings
    };
    assert_eq!(load_warnings("tick = 600"), []);
    for timing_keys in ["tick = 601", "tick = 600\ndelay = 1", "when.tick = 601"] {
        let warnings = load_warnings(timing_keys);
        let [warning] = &warnings[..] else { panic!("{timing_keys}: {warnings:?}") };
        assert_eq!(warning.line, Some(8), "{warning}");
        assert!(warning.cause.contains("tick 601"), "{warning}");
    }
}
