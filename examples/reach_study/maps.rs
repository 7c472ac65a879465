//! Loads and generates the maps of the study.

use std::path::{Path, PathBuf};

use quarry2d::level::Level;

const STYLES: [&str; 3] = ["caves", "hills", "islands"];
/// The width and height of a generated map, in atoms.
const GENERATED_SIZE: [i32; 2] = [1024, 512];
const FEATURE_MAP_COUNT: usize = 12;
const SURFACE_FEATURES: &str =
    "{ platform = 30, ladder = 16, door = 8, players_door = 2, locked_door = 2, lava = 16 }";

/// The kinds that every map defines, in addition to the built-in ones.
const KINDS: &str = "
    kind.small.size = [3, 4]
    kind.tall.size = [8, 26]
    kind.slow.movement.run_speed = 30
    kind.high.movement = { jump_height = 72, time_to_apex = 0.5 }
    kind.snappy.movement = { run_speed = 180, time_to_full_speed = 0 }
    kind.acrobat.movement.air_jumps = 1
    kind.chaser = { extends = 'hound', size = [6, 12] }
    kind.prey = { extends = 'player', movement.run_speed = 60 }";

/// Returns the paths in `directory`, sorted.
pub fn list_files(directory: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in directory.read_dir()? {
        paths.push(entry?.path());
    }
    paths.sort();
    Ok(paths)
}

/// Returns a map for each PNG in `directory`, and a generated map of each style.
pub fn load_maps(directory: &Path, seed: u32) -> anyhow::Result<Vec<Level>> {
    let mut maps = Vec::new();
    for path in list_files(directory)? {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        maps.push(parse_map(&name, seed, &format!("image = {path:?}"))?);
    }
    for style in STYLES {
        let terrain = format!("generate = {{ style = '{style}', size = {GENERATED_SIZE:?} }}");
        maps.push(parse_map(style, seed, &terrain)?);
    }
    Ok(maps)
}

/// Generates maps of each style with platforms, ladders, doors and lava.
pub fn generate_feature_maps(first_seed: u32) -> anyhow::Result<Vec<Level>> {
    let mut maps = Vec::new();
    for (style, seed) in STYLES.iter().cycle().take(FEATURE_MAP_COUNT).zip(first_seed..) {
        let keys =
            format!("style = '{style}', size = {GENERATED_SIZE:?}, furnish = {SURFACE_FEATURES}");
        maps.push(parse_map(
            &format!("{style} {seed}"),
            seed,
            &format!("generate = {{ {keys} }}"),
        )?);
    }
    Ok(maps)
}

/// `terrain_entry` is one `key = value` entry of the level's `terrain` table.
fn parse_map(name: &str, seed: u32, terrain_entry: &str) -> anyhow::Result<Level> {
    Ok(Level::parse(name, &format!("seed = {seed}\nterrain.{terrain_entry}{KINDS}"))?)
}
