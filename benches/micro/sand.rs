//! Times the ticks of a block of sand that falls after the shelf under it is carved away.

use divan::Bencher;
use fixtures::terrain::parse_level;
use quarry2d::prelude::*;

/// The side of one map cell, in atoms.
const CELL_SIZE: i32 = 64;
/// The height of the block, in cells.
const BLOCK_ROWS: i32 = 2;
/// The row of cells that holds the shelf. It is wider than every map.
const SHELF_ROW: AtomRect = AtomRect::new(0, BLOCK_ROWS * CELL_SIZE, 10_000, CELL_SIZE);
/// The empty cells on each side of the block.
const MARGIN_COLUMNS: usize = 4;
/// The block sizes, in atoms. They are 1, 4 and 16 cells wide.
const ATOM_COUNTS: [i32; 3] = [8192, 32_768, 131_072];
const IDLE_TICK_COUNT: u32 = 1000;

/// Characters of the default map legend.
const SAND: &str = "s";
const DIRT: &str = "d";
const AIR: &str = ".";
const ROCK: &str = "#";

// Each sample is one tick, and the sample count is the number of ticks that the block takes to
// settle. Divan sets that count per function, so each block size has a function.
#[divan::bench(sample_count = count_falling_ticks(8192), sample_size = 1)]
fn tick_falling_8192_atoms(bencher: Bencher) {
    bench_ticks(bencher, create_falling_sim(8192));
}

#[divan::bench(sample_count = count_falling_ticks(32_768), sample_size = 1)]
fn tick_falling_32768_atoms(bencher: Bencher) {
    bench_ticks(bencher, create_falling_sim(32_768));
}

#[divan::bench(sample_count = count_falling_ticks(131_072), sample_size = 1)]
fn tick_falling_131072_atoms(bencher: Bencher) {
    bench_ticks(bencher, create_falling_sim(131_072));
}

#[divan::bench(args = ATOM_COUNTS, sample_count = IDLE_TICK_COUNT, sample_size = 1)]
fn tick_settled(bencher: Bencher, atom_count: i32) {
    let mut sim = create_falling_sim(atom_count);
    run_until_settled(&mut sim);
    bench_ticks(bencher, sim);
}

/// The reference for `tick_settled`: the same map, with a block of dirt.
#[divan::bench(args = ATOM_COUNTS, sample_count = IDLE_TICK_COUNT, sample_size = 1)]
fn tick_without_sand(bencher: Bencher, atom_count: i32) {
    bench_ticks(bencher, create_sim(atom_count, DIRT));
}

fn bench_ticks(bencher: Bencher, mut sim: Sim) {
    bencher.bench_local(|| sim.tick());
}

/// Creates a simulation in which `atom_count` atoms of `block_cell` rest on a dirt shelf.
fn create_sim(atom_count: i32, block_cell: &str) -> Sim {
    let block_columns = (atom_count / (BLOCK_ROWS * CELL_SIZE * CELL_SIZE)) as usize;
    let margin = AIR.repeat(MARGIN_COLUMNS);
    let mut map = String::new();
    for cell in [block_cell, block_cell, DIRT, AIR, AIR] {
        map += &format!("{margin}{}{margin}\n", cell.repeat(block_columns));
    }
    map += &ROCK.repeat(block_columns + 2 * MARGIN_COLUMNS);
    parse_level(&format!("terrain = {{ scale = {CELL_SIZE}, map = '''{map}''' }}")).start()
}

/// Creates a simulation in which the shelf under the sand has just been carved away.
fn create_falling_sim(atom_count: i32) -> Sim {
    let mut sim = create_sim(atom_count, SAND);
    sim.tick();
    sim.edit(Edit::carve(Area::Rect(SHELF_ROW)));
    sim
}

/// Runs until a tick emits no event, and returns the number of ticks that ran.
fn run_until_settled(sim: &mut Sim) -> u32 {
    let mut tick_count = 0;
    while !sim.events().is_empty() {
        sim.tick();
        tick_count += 1;
    }
    tick_count
}

fn count_falling_ticks(atom_count: i32) -> u32 {
    run_until_settled(&mut create_falling_sim(atom_count))
}
