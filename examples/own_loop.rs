//! Runs the complete enemy AI in a game that has its own physics and damage.
//!
//! On each tick the game reports positions and hits, and reads controls and attack events.

mod game;

use std::time::Duration;

use anyhow::{Context, bail, ensure};
use quarry2d::prelude::*;

use game::{COLLIDER_HEIGHT, COLLIDER_WIDTH, CONTROLLER, Character, Input, X};

/// The hound's movement parameters approximate those of `game::CONTROLLER`.
const KINDS: &str = "
    [kind.hound]
    size = [6, 12]

    [kind.hound.movement]
    run_speed = 84
    time_to_full_speed = 0.12
    jump_height = 31
    time_to_apex = 0.365
    coyote_time = 0
";
const WORLD_BOUNDS: AtomRect = AtomRect::new(0, 0, 500, 170);
const TICK_SECONDS: f32 = 1.0 / 60.0;
/// An attack hits within this horizontal distance, in atoms.
const MELEE_RANGE: f32 = 16.0;
/// The damage that the player deals in return for each hit.
const COUNTERATTACK_DAMAGE: i32 = 8;
const TIMEOUT_SECONDS: u32 = 60;
/// The largest difference that the frame rate may make to the time of an event.
const TOLERANCE_SECONDS: f32 = 0.05;

/// The game's terrain is a staircase that rises to the right, with a pit in each step.
fn is_solid(x: i32, y: i32) -> bool {
    let surface_y = 150 - x / 90 * 18;
    let is_pit = (55..80).contains(&(x % 90));
    y >= surface_y && !is_pit
}

/// Returns whether a character at this position is clear of the game's terrain.
fn collider_fits(x: i32, y: i32) -> bool {
    let mut columns = x - COLLIDER_WIDTH / 2..x + COLLIDER_WIDTH / 2;
    columns.all(|column| (y - COLLIDER_HEIGHT..y).all(|row| !is_solid(column, row)))
}

fn create_sim() -> anyhow::Result<Sim> {
    let mut materials = Materials::default();
    let rock = materials.add("rock", TerrainMaterial::default()).context("too many materials")?;
    let material_at = |atom: Point| if is_solid(atom.x, atom.y) { rock } else { MaterialId::AIR };
    let terrain = Terrain::from_fn(materials, WORLD_BOUNDS, material_at)?;

    let mut setup = Setup::on(terrain, KINDS)?;
    setup.rules.game_deals_damage = true;
    Ok(Sim::new(&setup))
}

fn spawn_actor(sim: &mut Sim, kind_name: &str, character: &Character) -> anyhow::Result<ActorId> {
    let kind = sim.kinds().id(kind_name).with_context(|| format!("unknown kind `{kind_name}`"))?;
    let [x, y] = character.get_atom();
    sim.spawn(Spawn { hunt: true, ..Spawn::new(kind_name, kind, Point::new(x, y)) })
        .with_context(|| format!("cannot spawn `{kind_name}`"))
}

/// Reports the state of `character`, so that Quarry's physics does not move the actor.
fn report_motion(sim: &mut Sim, id: ActorId, character: &Character) {
    let motion = Motion {
        feet: character.position,
        velocity: character.velocity,
        grounded: character.is_grounded,
    };
    sim.order(id, Order::Report(motion));
}

struct CombatReport {
    /// The time at which the hound first hit the player.
    first_hit_seconds: f32,
    /// The time at which the hound died.
    death_seconds: f32,
}

fn run_game(frame_rate: u32) -> anyhow::Result<CombatReport> {
    let mut sim = create_sim()?;
    let player = Character::new(480, 60);
    let mut hound = Character::new(10, 150);
    let player_id = spawn_actor(&mut sim, "player", &player)?;
    let hound_id = spawn_actor(&mut sim, "hound", &hound)?;

    let frame_duration = Duration::from_secs(1) / frame_rate;
    let mut pacer = Pacer::default();
    let mut first_hit_seconds = None;
    for frame in 0..TIMEOUT_SECONDS * frame_rate {
        let elapsed_seconds = (frame_duration * frame).as_secs_f32();
        for _ in 0..pacer.ticks_for(frame_duration) {
            report_motion(&mut sim, player_id, &player);
            report_motion(&mut sim, hound_id, &hound);
            sim.tick();

            let Some(actor) = sim.actor(hound_id) else {
                return Ok(CombatReport {
                    first_hit_seconds: first_hit_seconds.context("the hound never hit")?,
                    death_seconds: elapsed_seconds,
                });
            };
            let input = Input { run: actor.controls.run, jump: actor.controls.jump };
            CONTROLLER.step(&mut hound, input, TICK_SECONDS, collider_fits);

            // An attack event is a request: the game decides whether the attack hits.
            let is_attack = |event| matches!(event, &SimEvent::Actor(_, ActorEvent::Attack(..)));
            let is_in_range = (hound.position[X] - player.position[X]).abs() < MELEE_RANGE;
            if is_in_range && sim.events().iter().any(is_attack) {
                first_hit_seconds.get_or_insert(elapsed_seconds);
                let hit = Order::Hit { by: Some(player_id), damage: COUNTERATTACK_DAMAGE };
                sim.order(hound_id, hit);
            }
        }
    }
    bail!("the hound is still alive after {TIMEOUT_SECONDS} s")
}

fn main() -> anyhow::Result<()> {
    let expected = run_game(60)?;
    for frame_rate in [30, 60, 144] {
        let CombatReport { first_hit_seconds, death_seconds } = run_game(frame_rate)?;
        println!(
            "{frame_rate} fps: the hound hit after {first_hit_seconds:.2} s, \
             and died after {death_seconds:.2} s"
        );
        ensure!(
            (first_hit_seconds - expected.first_hit_seconds).abs() < TOLERANCE_SECONDS
                && (death_seconds - expected.death_seconds).abs() < TOLERANCE_SECONDS,
            "expected both times to be within {TOLERANCE_SECONDS} s of those at 60 fps"
        );
    }
    Ok(())
}
