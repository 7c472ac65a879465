//! Writes files atomically. Every regular file that the executable writes goes through here.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

/// What [`write_atomically`] does if the destination exists.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IfExists {
    /// Replaces the file, and keeps its permissions.
    Replace,
    /// Fails with [`ErrorKind::AlreadyExists`].
    Fail,
}

/// Copies `contents` to a temporary file beside `path`, and renames that file to `path`. After an
/// error, `path` is unchanged and the temporary file is removed.
pub fn write_atomically(
    path: &Path,
    mut contents: impl Read,
    if_exists: IfExists,
) -> io::Result<()> {
    let destination = match if_exists {
        IfExists::Replace => resolve_symlinks(path)?,
        IfExists::Fail => path.into(),
    };
    // `File::create_new` gives the default permissions, whereas `tempfile` denies other users.
    let mut temporary_file = tempfile::Builder::new()
        .prefix(".quarry-")
        .make_in(get_parent_directory(&destination), |path| File::create_new(path))?;
    io::copy(&mut contents, temporary_file.as_file_mut())?;
    temporary_file.as_file().sync_all()?;
    match if_exists {
        IfExists::Replace => {
            if let Ok(metadata) = fs::metadata(&destination) {
                temporary_file.as_file().set_permissions(metadata.permissions())?;
            }
            temporary_file.persist(&destination)?
        }
        IfExists::Fail => temporary_file.persist_noclobber(&destination)?,
    };
    Ok(())
}

/// Returns the canonical path of the file that writing to `path` would replace or create.
pub fn resolve_symlinks(path: &Path) -> io::Result<PathBuf> {
    match path.canonicalize() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            let directory = get_parent_directory(path).canonicalize()?;
            match fs::read_link(path) {
                // A cycle of links cannot recurse, because its error is not `NotFound`.
                Ok(target) => resolve_symlinks(&directory.join(target)),
                Err(_) => Ok(directory.join(path.file_name().ok_or(error)?)),
            }
        }
        result => result,
    }
}

pub fn get_parent_directory(path: &Path) -> &Path {
    match path.parent() {
        Some(parent) if !parent.as_os_str().is_empty() => parent,
        _ => Path::new("."),
    }
}
