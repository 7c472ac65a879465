//! Plans paths for a game's own 50 Hz character controller, by implementing `Mover` for it.
//!
//! `cargo run --release --example own_mover -- [LEVEL]...`
//!
//! The example measures how often a character reaches its goal, on each `LEVEL` and on three
//! generated levels. It does so with exact movement parameters, and with errors of 5%.

mod game;

use anyhow::ensure;
use quarry2d::base::SeededRng;
use quarry2d::nav::{InputSearch, PathFailure, Scope};
use quarry2d::prelude::*;
use rayon::prelude::*;

use game::{CONTROLLER, Character, Controller, Input, X, Y};

const TICK_RATE: u32 = 50;
const TICK_SECONDS: f32 = 1.0 / TICK_RATE as f32;
/// Searches merge states whose velocities round to the same multiples of these, in atoms per
/// second. Smaller buckets find more paths, and cost more.
const VELOCITY_BUCKET_SIZE: [f32; 2] = [28.0, 20.0];

impl Mover for Controller {
    type State = Character;

    fn gait(&self) -> Gait {
        let size = Size::new(game::COLLIDER_WIDTH, game::COLLIDER_HEIGHT);
        Gait::measure(self, size, game::STEP_HEIGHT)
    }

    fn rest(&self, position: Point, _: &Space) -> Character {
        Character::new(position.x, position.y)
    }

    fn advance(&self, character: &mut Character, controls: Controls, space: &Space) {
        let input = Input { run: controls.run, jump: controls.jump };
        self.step(character, input, TICK_SECONDS, |x, y| space.fits(Point::new(x, y)));
    }

    fn feet(&self, character: &Character) -> Point {
        let [x, y] = character.get_atom();
        Point::new(x, y)
    }

    fn is_supported(&self, character: &Character) -> bool {
        character.is_grounded
    }

    fn is_still(&self, character: &Character) -> bool {
        character.is_grounded && character.velocity[X] == 0.0
    }

    fn stops_at(&self, character: &Character, run: i32) -> i32 {
        let mut x = character.position[X];
        let mut velocity =
            self.compute_run_velocity(character.velocity[X], run as i8, TICK_SECONDS);
        while velocity != 0.0 {
            x += velocity * TICK_SECONDS;
            velocity = self.compute_run_velocity(velocity, 0, TICK_SECONDS);
        }
        game::round_to_atom(x)
    }

    fn key(&self, character: &Character) -> u32 {
        let get_bucket =
            |axis: usize| (character.velocity[axis] / VELOCITY_BUCKET_SIZE[axis]).round() as i8;
        u32::from_le_bytes([
            get_bucket(X).cast_unsigned(),
            get_bucket(Y).cast_unsigned(),
            character.was_jump_held.into(),
            character.is_grounded.into(),
        ])
    }
}

const TIMEOUT_TICKS: u32 = 120 * TICK_RATE;
const STARTS_PER_LEVEL: usize = 4;
const GOALS_PER_START: usize = 8;

/// A start position, and a goal that is known to be reachable from it.
struct TestCase<'a> {
    space: &'a Space<'a>,
    start: Point,
    goal: Point,
}

/// Steers a character to the goal, and returns whether it arrived.
///
/// The planner simulates `model`, while the character moves with `CONTROLLER`.
fn run_test_case(case: &TestCase, model: &Controller) -> bool {
    let space = case.space;
    let mut planner = Planner::default();
    let mut follower = Follower::default();
    let mut character = CONTROLLER.rest(case.start, space);
    for _ in 0..TIMEOUT_TICKS {
        let controls = follower.steer(&mut planner, model, &character, space, Some(case.goal));
        planner.think(space.terrain());
        CONTROLLER.advance(&mut character, controls, space);

        let is_finished =
            matches!(follower.status(), Status::Arrived | Status::NoRoute(PathFailure::CutOff));
        let is_out_of_bounds = space.is_lost(CONTROLLER.feet(&character));
        if is_finished || is_out_of_bounds {
            break;
        }
    }
    follower.status() == Status::Arrived
}

