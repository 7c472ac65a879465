//! Reads the files of one import through a resolver, with a limit on their total size.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use super::error::ImportResult;
use super::limits::check_limit;
use crate::level::file_io::{FileResolver, MAX_FILE_BYTES, decode_utf8};
use crate::level::limits::check_name_length;

const BYTE_ORDER_MARK: char = '\u{feff}';
/// The maximum number of files that a map references, including images.
const MAX_FILE_COUNT: usize = 100_000;

pub(super) struct ImportFileReader<'a> {
    resolver: FileResolver<'a>,
    /// The files that have been read, and the images that they reference.
    pub paths: IndexSet<PathBuf>,
    /// The assumptions that were made because an optional file is unreadable.
    pub warnings: Vec<String>,
    total_bytes: usize,
}

impl<'a> ImportFileReader<'a> {
    pub fn new(resolver: FileResolver<'a>) -> Self {
        Self { resolver, paths: IndexSet::new(), warnings: Vec::new(), total_bytes: 0 }
    }

    /// Resolves `reference` against the directory of the file at `base_path`, and records it.
    pub fn add_reference(&mut self, base_path: &Path, reference: &str) -> ImportResult<PathBuf> {
        check_name_length(reference)?;
        let path = base_path.with_file_name(reference.replace('\\', "/"));
        self.paths.insert(path.clone());
        check_limit("the number of referenced files", self.paths.len(), MAX_FILE_COUNT)?;
        Ok(path)
    }

    pub fn read_bytes(&mut self, path: &Path) -> ImportResult<Vec<u8>> {
        let bytes = (self.resolver)(path)?;
        self.paths.insert(path.into());
        self.count_bytes(bytes.len())?;
        Ok(bytes)
    }

    pub fn read_text(&mut self, path: &Path) -> ImportResult<String> {
        Ok(decode_utf8(self.read_bytes(path)?)?.trim_start_matches(BYTE_ORDER_MARK).into())
    }

    /// Adds `byte_count` to the total size, and fails if that exceeds [`MAX_FILE_BYTES`].
    pub fn count_bytes(&mut self, byte_count: usize) -> ImportResult<()> {
        self.total_bytes += byte_count;
        let subject = "the size in bytes of the map and the files that it references";
        check_limit(subject, self.total_bytes, MAX_FILE_BYTES as usize)
    }
}
