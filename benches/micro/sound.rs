//! Times the flood fill that propagates a sound, on two widths of terrain.

use divan::{Bencher, black_box, black_box_drop};
use fixtures::terrain::{BODY_HEIGHT, TerrainFixture, get_body_size};
use quarry2d::prelude::*;

/// The ranges of the sounds, in atoms.
const RANGES: [i32; 3] = [100, 200, 400];
/// The sources are on the ground, at evenly spaced columns. One sample visits each source once.
const SOURCE_COUNT: u32 = 20;
const FIRST_SOURCE_X: i32 = 500;
const SOURCE_SPACING: usize = 50;

#[divan::bench(args = RANGES, sample_size = SOURCE_COUNT)]
fn propagate_on_2048x1024(bencher: Bencher, range: i32) {
    bench_flood_fill(bencher, TerrainFixture::HILLS, range);
}

#[divan::bench(args = RANGES, sample_size = SOURCE_COUNT)]
fn propagate_on_20480x1024(bencher: Bencher, range: i32) {
    bench_flood_fill(bencher, TerrainFixture::HILLS.with_tenfold_width(), range);
}

fn bench_flood_fill(bencher: Bencher, fixture: TerrainFixture, range: i32) {
    let terrain = fixture.generate_terrain();
    let space = terrain.space(get_body_size());
    let sources: Vec<_> = (FIRST_SOURCE_X..)
        .step_by(SOURCE_SPACING)
        .take(SOURCE_COUNT as usize)
        .filter_map(|x| space.find_ground_below(Point::new(x, 0)))
        .map(|ground| ground - Point::new(0, BODY_HEIGHT / 2))
        .collect();
    let mut sources = sources.into_iter().cycle();
    bencher
        .with_inputs(|| sources.next().expect("the terrain has ground under a source"))
        .bench_local_values(|source| black_box_drop(terrain.flood_fill(source, black_box(range))));
}
