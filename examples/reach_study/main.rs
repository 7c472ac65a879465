//! Measures the reachability table in docs/navigation.md. A full run takes about half an hour.
//!
//! `cargo run --release --example reach_study -- MAPS TILE_LEVELS SEED [ROW]`

mod craters;
mod enclosed_goal;
mod maps;
mod moving_goal;
mod report;
mod static_goal;
mod test_set;
mod tiles;

use std::path::PathBuf;

use clap::Parser;

use test_set::create_test_sets;

/// The number of craters that are carved into a map for the "cratered" rows.
const CRATER_COUNT: usize = 150;

#[derive(Parser)]
struct Arguments {
    /// A directory of PNG terrain masks
    maps: PathBuf,
    /// A directory of text levels from the Video Game Level Corpus
    tile_levels: PathBuf,
    /// The seed for generated maps, craters, start positions and goals
    seed: u32,
    /// Measure only one of: still, craters, chase, kinds, furnished, sealed, tiles
    row: Option<String>,
}

fn main() -> anyhow::Result<()> {
    let arguments = Arguments::parse();
    let is_selected = |name: &str| arguments.row.as_ref().is_none_or(|row| row == name);
    let maps = maps::load_maps(&arguments.maps, arguments.seed)?;

    if is_selected("still") {
        static_goal::print_report("intact", &create_test_sets(&maps, "player", 0));
        static_goal::print_report("cratered", &create_test_sets(&maps, "player", CRATER_COUNT));
    }
    if is_selected("craters") {
        craters::print_report(&create_test_sets(&maps, "hound", 0));
    }
    if is_selected("chase") {
        moving_goal::print_report(&create_test_sets(&maps, "chaser", 0));
    }
    if is_selected("kinds") {
        for kind_name in ["small", "tall", "slow", "high", "snappy"] {
            let test_sets = create_test_sets(&maps, kind_name, CRATER_COUNT);
            static_goal::print_report(&format!("{kind_name}, cratered"), &test_sets);
        }
    }
    if is_selected("furnished") {
        let feature_maps = maps::generate_feature_maps(arguments.seed)?;
        for kind_name in ["hound", "acrobat", "drone"] {
            let test_sets = create_test_sets(&feature_maps, kind_name, 0);
            static_goal::print_report(&format!("{kind_name}, furnished"), &test_sets);
        }
    }
    if is_selected("sealed") {
        enclosed_goal::print_report(&maps);
    }
    if is_selected("tiles") {
        tiles::print_report(&arguments.tile_levels)?;
    }
    Ok(())
}
