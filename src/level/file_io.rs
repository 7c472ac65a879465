//! Reads files, with a limit on their size.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

pub(super) const BYTES_PER_MIB: u64 = 1 << 20;
pub(super) const MAX_FILE_BYTES: u64 = 64 * BYTES_PER_MIB;

/// Returns the bytes of a file that a level references.
pub(super) type FileResolver<'a> = &'a dyn Fn(&Path) -> io::Result<Vec<u8>>;

/// Reads a file that the user named directly, which may be a pipe.
pub(super) fn read_text(path: &Path) -> io::Result<String> {
    decode_utf8(read_bytes(path)?)
}

/// Reads a file that another file references. Pipes and devices are rejected, because reading
/// them can block indefinitely.
pub(super) fn read_referenced_bytes(path: &Path) -> io::Result<Vec<u8>> {
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    read_bytes(path)
}

fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    check_file_size(file.metadata()?.len())?;
    // The metadata of a pipe reports no size, so the read is bounded as well.
    let mut bytes = Vec::new();
    file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    check_file_size(bytes.len() as u64)?;
    Ok(bytes)
}

pub(super) fn decode_utf8(bytes: Vec<u8>) -> io::Result<String> {
    String::from_utf8(bytes)
        .map_err(|error| io::Error::other(format!("the file must be UTF-8 text: {error}")))
}

pub(super) fn check_file_size(byte_count: u64) -> io::Result<()> {
    if byte_count > MAX_FILE_BYTES {
        return Err(io::Error::other(format!(
            "file size of {byte_count} bytes exceeds the limit of {} MiB",
            MAX_FILE_BYTES / BYTES_PER_MIB
        )));
    }
    Ok(())
}

/// Returns whether the extension of `path` is `extension`, ignoring ASCII case.
pub(super) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|actual| actual.eq_ignore_ascii_case(extension))
}

/// Removes each `.` from `path`, and each `..` that follows a name, without accessing any file.
pub(super) fn normalize_path(path: &Path) -> PathBuf {
    let mut normalized = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normalized.file_name().is_some() => _ = normalized.pop(),
            _ => normalized.push(component),
        }
    }
    normalized
}
