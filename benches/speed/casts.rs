//! Compares ray casts and box casts with parry2d and with a byte grid.

use fixtures::terrain::{TerrainFixture, get_body_size};
use quarry2d::base::SeededRng;
use quarry2d::prelude::*;

use crate::baseline_grid::ByteGrid;
use crate::baseline_parry::{ParryTerrain, time_fastest_representation};
use crate::comparison::Comparison;
use crate::timing::time_per_item;

const CAST_COUNT: usize = 10_000;
/// Both ends of a cast are at least this many atoms inside the terrain's bounds.
const EDGE_MARGIN: i32 = 16;
/// A baseline must agree with Quarry on whether this percentage of the casts hit.
const MIN_AGREEMENT_PERCENT: usize = 98;

struct Segment {
    start: Point,
    end: Point,
}

pub fn compare_rays_with_parry(fixture: TerrainFixture, max_length: i32) -> Comparison {
    let terrain = fixture.generate_terrain();
    let segments = sample_rays(&terrain, max_length);
    let quarry_hits = |start, end| terrain.cast_ray(start, end, Layer::Sight).is_some();
    let baseline = time_fastest_representation(|representation| {
        let parry = ParryTerrain::new(&terrain, representation);
        time_baseline(&segments, quarry_hits, |start, end| parry.cast_ray(start, end).is_some())
    });
    Comparison { measured: time_casts(&segments, quarry_hits), baseline }
}

pub fn compare_rays_with_grid(fixture: TerrainFixture, max_length: i32) -> Comparison {
    let terrain = fixture.generate_terrain();
    let segments = sample_rays(&terrain, max_length);
    let grid = ByteGrid::new(&terrain);
    let quarry_hits = |start, end| terrain.cast_ray(start, end, Layer::Sight).is_some();
    let grid_hits = |start, end| grid.cast_ray(start, end).is_some();
    let baseline = time_baseline(&segments, quarry_hits, grid_hits);
    Comparison { measured: time_casts(&segments, quarry_hits), baseline }
}

pub fn compare_box_casts_with_parry(fixture: TerrainFixture, max_length: i32) -> Comparison {
    let terrain = fixture.generate_terrain();
    let space = terrain.space(get_body_size());
    let segments = sample_segments(&terrain, max_length, |position| space.fits(position));
    let quarry_hits = |start, end| space.cast_box(start, end).is_some();
    let baseline = time_fastest_representation(|representation| {
        let parry = ParryTerrain::new(&terrain, representation);
        let parry_hits = |start, end| parry.cast_box(get_body_size(), start, end).is_some();
        time_baseline(&segments, quarry_hits, parry_hits)
    });
    Comparison { measured: time_casts(&segments, quarry_hits), baseline }
}

fn sample_rays(terrain: &Terrain, max_length: i32) -> Vec<Segment> {
    sample_segments(terrain, max_length, |atom| !terrain.blocks(atom, Layer::Sight))
}

/// Samples `CAST_COUNT` segments of up to `max_length` atoms, whose starts satisfy `is_clear`.
fn sample_segments(
    terrain: &Terrain,
    max_length: i32,
    is_clear: impl Fn(Point) -> bool,
) -> Vec<Segment> {
    let mut rng = SeededRng::new(1, max_length);
    let bounds = terrain.bounds().grown(-EDGE_MARGIN, -EDGE_MARGIN);
    let mut segments = Vec::new();
    while segments.len() < CAST_COUNT {
        let start = sample_point(&mut rng, bounds);
        let end_area = AtomRect::from_atom(start).grown(max_length, max_length);
        let end = sample_point(&mut rng, end_area.intersection(bounds));
        if is_clear(start) && start.is_within(max_length, end) {
            segments.push(Segment { start, end });
        }
    }
    segments
}

fn sample_point(rng: &mut SeededRng, area: AtomRect) -> Point {
    Point::new(rng.within(area.left..area.right), rng.within(area.top..area.bottom))
}

/// Returns the mean nanoseconds per cast.
fn time_casts(segments: &[Segment], hits: impl Fn(Point, Point) -> bool) -> f64 {
    time_per_item(segments, |segment| hits(segment.start, segment.end))
}

/// Checks that `baseline_hits` agrees with `quarry_hits`, and returns its nanoseconds per cast.
fn time_baseline(
    segments: &[Segment],
    quarry_hits: impl Fn(Point, Point) -> bool,
    baseline_hits: impl Fn(Point, Point) -> bool,
) -> f64 {
    let agreement_count = segments
        .iter()
        .filter(|&&Segment { start, end }| quarry_hits(start, end) == baseline_hits(start, end))
        .count();
    assert!(
        100 * agreement_count >= MIN_AGREEMENT_PERCENT * segments.len(),
        "the baseline agrees on {agreement_count} of {} casts; expected {MIN_AGREEMENT_PERCENT}%",
        segments.len()
    );
    time_casts(segments, baseline_hits)
}
