//! Writes output files whose names the user did not choose.

use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result};
use quarry2d::level::Level;

use super::atomic_file::{IfExists, write_atomically};
use super::level_text::get_file_stem;

/// Writes `<level>-<label>-<number>.<extension>` in the working directory, with the lowest unused
/// number from 1, and returns that name.
pub fn write_numbered_file(
    level: &Level,
    label: &str,
    extension: &str,
    contents: &[u8],
) -> Result<String> {
    let mut number = 0;
    loop {
        number += 1;
        let name = format!("{}-{label}-{number}.{extension}", get_file_stem(level));
        let path = Path::new(&name);
        if path.exists() {
            continue;
        }
        match write_atomically(path, contents, IfExists::Fail) {
            Ok(()) => return Ok(name),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            Err(error) => return Err(error).with_context(|| format!("cannot write {name}")),
        }
    }
}
