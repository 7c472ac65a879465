//! Compares edits, casts and searches with brute-force references that test every atom.

use parry2d::math::{Pose, Vector};
use parry2d::query::{ShapeCastOptions, cast_shapes};
use parry2d::shape::{Ball, Cuboid};
use proptest::collection::vec;
use proptest::prelude::*;
use quarry2d::base::{AtomRect, Point, Size};
use quarry2d::terrain::{Area, CastHit, Edit, Layer, MaterialId, Terrain};

use crate::support::{
    DIRT, ROCK, TERRAIN_BOUNDS, apply_edits, arb_edit, arb_point, create_empty_terrain,
    create_proptest_config,
};

/// The distance at which clearance measurements stop, in atoms.
const MAX_CLEARANCE: i32 = 100;

#[derive(Clone, Copy, Debug)]
struct Segment {
    from: Point,
    to: Point,
}

/// Reads the material of `atom`, so that the result is independent of the terrain's bitplanes.
fn is_atom_blocked(terrain: &Terrain, atom: Point, layer: Layer) -> bool {
    let material = terrain.materials().get(terrain.material_at(atom));
    if layer == Layer::Sight { material.blocks_sight } else { material.blocks_bodies }
}

fn is_box_blocked(terrain: &Terrain, size: Size, foot_position: Point) -> bool {
    size.at(foot_position).points().any(|atom| is_atom_blocked(terrain, atom, Layer::Bodies))
}

fn is_atom_in_area(atom: Point, area: Area) -> bool {
    match area {
        Area::Circle { at: center, radius } => {
            atom.distance_squared(center) <= i64::from(radius * radius)
        }
        Area::Rect(rect) => rect.contains(atom),
    }
}

fn compute_bounds(segment: Segment) -> AtomRect {
    AtomRect::from_atom(segment.from).union(AtomRect::from_atom(segment.to))
}

fn to_vector(point: Point) -> Vector {
    Vector::new(point.x as f32, point.y as f32)
}

/// Returns the atoms whose interior `segment` crosses, in order from its start.
fn list_crossed_atoms(segment: Segment) -> Vec<Point> {
    let delta = segment.to - segment.from;
    let is_crossed = |atom: &Point| {
        let offset = *atom - segment.from;
        let cross_product = offset.x * delta.y - offset.y * delta.x;
        2 * cross_product.abs() < (delta.x.abs() + delta.y.abs()).max(1)
    };
    let mut atoms: Vec<_> = compute_bounds(segment).points().filter(is_crossed).collect();
    atoms.sort_by_key(|atom| (atom.x - segment.from.x).abs() + (atom.y - segment.from.y).abs());
    atoms
}

/// Returns the first hit along `segment`. A diagonal step between two blocked atoms is a hit.
fn cast_reference_ray(segment: Segment, is_blocked: impl Fn(Point) -> bool) -> Option<CastHit> {
    let delta = segment.to - segment.from;
    let mut previous = segment.from;
    for atom in list_crossed_atoms(segment) {
        let horizontal_neighbor = Point::new(atom.x, previous.y);
        let vertical_neighbor = Point::new(previous.x, atom.y);
        let is_diagonal_step = atom.x != previous.x && atom.y != previous.y;
        if is_diagonal_step && is_blocked(horizontal_neighbor) && is_blocked(vertical_neighbor) {
            // The hit is the neighbour along the segment's major axis.
            let is_steep = delta.y.abs() > delta.x.abs();
            let position = if is_steep { vertical_neighbor } else { horizontal_neighbor };
            return Some(CastHit { position, last_free_position: previous });
        }
        if is_blocked(atom) {
            return Some(CastHit { position: atom, last_free_position: previous });
        }
        previous = atom;
    }
    None
}

/// Generates segments. Half have a slope of small integers, because those pass exactly through atom
/// corners, which is the hardest case and is rare among random end points.
fn arb_segment() -> impl Strategy<Value = Segment> {
    prop_oneof![
        (arb_point(), arb_point()).prop_map(|(from, to)| Segment { from, to }),
        (arb_point(), -3..=3, -3..=3, 0..50).prop_map(|(from, step_x, step_y, step_count)| {
            Segment { from, to: from + Point::new(step_x * step_count, step_y * step_count) }
        }),
    ]
}

