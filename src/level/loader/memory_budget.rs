//! Limits the memory of a level's TOML trees, by estimating it before it is allocated.
//!
//! A tree can be several hundred times larger than its text, so the file size is no useful limit.
//! The constants follow from the layout of `toml`'s types on a 64-bit target.

use toml::de::{DeTable, DeValue};
use toml_parser::lexer::TokenKind;

use crate::level::file_io::BYTES_PER_MIB;

const MAX_ESTIMATED_BYTES: u64 = 1024 * BYTES_PER_MIB;
/// The number of copies of a file's text that can exist at once, including its decoded strings.
const TEXT_COPY_COUNT: u64 = 4;
/// A token, and the parser event for it.
const TOKEN_BYTES: u64 = 48;
/// The smallest allocation of a table or an array that is not empty.
const CONTAINER_BYTES: u64 = 512;
/// A table entry, before and after normalization.
const ENTRY_BYTES: u64 = 320;
/// An array element, before and after normalization.
const ELEMENT_BYTES: u64 = 192;

/// The estimated memory of all the files of one level.
#[derive(Default)]
pub(super) struct MemoryBudget {
    estimated_bytes: u64,
}

impl MemoryBudget {
    /// Adds `byte_count` to the estimate, and fails if the total exceeds the limit.
    pub fn reserve_bytes(&mut self, byte_count: u64) -> Result<(), String> {
        self.estimated_bytes += byte_count;
        if self.estimated_bytes > MAX_ESTIMATED_BYTES {
            return Err(format!(
                "the estimated memory for the level's TOML, {} MiB, exceeds the limit of {} MiB",
                self.estimated_bytes.div_ceil(BYTES_PER_MIB),
                MAX_ESTIMATED_BYTES / BYTES_PER_MIB
            ));
        }
        Ok(())
    }
}

pub(super) fn estimate_text_bytes(text: &str) -> u64 {
    TEXT_COPY_COUNT * text.len() as u64
}

/// Estimates the memory that parsing one token allocates.
pub(super) fn estimate_token_bytes(kind: TokenKind) -> u64 {
    let tree_bytes = match kind {
        TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket | TokenKind::Dot => {
            CONTAINER_BYTES
        }
        TokenKind::Equals => ENTRY_BYTES,
        TokenKind::Comma => ELEMENT_BYTES,
        _ => 0,
    };
    TOKEN_BYTES + tree_bytes
}

/// Estimates the memory that cloning `table` allocates.
pub(super) fn estimate_table_bytes(table: &DeTable) -> u64 {
    let mut byte_count = CONTAINER_BYTES;
    for (key, node) in table {
        byte_count += ENTRY_BYTES + key.get_ref().len() as u64;
        byte_count += estimate_value_bytes(node.get_ref());
    }
    byte_count
}

fn estimate_value_bytes(value: &DeValue) -> u64 {
    match value {
        DeValue::Table(table) => estimate_table_bytes(table),
        DeValue::Array(items) => {
            items.iter().map(|item| ELEMENT_BYTES + estimate_value_bytes(item.get_ref())).sum()
        }
        DeValue::String(text) => text.len() as u64,
        DeValue::Integer(integer) => integer.as_str().len() as u64,
        DeValue::Float(float) => float.as_str().len() as u64,
        DeValue::Boolean(_) | DeValue::Datetime(_) => 0,
    }
}
