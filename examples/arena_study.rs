//! Measures the table in docs/combat.md: the wins of each autopilot style on each difficulty.
//!
//! `cargo run --release --example arena_study -- FIRST_SEED`

use clap::Parser;
use quarry2d::level::{Level, LevelError};
use quarry2d::scenario::{Autopilot, Style};
use quarry2d::sim::Outcome;
use rayon::prelude::*;

const ARENA_LEVEL: &str = include_str!("../levels/gauntlet.toml");
/// Seeds per difficulty. With 100, a win count is also a percentage.
const SEED_COUNT: u64 = 100;

#[derive(Parser)]
struct Arguments {
    /// The first of 100 consecutive level seeds
    first_seed: u32,
}

fn main() -> Result<(), LevelError> {
    let first_seed = u64::from(Arguments::parse().first_seed);
    println!("| Difficulty | Keeps moving and attacking | Stands | Camps |");
    println!("|---|--:|--:|--:|");
    for difficulty in ["easy", "normal", "hard", "nightmare"] {
        let mut levels = Vec::new();
        for seed in first_seed..first_seed + SEED_COUNT {
            let text = format!("seed = {seed}\ndifficulty = '{difficulty}'\n{ARENA_LEVEL}");
            levels.push(Level::parse("arena", &text)?);
        }
        let push_wins = count_wins(&levels, Style::Push);
        let stand_wins = count_wins(&levels, Style::Stand);
        let camp_wins = count_wins(&levels, Style::Camp);
        println!("| {difficulty} | {push_wins} | {stand_wins} | {camp_wins} |");
    }
    Ok(())
}

fn count_wins(levels: &[Level], style: Style) -> usize {
    levels.par_iter().filter(|level| run_autopilot(level, style) == Some(Outcome::Won)).count()
}

/// Returns the outcome of `level`, or `None` if the level reaches its tick limit first.
fn run_autopilot(level: &Level, style: Style) -> Option<Outcome> {
    let mut sim = level.start();
    let mut autopilot = Autopilot::new(style);
    while sim.now() < level.ticks && sim.outcome().is_none() {
        autopilot.drive(&mut sim);
        sim.tick();
    }
    sim.outcome()
}
