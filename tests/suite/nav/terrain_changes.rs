//! Checks that navigation data is never used for a terrain that it does not describe.

use quarry2d::base::{Ticks, WeaponId};
use quarry2d::nav::{DigParams, Method, PathFailure};
use quarry2d::prelude::*;
use quarry2d::terrain::Area;

const BEDROCK: MaterialId = MaterialId(1);
const START: Point = Point::new(30, 100);
const GOAL: Point = Point::new(220, 100);
/// A wall from the floor to the ceiling, between [`START`] and [`GOAL`].
const WALL: AtomRect = AtomRect::new(40, 4, 8, 96);

fn create_room(material: TerrainMaterial) -> Terrain {
    let mut materials = Materials::default();
    materials.add("wall", material);
    let material_at = |atom: Point| MaterialId((!(4..100).contains(&atom.y)).into());
    Terrain::from_fn(materials, AtomRect::new(0, 0, 240, 104), material_at).unwrap()
}

/// Runs a new walker from [`START`] toward [`GOAL`], and returns its final status.
fn walk_to_goal(planner: &mut Planner, terrain: &Terrain) -> Status {
    let physics = Physics::new(Size::new(6, 12), &Movement::default());
    let space = terrain.space(physics.hull());
    let mut body = Body::new(START, &space);
    let mut navigator = Navigator::new(&physics);
    for _ in 0..400 {
        let controls = navigator.steer(planner, &physics, &body, &space, Some(GOAL));
        physics.step(&mut body, controls, &space);
        planner.think(terrain);
    }
    navigator.status()
}

#[test]
fn planner_distinguishes_clones_with_equal_revisions() {
    let original = create_room(TerrainMaterial::default());
    let mut blocked = original.clone();
    blocked.apply(Edit::fill(Area::Rect(WALL), BEDROCK));
    let mut open = original.clone();
    open.apply(Edit::fill(Area::Rect(AtomRect::new(200, 4, 4, 4)), BEDROCK));
    assert_eq!(blocked.revision(), open.revision());

    let mut planner = Planner::default();
    assert!(matches!(walk_to_goal(&mut planner, &blocked), Status::NoRoute(_)));
    assert_eq!(walk_to_goal(&mut planner, &open), Status::Arrived);
    assert!(matches!(walk_to_goal(&mut planner, &blocked), Status::NoRoute(_)));

    // A clone that is one revision ahead is not a descendant either.
    open.apply(Edit::fill(Area::Rect(AtomRect::new(210, 4, 4, 4)), BEDROCK));
    assert_eq!(walk_to_goal(&mut planner, &open), Status::Arrived);
}

/// Opens [`WALL`] on each tick of the first search in turn, and checks that the body arrives.
fn assert_arrives_after_edit_during_search(movement: &Movement, dig_params: Option<DigParams>) {
    let mut closed = create_room(TerrainMaterial { hardness: 9, ..TerrainMaterial::default() });
    closed.apply(Edit::fill(Area::Rect(WALL), BEDROCK));
    // Only a tunnel passes this plug, so a digger cannot rely on its follower.
    let mut materials = (**closed.materials()).clone();
    let dirt = materials.add("dirt", TerrainMaterial { hardness: 1, ..TerrainMaterial::default() });
    let plug = AtomRect::new(100, 4, 8, 96);
    let has_plug = dig_params.is_some();
    let material_at = |atom| match dirt {
        Some(dirt) if has_plug && plug.contains(atom) => dirt,
        _ => closed.material_at(atom),
    };
    let closed = Terrain::from_fn(materials, closed.bounds(), material_at).unwrap();

    let physics = Physics::new(Size::new(6, 12), movement);
    for edit_tick in 1..12 {
        let mut terrain = closed.clone();
        let mut body = Body::new(START, &terrain.space(physics.hull()));
        let mut navigator = Navigator::with_method(Method::Planner, &physics, dig_params);
        // The small budget spreads the first search over several ticks.
        let mut planner = Planner::new(200);
        let mut has_dug = false;
        for tick in 0..3000 {
            if tick == edit_tick {
                terrain.apply(Edit::fill(Area::Rect(WALL), MaterialId::AIR));
            }
            let space = terrain.space(physics.hull());
            let controls = navigator.steer(&mut planner, &physics, &body, &space, Some(GOAL));
            physics.step(&mut body, controls, &space);
            planner.think(&terrain);
            has_dug |= controls.fire.is_some();
            if has_dug || navigator.status() == Status::Arrived {
                break;
            }
        }
        assert_ne!(navigator.status(), Status::NoRoute(PathFailure::CutOff), "tick {edit_tick}");
        assert!(has_dug || navigator.status() == Status::Arrived, "tick {edit_tick}");
    }
}

#[test]
fn flyer_notices_an_edit_during_its_search() {
    let movement = Movement { flies: true, climb_speed: 60.0, ..Movement::default() };
    assert_arrives_after_edit_during_search(&movement, None);
}

#[test]
fn digger_notices_an_edit_during_its_search() {
    let dig_params = DigParams {
        weapon: WeaponId(0),
        max_hardness: 1,
        range: Point::new(4, 6),
        interval: Ticks(9),
    };
    assert_arrives_after_edit_during_search(&Movement::default(), Some(dig_params));
}
