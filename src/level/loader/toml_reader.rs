//! Merges a level's TOML files, and the files that they include, into one tree.

use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::de::{DeserializeOwned, IgnoredAny};
use toml::Spanned;
use toml::de::{DeTable, DeValue};
use typed_arena::Arena;

use super::memory_budget::{MemoryBudget, estimate_text_bytes};
use super::toml_batches::{Batch, SplitFile, split_file};
use super::toml_tree::{
    TomlNode, deserialize_node, deserialize_table, merge_tables, parse_normalized_tree,
};
use crate::level::error::{LoadResult, SpannedError};
use crate::level::file_io::{FileResolver, decode_utf8, normalize_path, read_referenced_bytes};
use crate::level::schema::{FORMAT_VERSION, IncludeFile, SpannedString};
use crate::level::source_map::SourceMap;

/// The built-in definitions, over which every level is merged.
const BESTIARY: &str = include_str!("../../../levels/bestiary.toml");
const BESTIARY_NAME: &str = "built-in bestiary";
const MAX_INCLUDE_DEPTH: usize = 16;

pub(super) struct TomlReader<'a> {
    pub source_map: SourceMap<'a>,
    pub memory_budget: MemoryBudget,
    /// The text of each file but the bestiary, in merge order: an included file precedes the file
    /// that includes it.
    pub merged_texts: Vec<&'a str>,
    /// The tables that continue the arrays of the merged tree.
    batches: Vec<FileBatch<'a>>,
    /// Owns the text of included files, which the tree borrows.
    string_arena: &'a Arena<String>,
    resolver: FileResolver<'a>,
    /// The canonical paths of the includes that are being read, outermost first.
    include_stack: Vec<PathBuf>,
    /// The canonical paths of the includes that have been merged. Each is merged only once.
    merged_includes: Vec<PathBuf>,
}

/// A file that is parsed, except for its batches, and is not yet merged.
struct ParsedFile<'a> {
    text: &'a str,
    base_offset: usize,
    table: DeTable<'a>,
    batches: Vec<FileBatch<'a>>,
}

impl ParsedFile<'_> {
    /// Returns whether the file is a recording that contains its own copy of the bestiary.
    fn is_standalone(&self) -> bool {
        let node = self.table.get("recorded").and_then(|node| node.get_ref().get("standalone"));
        node.is_some_and(|node| node.get_ref().as_bool() == Some(true))
    }
}

/// A batch, with the text and the base offset of its file.
struct FileBatch<'a> {
    batch: Batch,
    file_text: &'a str,
    base_offset: usize,
}

impl FileBatch<'_> {
    fn parse_tables<T: DeserializeOwned>(&self) -> LoadResult<Vec<Spanned<T>>> {
        let fragment = &self.batch.fragment;
        let text = fragment.extract_text(self.file_text);
        let offset = self.base_offset + fragment.get_extent().start;
        let string_arena = Arena::new();
        let table = parse_normalized_tree(&text, offset, &string_arena)?;
        let arrays: IndexMap<String, Vec<Spanned<T>>> = deserialize_table(table, offset..offset)?;
        Ok(arrays.into_values().next().unwrap_or_default())
    }
}

impl<'a> TomlReader<'a> {
    pub fn new(string_arena: &'a Arena<String>, resolver: FileResolver<'a>) -> Self {
        Self {
            source_map: SourceMap::default(),
            memory_budget: MemoryBudget::default(),
            merged_texts: Vec::new(),
            batches: Vec::new(),
            string_arena,
            resolver,
            include_stack: Vec::new(),
            merged_includes: Vec::new(),
        }
    }

