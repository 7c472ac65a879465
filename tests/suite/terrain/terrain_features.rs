//! Checks sand, and navigation among hazards, platforms, ladders and doors, on random terrain.

use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prelude::*;
use quarry2d::base::{AtomRect, Point, SeededRng, Size};
use quarry2d::body::{Body, Movement, Physics};
use quarry2d::nav::{ARRIVAL_REACH, Method, Navigator, Planner, Status};
use quarry2d::scenario::reach::Survey;
use quarry2d::terrain::{MaterialId, SandSimulation, Space, Terrain};

use crate::support::{
    NEIGHBOR_OFFSETS, TERRAIN_BOUNDS, apply_edits, arb_edit_with_materials, arb_point,
    create_empty_terrain, create_proptest_config, create_terrain_with_floor, parse_level,
};

const MAX_SAND_STEPS: u32 = 2000;

fn list_sand_atoms(terrain: &Terrain) -> Vec<Point> {
    let sand = terrain.materials().id("sand").unwrap();
    TERRAIN_BOUNDS.points().filter(|&atom| terrain.material_at(atom) == sand).collect()
}

/// Steps `simulation` until no atom changes, and panics if that exceeds [`MAX_SAND_STEPS`].
fn settle_sand(simulation: &mut SandSimulation, terrain: &mut Terrain) {
    for _ in 0..MAX_SAND_STEPS {
        let updates = simulation.step(terrain, |_| Vec::new());
        let changed_area = terrain.set_atoms(updates);
        if changed_area.is_empty() {
            return;
        }
    }
    panic!("the sand did not settle within {MAX_SAND_STEPS} steps");
}

/// Returns every position that a flying body can reach from `start` in steps of one atom.
fn find_reachable_positions(space: &Space, start: Point) -> BTreeSet<Point> {
    let mut reachable = BTreeSet::from([start]);
    let mut open_list = vec![start];
    while let Some(position) = open_list.pop() {
        for offset in NEIGHBOR_OFFSETS {
            let neighbor = position + offset;
            let is_passable = space.fits(neighbor) && !space.is_move_forbidden(position, neighbor);
            if is_passable && !reachable.contains(&neighbor) {
                reachable.insert(neighbor);
                open_list.push(neighbor);
            }
        }
    }
    reachable
}

proptest! {
    #![proptest_config(create_proptest_config(60))]

    #[test]
    fn sand_is_conserved_and_settles_on_support(
        edits in vec(arb_edit_with_materials(&["sand", "sand", "rock"]), 5..30),
    ) {
        let mut terrain = create_terrain_with_floor();
        let mut simulation = SandSimulation::default();
        for batch in edits.chunks(10) {
            apply_edits(&mut terrain, batch);
            let initial_count = list_sand_atoms(&terrain).len();
            settle_sand(&mut simulation, &mut terrain);

            let sand_atoms = list_sand_atoms(&terrain);
            prop_assert_eq!(sand_atoms.len(), initial_count);
            for atom in sand_atoms {
                let material_below = terrain.material_at(atom + Point::new(0, 1));
                prop_assert_ne!(material_below, MaterialId::AIR, "{} is unsupported", atom);
            }
        }
    }

    #[test]
    fn flying_agent_arrives_if_and_only_if_goal_is_reachable(
        edits in vec(arb_edit_with_materials(&["rock", "lava"]), 60..160),
        start in arb_point(),
        goal in arb_point(),
    ) {
        let mut terrain = create_empty_terrain();
        apply_edits(&mut terrain, &edits);
        let movement = Movement { flies: true, ..Movement::default() };
        let physics = Physics::new(Size::new(7, 5), &movement);
        let space = terrain.space(physics.hull());
        let start = space.nearest_standing(start).unwrap();
        let goal = space.nearest_standing(goal).unwrap();

        let mut body = Body::new(start, &space);
        let mut navigator = Navigator::with_method(Method::Planner, &physics, None);
        let mut planner = Planner::default();
        for _ in 0..1500 {
            let controls = navigator.steer(&mut planner, &physics, &body, &space, Some(goal));
            planner.think(&terrain);
            physics.step(&mut body, controls, &space);
            prop_assert!(!space.touches_hazard(body.at), "the body is in lava at {}", body.at);
        }

        let reachable = find_reachable_positions(&space, start);
        let arrival_area = AtomRect::from_atom(goal).grown(ARRIVAL_REACH, ARRIVAL_REACH);
        let is_reachable = arrival_area.points().any(|position| reachable.contains(&position));
        let has_arrived = navigator.status() == Status::Arrived;
        prop_assert_eq!(has_arrived, is_reachable, "{} to {} ended at {}", start, goal, body.at);
    }
}

#[test]
fn every_movement_type_arrives_among_terrain_features() {
    let setup = parse_level(
        "seed = 4
        kind.double_jumper.movement.air_jumps = 1
        [terrain.generate]
        style = 'caves'
        size = [300, 200]
        furnish = { platform = 4, ladder = 3, door = 3, lava = 3 }",
    )
    .setup;
    for kind_name in ["hound", "double_jumper", "drone", "sapper"] {
        let kind = setup.kinds.id(kind_name).unwrap();
        let physics = setup.kinds.physics(kind);
        let space = setup.terrain.space(physics.hull());
        let start = Body::new(space.nearest_standing(Point::new(150, 120)).unwrap(), &space);
        let mut rng = SeededRng::new(1, kind);
        let pairs = Survey::from_body(start, physics, &setup.terrain).sample(12, &mut rng);
        assert_eq!(pairs.len(), 12);

        for pair in pairs {
            let mut sim = pair.stage(&setup, kind);
            let trial = pair.drive(&mut sim, |_| ());
            assert!(trial.took.is_some(), "{kind_name} did not arrive: {trial:?}");
        }
    }
}
