//! Stores progress and recordings as files. Errors are messages that the game displays.

use std::fs;
use std::path::PathBuf;

use quarry2d::level::Level;

use super::atomic_file::{IfExists, write_atomically};
use super::numbered_file::write_numbered_file;

const PROGRESS_FILE_NAME: &str = "progress.json";

fn get_data_directory() -> PathBuf {
    dirs::data_dir().unwrap_or_default().join("quarry")
}

/// Returns the saved JSON, or an empty string if the file cannot be read.
pub fn load_progress() -> String {
    fs::read_to_string(get_data_directory().join(PROGRESS_FILE_NAME)).unwrap_or_default()
}

/// Replaces the progress file atomically, so that a crash cannot leave it partly written.
pub fn save_progress(json: &str) -> Result<(), String> {
    let directory = get_data_directory();
    let path = directory.join(PROGRESS_FILE_NAME);
    fs::create_dir_all(&directory)
        .and_then(|()| write_atomically(&path, json.as_bytes(), IfExists::Replace))
        .map_err(|error| format!("Cannot save progress in {}: {error}", path.display()))
}

/// Writes `recording` to a new file in the working directory, and returns a confirmation message.
pub fn save_recording(level: &Level, recording: &str) -> Result<String, String> {
    let name = write_numbered_file(level, "recording", "toml", recording.as_bytes())
        .map_err(|error| format!("{error:#}"))?;
    if let Err(error) = Level::from_bytes(&name, recording.as_bytes()) {
        return Err(format!("Saved {name}, but it cannot be replayed: {}", error.cause));
    }
    Ok(format!("Saved {name}. `quarry run {name}` replays it."))
}
