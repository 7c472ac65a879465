//! Runs each file in `levels/scenarios` as a test named `<area>/<file stem>`.
//!
//! Movement scenarios also run as variants, whose names add suffixes to the scenario's name.
//!
//! ```sh
//! cargo test --test scenarios planner/door              # Every name that contains this text.
//! cargo test --test scenarios planner/door -- --exact   # One scenario, without its variants.
//! cargo test --test scenarios ::mirrored                # One variant of every scenario.
//! ```

mod transform;
mod variant;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};
use quarry2d::level::Level;
use quarry2d::scenario::Run;

use crate::variant::{MOVEMENT_AREAS, Variant, list_variants};

fn main() -> ExitCode {
    libtest_mimic::run(&Arguments::from_args(), collect_trials()).exit_code()
}

fn collect_trials() -> Vec<Trial> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("levels/scenarios");
    for area in MOVEMENT_AREAS {
        // Renaming one of these directories would otherwise drop its variants silently.
        assert!(root.join(area).is_dir(), "levels/scenarios/{area} is missing");
    }

    let mut trials = Vec::new();
    for area_directory in list_directory(&root) {
        let area = area_directory.file_name().unwrap().to_str().unwrap();
        for path in list_directory(&area_directory) {
            let stem = path.file_stem().unwrap().display();
            for variant in list_variants(area) {
                let name = format!("{area}/{stem}{}", variant.format_suffix());
                let path = path.clone();
                trials.push(Trial::test(name, move || run_scenario(&path, variant)));
            }
        }
    }
    trials
}

/// Returns the entries of `directory`, sorted by name.
fn list_directory(directory: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(directory)
        .unwrap_or_else(|error| panic!("cannot list {}: {error}", directory.display()));
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

/// Runs `variant` of the scenario at `path`, and reports each failed expectation with its line.
fn run_scenario(path: &Path, variant: Variant) -> Result<(), Failed> {
    let mut level = Level::open(path)?;
    if level.expectations.is_empty() {
        return Err(format!("{} has no `expect` entries", path.display()).into());
    }
    variant.apply_to_level(&mut level);

    let failures = Run::new(&level).finish();
    if failures.is_empty() {
        return Ok(());
    }
    let messages: Vec<_> = failures
        .iter()
        .map(|failure| format!("{}:{}: {failure}", path.display(), failure.line))
        .collect();
    Err(messages.join("\n").into())
}
