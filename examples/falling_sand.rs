//! A game that owns a grid of falling sand and water, and copies the grid to Quarry on every tick.
//!
//! `cargo run --example falling_sand -- [SEED_COUNT]`

use std::time::Duration;

use anyhow::{Context, ensure};
use quarry2d::base::SeededRng;
use quarry2d::prelude::*;
use rayon::prelude::*;

const WORLD_BOUNDS: AtomRect = AtomRect::new(0, 0, 640, 200);
const SAND_CELLS_PER_TICK: usize = 3;
const WATER_CELLS_PER_TICK: usize = 42;
/// The probability per tick that a water cell at rest is removed.
const EVAPORATION_PROBABILITY: f64 = 0.02;
/// Grid updates before the actors spawn, so that falling cells already fill the air.
const WARM_UP_TICKS: u32 = 200;

const CHASER_COUNT: usize = 50;
const SPAWN_Y: i32 = 100;
/// A chaser has arrived within this many atoms of the player.
const ARRIVAL_RADIUS: i32 = 16;
const TIMEOUT_SECONDS: u32 = 30;

const DEFAULT_SEED_COUNT: u64 = 2;
const MIN_ARRIVAL_PERCENT: usize = 98;
/// The example fails if fewer cells move on any tick, since the load would be too light.
const MIN_MOVED_CELLS: usize = 5000;

#[derive(Clone, Copy, PartialEq)]
enum Cell {
    Air,
    Water,
    FallingSand,
    Sand,
    Rock,
}

/// The game's own world, with one cell per atom.
struct Grid {
    /// In row-major order.
    cells: Vec<Cell>,
}

impl Grid {
    /// Creates rock terraces, with a trench before each.
    fn new() -> Self {
        let cell_at = |atom: Point| {
            let terrace_y = 176 - atom.x / 80 % 4 * 16;
            let trench_depth = if atom.x % 80 > 62 { 8 } else { 0 };
            if atom.y >= terrace_y + trench_depth { Cell::Rock } else { Cell::Air }
        };
        Self { cells: WORLD_BOUNDS.points().map(cell_at).collect() }
    }

    fn get_cell(&self, atom: Point) -> Cell {
        self.cells[(atom.y * WORLD_BOUNDS.width() + atom.x) as usize]
    }

    /// Advances the grid by one tick, and returns the number of cells that moved.
    fn update(&mut self, rng: &mut SeededRng) -> usize {
        self.emit_cells(Cell::FallingSand, SAND_CELLS_PER_TICK, rng);
        self.emit_cells(Cell::Water, WATER_CELLS_PER_TICK, rng);

        let width = WORLD_BOUNDS.width() as usize;
        let mut moved_count = 0;
        // Rows are updated from the bottom up, so that no cell moves twice in one tick.
        for index in (0..self.cells.len() - width - 1).rev() {
            let cell = self.cells[index];
            if matches!(cell, Cell::Air | Cell::Rock) {
                continue;
            }
            let is_water = cell == Cell::Water;
            let below = index + width;
            let diagonal = if rng.chance(0.5) { below + 1 } else { below - 1 };
            let can_enter = |&target: &usize| match self.cells[target] {
                Cell::Air => true,
                Cell::Water => !is_water,
                _ => false,
            };

            if let Some(target) = [below, diagonal].into_iter().find(can_enter) {
                self.cells[index] = self.cells[target];
                self.cells[target] = if is_water { Cell::Water } else { Cell::FallingSand };
                moved_count += 1;
            } else if is_water {
                let evaporates = rng.chance(EVAPORATION_PROBABILITY);
                if evaporates {
                    self.cells[index] = Cell::Air;
                }
            } else if self.cells[below] != Cell::FallingSand {
                self.cells[index] = Cell::Sand;
            }
        }
        moved_count
    }

    /// Writes `cell` to `count` random columns of the top row.
    fn emit_cells(&mut self, cell: Cell, count: usize, rng: &mut SeededRng) {
        for _ in 0..count {
            let column = rng.within(1..WORLD_BOUNDS.width() - 1);
            self.cells[column as usize] = cell;
        }
    }
}

/// Maps the game's cells to Quarry's materials.
struct CellMaterials {
    water: MaterialId,
    falling_sand: MaterialId,
    sand: MaterialId,
    rock: MaterialId,
}

impl CellMaterials {
    /// Adds a material for each cell type. Returns `None` if `materials` is full.
    fn register(materials: &mut Materials) -> Option<Self> {
        Some(Self {
            water: materials.add("water", TerrainMaterial::passable())?,
            // Falling sand is passable, so sand invalidates paths only when it settles.
            falling_sand: materials.add("falling sand", TerrainMaterial::passable())?,
            sand: materials.add("sand", TerrainMaterial::default())?,
            rock: materials.add("rock", TerrainMaterial::default())?,
        })
    }

