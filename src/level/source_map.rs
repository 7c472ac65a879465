//! Maps the spans of TOML values to files and line numbers.

use std::ops::Range;
use std::path::{Path, PathBuf};

use toml::Spanned;

use super::error::{LevelError, SpannedError};

/// The interval at which line numbers are indexed. An index of every line could be eight times the
/// size of the text.
const LINE_INDEX_INTERVAL_BYTES: usize = 256;

/// The TOML sources of a level. Each source occupies its own range of one shared offset space, so
/// a span identifies both a file and a position in it.
#[derive(Default)]
pub(super) struct SourceMap<'a> {
    /// Sorted by `base_offset`.
    files: Vec<SourceFile<'a>>,
}

struct SourceFile<'a> {
    path: PathBuf,
    text: &'a str,
    /// The offset of the first byte of `text` in the shared offset space.
    base_offset: usize,
    /// The line number at each multiple of [`LINE_INDEX_INTERVAL_BYTES`] in `text`.
    line_index: Vec<usize>,
}

impl<'a> SourceMap<'a> {
    /// Registers a source, and returns the offset that must be added to its spans.
    pub fn add_file(&mut self, path: &Path, text: &'a str) -> usize {
        // The one-byte gap keeps a span at the end of a file from resolving to the next file.
        let base_offset =
            self.files.last().map_or(0, |last| last.base_offset + last.text.len() + 1);
        let mut line_number = 1;
        let mut line_index = vec![line_number];
        for block in text.as_bytes().chunks(LINE_INDEX_INTERVAL_BYTES) {
            line_number += count_newlines(block);
            line_index.push(line_number);
        }
        self.files.push(SourceFile { path: path.into(), text, base_offset, line_index });
        base_offset
    }

    pub fn iter_paths(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(|file| file.path.as_path())
    }

    /// Resolves `relative_path` against the directory of the file in which it is written.
    pub fn resolve_path(&self, relative_path: &Spanned<String>) -> PathBuf {
        let file = self.find_file(relative_path.span().start);
        let directory = file.path.parent().unwrap_or(Path::new(""));
        directory.join(relative_path.get_ref().replace('\\', "/"))
    }

    /// Returns the source text that `span` covers, with its quotes and escapes.
    pub fn get_text(&self, span: Range<usize>) -> &'a str {
        let file = self.find_file(span.start);
        let local_span = span.start - file.base_offset..span.end - file.base_offset;
        file.text.get(local_span).unwrap_or_default()
    }

    /// Returns the 1-based number of the line on which `span` starts.
    pub fn get_line_number(&self, span: Range<usize>) -> usize {
        let file = self.find_file(span.start);
        let local_offset = (span.start - file.base_offset).min(file.text.len());
        let block_index = local_offset / LINE_INDEX_INTERVAL_BYTES;
        let block_prefix =
            &file.text.as_bytes()[block_index * LINE_INDEX_INTERVAL_BYTES..local_offset];
        file.line_index[block_index] + count_newlines(block_prefix)
    }

    /// Returns an empty span at the start of the file at `path`, for errors that have no key.
    pub fn get_start_span(&self, path: &Path) -> Range<usize> {
        let file = self.files.iter().find(|file| file.path == path);
        let offset = file.map_or(0, |file| file.base_offset);
        offset..offset
    }

    pub fn resolve_error(&self, error: SpannedError) -> LevelError {
        LevelError {
            file: self.find_file(error.span.start).path.display().to_string(),
            line: Some(self.get_line_number(error.span)),
            cause: error.cause,
        }
    }

    fn find_file(&self, offset: usize) -> &SourceFile<'a> {
        debug_assert!(!self.files.is_empty(), "a span was resolved before any file was added");
        &self.files[self.files.partition_point(|file| file.base_offset <= offset) - 1]
    }
}

fn count_newlines(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte == b'\n').count()
}
