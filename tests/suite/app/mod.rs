//! Tests of the game and the command line.

mod campaign;
mod command_line;
#[cfg(target_os = "linux")]
mod output_files;
mod reports;
mod test_directory;
