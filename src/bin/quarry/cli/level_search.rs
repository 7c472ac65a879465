//! Finds the level files in the directories that `quarry run` is given.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use quarry2d::level::Level;
use walkdir::{DirEntry, WalkDir};

use super::output_format::has_extension;

/// A path that cannot be searched, or that contains no level.
pub struct SearchError {
    pub path: PathBuf,
    pub cause: String,
}

/// Returns the level files under `path` if it is a directory, and otherwise `path` itself. Symbolic
/// links are followed, and each directory is searched once.
pub fn find_level_files(path: &Path) -> Vec<Result<PathBuf, SearchError>> {
    if !path.is_dir() {
        return vec![Ok(path.into())];
    }
    let mut visited_directories = BTreeSet::new();
    let is_first_visit = |entry: &DirEntry| {
        if !entry.file_type().is_dir() {
            return true;
        }
        let directory = entry.path();
        visited_directories.insert(directory.canonicalize().unwrap_or_else(|_| directory.into()))
    };
    let walker = WalkDir::new(path).follow_links(true).sort_by_file_name();
    let mut results = Vec::new();
    for entry in walker.into_iter().filter_entry(is_first_visit) {
        match entry {
            Ok(entry) => {
                let file = entry.into_path();
                if has_level_name(&file) && file.is_file() && !Level::is_include_file(&file) {
                    results.push(Ok(file));
                }
            }
            Err(error) => {
                // A link to an ancestor has no I/O error, and the ancestor is already being searched.
                let Some(cause) = error.io_error() else { continue };
                let failed_path = error.path().unwrap_or(path);
                let is_broken_link = failed_path.is_symlink() && !failed_path.exists();
                if !is_broken_link || has_level_name(failed_path) {
                    let cause = cause.to_string();
                    results.push(Err(SearchError { path: failed_path.into(), cause }));
                }
            }
        }
    }
    if results.is_empty() {
        let cause = "the directory has no .toml level file".into();
        results.push(Err(SearchError { path: path.into(), cause }));
    }
    results
}

fn has_level_name(path: &Path) -> bool {
    let is_hidden = path.file_name().is_some_and(|name| name.to_string_lossy().starts_with('.'));
    has_extension(path, "toml") && !is_hidden
}
