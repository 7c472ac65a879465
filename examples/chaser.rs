//! The smallest integration: a terrain, a body and a navigator, used as plain values.
//!
//! A left click sets the goal, and a right click carves a crater.

use std::time::Duration;

use macroquad::prelude::*;
use quarry2d::prelude::*;

const WORLD_BOUNDS: AtomRect = AtomRect::new(0, 0, 200, 150);
const PIXELS_PER_ATOM: f32 = 4.0;
/// In atoms.
const CRATER_RADIUS: i32 = 12;

#[macroquad::main("Chaser")]
async fn main() {
    let mut terrain = create_terrain();
    let physics = Physics::new(Size::new(6, 12), &Movement::default());
    let mut body = Body::new(Point::new(10, 100), &terrain.space(physics.hull()));
    let mut navigator = Navigator::new(&physics);
    let mut planner = Planner::default();
    let mut pacer = Pacer::default();
    let mut goal = Point::new(190, 0);

    loop {
        if is_mouse_button_down(MouseButton::Left) {
            goal = get_mouse_atom();
        } else if is_mouse_button_pressed(MouseButton::Right) {
            terrain.apply(Edit::crater(get_mouse_atom(), CRATER_RADIUS));
        }

        let space = terrain.space(physics.hull());
        for _ in 0..pacer.ticks_for(Duration::from_secs_f32(get_frame_time())) {
            let previous_status = navigator.status();
            let controls = navigator.steer(&mut planner, &physics, &body, &space, Some(goal));
            // Call `think` once per tick, after every navigator has steered.
            planner.think(&terrain);
            physics.step(&mut body, controls, &space);
            if navigator.status() != previous_status {
                println!("{}", navigator.status());
            }
        }

        for atom in terrain.bounds().points() {
            if terrain.blocks(atom, Layer::Bodies) {
                draw_atom(atom, GRAY);
            }
        }
        for atom in physics.size().at(body.at).points() {
            draw_atom(atom, PURPLE);
        }
        next_frame().await;
    }
}

/// Creates a staircase that rises to the right, with one pit.
fn create_terrain() -> Terrain {
    let mut materials = Materials::default();
    let rock = materials.add("rock", TerrainMaterial::default()).expect("a material id is free");
    let material_at = |atom: Point| {
        let surface_y = 130 - atom.x / 40 * 14;
        let is_pit = (85..105).contains(&atom.x);
        if atom.y > surface_y && !is_pit { rock } else { MaterialId::AIR }
    };
    Terrain::from_fn(materials, WORLD_BOUNDS, material_at).expect("WORLD_BOUNDS is a valid size")
}

fn get_mouse_atom() -> Point {
    let (x, y) = mouse_position();
    Point::new((x / PIXELS_PER_ATOM) as i32, (y / PIXELS_PER_ATOM) as i32)
}

fn draw_atom(atom: Point, color: Color) {
    let left = atom.x as f32 * PIXELS_PER_ATOM;
    let top = atom.y as f32 * PIXELS_PER_ATOM;
    draw_rectangle(left, top, PIXELS_PER_ATOM, PIXELS_PER_ATOM, color);
}
