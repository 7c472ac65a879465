//! Parses, normalizes, merges and deserializes TOML trees whose values keep their spans.

use std::ops::Range;

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeArray, DeString, DeTable, DeValue, ValueDeserializer};
use typed_arena::Arena;

use crate::level::error::{LoadResult, SpannedError};
use crate::level::limits::check_name_length;

/// The keys whose string values keep their case. All other strings are converted to lower case.
const CASE_SENSITIVE_KEYS: [&str; 13] = [
    "map", "image", "import", "include", "symbol", "id", "group", "actor", "by", "target", "alarm",
    "hurt", "dead",
];
/// Integral floats below this magnitude are converted to integers. It is less than 2^53, so the
/// conversion is exact.
const MAX_INTEGRAL_FLOAT: f64 = 1e15;

pub(super) type TomlNode<'a> = Spanned<DeValue<'a>>;

/// Parses `text`, converts names to lower case and integral floats to integers, and adds
/// `base_offset` to every span. `string_arena` stores the text of the converted numbers.
pub(super) fn parse_normalized_tree<'a>(
    text: &'a str,
    base_offset: usize,
    string_arena: &'a Arena<String>,
) -> LoadResult<DeTable<'a>> {
    let normalizer = TomlNormalizer { base_offset, string_arena };
    let table = DeTable::parse(text).map_err(|error| {
        let SpannedError { span, cause } = error.into();
        SpannedError { span: normalizer.offset_span(span), cause }
    })?;
    normalizer.normalize_table(table.into_inner(), "")
}

pub(super) fn deserialize_table<'a, T: Deserialize<'a>>(
    table: DeTable<'a>,
    span: Range<usize>,
) -> LoadResult<T> {
    deserialize_node(Spanned::new(span, DeValue::Table(table)))
}

pub(super) fn deserialize_node<'a, T: Deserialize<'a>>(node: TomlNode<'a>) -> LoadResult<T> {
    Ok(T::deserialize(ValueDeserializer::from(node))?)
}

/// Merges `overrides` into `base`. Tables merge recursively, `false` removes a table, and any other
/// value replaces the one in `base`.
pub(super) fn merge_tables<'a>(base: &mut DeTable<'a>, overrides: DeTable<'a>) {
    for (key, node) in overrides {
        let span = node.span();
        match (base.get_mut(&key), node.into_inner()) {
            (Some(base_node), DeValue::Table(override_table)) if base_node.get_ref().is_table() => {
                // The node is rebuilt, because the merged table takes the span of the override.
                let mut merged = DeTable::new();
                if let DeValue::Table(base_table) = base_node.get_mut() {
                    std::mem::swap(base_table, &mut merged);
                }
                merge_tables(&mut merged, override_table);
                *base_node = Spanned::new(span, DeValue::Table(merged));
            }
            (Some(base_node), DeValue::Boolean(false)) if base_node.get_ref().is_table() => {
                base.remove(&key);
            }
            (_, value) => {
                base.insert(key, Spanned::new(span, value));
            }
        }
    }
}

struct TomlNormalizer<'a> {
    base_offset: usize,
    string_arena: &'a Arena<String>,
}

impl<'a> TomlNormalizer<'a> {
    /// Normalizes `table`, which is the value of `parent_key`.
    fn normalize_table(&self, table: DeTable<'a>, parent_key: &str) -> LoadResult<DeTable<'a>> {
        let mut normalized = DeTable::new();
        for (key, node) in table {
            // The keys of a legend are map characters, which are case-sensitive.
            let name = if parent_key == "legend" {
                key.get_ref().to_string()
            } else {
                key.get_ref().to_lowercase()
            };
            let node = self.normalize_value(node, &name)?;
            let key = Spanned::new(self.offset_span(key.span()), DeString::from(name));
            check_name_length(key.get_ref()).map_err(|cause| SpannedError::new(&key, cause))?;
            if normalized.contains_key(&key) {
                return Err(SpannedError::duplicate_key(&key));
            }
            normalized.insert(key, node);
        }
        Ok(normalized)
    }

    /// Normalizes `node`, which is the value of `key` or an element of that value.
    fn normalize_value(&self, node: TomlNode<'a>, key: &str) -> LoadResult<TomlNode<'a>> {
        let span = self.offset_span(node.span());
        if key != "map"
            && let Some(text) = node.get_ref().as_str()
            && let Err(cause) = check_name_length(text)
        {
            return Err(SpannedError { span, cause: format!("`{key}`: {cause}") });
        }
        let value = match node.into_inner() {
            DeValue::Table(table) => DeValue::Table(self.normalize_table(table, key)?),
            DeValue::Array(items) => {
                let items = items.into_iter().map(|item| self.normalize_value(item, key));
                DeValue::Array(items.collect::<LoadResult<DeArray>>()?)
            }
            DeValue::String(text) if !CASE_SENSITIVE_KEYS.contains(&key) => {
                DeValue::String(text.to_lowercase().into())
            }
            DeValue::Float(float) => match float.as_str().parse::<f64>() {
                Ok(number) if number.fract() == 0.0 && number.abs() < MAX_INTEGRAL_FLOAT => {
                    // `toml` can construct an integer value only by parsing it.
                    let digits = self.string_arena.alloc((number as i64).to_string());
                    DeValue::parse(digits)?.into_inner()
                }
                _ => DeValue::Float(float),
            },
            other => other,
        };
        Ok(Spanned::new(span, value))
    }

    fn offset_span(&self, span: Range<usize>) -> Range<usize> {
        span.start + self.base_offset..span.end + self.base_offset
    }
}
