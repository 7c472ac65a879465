//! Checks that a flying body comes to rest at its goal at every speed.

use quarry2d::nav::{ARRIVAL_REACH, Method};
use quarry2d::prelude::*;

/// Creates a closed room, divided by a wall that has a gap of 10 rows.
fn create_divided_room() -> Terrain {
    let is_solid = |atom: Point| {
        let is_wall = (150..160).contains(&atom.x) && !(70..80).contains(&atom.y);
        is_wall || !(4..116).contains(&atom.y)
    };
    let bounds = AtomRect::new(0, 0, 320, 120);
    Terrain::from_fn(Materials::default(), bounds, |atom| MaterialId(is_solid(atom).into()))
        .unwrap()
}

#[test]
fn flyer_arrives_at_any_speed() {
    let terrain = create_divided_room();
    let speeds =
        [(60, 60), (110, 113), (130, 121), (330, 200), (900, 240), (1234, 177), (3000, 240)];
    let trips = [
        (Method::Planner, Point::new(101, 33)),
        (Method::Planner, Point::new(263, 21)),
        (Method::Reflex, Point::new(88, 47)),
    ];
    for (run_speed, climb_speed) in speeds {
        for time_to_full_speed in [0.0, 0.03, 0.1, 0.5] {
            let movement = Movement {
                run_speed: run_speed.into(),
                climb_speed: climb_speed.into(),
                time_to_full_speed,
                flies: true,
                ..Movement::default()
            };
            let physics = Physics::new(Size::new(8, 8), &movement);
            let space = terrain.space(physics.hull());
            for (method, goal) in trips {
                let mut body = Body::new(Point::new(12, 100), &space);
                let mut navigator = Navigator::with_method(method, &physics, None);
                let mut planner = Planner::default();
                for _ in 0..900 {
                    let controls =
                        navigator.steer(&mut planner, &physics, &body, &space, Some(goal));
                    physics.step(&mut body, controls, &space);
                    planner.think(&terrain);
                    if navigator.status() == Status::Arrived {
                        break;
                    }
                }
                let case = format!("{movement:?} to {goal}: {body:?}");
                assert_eq!(navigator.status(), Status::Arrived, "{case}");
                assert!(body.is_still() && body.at.axis_distance(goal) <= ARRIVAL_REACH, "{case}");
            }
        }
    }
}
