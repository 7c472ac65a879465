//! Streams terrain in and out around a hound that chases a player for 100,000 atoms.
//!
//! The example checks that the hound keeps up, and that memory use does not grow with distance.

use std::collections::BTreeSet;

use anyhow::{Context, ensure};
use peak_alloc::PeakAlloc;
use quarry2d::prelude::*;

#[global_allocator]
static ALLOCATOR: PeakAlloc = PeakAlloc;

/// The side of one of the game's chunks, in atoms. It need not match Quarry's chunk size.
const CHUNK_SIZE: i32 = 100;
/// Terrain is loaded this many atoms beyond the actors, horizontally and vertically.
const LOAD_MARGIN: Point = Point::new(300, 150);

/// The terrain repeats a platform and a trench with this period, in atoms.
const SECTION_WIDTH: i32 = 70;
const PLATFORM_WIDTH: i32 = 52;
const TRENCH_DEPTH: i32 = 400;

const START_X: i32 = -50_000;
const END_X: i32 = 50_000;
/// The player's goal is kept about this many atoms ahead of the player.
const GOAL_DISTANCE: i32 = 180;
/// The example fails if the hound falls this many atoms behind the player.
const MAX_GAP: i32 = 400;
const TIMEOUT_TICKS: u32 = 150_000;
/// The limit on peak memory in the second half of the run, relative to the first half.
const MAX_MEMORY_RATIO: f32 = 1.2;

/// Returns the top solid row of column `x` in the game's world.
fn get_surface_y(x: i32) -> i32 {
    let section = x.div_euclid(SECTION_WIDTH);
    // A gentle slope, plus a pseudo-random offset that is within jump height.
    let platform_y = x / 500 + section * section % 23;
    let is_trench = x.rem_euclid(SECTION_WIDTH) >= PLATFORM_WIDTH;
    if is_trench { platform_y + TRENCH_DEPTH } else { platform_y }
}

/// Returns a standing position in the middle of the platform in the section that contains `x`.
fn get_platform_position(x: i32) -> Point {
    let section_left = x - x.rem_euclid(SECTION_WIDTH);
    let middle_x = section_left + (PLATFORM_WIDTH - 1) / 2;
    Point::new(middle_x, get_surface_y(middle_x))
}

/// Keeps Quarry's terrain in step with the part of the game's world that is near the actors.
struct ChunkStreamer {
    rock: MaterialId,
    /// In chunk coordinates.
    loaded_chunks: BTreeSet<Point>,
}

impl ChunkStreamer {
    /// Loads the chunks within `LOAD_MARGIN` of `actor_bounds`, and unloads all others.
    fn update(&mut self, terrain: &mut Terrain, actor_bounds: AtomRect) -> anyhow::Result<()> {
        let area = actor_bounds.grown(LOAD_MARGIN.x, LOAD_MARGIN.y);
        let first_chunk = atom_to_chunk(Point::new(area.left, area.top));
        let last_chunk = atom_to_chunk(Point::new(area.right, area.bottom));
        let required_chunks = AtomRect::between(first_chunk, last_chunk).points().collect();

        for &chunk in self.loaded_chunks.difference(&required_chunks) {
            terrain.unload(chunk_to_rect(chunk));
        }
        for &chunk in required_chunks.difference(&self.loaded_chunks) {
            terrain.copy_in(chunk_to_rect(chunk), |atom| {
                if atom.y >= get_surface_y(atom.x) { self.rock } else { MaterialId::AIR }
            })?;
        }
        self.loaded_chunks = required_chunks;
        Ok(())
    }
}

fn atom_to_chunk(atom: Point) -> Point {
    Point::new(atom.x.div_euclid(CHUNK_SIZE), atom.y.div_euclid(CHUNK_SIZE))
}

fn chunk_to_rect(chunk: Point) -> AtomRect {
    AtomRect::new(chunk.x * CHUNK_SIZE, chunk.y * CHUNK_SIZE, CHUNK_SIZE, CHUNK_SIZE)
}

fn spawn_actor(sim: &mut Sim, kind_name: &str, position: Point) -> anyhow::Result<ActorId> {
    let kind = sim.kinds().id(kind_name).with_context(|| format!("unknown kind `{kind_name}`"))?;
    sim.spawn(Spawn { immortal: true, hunt: true, ..Spawn::new(kind_name, kind, position) })
        .with_context(|| format!("cannot spawn `{kind_name}`"))
}

fn main() -> anyhow::Result<()> {
    let mut materials = Materials::default();
    let rock = materials.add("rock", TerrainMaterial::default()).context("too many materials")?;
    let setup = Setup::on(Terrain::streamed(materials), "kind.player.movement.run_speed = 80")?;
    let mut sim = Sim::new(&setup);
    let mut streamer = ChunkStreamer { rock, loaded_chunks: BTreeSet::new() };

    // Unloaded terrain is solid, so load the start area before spawning in it.
    let mut player_position = get_platform_position(START_X + 2 * SECTION_WIDTH);
    let mut hound_position = get_platform_position(START_X);
    streamer.update(sim.terrain_mut(), AtomRect::between(player_position, hound_position))?;
    let player_id = spawn_actor(&mut sim, "player", player_position)?;
    let hound_id = spawn_actor(&mut sim, "hound", hound_position)?;

    let mut largest_gap = 0;
    let mut peak_megabytes = Vec::new();
    for checkpoint_x in [START_X.midpoint(END_X), END_X] {
        while hound_position.x < checkpoint_x {
            let goal = get_platform_position(player_position.x + GOAL_DISTANCE);
            sim.order(player_id, Order::Go(goal));
            sim.tick();

            player_position = sim.actor(player_id).context("the player died")?.body.at;
            hound_position = sim.actor(hound_id).context("the hound died")?.body.at;
            let actor_bounds = AtomRect::between(player_position, hound_position);
            streamer.update(sim.terrain_mut(), actor_bounds)?;

            let gap = player_position.x - hound_position.x;
            largest_gap = largest_gap.max(gap);
            ensure!(
                gap < MAX_GAP,
                "the hound at {hound_position} is {gap} atoms behind; the limit is {MAX_GAP}"
            );
            ensure!(
                sim.now().0 < TIMEOUT_TICKS,
                "timed out after {TIMEOUT_TICKS} ticks, with the player at {player_position}"
            );
        }
        peak_megabytes.push(ALLOCATOR.peak_usage_as_mb());
        ALLOCATOR.reset_peak_usage();
    }

    let first_peak = peak_megabytes[0];
    let second_peak = peak_megabytes[1];
    println!("{} ticks; the hound was at most {largest_gap} atoms behind", sim.now().0);
    println!(
        "peak memory: {first_peak:.1} MB in the first half, {second_peak:.1} MB in the second"
    );
    ensure!(
        second_peak < MAX_MEMORY_RATIO * first_peak,
        "expected peak memory to grow by a factor of less than {MAX_MEMORY_RATIO}"
    );
    Ok(())
}
