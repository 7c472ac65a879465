//! Level loading, terrain fixtures and proptest strategies that the test modules share.

use std::path::{Path, PathBuf};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use quarry2d::base::{AtomRect, Point};
use quarry2d::level::Level;
use quarry2d::sim::Sim;
use quarry2d::terrain::{Area, Edit, MaterialId, Terrain};

// The ids of built-in materials, which follow their order in levels/bestiary.toml.
pub const DIRT: MaterialId = MaterialId(1);
pub const ROCK: MaterialId = MaterialId(2);
pub const BEDROCK: MaterialId = MaterialId(3);
pub const PLATFORM: MaterialId = MaterialId(6);

/// The bounds of the terrain fixtures. They span the origin, and are not aligned to chunks.
pub const TERRAIN_BOUNDS: AtomRect = AtomRect::new(-90, -70, 230, 170);

/// The offsets to the four atoms that share an edge with an atom.
pub const NEIGHBOR_OFFSETS: [Point; 4] =
    [Point::new(-1, 0), Point::new(1, 0), Point::new(0, -1), Point::new(0, 1)];

/// Resolves `path` against the root of the repository.
pub fn get_project_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Parses `text` as a level file, and panics with the loader's message if it is invalid.
pub fn parse_level(text: &str) -> Level {
    Level::parse("test.toml", text).unwrap_or_else(|error| panic!("{error}"))
}

/// Loads a file from levels/scenarios. `name` has the form `planner/door`.
pub fn load_scenario(name: &str) -> Level {
    Level::open(get_project_path(&format!("levels/scenarios/{name}.toml"))).unwrap()
}

pub fn run_ticks(sim: &mut Sim, tick_count: u32) {
    for _ in 0..tick_count {
        sim.tick();
    }
}

/// Creates a configuration with a fixed seed, so that every run tests the same cases.
pub fn create_proptest_config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Creates terrain of air with the built-in materials and two more: `glass` blocks only bodies,
/// and `smoke` blocks only sight.
pub fn create_empty_terrain() -> Terrain {
    let level = parse_level(
        "terrain.map = '.'
        material.glass.blocks_sight = false
        material.smoke.blocks_bodies = false",
    );
    let materials = level.setup.terrain.materials().clone();
    Terrain::from_fn(materials, TERRAIN_BOUNDS, |_| MaterialId::AIR).unwrap()
}

/// Creates the terrain of [`create_empty_terrain`] with a bottom row of bedrock.
pub fn create_terrain_with_floor() -> Terrain {
    let mut terrain = create_empty_terrain();
    let floor = AtomRect { top: TERRAIN_BOUNDS.bottom - 1, ..TERRAIN_BOUNDS };
    terrain.apply(Edit::fill(Area::Rect(floor), BEDROCK));
    terrain
}

pub fn apply_edits(terrain: &mut Terrain, edits: &[Edit]) {
    for &edit in edits {
        terrain.apply(edit);
    }
}

/// Generates points inside [`TERRAIN_BOUNDS`], or up to 15 atoms outside.
pub fn arb_point() -> impl Strategy<Value = Point> {
    let area = TERRAIN_BOUNDS.grown(15, 15);
    (area.left..area.right, area.top..area.bottom).prop_map(|(x, y)| Point::new(x, y))
}

/// Generates edits whose materials cover each combination of blocking bodies and blocking sight.
pub fn arb_edit() -> impl Strategy<Value = Edit> {
    arb_edit_with_materials(&["air", "dirt", "rock", "bedrock", "glass", "smoke"])
}

/// Generates circles and thin bars. Half of them carve, and half fill with one of `material_names`.
pub fn arb_edit_with_materials(material_names: &[&str]) -> impl Strategy<Value = Edit> + use<> {
    let terrain = create_empty_terrain();
    let material_ids: Vec<_> =
        material_names.iter().map(|name| terrain.materials().id(name).unwrap()).collect();
    let arb_bar = |widths, heights| {
        (arb_point(), widths, heights).prop_map(|(corner, width, height)| {
            Area::Rect(AtomRect::new(corner.x, corner.y, width, height))
        })
    };
    let area = prop_oneof![
        (arb_point(), 0..25).prop_map(|(center, radius)| Area::Circle { at: center, radius }),
        arb_bar(1..70, 1..4),
        arb_bar(1..4, 1..70),
    ];
    let material = prop_oneof![Just(MaterialId::AIR), prop::sample::select(material_ids)];
    (area, material).prop_map(|(area, material)| Edit::fill(area, material))
}