    fn get_material(&self, cell: Cell) -> MaterialId {
        match cell {
            Cell::Air => MaterialId::AIR,
            Cell::Water => self.water,
            Cell::FallingSand => self.falling_sand,
            Cell::Sand => self.sand,
            Cell::Rock => self.rock,
        }
    }
}

struct ChaseReport {
    /// The number of chasers that reached the player before the timeout.
    arrival_count: usize,
    /// The lowest number of cells that moved on one tick.
    min_moved_cells: usize,
}

fn run_game(seed: u64, frame_rate: u32) -> anyhow::Result<ChaseReport> {
    let mut grid = Grid::new();
    let mut rng = SeededRng::new(seed, "rain");
    for _ in 0..WARM_UP_TICKS {
        grid.update(&mut rng);
    }

    let mut materials = Materials::default();
    let cell_materials = CellMaterials::register(&mut materials).context("too many materials")?;
    let material_at = |grid: &Grid, atom: Point| cell_materials.get_material(grid.get_cell(atom));
    let terrain = Terrain::from_fn(materials, WORLD_BOUNDS, |atom| material_at(&grid, atom))?;
    let mut sim = Sim::new(&Setup::on(terrain, "")?);

    spawn_actor(&mut sim, "player", 600)?;
    let mut chaser_ids = Vec::new();
    for x in (10..).step_by(6).take(CHASER_COUNT) {
        chaser_ids.push(spawn_actor(&mut sim, "hound", x)?);
    }

    let mut pacer = Pacer::default();
    let mut min_moved_cells = usize::MAX;
    for _ in 0..TIMEOUT_SECONDS * frame_rate {
        for _ in 0..pacer.ticks_for(Duration::from_secs(1) / frame_rate) {
            let moved_cells = grid.update(&mut rng);
            min_moved_cells = min_moved_cells.min(moved_cells);
            // `copy_in` compares first, so unchanged atoms invalidate no navigation data.
            sim.terrain_mut().copy_in(WORLD_BOUNDS, |atom| material_at(&grid, atom))?;
            sim.tick();
            remove_arrived_chasers(&mut sim, &mut chaser_ids)?;
        }
        if chaser_ids.is_empty() {
            break;
        }
    }
    Ok(ChaseReport { arrival_count: CHASER_COUNT - chaser_ids.len(), min_moved_cells })
}

/// Spawns an immortal actor on the ground near column `x`.
fn spawn_actor(sim: &mut Sim, kind_name: &str, x: i32) -> anyhow::Result<ActorId> {
    let kind = sim.kinds().id(kind_name).with_context(|| format!("unknown kind `{kind_name}`"))?;
    let spawn = Spawn::new(kind_name, kind, Point::new(x, SPAWN_Y));
    sim.spawn(Spawn { hunt: true, immortal: true, settles: true, ..spawn })
        .with_context(|| format!("cannot spawn `{kind_name}`"))
}

/// Removes each chaser that has reached the player from `sim` and from `chaser_ids`.
fn remove_arrived_chasers(sim: &mut Sim, chaser_ids: &mut Vec<ActorId>) -> anyhow::Result<()> {
    let player_position = sim.player().context("the player died")?.body.at;
    let has_arrived = |id: &mut ActorId| {
        sim.actor(*id).is_some_and(|actor| actor.body.at.is_within(ARRIVAL_RADIUS, player_position))
    };
    let arrived_ids: Vec<_> = chaser_ids.extract_if(.., has_arrived).collect();
    for id in arrived_ids {
        sim.order(id, Order::Remove);
    }
    Ok(())
}

fn main() -> anyhow::Result<()> {
    let seed_count = std::env::args().nth(1).map_or(Ok(DEFAULT_SEED_COUNT), |text| text.parse())?;
    for frame_rate in [30, 60, 144] {
        let reports = (0..seed_count)
            .into_par_iter()
            .map(|seed| run_game(seed, frame_rate))
            .collect::<anyhow::Result<Vec<_>>>()?;
        let chaser_count = reports.len() * CHASER_COUNT;
        let arrival_count: usize = reports.iter().map(|report| report.arrival_count).sum();
        let moved_cells = reports.iter().map(|report| report.min_moved_cells).min().unwrap_or(0);
        println!(
            "{frame_rate} fps: {arrival_count} of {chaser_count} chasers arrive, \
             while at least {moved_cells} cells move per tick"
        );
        ensure!(
            100 * arrival_count >= MIN_ARRIVAL_PERCENT * chaser_count,
            "expected at least {MIN_ARRIVAL_PERCENT}% of the chasers to arrive"
        );
        ensure!(
            moved_cells >= MIN_MOVED_CELLS,
            "expected at least {MIN_MOVED_CELLS} cells to move per tick"
        );
    }
    Ok(())
}