proptest! {
    #![proptest_config(create_proptest_config(96))]

    #[test]
    fn edit_changes_exactly_the_covered_atoms(edits in vec(arb_edit(), 1..20)) {
        let read_atoms = |terrain: &Terrain| -> Vec<_> {
            TERRAIN_BOUNDS.points().map(|atom| terrain.material_at(atom)).collect()
        };
        let mut terrain = create_empty_terrain();
        let mut expected = vec![MaterialId::AIR; TERRAIN_BOUNDS.points().count()];
        for edit in edits {
            let previous_atoms = expected.clone();
            let previous_terrain = terrain.clone();
            for (atom, material) in TERRAIN_BOUNDS.points().zip(&mut expected) {
                let is_destructible = !terrain.materials().get(*material).indestructible;
                if is_destructible && is_atom_in_area(atom, edit.area) {
                    *material = edit.material;
                }
            }

            let has_changed = terrain.apply(edit);
            prop_assert_eq!(has_changed, previous_atoms != expected);
            prop_assert!(read_atoms(&terrain) == expected, "wrong atoms after {:?}", edit);
            prop_assert!(read_atoms(&previous_terrain) == previous_atoms, "a clone was modified");
        }
    }

    #[test]
    fn ray_cast_matches_reference(
        batches in vec((vec(arb_edit(), 1..6), vec(arb_segment(), 12)), 1..8),
    ) {
        let mut terrain = create_empty_terrain();
        for (edits, segments) in batches {
            apply_edits(&mut terrain, &edits);
            let layers = [Layer::Bodies, Layer::Sight].into_iter().cycle();
            for (segment, layer) in segments.into_iter().zip(layers) {
                let is_blocked = |atom| is_atom_blocked(&terrain, atom, layer);
                let expected = cast_reference_ray(segment, is_blocked);
                let actual = terrain.cast_ray(segment.from, segment.to, layer);
                prop_assert_eq!(actual, expected, "{:?}", segment);
            }
        }
    }

    #[test]
    fn box_cast_and_clearance_match_reference(
        (width, height) in prop_oneof![(1..14, 1..14), (1..=64, 1..=64)],
        batches in vec((vec(arb_edit(), 1..4), vec(arb_segment(), 8)), 1..8),
    ) {
        let mut terrain = create_empty_terrain();
        let size = Size::new(width, height);
        for (edits, segments) in batches {
            apply_edits(&mut terrain, &edits);
            let space = terrain.space(size);
            let is_blocked = |position| is_box_blocked(&terrain, size, position);
            for segment in segments {
                let Segment { from, to } = segment;
                prop_assert_eq!(space.cast_box(from, to), cast_reference_ray(segment, is_blocked));

                let count_free_rows = |direction: i32| {
                    let offsets = (1..=MAX_CLEARANCE).map(|rows| Point::new(0, direction * rows));
                    offsets.take_while(|&offset| !is_blocked(from + offset)).count() as i32
                };
                let clearance_below = space.measure_clearance_below(from, MAX_CLEARANCE);
                let clearance_above = space.measure_clearance_above(from, MAX_CLEARANCE);
                prop_assert_eq!(clearance_below, count_free_rows(1));
                prop_assert_eq!(clearance_above, count_free_rows(-1));
            }
        }
    }

    #[test]
    fn nearest_standing_position_matches_reference(
        edits in vec(arb_edit(), 0..8),
        origin in arb_point(),
    ) {
        let mut terrain = create_empty_terrain();
        apply_edits(&mut terrain, &edits);
        let space = terrain.space(Size::new(6, 12));
        let compute_distance = |position: Point| position.distance_squared(origin);

        let expected = TERRAIN_BOUNDS
            .grown(0, 20)
            .points()
            .filter(|&position| space.fits(position) && !space.fits(position + Point::new(0, 1)))
            .map(compute_distance)
            .min();
        prop_assert_eq!(space.nearest_standing(origin).map(compute_distance), expected);
    }

    #[test]
    fn ball_cast_matches_reference(edits in vec(arb_edit(), 1..12), segment in arb_segment()) {
        let mut terrain = create_empty_terrain();
        apply_edits(&mut terrain, &edits);
        // The fractional radius and offset avoid exact tangency, where rounding decides the result.
        let ball = Ball::new(3.3);
        let pose = Pose::from_translation(to_vector(segment.from) + 0.13);
        let displacement = to_vector(segment.to - segment.from);

        let atom_shape = Cuboid::new(Vector::splat(0.5));
        let cast_against_atom = |atom: Point| {
            let atom_pose = Pose::from_translation(to_vector(atom) + 0.5);
            let options = ShapeCastOptions::with_max_time_of_impact(1.0);
            cast_shapes(&pose, displacement, &ball, &atom_pose, Vector::ZERO, &atom_shape, options)
                .unwrap()
        };
        let expected_time = compute_bounds(segment)
            .grown(5, 5)
            .points()
            .filter(|&atom| is_atom_blocked(&terrain, atom, Layer::Bodies))
            .filter_map(cast_against_atom)
            .map(|hit| hit.time_of_impact)
            .min_by(f32::total_cmp);

        let hit = terrain.cast_shape(&ball, pose, displacement);
        prop_assert_eq!(hit.is_some(), expected_time.is_some());
        if let Some((hit, expected_time)) = hit.zip(expected_time) {
            let error = (hit.time_of_impact - expected_time).abs() * displacement.length();
            prop_assert!(error < 0.1, "the hit is {} atoms from the reference", error);
        }
    }
}

