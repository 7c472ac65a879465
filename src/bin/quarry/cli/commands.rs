//! Parses the arguments and dispatches to a subcommand.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};
use quarry2d::level::BUILT_IN;

use super::console::{ignore_broken_pipe, print_diagnostic, print_line};
use super::exit_status::ExitStatus;
use super::play::{PlayArguments, WindowLauncher, play_level};
use super::reach::{ReachArguments, test_reachability};
use super::run::{RunArguments, run_levels};
use crate::platform::atomic_file::{IfExists, write_atomically};

const STARTER_LEVEL: &str = include_str!("../../../../levels/starter.toml");

/// Enemy AI for 2D platformers on destructible pixel terrain.
#[derive(Parser)]
#[command(name = "quarry", version, after_help = format_help_footer())]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Plays a level in a window (the default)
    Play(PlayArguments),
    /// Creates a small, commented level file; fails if the file exists
    New {
        /// The level file to create
        file: PathBuf,
    },
    /// Runs levels or directories of levels headless, and checks their expectations
    Run(RunArguments),
    /// Computes the positions that a kind can reach, and tests its navigator on a sample of them
    Reach(ReachArguments),
}

/// Runs the subcommand in the process's arguments. `window_launcher` is `None` in a build without
/// the game.
pub fn run_command_line(window_launcher: Option<WindowLauncher>) -> ExitCode {
    let status = run_command(window_launcher).unwrap_or_else(|error| {
        // If standard error is not writable, the exit status alone reports the failure.
        print_diagnostic(format_args!("error: {error:#}")).ok();
        ExitStatus::InvalidInput
    });
    ExitCode::from(status as u8)
}

fn run_command(window_launcher: Option<WindowLauncher>) -> Result<ExitStatus> {
    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(message) => return print_usage_message(&message),
    };
    match arguments.command.unwrap_or(Command::Play(PlayArguments::default())) {
        Command::Play(arguments) => play_level(&arguments, window_launcher),
        Command::New { file } => create_starter_level(&file),
        Command::Run(arguments) => run_levels(&arguments),
        Command::Reach(arguments) => test_reachability(&arguments),
    }
}

/// Prints the help, the version or a usage error.
fn print_usage_message(message: &clap::Error) -> Result<ExitStatus> {
    ignore_broken_pipe(message.print()).context("cannot print the usage message")?;
    Ok(if message.use_stderr() { ExitStatus::InvalidInput } else { ExitStatus::Success })
}

fn create_starter_level(path: &Path) -> Result<ExitStatus> {
    let name = path.display();
    write_atomically(path, STARTER_LEVEL.as_bytes(), IfExists::Fail)
        .with_context(|| format!("cannot create {name}"))?;
    print_line(format_args!("Wrote {name}. Try `quarry play {name}` or `quarry run {name}`."))?;
    Ok(ExitStatus::Success)
}

fn format_help_footer() -> String {
    let names: Vec<_> = BUILT_IN.iter().map(|(name, _)| *name).collect();
    format!(
        "Built-in levels: {}\n\
         Exit status: 0 on success, 1 if an expectation fails, 2 for invalid input, invalid \
         usage or a write error.",
        names.join(", ")
    )
}