    /// Returns the tree of the bestiary, the files that the level `text` includes, and `text`.
    pub fn read_level(&mut self, path: &Path, text: &'a str) -> LoadResult<DeTable<'a>> {
        let bestiary = self.parse_file(Path::new(BESTIARY_NAME), BESTIARY)?;
        let level = self.parse_file(path, text)?;
        let mut tree = DeTable::new();
        if !level.is_standalone() {
            self.merge_contents(&mut tree, bestiary);
        }
        self.merge_with_includes(&mut tree, level)?;
        Ok(tree)
    }

    /// Merges the files that `text` includes into `tree`, and then `text` itself.
    pub fn merge_file(
        &mut self,
        tree: &mut DeTable<'a>,
        path: &Path,
        text: &'a str,
    ) -> LoadResult<()> {
        let file = self.parse_file(path, text)?;
        self.merge_with_includes(tree, file)
    }

    /// Calls `visit` with each batch of the top-level array `key`, in order. `first_batch` is the
    /// part of the array that is in the merged tree.
    pub fn visit_batches<T: DeserializeOwned>(
        &self,
        key: &str,
        first_batch: &[Spanned<T>],
        mut visit: impl FnMut(&[Spanned<T>]) -> LoadResult<()>,
    ) -> LoadResult<()> {
        visit(first_batch)?;
        for file_batch in &self.batches {
            if file_batch.batch.key == key {
                visit(&file_batch.parse_tables()?)?;
            }
        }
        Ok(())
    }

    fn parse_file(&mut self, path: &Path, text: &'a str) -> LoadResult<ParsedFile<'a>> {
        let base_offset = self.source_map.add_file(path, text);
        let SplitFile { main, batches } = split_file(text);
        let batch_bytes = batches.iter().map(|batch| batch.fragment.estimated_bytes).max();
        let byte_count =
            estimate_text_bytes(text) + main.estimated_bytes + batch_bytes.unwrap_or(0);
        self.memory_budget.reserve_bytes(byte_count).map_err(|cause| SpannedError {
            span: base_offset..base_offset,
            cause: format!(
                "{cause}; `[[actor]]`, `[[event]]` and `[[expect]]` tables need far less than \
                 inline arrays"
            ),
        })?;

        let main_text = self.string_arena.alloc(main.extract_text(text));
        let table = parse_normalized_tree(main_text, base_offset, self.string_arena)?;
        let batches: Vec<_> = batches
            .into_iter()
            .map(|batch| FileBatch { batch, file_text: text, base_offset })
            .collect();
        // An unclosed bracket or string takes the rest of the file into its batch. It is reported
        // here, before the tables that it hides are reported as missing.
        for file_batch in &batches {
            if file_batch.batch.fragment.get_extent().end == text.len() {
                file_batch.parse_tables::<IgnoredAny>()?;
            }
        }
        Ok(ParsedFile { text, base_offset, table, batches })
    }

    fn merge_with_includes(
        &mut self,
        tree: &mut DeTable<'a>,
        mut file: ParsedFile<'a>,
    ) -> LoadResult<()> {
        // The format is checked before the keys, so that a newer file is reported as such.
        if let Some(format) = file.table.remove("format") {
            check_format_version(format)?;
        }
        if !self.include_stack.is_empty() {
            check_include_keys(&file)?;
        }
        if let Some(includes) = file.table.remove("include") {
            for relative_path in deserialize_node::<Vec<SpannedString>>(includes)? {
                self.merge_include(tree, &relative_path)?;
            }
        }
        self.merged_texts.push(file.text);
        self.merge_contents(tree, file);
        Ok(())
    }

    fn merge_contents(&mut self, tree: &mut DeTable<'a>, file: ParsedFile<'a>) {
        // An array replaces an earlier one, together with its batches.
        self.batches.retain(|earlier| !file.table.contains_key(earlier.batch.key));
        self.batches.extend(file.batches);
        merge_tables(tree, file.table);
    }

    fn merge_include(
        &mut self,
        tree: &mut DeTable<'a>,
        relative_path: &SpannedString,
    ) -> LoadResult<()> {
        let path = self.source_map.resolve_path(relative_path);
        let create_error = |cause: &dyn Display| {
            SpannedError::new(relative_path, format!("cannot include {}: {cause}", path.display()))
        };
        // A file that only the resolver has is identified by its path alone.
        let canonical_path = fs::canonicalize(&path).unwrap_or_else(|_| normalize_path(&path));
        if self.include_stack.contains(&canonical_path) {
            return Err(create_error(&"the includes form a cycle"));
        }
        let depth = self.include_stack.len() + 1;
        if depth > MAX_INCLUDE_DEPTH {
            let cause = format!("include depth {depth} exceeds the limit of {MAX_INCLUDE_DEPTH}");
            return Err(create_error(&cause));
        }
        if self.merged_includes.contains(&canonical_path) {
            return Ok(());
        }
        let text =
            (self.resolver)(&path).and_then(decode_utf8).map_err(|error| create_error(&error))?;
        self.include_stack.push(canonical_path.clone());
        self.merge_file(tree, &path, self.string_arena.alloc(text))?;
        self.include_stack.pop();
        self.merged_includes.push(canonical_path);
        Ok(())
    }
}

/// Merges a level's [`source_texts`](crate::level::Level::source_texts) and the bestiary as the
/// loader does. It passes each event to `visit_event`, and returns the other keys, or `None` if a
/// text is invalid.
pub(crate) fn merge_source_texts(
    source_texts: &[String],
    mut visit_event: impl FnMut(&toml::Table),
) -> Option<toml::Table> {
    let string_arena = Arena::new();
    let mut reader = TomlReader::new(&string_arena, &read_referenced_bytes);
    let mut files = Vec::new();
    for text in source_texts {
        files.push(reader.parse_file(Path::new(""), text).ok()?);
    }
    if !files.iter().any(ParsedFile::is_standalone) {
        files.insert(0, reader.parse_file(Path::new(BESTIARY_NAME), BESTIARY).ok()?);
    }
    let mut tree = DeTable::new();
    for file in files {
        reader.merge_contents(&mut tree, file);
    }
    if let Some(events) = tree.remove("event") {
        let first_batch: Vec<Spanned<toml::Table>> = deserialize_node(events).ok()?;
        let result = reader.visit_batches("event", &first_batch, |events| {
            for event in events {
                visit_event(event.get_ref());
            }
            Ok(())
        });
        result.ok()?;
    }
    deserialize_table(tree, 0..0).ok()
}

/// Returns whether `text` is valid TOML that has only the keys of an included file.
pub(super) fn has_only_definitions(text: &str) -> bool {
    let string_arena = Arena::new();
    let mut reader = TomlReader::new(&string_arena, &read_referenced_bytes);
    reader.parse_file(Path::new(""), text).is_ok_and(|file| check_include_keys(&file).is_ok())
}

fn check_format_version(format: TomlNode) -> LoadResult<()> {
    let span = format.span();
    let version: i64 = deserialize_node(format)?;
    if version == FORMAT_VERSION {
        return Ok(());
    }
    let cause = if version < FORMAT_VERSION {
        format!("format {version} is invalid; the first format is {FORMAT_VERSION}")
    } else {
        format!("format {version} is newer than the supported format {FORMAT_VERSION}")
    };
    Err(SpannedError { span, cause })
}

fn check_include_keys(file: &ParsedFile) -> LoadResult<()> {
    // Only the keys are checked, so the values are not copied.
    let mut keys = DeTable::new();
    for (key, node) in &file.table {
        keys.insert(key.clone(), Spanned::new(node.span(), DeValue::Boolean(true)));
    }
    match deserialize_table::<IncludeFile>(keys, file.base_offset..file.base_offset) {
        Ok(_) => Ok(()),
        Err(SpannedError { span, cause }) => Err(SpannedError {
            span,
            cause: format!("an included file may contain only definitions, such as kinds: {cause}"),
        }),
    }
}
