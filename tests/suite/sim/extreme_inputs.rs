//! Checks that no argument value makes the public API panic or hang.

use proptest::collection::vec;
use proptest::prelude::*;
use quarry2d::base::{Fixed, FixedVec2, KindId, Ticks, WeaponId};
use quarry2d::nav::Method;
use quarry2d::prelude::*;

use crate::support::{create_proptest_config, load_scenario, run_ticks};

/// Generates coordinates near the test level, boundary values and arbitrary integers.
fn arb_i32() -> impl Strategy<Value = i32> + Clone {
    let boundary_values =
        vec![i32::MIN, i32::MIN + 1, -1_000_000, -1, 0, 1_000_000, i32::MAX - 1, i32::MAX];
    prop_oneof![2 => -20..260, 2 => prop::sample::select(boundary_values), 1 => any::<i32>()]
}

/// Generates coordinates near the test level, fractions, and boundary and non-finite values.
fn arb_f32() -> impl Strategy<Value = f32> + Clone {
    let boundary_values =
        vec![f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, f32::MIN, 0.0, 1e-30];
    prop_oneof![-20.0..260.0_f32, 0.0..1.0_f32, prop::sample::select(boundary_values)]
}

fn arb_extreme_point() -> impl Strategy<Value = Point> {
    (arb_i32(), arb_i32()).prop_map(|(x, y)| Point::new(x, y))
}

/// Generates rectangles, including empty and inverted ones.
fn arb_rect() -> impl Strategy<Value = AtomRect> {
    (arb_i32(), arb_i32(), arb_i32(), arb_i32()).prop_map(|(left, top, right, bottom)| AtomRect {
        left,
        top,
        right,
        bottom,
    })
}

fn arb_area() -> impl Strategy<Value = Area> {
    prop_oneof![
        arb_rect().prop_map(Area::Rect),
        (arb_extreme_point(), arb_i32())
            .prop_map(|(center, radius)| Area::Circle { at: center, radius }),
    ]
}

prop_compose! {
    fn arb_controls()(
        run in any::<i8>(),
        jump in any::<bool>(),
        climb in any::<i8>(),
        aim in arb_extreme_point(),
        weapon_index in prop::option::of(0..5_u8),
    ) -> Controls {
        Controls { run, jump, climb, aim, fire: weapon_index.map(WeaponId) }
    }
}

prop_compose! {
    fn arb_motion()(
        feet in [arb_f32(), arb_f32()],
        velocity in [arb_f32(), arb_f32()],
        grounded in any::<bool>(),
    ) -> Motion {
        Motion { feet, velocity, grounded }
    }
}

fn arb_order() -> impl Strategy<Value = Order> {
    prop_oneof![
        arb_controls().prop_map(Order::Hold),
        Just(Order::Release),
        Just(Order::Hunt),
        arb_extreme_point().prop_map(|goal| Order::Intend(Intent::Go(goal))),
        prop::sample::select(vec![Intent::Patrol, Intent::Search, Intent::Attack])
            .prop_map(Order::Intend),
        arb_motion().prop_map(Order::Report),
        (prop::option::of(0..30_u32), arb_i32())
            .prop_map(|(attacker, damage)| Order::Hit { by: attacker.map(ActorId), damage }),
        arb_extreme_point().prop_map(Order::Teleport),
        arb_extreme_point().prop_map(Order::Go),
        arb_extreme_point().prop_map(Order::Alert),
        arb_i32().prop_map(Order::Noise),
    ]
}

prop_compose! {
    fn arb_movement()(
        floats in vec(arb_f32().prop_map(f64::from), 8),
        integers in vec(arb_i32(), 3),
        flies in any::<bool>(),
    ) -> Movement {
        Movement {
            run_speed: floats[0],
            time_to_full_speed: floats[1],
            jump_height: integers[0],
            time_to_apex: floats[2],
            jump_cut: floats[3],
            max_fall_speed: floats[4],
            step_height: integers[1],
            coyote_time: floats[5],
            jump_buffer: floats[6],
            air_jumps: integers[2],
            climb_speed: floats[7],
            flies,
        }
    }
}

