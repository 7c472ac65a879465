//! Runs the `quarry` executable in a temporary directory.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub const EXIT_SUCCESS: i32 = 0;
pub const EXIT_EXPECTATION_FAILED: i32 = 1;
pub const EXIT_INVALID_INPUT: i32 = 2;

/// A temporary working directory that contains the starter level as `level.toml`.
pub struct TestDirectory(TempDir);

impl TestDirectory {
    pub fn new() -> Self {
        let directory = Self(tempfile::tempdir().unwrap());
        directory.run_quarry("new level.toml", EXIT_SUCCESS);
        directory
    }

    /// Creates a `quarry` command with no display. `arguments` are separated by spaces.
    pub fn create_command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_quarry"));
        command.args(arguments.split(' ')).current_dir(self.0.path()).env_remove("DISPLAY");
        command
    }

    /// Runs `quarry`, asserts its exit status, and returns its standard output
    /// followed by its standard error.
    #[track_caller]
    pub fn run_quarry(&self, arguments: &str, expected_status: i32) -> String {
        let output = self.create_command(arguments).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(expected_status), "quarry {arguments}\n{text}");
        text
    }

    #[track_caller]
    pub fn run_quarry_for_json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run_quarry(arguments, EXIT_SUCCESS)).unwrap()
    }

    pub fn get_path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read_file(&self, name: &str) -> String {
        fs::read_to_string(self.get_path(name)).unwrap()
    }

    pub fn write_file(&self, name: &str, text: &str) {
        fs::write(self.get_path(name), text).unwrap();
    }

    #[track_caller]
    pub fn assert_image_is_not_blank(&self, name: &str) {
        let image = image::open(self.get_path(name)).unwrap().into_rgb8();
        let colors: BTreeSet<_> = image.pixels().map(|pixel| pixel.0).collect();
        assert!(colors.len() > 5, "{name} has only {} colors", colors.len());
    }
}

#[track_caller]
pub fn assert_contains(output: &str, expected: &str) {
    assert!(output.contains(expected), "expected {expected:?} in:\n{output}");
}
