//! The string type of the schema.

/// A string with its source span, so that an error about it can report its line.
pub(crate) type SpannedString = toml::Spanned<String>;
