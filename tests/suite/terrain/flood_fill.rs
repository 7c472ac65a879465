//! Checks the extent and cost of the flood fill that propagates sound.

use std::collections::{BTreeMap, VecDeque};

use proptest::collection::vec;
use proptest::prelude::*;
use quarry2d::base::Point;
use quarry2d::terrain::{Layer, Terrain};

use crate::support::{
    NEIGHBOR_OFFSETS, TERRAIN_BOUNDS, apply_edits, arb_edit, arb_point, create_empty_terrain,
    create_proptest_config, parse_level,
};

/// Returns the 4-connected distance from `origin` to each free atom within `max_distance`, by
/// breadth-first search.
fn compute_distances(terrain: &Terrain, origin: Point, max_distance: i32) -> BTreeMap<Point, i32> {
    let mut distances = BTreeMap::new();
    let mut queue = VecDeque::from([(origin, 0)]);
    while let Some((atom, distance)) = queue.pop_front() {
        if distance > max_distance
            || terrain.blocks(atom, Layer::Bodies)
            || distances.contains_key(&atom)
        {
            continue;
        }
        distances.insert(atom, distance);
        queue.extend(NEIGHBOR_OFFSETS.map(|offset| (atom + offset, distance + 1)));
    }
    distances
}

proptest! {
    #![proptest_config(create_proptest_config(24))]

    #[test]
    fn fill_matches_breadth_first_search(
        edits in vec(arb_edit(), 10..60),
        origin in arb_point(),
        range in 0..90,
    ) {
        let mut terrain = create_empty_terrain();
        apply_edits(&mut terrain, &edits);
        let fill = terrain.flood_fill(origin, range);
        // The reference counts a diagonal as two steps, so the fill can reach 1.5 times as far.
        let distances = compute_distances(&terrain, origin, range * 3 / 2 + 1);

        for atom in TERRAIN_BOUNDS.points() {
            match distances.get(&atom) {
                Some(&distance) if distance <= range => {
                    prop_assert!(fill.contains(atom), "{} is in range but not filled", atom);
                }
                Some(_) => {}
                None => prop_assert!(!fill.contains(atom), "{} is filled but out of range", atom),
            }
        }
    }
}

#[test]
fn unobstructed_fill_approximates_a_circle() {
    let origin = Point::new(20, 10);
    let fill = create_empty_terrain().flood_fill(origin, 60);
    for atom in TERRAIN_BOUNDS.points() {
        if fill.contains(atom) {
            assert!(atom.is_within(66, origin), "{atom} is filled but out of range");
        } else {
            assert!(!atom.is_within(55, origin), "{atom} is in range but not filled");
        }
    }
}

#[test]
fn cost_depends_on_range_and_not_on_world_size() {
    let measure_cost = |scale: i32, range| {
        let text = format!(r#"terrain = {{ scale = {scale}, map = "...\n...\n..." }}"#);
        let terrain = parse_level(&text).setup.terrain;
        terrain.flood_fill(Point::new(480, 480), range).chunk_update_count()
    };
    let base_cost = measure_cost(320, 200);
    assert_eq!(measure_cost(1000, 200), base_cost);
    // Twice the range covers four times the area.
    assert!((3..=5).contains(&(measure_cost(320, 400) / base_cost)));
}