prop_compose! {
    /// Generates spawns, some of which have a kind id that does not exist.
    fn arb_spawn()(
        kind_index in 0..14_u16,
        position in arb_extreme_point(),
        health in prop::option::of(arb_i32()),
        immortal in any::<bool>(),
    ) -> Spawn {
        Spawn { health, immortal, hunt: immortal, ..Spawn::new("", KindId(kind_index), position) }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..create_proptest_config(40) })]

    #[test]
    fn terrain_accepts_extreme_values(
        [stamp_area, fill_area, unload_area] in [arb_area(), arb_area(), arb_area()],
        rect in arb_rect(),
        from in arb_extreme_point(),
        to in arb_extreme_point(),
        length in arb_i32(),
        material in any::<u8>().prop_map(MaterialId),
    ) {
        let bounded_terrain = load_scenario("planner/ladder").setup.terrain;
        let streamed_terrain = Terrain::streamed(bounded_terrain.materials().clone());
        for mut terrain in [streamed_terrain, bounded_terrain] {
            _ = terrain.copy_in(rect, |_| material);
            _ = terrain.stamp(1, stamp_area, material);
            terrain.apply(Edit::fill(fill_area, material));
            terrain.set_atoms([(from, material)]);

            _ = terrain.material_at(from);
            _ = terrain.chunk_version_at(from);
            _ = terrain.compute_hazard_damage(rect);
            _ = terrain.changes_since(length as u32).count();
            _ = terrain.cast_ray(from, to, Layer::Sight);
            _ = terrain.flood_fill(from, length).contains(to);

            let space = terrain.space(Size::new(length, to.x));
            _ = space.cast_box(from, to);
            _ = space.is_supported(from);
            _ = space.touches_hazard(from);
            _ = space.is_lost(from);
            _ = space.project_goal(from);
            _ = space.find_ground_below(from);
            _ = space.measure_clearance_above(from, length);
            _ = space.measure_clearance_below(from, length);
            _ = space.walk_to_column(from, to.x, length).take(99).count();
            _ = space.standing_spots(rect).count();

            _ = rect.centre();
            _ = rect.grown(length, length);
            _ = rect.translated(from);
            _ = rect.clamp_point(from);
            _ = from.is_within(length, to);
            _ = from.axis_distance(to);

            terrain.unload(unload_area.bounds());
            terrain.unstamp(1);
            let bounds = terrain.bounds();
            prop_assert_eq!(bounds.intersection(AtomRect::WORLD.grown(64, 64)), bounds);
        }
    }

    #[test]
    fn body_and_navigator_accept_extreme_values(
        movement in arb_movement(),
        [width, height] in [arb_i32(), arb_i32()],
        start in arb_extreme_point(),
        goal in arb_extreme_point(),
        [velocity_x, velocity_y] in [arb_i32(), arb_i32()],
        motion in arb_motion(),
        random_controls in arb_controls(),
        budget in 0..3000_u32,
        teleport_position in arb_extreme_point(),
        method in prop::sample::select(vec![Method::Planner, Method::Reflex]),
    ) {
        let terrain = load_scenario("planner/ladder").setup.terrain;
        let physics = Physics::new(Size::new(width, height), &movement);
        let space = terrain.space(physics.hull());
        let mut body = Body::new(space.nearest_standing(start).unwrap_or(start), &space);
        let mut navigator = Navigator::with_method(method, &physics, None);
        let mut planner = Planner::new(budget);
        let velocity = FixedVec2 { x: Fixed(velocity_x), y: Fixed(velocity_y) };
        let dash_duration = Ticks(teleport_position.x as u32);

        for tick in 0..24 {
            match tick {
                8 => body.apply_knockback(velocity),
                12 => body.start_dash(velocity, dash_duration),
                16 => body.sync_from_motion(motion, &space),
                20 => body = Body::new(teleport_position, &space),
                _ => {}
            }
            let planned_controls =
                navigator.steer(&mut planner, &physics, &body, &space, Some(goal));
            planner.think(&terrain);
            navigator.route(&planner, &physics, &body, &space);
            let controls = if tick % 5 == 4 { random_controls } else { planned_controls };
            physics.step(&mut body, controls, &space);
        }
        prop_assert_ne!(navigator.status(), Status::Idle);
    }

    #[test]
    fn simulation_accepts_extreme_values(
        spawns in vec(arb_spawn(), 12),
        orders in vec(((0..16_u32).prop_map(ActorId), arb_order()), 20),
        carve_area in arb_area(),
        viewport in arb_rect(),
    ) {
        let mut setup = load_scenario("planner/ladder").setup;
        setup.planning_budget = 2000;
        let mut sim = Sim::new(&setup);
        for spawn in spawns {
            sim.spawn(spawn);
        }
        for (index, (id, order)) in orders.into_iter().enumerate() {
            sim.order(id, order);
            run_ticks(&mut sim, 3);
            if index == 15 {
                sim.edit(Edit::carve(carve_area));
            }
            _ = sim.get_spawn_kind(id);
        }
        sim.explain(viewport);

        let bytes = postcard::to_allocvec(&sim.snapshot()).unwrap();
        let snapshot: Snapshot = postcard::from_bytes(&bytes).unwrap();
        prop_assert_eq!(snapshot.hash(), sim.hash());
    }
}
