//! Errors and warnings of level loading.

use std::fmt;
use std::ops::Range;

use toml::Spanned;

/// An error that prevents a level from loading, or a warning about a level that loaded.
///
/// It is displayed as `file:line: cause`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub struct LevelError {
    /// The path of the file that contains the error.
    pub file: String,
    /// The 1-based line number, or `None` if the error applies to the whole file.
    pub line: Option<usize>,
    /// The error message. For an unknown name, it suggests the most similar valid name.
    pub cause: String,
}

impl LevelError {
    /// Creates an error that applies to the whole of `file`.
    pub(super) fn for_file(file: impl fmt::Display, cause: impl fmt::Display) -> Self {
        Self { file: file.to_string(), line: None, cause: cause.to_string() }
    }
}

impl fmt::Display for LevelError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.line {
            Some(line) => write!(formatter, "{}:{line}: {}", self.file, self.cause),
            None => write!(formatter, "{}: {}", self.file, self.cause),
        }
    }
}

/// An error located by a byte range, which a [`SourceMap`](super::source_map::SourceMap) resolves
/// to a file and a line.
pub(crate) struct SpannedError {
    pub span: Range<usize>,
    pub cause: String,
}

pub(super) type LoadResult<T> = Result<T, SpannedError>;

impl SpannedError {
    /// Creates an error at the span of `value`.
    pub fn new<T>(value: &Spanned<T>, cause: impl fmt::Display) -> Self {
        Self { span: value.span(), cause: cause.to_string() }
    }

    pub fn duplicate_name(name: &Spanned<String>) -> Self {
        Self::new(name, format!("duplicate name `{name}`"))
    }

    pub fn duplicate_key(key: &Spanned<impl fmt::Display>) -> Self {
        Self::new(key, format!("duplicate key `{key}`; keys are case-insensitive"))
    }

    pub fn unknown_name<'a>(
        category: &str,
        name: &Spanned<String>,
        valid_names: impl Iterator<Item = &'a str>,
    ) -> Self {
        Self::new(name, format_unknown_name(category, name.get_ref(), valid_names))
    }
}

impl From<toml::de::Error> for SpannedError {
    fn from(error: toml::de::Error) -> Self {
        Self { span: error.span().unwrap_or_default(), cause: format_toml_error(&error) }
    }
}

/// Rewrites a serde message in the terms of the level format.
fn format_toml_error(error: &toml::de::Error) -> String {
    let message = error.message().trim();
    // serde quotes the invalid name first and the valid names after it, each in backticks.
    let mut quoted_names = message.split('`').skip(1).step_by(2);
    let cause = match (message.split(" `").next(), quoted_names.next()) {
        (Some("unknown field"), Some(name)) => {
            return format_unknown_name("key", name, quoted_names);
        }
        (Some("unknown variant"), Some(name)) => format_unknown_name("option", name, quoted_names),
        (Some("missing field"), Some(name)) => format!("missing key `{name}`"),
        (Some("invalid type: boolean"), Some("false")) if message.contains("struct") => {
            "`false` removes an inherited table, but no table of this name is inherited".into()
        }
        _ => replace_rust_type_name(message),
    };
    // `toml` exposes the key path only through `Display`, as a last line of the form "in `a.b`".
    match error.to_string().trim_end().rsplit_once("\nin `") {
        Some((_, key_path)) => format!("`{}`: {cause}", key_path.trim_end_matches('`')),
        None => cause,
    }
}

fn replace_rust_type_name(message: &str) -> String {
    match message.rsplit_once(", expected ") {
        Some((actual, "f64")) => format!("{actual}, expected a number"),
        Some((actual, "i64")) => format!("{actual}, expected an integer"),
        Some((actual, "u8")) => format!("{actual}, expected an integer from 0 to {}", u8::MAX),
        Some((actual, "u16")) => format!("{actual}, expected an integer from 0 to {}", u16::MAX),
        Some((actual, "u32")) => format!("{actual}, expected an integer from 0 to {}", u32::MAX),
        Some((actual, "i32")) => format!("{actual}, expected a signed 32-bit integer"),
        _ => message.to_owned(),
    }
}

/// Formats the error message for a `name` that is not among `valid_names`, with the most similar
/// valid name as a suggestion. `category` says what was looked up, such as `"kind"`.
///
/// ```
/// use quarry2d::level::format_unknown_name;
///
/// let message = format_unknown_name("kind", "hund", ["archer", "hound"].into_iter());
/// assert_eq!(message, "unknown kind `hund`; did you mean `hound`? (valid: archer, hound)");
/// ```
pub fn format_unknown_name<'a>(
    category: &str,
    name: &str,
    valid_names: impl Iterator<Item = &'a str>,
) -> String {
    /// A longer list of valid names is omitted from the message.
    const MAX_LISTED_NAMES: usize = 30;
    /// Bounds the cost of the edit distance, which is quadratic in the length.
    const MAX_COMPARED_CHARS: usize = 100;

    let valid_names: Vec<_> = valid_names.collect();
    let name: String = name.chars().take(MAX_COMPARED_CHARS).collect();
    let compute_similarity = |candidate: &str| {
        strsim::normalized_damerau_levenshtein(&name, candidate)
            + strsim::jaro_winkler(&name, candidate)
    };
    // `max_by` returns the last of equal elements, so the reversal resolves ties to the first.
    let suggestion = valid_names
        .iter()
        .rev()
        .max_by(|left, right| compute_similarity(left).total_cmp(&compute_similarity(right)));
    let Some(suggestion) = suggestion else {
        return format!("unknown {category} `{name}`; none is defined");
    };
    let message = format!("unknown {category} `{name}`; did you mean `{suggestion}`?");
    if (2..=MAX_LISTED_NAMES).contains(&valid_names.len()) {
        format!("{message} (valid: {})", valid_names.join(", "))
    } else {
        message
    }
}
