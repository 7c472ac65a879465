//! Runs simulations under seeded random actions, and checks invariants on every tick.
//!
//! `cargo run --profile soak --example soak -- --runs 200 --ticks 50000`
//!
//! With `--shrink`, each failing run is reduced to the actions that reproduce the failure, and
//! written as a level file.

mod action_generator;
mod failure;
mod invariants;
mod plan;
mod run;
mod shrink;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use rayon::prelude::*;

use action_generator::generate_plan;
use run::run_plan;
use shrink::create_reproduction_level;

#[derive(Parser)]
struct Arguments {
    /// The seed of the first run. Each later run uses the next seed
    #[arg(long = "seed", value_name = "SEED", default_value_t = 1)]
    first_seed: u64,
    /// The number of runs
    #[arg(long = "runs", value_name = "RUNS", default_value_t = 8)]
    run_count: u64,
    /// The number of ticks in each run
    #[arg(long = "ticks", value_name = "TICKS", default_value_t = 5000)]
    tick_count: u32,
    /// Shrink each failing run, and write it to this directory as a level file
    #[arg(long = "shrink", value_name = "DIRECTORY")]
    output_directory: Option<PathBuf>,
}

fn main() -> anyhow::Result<ExitCode> {
    let arguments = Arguments::parse();
    let Arguments { first_seed, run_count, tick_count, .. } = arguments;
    let passed_count = (first_seed..first_seed + run_count)
        .par_bridge()
        .map(|seed| run_seed(seed, &arguments).map(u64::from))
        .sum::<anyhow::Result<u64>>()?;
    println!("{passed_count} of {run_count} runs of {tick_count} ticks passed");
    Ok(if passed_count == run_count { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Runs the plan for `seed`, reports any failure, and returns whether the run passed.
fn run_seed(seed: u64, arguments: &Arguments) -> anyhow::Result<bool> {
    let plan = generate_plan(seed, arguments.tick_count);
    let Some(failure) = run_plan(&plan).failure else { return Ok(true) };
    println!("seed {seed}, {failure}");
    if let Some(directory) = &arguments.output_directory {
        let path = directory.join(format!("soak-{seed}.toml"));
        std::fs::write(&path, create_reproduction_level(plan, failure))?;
        println!("seed {seed}: wrote {}", path.display());
    }
    Ok(false)
}
