//! Splits the long arrays of tables out of a TOML file, so that they are parsed a batch at a time.
//!
//! A recording has up to one `[[event]]` for each tick, and a tree of them all would be 60 times
//! larger than the file. The first batch of each array stays in the main fragment, so that fragment
//! has all of the file's top-level keys, and a small file is not split.

use std::ops::Range;

use toml_parser::Source;
use toml_parser::lexer::TokenKind;

use super::memory_budget::estimate_token_bytes;

/// The top-level arrays of tables that are split.
const BATCHED_KEYS: [&str; 3] = ["actor", "event", "expect"];
/// A batch ends with the table that takes its text to this length.
const BATCH_TEXT_BYTES: usize = 64 * 1024;

/// A subset of a file's sections that is a TOML document by itself.
#[derive(Default)]
pub(super) struct Fragment {
    /// Byte ranges of the file, in increasing order. There is at least one.
    ranges: Vec<Range<usize>>,
    /// The estimated memory for parsing the fragment.
    pub estimated_bytes: u64,
}

impl Fragment {
    /// Returns the range from the fragment's first byte to its last.
    pub fn get_extent(&self) -> Range<usize> {
        self.ranges[0].start..self.ranges[self.ranges.len() - 1].end
    }

    /// Returns the extent of the fragment in `file_text`. Other fragments' sections are replaced by
    /// spaces, which preserves the offsets.
    pub fn extract_text(&self, file_text: &str) -> String {
        let extent = self.get_extent();
        let mut text = String::with_capacity(extent.len());
        for range in &self.ranges {
            text += &" ".repeat(range.start - extent.start - text.len());
            text += &file_text[range.clone()];
        }
        text
    }

    fn add_section(&mut self, section: &Section) {
        self.estimated_bytes += section.estimated_bytes;
        match self.ranges.last_mut() {
            Some(last) if last.end == section.range.start => last.end = section.range.end,
            _ => self.ranges.push(section.range.clone()),
        }
    }
}

/// Consecutive tables of the array `key`.
pub(super) struct Batch {
    pub key: &'static str,
    pub fragment: Fragment,
}

#[derive(Default)]
pub(super) struct SplitFile {
    /// Everything that is in no batch. It starts at the file's first byte.
    pub main: Fragment,
    /// The tables that follow those in `main`, in the order of the file.
    pub batches: Vec<Batch>,
}

/// A table header and the lines up to the next header, or the lines before the first header.
struct Section {
    range: Range<usize>,
    estimated_bytes: u64,
}

/// The batch that receives an array's next section.
#[derive(Clone, Copy, Default)]
struct OpenBatch {
    /// The index in [`SplitFile::batches`], or `None` for the main fragment.
    index: Option<usize>,
    text_bytes: usize,
}

/// A section header that starts with one of [`BATCHED_KEYS`].
struct BatchedHeader {
    key_index: usize,
    /// Whether it appends to the array, as `[[event]]` does and `[event.input]` does not.
    starts_element: bool,
}

/// Splits `text` without validating it. A syntax error is reported when its fragment is parsed.
pub(super) fn split_file(text: &str) -> SplitFile {
    let mut file = SplitFile::default();
    let mut open_batches = [OpenBatch::default(); BATCHED_KEYS.len()];
    visit_sections(text, |section| {
        let Some(header) = parse_batched_header(&text[section.range.clone()]) else {
            file.main.add_section(section);
            return;
        };
        let open_batch = &mut open_batches[header.key_index];
        if header.starts_element && open_batch.text_bytes >= BATCH_TEXT_BYTES {
            *open_batch = OpenBatch { index: Some(file.batches.len()), text_bytes: 0 };
            let key = BATCHED_KEYS[header.key_index];
            file.batches.push(Batch { key, fragment: Fragment::default() });
        }
        open_batch.text_bytes += section.range.len();
        match open_batch.index {
            Some(index) => file.batches[index].fragment.add_section(section),
            None => file.main.add_section(section),
        }
    });
    file
}

fn visit_sections(text: &str, mut visit: impl FnMut(&Section)) {
    let mut section = Section { range: 0..0, estimated_bytes: 0 };
    let mut nesting_depth = 0_usize;
    let mut is_line_start = true;
    for token in Source::new(text).lex() {
        let kind = token.kind();
        if kind == TokenKind::LeftSquareBracket && is_line_start && nesting_depth == 0 {
            let offset = token.span().start();
            section.range.end = offset;
            visit(&section);
            section = Section { range: offset..offset, estimated_bytes: 0 };
        }
        section.estimated_bytes += estimate_token_bytes(kind);
        match kind {
            TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => nesting_depth += 1,
            TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => {
                nesting_depth = nesting_depth.saturating_sub(1);
            }
            _ => {}
        }
        if kind != TokenKind::Whitespace {
            is_line_start = kind == TokenKind::Newline;
        }
    }
    section.range.end = text.len();
    visit(&section);
}

fn parse_batched_header(section_text: &str) -> Option<BatchedHeader> {
    let after_bracket = section_text.strip_prefix('[')?;
    let is_array_header = after_bracket.starts_with('[');
    let source = Source::new(&after_bracket[usize::from(is_array_header)..]);
    let mut tokens = source.lex().filter(|token| token.kind() != TokenKind::Whitespace);
    let mut root_key = String::new();
    source.get(tokens.next()?)?.decode_key(&mut root_key, &mut ());
    let key_index = BATCHED_KEYS.iter().position(|key| key.eq_ignore_ascii_case(&root_key))?;
    let has_one_key = tokens.next()?.kind() == TokenKind::RightSquareBracket;
    Some(BatchedHeader { key_index, starts_element: is_array_header && has_one_key })
}
