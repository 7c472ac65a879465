//! Times one physics step of a body, by replaying recorded steps of bodies that run and jump.

use std::hint::black_box;

use fixtures::terrain::{TerrainFixture, create_physics, get_body_size, sample_standing_positions};
use parry2d::math::Vector;
use quarry2d::base::{Fixed, TICKS_PER_SECOND};
use quarry2d::prelude::*;

use crate::baseline_grid::{ByteGrid, GridBody};
use crate::baseline_parry::{
    ParryTerrain, create_character_controller, create_cuboid, create_pose,
    time_fastest_representation, to_vector,
};
use crate::comparison::Comparison;
use crate::timing::{time_per_item, time_per_item_with_state};

const BODY_COUNT: usize = 100;
const TICKS_PER_BODY: u32 = 60;
/// One body in this many jumps.
const JUMPER_STRIDE: usize = 3;
/// Jumping bodies hold the jump button from this tick onward.
const JUMP_START_TICK: u32 = 21;
/// The byte grid must give the same position as Quarry on this percentage of the steps.
const MIN_AGREEMENT_PERCENT: usize = 90;

const TICK_SECONDS: f32 = 1.0 / TICKS_PER_SECOND as f32;
/// The default gravity in atoms per tick squared. rapier2d's controller applies none itself.
const GRAVITY: Vector = Vector::new(0.0, 0.14);

/// The state of a body before one step, and its controls for that step.
#[derive(Clone, Copy)]
struct RecordedStep<B> {
    body: B,
    controls: Controls,
}

pub fn compare_with_grid(fixture: TerrainFixture) -> Comparison {
    let terrain = fixture.generate_terrain();
    let physics = create_physics();
    let space = terrain.space(physics.hull());
    let grid = ByteGrid::new(&terrain);
    // Quarry reads the size at run time, so the baseline must not be specialised for a constant.
    let size = black_box(get_body_size());
    let step_on_grid = |body: &mut GridBody, controls| grid.step_body(body, size, controls);

    let grid_steps = record_steps(&terrain, GridBody::new, step_on_grid);
    let quarry_steps = record_quarry_steps(&terrain);
    let agreement_count = std::iter::zip(&quarry_steps, &grid_steps)
        .filter(|(quarry_step, grid_step)| quarry_step.body.at == grid_step.body.position)
        .count();
    assert!(
        100 * agreement_count >= MIN_AGREEMENT_PERCENT * quarry_steps.len(),
        "the byte grid agrees on {agreement_count} of {} steps; expected {MIN_AGREEMENT_PERCENT}%",
        quarry_steps.len()
    );

    Comparison {
        measured: time_replay(&quarry_steps, |body, controls| {
            physics.step(body, controls, &space);
        }),
        baseline: time_replay(&grid_steps, step_on_grid),
    }
}

/// Returns the mean nanoseconds that rapier2d's character controller takes to move a body by the
/// velocity that Quarry recorded for it.
pub fn time_rapier_step(fixture: TerrainFixture) -> f64 {
    let terrain = fixture.generate_terrain();
    let steps = record_quarry_steps(&terrain);
    time_fastest_representation(|representation| {
        let world = ParryTerrain::new(&terrain, representation).create_rapier_world();
        let queries = world.query_pipeline();
        let controller = create_character_controller();
        let shape = create_cuboid(get_body_size());
        time_per_item(&steps, |RecordedStep { body, .. }| {
            let fixed_velocity = to_vector(Point::new(body.velocity.x.0, body.velocity.y.0));
            let translation = fixed_velocity / Fixed::ATOM.0 as f32 + GRAVITY;
            let pose = create_pose(get_body_size(), body.at);
            controller.move_shape(TICK_SECONDS, &queries, &shape, &pose, translation, |_| ())
        })
    })
}

fn record_quarry_steps(terrain: &Terrain) -> Vec<RecordedStep<Body>> {
    let physics = create_physics();
    let space = terrain.space(physics.hull());
    let step_body = |body: &mut Body, controls| {
        physics.step(body, controls, &space);
    };
    record_steps(terrain, |position| Body::new(position, &space), step_body)
}

/// Simulates `BODY_COUNT` bodies for `TICKS_PER_BODY` ticks, and records every step.
fn record_steps<B: Copy>(
    terrain: &Terrain,
    create_body: impl Fn(Point) -> B,
    step_body: impl Fn(&mut B, Controls),
) -> Vec<RecordedStep<B>> {
    let mut steps = Vec::new();
    for (index, position) in sample_standing_positions(terrain, BODY_COUNT).into_iter().enumerate()
    {
        let mut body = create_body(position);
        let run = if index.is_multiple_of(2) { -1 } else { 1 };
        let is_jumper = index.is_multiple_of(JUMPER_STRIDE);
        for tick in 0..TICKS_PER_BODY {
            let controls = Controls::moving(run, is_jumper && tick >= JUMP_START_TICK);
            steps.push(RecordedStep { body, controls });
            step_body(&mut body, controls);
        }
    }
    steps
}

/// Returns the mean nanoseconds per step. Bodies are updated in place, as they are in a game.
fn time_replay<B: Copy>(steps: &[RecordedStep<B>], step_body: impl Fn(&mut B, Controls)) -> f64 {
    // The whole batch is one item, so that there is no `black_box` between steps.
    let replay_batch = |batch: &mut Vec<RecordedStep<B>>, (): &()| {
        for step in batch.iter_mut() {
            step_body(&mut step.body, step.controls);
        }
        black_box(batch);
    };
    time_per_item_with_state(&[()], || steps.to_vec(), replay_batch) / steps.len() as f64
}