#[test]
fn long_rays_distinguish_corner_hits_from_near_misses() {
    // Each ray crosses from column 0 to column 1 at its midpoint.
    let cast_down_to = |terrain: &Terrain, end_y| {
        let hit = terrain.cast_ray(Point::new(0, -250_000), Point::new(1, end_y), Layer::Bodies);
        hit.map(|hit| hit.position)
    };
    let mut terrain = create_empty_terrain();

    let lower_left = Point::new(0, 1);
    terrain.apply(Edit::fill(Area::Rect(AtomRect::from_atom(lower_left)), DIRT));
    assert_eq!(cast_down_to(&terrain, 250_001), None);
    assert_eq!(cast_down_to(&terrain, 250_002), Some(lower_left));

    let upper_right = Point::new(1, 0);
    terrain.apply(Edit::fill(Area::Rect(AtomRect::from_atom(upper_right)), DIRT));
    assert_eq!(cast_down_to(&terrain, 250_001), Some(lower_left));
    assert_eq!(cast_down_to(&terrain, 250_000), Some(upper_right));
}

#[test]
fn diagonal_wall_blocks_every_crossing_ray() {
    let mut terrain = create_empty_terrain();
    for coordinate in -70..100 {
        terrain.apply(Edit::fill(Area::Rect(AtomRect::new(coordinate, coordinate, 1, 1)), ROCK));
    }
    let area = AtomRect::new(-6, -6, 14, 14);
    for from in area.points() {
        for to in area.points() {
            let is_clear = terrain.cast_ray(from, to, Layer::Sight).is_none();
            let are_on_same_side = (from.x - from.y) * (to.x - to.y) > 0;
            assert_eq!(is_clear, are_on_same_side, "{from} to {to}");
        }
    }
}

#[test]
fn side_walls_and_open_space_extend_beyond_vertical_bounds() {
    let terrain = create_empty_terrain();
    let space = terrain.space(Size::new(6, 12));
    for y in [-900_000, 900_000] {
        assert_eq!(terrain.cast_ray(Point::ZERO, Point::new(100, y), Layer::Bodies), None);
        let hit = space.cast_box(Point::new(0, y), Point::new(900, y)).unwrap();
        assert_eq!(hit.last_free_position, Point::new(TERRAIN_BOUNDS.right - 3, y));
    }
}
