//! The formats of output files, and the recognition of files that Quarry wrote.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::render::gif::GIF_MARKER;
use crate::render::png::PNG_MARKER;

/// The length of the prefix of a file that contains its marker.
const HEADER_BYTES: u64 = 64;
const HASH_DIGIT_COUNT: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OutputFormat {
    Trace,
    Png,
    Gif,
}

impl OutputFormat {
    /// Returns the picture format that the extension of `path` selects.
    pub fn from_picture_path(path: &Path) -> Option<Self> {
        if has_extension(path, "png") {
            Some(Self::Png)
        } else if has_extension(path, "gif") {
            Some(Self::Gif)
        } else {
            None
        }
    }

    pub fn get_name(self) -> &'static str {
        match self {
            Self::Trace => "trace",
            Self::Png => "PNG",
            Self::Gif => "GIF",
        }
    }

    /// Returns whether Quarry wrote the regular file at `path` in this format.
    pub fn is_own_output(self, path: &Path) -> io::Result<bool> {
        let mut header = Vec::new();
        File::open(path)?.take(HEADER_BYTES).read_to_end(&mut header)?;
        let contains = |marker: &[u8]| header.windows(marker.len()).any(|bytes| bytes == marker);
        Ok(match self {
            Self::Trace => is_trace_header(&header),
            Self::Png => header.starts_with(b"\x89PNG") && contains(&PNG_MARKER),
            Self::Gif => header.starts_with(b"GIF") && contains(GIF_MARKER),
        })
    }
}

/// The comparison ignores ASCII case.
pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|actual| actual.eq_ignore_ascii_case(extension))
}

fn is_trace_header(header: &[u8]) -> bool {
    let Some(remainder) = header.strip_prefix(br#"{"tick":1,"hash":""#) else { return false };
    let Some((hash, remainder)) = remainder.split_at_checked(HASH_DIGIT_COUNT) else {
        return false;
    };
    hash.iter().all(u8::is_ascii_hexdigit) && remainder.starts_with(br#"","actors":["#)
}
