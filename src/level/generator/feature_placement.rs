//! Adds platforms, ladders, doors, hazard pools and deposits to generated terrain.
//!
//! The order of the random draws determines the terrain, so recordings depend on it.

use std::ops::Range;

use indexmap::IndexMap;

use crate::base::{AtomRect, Atoms, Point, SeededRng, Size};
use crate::terrain::{Area, Edit, Space, Terrain, TerrainMaterial};

/// Features are anchored at positions where a collider of this size can stand.
const PROBE_WIDTH: Atoms = 8;
const PROBE_HEIGHT: Atoms = 14;
/// The number of random anchors that are tried before a feature is skipped.
const MAX_ATTEMPTS_PER_FEATURE: usize = 30;
/// The upper bound of the clearance measured above the probe, and therefore of a ladder's height.
const MAX_CLEARANCE: Atoms = 110;

/// Places up to `feature_counts[name]` features of each named material.
pub(super) fn place_features(
    terrain: &mut Terrain,
    feature_counts: &IndexMap<String, u16>,
    seed: u64,
) {
    if feature_counts.is_empty() {
        return;
    }
    // All queries use the terrain without features, so that no feature affects another's position.
    let base_terrain = terrain.clone();
    let materials = base_terrain.materials();
    let space = base_terrain.space(Size::new(PROBE_WIDTH, PROBE_HEIGHT));
    let anchors: Vec<_> = space.standing_spots(base_terrain.bounds().grown(0, -1)).collect();
    for (name, &count) in feature_counts {
        let Some(material_id) = materials.id(name) else { continue };
        let material = materials.get(material_id);
        let mut rng = SeededRng::new(seed, ("furnish", name));
        for _ in 0..count {
            if let Some(area) = find_feature_area(material, &anchors, &space, &mut rng) {
                terrain.apply(Edit::fill(area, material_id));
            }
        }
    }
}

/// Tries random anchors until one has room for the shape that suits `material`.
fn find_feature_area(
    material: &TerrainMaterial,
    anchors: &[Point],
    space: &Space,
    rng: &mut SeededRng,
) -> Option<Area> {
    for _ in 0..MAX_ATTEMPTS_PER_FEATURE {
        let anchor = *rng.pick(anchors)?;
        let clearance = space.measure_clearance_above(anchor, MAX_CLEARANCE);
        let area = if material.platform {
            sample_platform(anchor, clearance, rng)
        } else if material.ladder {
            sample_ladder(anchor, clearance, rng)
        } else if material.door.is_some() {
            sample_door(anchor, clearance, rng)
        } else if material.harm > 0 {
            sample_hazard_pool(anchor, space, rng)
        } else {
            Some(sample_deposit(anchor, rng))
        };
        if area.is_some() {
            return area;
        }
    }
    None
}

fn sample_platform(anchor: Point, clearance: Atoms, rng: &mut SeededRng) -> Option<Area> {
    const ELEVATION_RANGE: Range<Atoms> = 20..60;
    const WIDTH_RANGE: Range<Atoms> = 20..60;
    const THICKNESS: Atoms = 2;

    let elevation = rng.within(ELEVATION_RANGE);
    let width = rng.within(WIDTH_RANGE);
    if elevation >= clearance {
        return None;
    }
    Some(Area::Rect(AtomRect::new(anchor.x - width / 2, anchor.y - elevation, width, THICKNESS)))
}

fn sample_ladder(anchor: Point, clearance: Atoms, rng: &mut SeededRng) -> Option<Area> {
    const WIDTH: Atoms = 6;
    const MIN_HEIGHT: Atoms = 40;

    if clearance <= MIN_HEIGHT {
        return None;
    }
    let height = rng.within(MIN_HEIGHT..clearance + 1);
    Some(create_upright_rect(anchor, WIDTH, height))
}

/// A door spans a low passage from floor to ceiling. Elsewhere it is occasionally freestanding.
fn sample_door(anchor: Point, clearance: Atoms, rng: &mut SeededRng) -> Option<Area> {
    const WIDTH: Atoms = 4;
    /// An anchor with less clearance than this is in a low passage.
    const PASSAGE_CLEARANCE: Atoms = 40;
    const FREESTANDING_PROBABILITY: f64 = 0.05;
    const FREESTANDING_HEIGHT: Atoms = 36;

    if clearance < PASSAGE_CLEARANCE {
        Some(create_upright_rect(anchor, WIDTH, clearance + PROBE_HEIGHT))
    } else if rng.chance(FREESTANDING_PROBABILITY) {
        Some(create_upright_rect(anchor, WIDTH, FREESTANDING_HEIGHT))
    } else {
        None
    }
}

/// A pool replaces the surface of nearly level ground to the right of `anchor`.
fn sample_hazard_pool(anchor: Point, space: &Space, rng: &mut SeededRng) -> Option<Area> {
    const WIDTH_RANGE: Range<Atoms> = 14..40;
    const DEPTH: Atoms = 6;
    const MAX_STEP_HEIGHT: Atoms = 1;
    /// The largest difference in height between the pool's two edges.
    const MAX_EDGE_OFFSET: Atoms = 3;

    let width = rng.within(WIDTH_RANGE);
    let right_edge = space.walk_to_column(anchor, anchor.x + width, MAX_STEP_HEIGHT).last()?;
    if right_edge.x != anchor.x + width || (right_edge.y - anchor.y).abs() > MAX_EDGE_OFFSET {
        return None;
    }
    Some(Area::Rect(AtomRect::new(anchor.x, anchor.y.max(right_edge.y), width, DEPTH)))
}

/// A deposit is a partly buried disc, for materials such as sand.
fn sample_deposit(anchor: Point, rng: &mut SeededRng) -> Area {
    const CENTER_DEPTH: Atoms = 8;
    const RADIUS_RANGE: Range<Atoms> = 8..20;

    Area::Circle { at: anchor + Point::new(0, CENTER_DEPTH), radius: rng.within(RADIUS_RANGE) }
}

/// Returns the rectangle whose bottom edge is centred on `anchor`.
fn create_upright_rect(anchor: Point, width: Atoms, height: Atoms) -> Area {
    Area::Rect(AtomRect::new(anchor.x - width / 2, anchor.y - height, width, height))
}