/// Samples start positions, and goals that an exhaustive input search reaches from them.
fn sample_test_cases<'a>(space: &'a Space<'a>, level_index: usize) -> Vec<TestCase<'a>> {
    let mut rng = SeededRng::new(1, level_index);
    let positions: Vec<_> = space.standing_spots(space.terrain().bounds()).collect();
    let mut cases = Vec::new();
    for _ in 0..STARTS_PER_LEVEL {
        let Some(&start) = rng.pick(&positions) else { break };
        let character = CONTROLLER.rest(start, space);
        let mut search = InputSearch::new(&CONTROLLER, character, space, Scope::Everywhere);
        let mut remaining_steps = i64::MAX;
        search.advance(&CONTROLLER, space, &mut remaining_steps);

        let reachable: Vec<_> = search.rests().map(|(position, _)| position).collect();
        for _ in 0..GOALS_PER_START {
            let Some(&goal) = rng.pick(&reachable) else { break };
            cases.push(TestCase { space, start, goal });
        }
    }
    cases
}

/// A difference between the controller that the planner simulates and the real one.
struct ModelError {
    name: &'static str,
    /// Multiplies the run speed and the acceleration.
    run_factor: f32,
    /// Multiplies the jump speed.
    jump_factor: f32,
    gravity_factor: f32,
    /// The example fails if a smaller fraction of the test cases arrive.
    min_arrival_fraction: f64,
}

impl ModelError {
    fn create_model(&self) -> Controller {
        Controller {
            run_speed: CONTROLLER.run_speed * self.run_factor,
            acceleration: CONTROLLER.acceleration * self.run_factor,
            jump_speed: CONTROLLER.jump_speed * self.jump_factor,
            gravity: CONTROLLER.gravity * self.gravity_factor,
        }
    }
}

#[rustfmt::skip]
const MODEL_ERRORS: [ModelError; 5] = [
    ModelError {
        name: "exact",
        run_factor: 1.0, jump_factor: 1.0, gravity_factor: 1.0, min_arrival_fraction: 0.99,
    },
    ModelError {
        name: "every parameter 5% high",
        run_factor: 1.05, jump_factor: 1.05, gravity_factor: 1.05, min_arrival_fraction: 0.95,
    },
    ModelError {
        name: "every parameter 5% low",
        run_factor: 0.95, jump_factor: 0.95, gravity_factor: 0.95, min_arrival_fraction: 0.95,
    },
    ModelError {
        name: "run 5% fast, gravity 5% weak",
        run_factor: 1.05, jump_factor: 1.0, gravity_factor: 0.95, min_arrival_fraction: 0.95,
    },
    ModelError {
        name: "run 5% slow, gravity 5% strong",
        run_factor: 0.95, jump_factor: 1.0, gravity_factor: 1.05, min_arrival_fraction: 0.95,
    },
];

fn main() -> anyhow::Result<()> {
    let mut levels = std::env::args().skip(1).map(Level::open).collect::<Result<Vec<_>, _>>()?;
    for style in ["caves", "hills", "islands"] {
        let text = format!("terrain.generate = {{ style = '{style}', size = [640, 320] }}");
        levels.push(Level::parse(style, &text)?);
    }
    let collider = CONTROLLER.gait().hull;
    let spaces: Vec<_> = levels.iter().map(|level| level.setup.terrain.space(collider)).collect();
    let cases: Vec<_> = spaces
        .par_iter()
        .enumerate()
        .flat_map_iter(|(level_index, space)| sample_test_cases(space, level_index))
        .collect();

    for error in MODEL_ERRORS {
        let model = error.create_model();
        let arrival_count = cases.par_iter().filter(|case| run_test_case(case, &model)).count();
        println!("{}: {arrival_count} of {} arrive", error.name, cases.len());
        ensure!(
            arrival_count as f64 >= error.min_arrival_fraction * cases.len() as f64,
            "expected an arrival fraction of at least {}",
            error.min_arrival_fraction
        );
    }
    Ok(())
}
