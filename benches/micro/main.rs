//! Microbenchmarks that have no baseline to compare with, timed by divan.

mod pathfinding;
mod sand;
mod sound;

fn main() {
    divan::main();
    pathfinding::print_cold_tick_counts();
}
