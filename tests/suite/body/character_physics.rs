//! Checks the invariants of `Physics::step`, and that players and enemies share it.

use std::fmt::Write;

use proptest::collection::vec;
use proptest::prelude::*;
use quarry2d::base::{Fixed, FixedVec2, Point, Size, Ticks};
use quarry2d::body::{Body, Controls, Movement, Physics};
use quarry2d::scenario::TraceRecord;
use quarry2d::terrain::Layer;
use serde_json::{Value, json};

use crate::support::{
    TERRAIN_BOUNDS, apply_edits, arb_edit_with_materials, arb_point, create_proptest_config,
    create_terrain_with_floor, parse_level,
};

/// The y coordinate of a body that stands on the floor of [`create_terrain_with_floor`].
const FLOOR_Y: i32 = TERRAIN_BOUNDS.bottom - 1;

const MATERIAL_NAMES: [&str; 6] = ["dirt", "rock", "glass", "smoke", "platform", "ladder"];

/// Controls that are held for `tick_count` ticks.
#[derive(Debug)]
struct InputSegment {
    controls: Controls,
    tick_count: u32,
    /// A velocity that is applied first: as a dash if `controls.jump` is set, else as knockback.
    impulse: Option<FixedVec2>,
}

prop_compose! {
    fn arb_movement()(
        run_speed in 0.0..3000.0,
        time_to_full_speed in 0.0..0.5,
        jump_height in 0..200,
        time_to_apex in 0.0..1.0,
        step_height in 0..8,
        air_jumps in 0..3,
        climb_speed in 0.0..240.0,
        flies in any::<bool>(),
    ) -> Movement {
        Movement {
            run_speed,
            time_to_full_speed,
            jump_height,
            time_to_apex,
            step_height,
            air_jumps,
            climb_speed,
            flies,
            ..Movement::default()
        }
    }
}

prop_compose! {
    fn arb_impulse()(x in -3000.0..3000.0, y in -3000.0..3000.0) -> FixedVec2 {
        FixedVec2 { x: Fixed::from_atoms_per_second(x), y: Fixed::from_atoms_per_second(y) }
    }
}

prop_compose! {
    fn arb_input_segment()(
        run in -1..=1,
        jump in any::<bool>(),
        climb in -1..=1_i8,
        tick_count in 1..20_u32,
        impulse in prop::option::weighted(0.1, arb_impulse()),
    ) -> InputSegment {
        let controls = Controls { climb, ..Controls::moving(run, jump) };
        InputSegment { controls, tick_count, impulse }
    }
}

proptest! {
    #![proptest_config(create_proptest_config(200))]

    #[test]
    fn body_never_overlaps_terrain(
        movement in prop_oneof![Just(Movement::default()), arb_movement()],
        width in 1..20,
        height in 1..20,
        edits in vec(arb_edit_with_materials(&MATERIAL_NAMES), 5..40),
        start in arb_point(),
        segments in vec(arb_input_segment(), 40),
    ) {
        let mut terrain = create_terrain_with_floor();
        apply_edits(&mut terrain, &edits);
        let size = Size::new(width, height);
        let physics = Physics::new(size, &movement);
        let space = terrain.space(physics.hull());
        let mut body = Body::new(space.nearest_standing(start).unwrap(), &space);

        for InputSegment { controls, tick_count, impulse } in segments {
            match impulse {
                Some(velocity) if controls.jump => body.start_dash(velocity, Ticks(tick_count)),
                Some(velocity) => body.apply_knockback(velocity),
                None => {}
            }
            for _ in 0..tick_count {
                physics.step(&mut body, controls, &space);
                let overlaps_terrain =
                    size.at(body.at).points().any(|atom| terrain.blocks(atom, Layer::Bodies));
                prop_assert!(!overlaps_terrain, "the body overlaps terrain at {}", body.at);
                prop_assert!(!space.is_lost(body.at), "the body fell through the floor");
                prop_assert!(!body.is_supported() || space.is_supported(body.at));
            }
        }
    }

    #[test]
    fn held_jump_rises_exactly_jump_height(jump_height in 1..=1000, time_to_apex in 0.0..=2.0) {
        let terrain = create_terrain_with_floor();
        let movement = Movement { jump_height, time_to_apex, ..Movement::default() };
        let physics = Physics::new(Size::new(6, 12), &movement);
        let space = terrain.space(physics.hull());
        let mut body = Body::new(Point::new(0, FLOOR_Y), &space);

        let mut apex_y = FLOOR_Y;
        for _ in 0..200 {
            physics.step(&mut body, Controls::moving(0, true), &space);
            apex_y = apex_y.min(body.at.y);
        }
        prop_assert_eq!(apex_y, FLOOR_Y - jump_height);
    }

    #[test]
    fn body_stops_at_predicted_column(
        time_to_full_speed in 0.0..0.6,
        run_inputs in vec(-1..=1, 1..30),
    ) {
        let terrain = create_terrain_with_floor();
        let movement = Movement { time_to_full_speed, ..Movement::default() };
        let physics = Physics::new(Size::new(6, 12), &movement);
        let space = terrain.space(physics.hull());
        let mut body = Body::new(Point::new(20, FLOOR_Y), &space);
        for run in run_inputs {
            physics.step(&mut body, Controls::moving(run, false), &space);
        }

        let predicted_column = physics.predict_stop_column(&body);
        for _ in 0..60 {
            physics.step(&mut body, Controls::default(), &space);
        }
        prop_assert_eq!(body.at.x, predicted_column);
    }
}

/// Runs `level_text` for its `ticks`, and returns the second actor's trace entry for each tick.
fn trace_second_actor(level_text: &str) -> Vec<Value> {
    let level = parse_level(level_text);
    let mut sim = level.start();
    let mut entries = Vec::new();
    while sim.now() < level.ticks {
        sim.tick();
        entries.push(json!(TraceRecord::from_sim(&sim))["actors"][1].clone());
    }
    entries
}

fn extract_positions(trace: &[Value]) -> Vec<Point> {
    let to_coordinate = |value: &Value| value.as_i64().unwrap() as i32;
    trace
        .iter()
        .map(|entry| Point::new(to_coordinate(&entry["x"]), to_coordinate(&entry["y"])))
        .collect()
}

#[test]
fn player_replaying_enemy_inputs_follows_the_same_path() {
    // The text ends inside the second actor's table, so that each run can append its `kind`.
    let level_prefix = "ticks = 900
        seed = 3
        terrain.generate = { style = 'hills', size = [900, 300] }
        kind.hound_sized = { extends = 'player', size = [8, 7] }
        [[actor]]
        id = 'target'
        kind = 'player'
        near = [800, 100]
        health = 9999
        [[actor]]
        id = 'subject'
        at = [60, 20]";
    let hound_trace = trace_second_actor(&format!("{level_prefix}\nkind = 'hound'\nhunt = true"));
    assert!(hound_trace.iter().any(|entry| entry["input"]["jump"] == true));
    assert!(hound_trace.iter().any(|entry| entry["input"]["fire"] == true));

    let mut replay = format!("{level_prefix}\nkind = 'hound_sized'\n");
    for (tick, entry) in (1..).zip(&hound_trace) {
        let input = toml::Value::try_from(&entry["input"]).unwrap();
        writeln!(replay, "[[event]]\ntick = {tick}\nactor = 'subject'\ninput = {input}").unwrap();
    }
    assert_eq!(extract_positions(&trace_second_actor(&replay)), extract_positions(&hound_trace));
}
