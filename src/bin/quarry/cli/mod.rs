//! The command line.

mod commands;
mod console;
mod exit_status;
mod level_options;
mod level_search;
mod output_file;
mod output_format;
mod play;
mod reach;
mod run;

pub use commands::run_command_line;
