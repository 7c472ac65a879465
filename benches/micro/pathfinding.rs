//! Times a cold path query, and the repair of a path after a crater, on two widths of terrain.
//!
//! Each sample is a different pair of endpoints, so the median column is the median path.

use std::sync::Mutex;

use divan::Bencher;
use fixtures::path::{PATH_COUNT, PathFixture, sample_endpoints};
use fixtures::terrain::TerrainFixture;

const TERRAINS: [TerrainFixture; 4] = [
    TerrainFixture::CAVES,
    TerrainFixture::CAVES.with_tenfold_width(),
    TerrainFixture::HILLS,
    TerrainFixture::HILLS.with_tenfold_width(),
];

/// One line per terrain. Divan has no column for counts, so these are printed after its table.
static COLD_TICK_COUNTS: Mutex<Vec<String>> = Mutex::new(Vec::new());

#[divan::bench(args = TERRAINS, sample_count = PATH_COUNT as u32, sample_size = 1)]
fn find_cold_path(bencher: Bencher, terrain_fixture: TerrainFixture) {
    let terrain = terrain_fixture.generate_terrain();
    let mut endpoints = sample_endpoints(&terrain).into_iter().cycle();
    let mut tick_counts = Vec::with_capacity(PATH_COUNT);
    bencher
        .with_inputs(|| PathFixture::new(&terrain, endpoints.next().expect("the cycle is endless")))
        .bench_local_refs(|fixture| tick_counts.extend(fixture.run_query()));

    tick_counts.sort_unstable();
    let median = tick_counts[(tick_counts.len() - 1) / 2];
    let line =
        format!("find_cold_path on {terrain_fixture}: the median query takes {median} ticks");
    COLD_TICK_COUNTS.lock().expect("no benchmark has panicked").push(line);
}

#[divan::bench(args = TERRAINS, sample_count = PATH_COUNT as u32, sample_size = 1)]
fn repair_path(bencher: Bencher, terrain_fixture: TerrainFixture) {
    let terrain = terrain_fixture.generate_terrain();
    let mut endpoints = sample_endpoints(&terrain).into_iter().cycle();
    bencher
        .with_inputs(|| {
            let endpoints = endpoints.next().expect("the cycle is endless");
            PathFixture::with_broken_path(&terrain, endpoints).expect("the endpoints have a path")
        })
        .bench_local_refs(PathFixture::run_query);
}

/// Prints the median latency in ticks, for each terrain on which `find_cold_path` has run.
pub fn print_cold_tick_counts() {
    for line in COLD_TICK_COUNTS.lock().expect("no benchmark has panicked").iter() {
        println!("{line}");
    }
}
