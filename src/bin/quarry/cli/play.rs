//! `quarry play`: opens the game, or runs the autopilot headless if there is no display.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use quarry2d::base::{TICKS_PER_SECOND, Ticks};
use quarry2d::combat::TeamId;
use quarry2d::level::Level;
use quarry2d::scenario::Run;
use quarry2d::sim::{Outcome, Sim};

use super::console::print_line;
use super::exit_status::ExitStatus;
use super::level_options::LevelOptions;
use crate::platform::numbered_file::write_numbered_file;
use crate::render::png::{LevelPlot, encode_png};

const AUTOPILOT_TIMEOUT: Ticks = Ticks(120 * TICKS_PER_SECOND);
/// The built-in level that is loaded if the arguments name none.
const DEFAULT_LEVEL: &str = "quarry";

/// Runs the game until its window closes, and returns `false` if no window could be opened.
///
/// The game starts in `level`, or on the title screen if that is `None`. `overrides` is TOML that
/// the game applies over each level file that it loads later.
pub type WindowLauncher = fn(level: Option<Level>, overrides: String) -> bool;

#[derive(clap::Args, Default)]
pub struct PlayArguments {
    /// A level file, a PNG, a Tiled or LDtk file, or the name of a built-in level
    level: Option<PathBuf>,
    #[command(flatten)]
    options: LevelOptions,
}

pub fn play_level(
    arguments: &PlayArguments,
    window_launcher: Option<WindowLauncher>,
) -> Result<ExitStatus> {
    let launch_window = window_launcher.context(
        "`quarry play` requires the Cargo feature `app`; rebuild with `--features app`, \
         or use `quarry run --autopilot`",
    )?;
    let options = &arguments.options;
    let path = arguments.level.as_deref().unwrap_or(Path::new(DEFAULT_LEVEL));
    let mut level = options.load_level(path)?;
    level.populate();
    // The title screen uses the saved difficulty, so `--difficulty` skips it too.
    let skips_title_screen = arguments.level.is_some() || options.difficulty.is_some();
    let initial_level = skips_title_screen.then(|| level.clone());
    let did_open_window = launch_window(initial_level, options.to_overrides());
    if !did_open_window {
        print_line("No display is available, so the autopilot plays headless.")?;
        play_headless(level)?;
    }
    Ok(ExitStatus::Success)
}

fn play_headless(level: Level) -> Result<()> {
    let level = Level { autopilot: true, ticks: AUTOPILOT_TIMEOUT, ..level };
    let mut run = Run::new(&level);
    let mut plot = LevelPlot::new(&level.setup.terrain);
    while let Some(sim) = run.tick() {
        plot.record_tick(sim);
        if sim.outcome().is_some() {
            break;
        }
    }
    print_outcome(&level, run.sim())?;
    let mut png_bytes = Vec::new();
    encode_png(&plot.finish_run(run.sim()), &mut png_bytes)?;
    let name = write_numbered_file(&level, "run", "png", &png_bytes)?;
    print_line(format_args!("Saved a picture of the run as {name}."))
}

fn print_outcome(level: &Level, sim: &Sim) -> Result<()> {
    let outcome = match sim.outcome() {
        Some(Outcome::Won) => "won",
        Some(Outcome::Lost) => "lost",
        None => "undecided",
    };
    let seconds = f64::from(sim.now().0) / f64::from(TICKS_PER_SECOND);
    let health = sim.player().map_or(0, |player| player.health.0);
    let enemy_count = sim.actors().filter(|actor| actor.identity.team == TeamId::Enemies).count();
    print_line(format_args!(
        "{}: {outcome} after {seconds:.1} s, with {health} health and {enemy_count} enemies left.",
        level.name
    ))
}
