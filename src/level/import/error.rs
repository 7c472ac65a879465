//! The error type of the importers, and helpers that format its messages.

use std::error::Error;
use std::path::Path;

/// An error that applies to an imported file as a whole.
pub(super) type ImportError = Box<dyn Error + Send + Sync>;

pub(super) type ImportResult<T> = Result<T, ImportError>;

/// Prefixes `error` with the path of the tileset, template or level file in which it occurred.
pub(super) fn add_path_context(path: &Path, error: ImportError) -> ImportError {
    format!("cannot read {}: {error}", path.display()).into()
}

/// Creates the error for an ambiguous file. It asks the user to select `subject`, and shows a level
/// file that imports `path` and contains `example_line`.
pub(super) fn create_selection_error(
    path: &Path,
    subject: &str,
    example_line: &str,
) -> ImportError {
    let file_name = path.file_name().unwrap_or_default();
    let example = format!("  [terrain]\n  import = {file_name:?}\n  {example_line}");
    format!("select {subject} with a level file in the same directory, for example:\n{example}")
        .into()
}

/// Formats `names` as a comma-separated list, and truncates a long one.
pub(super) fn format_name_list<'a>(mut names: impl Iterator<Item = &'a str>) -> String {
    const MAX_LISTED_NAMES: usize = 100;

    let quoted_names: Vec<_> =
        names.by_ref().take(MAX_LISTED_NAMES).map(|name| format!("`{name}`")).collect();
    let list = quoted_names.join(", ");
    match names.count() {
        0 => list,
        omitted_count => format!("{list} and {omitted_count} more"),
    }
}
