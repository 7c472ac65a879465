//! The public constructors of [`Level`], which select a loader by file extension.

use std::cell::RefCell;
use std::io;
use std::path::Path;

use super::pipeline::load_level;
use super::toml_reader::has_only_definitions;
use crate::level::error::{LevelError, format_unknown_name};
use crate::level::file_io::{
    FileResolver, check_file_size, decode_utf8, has_extension, normalize_path,
    read_referenced_bytes, read_text,
};
use crate::level::generator::add_missing_actors;
use crate::level::loaded_level::Level;

/// The name and the TOML text of each built-in level, sorted by name.
pub const BUILT_IN: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/levels.rs"));

/// The extensions of Tiled and LDtk files. Those of tilesets, templates and worlds are included, so
/// that opening one reports an import error instead of a TOML syntax error.
const IMPORT_EXTENSIONS: [&str; 11] =
    ["tmx", "tmj", "tsx", "tsj", "tx", "tj", "world", "xml", "json", "ldtk", "ldtkl"];

impl Level {
    /// Opens a level file, a PNG image, or a Tiled or LDtk file. If `path` is a bare name that
    /// matches no file, it selects a [built-in level](BUILT_IN).
    ///
    /// An image or an imported map gets a player if it has none, and enemies if it has none.
    ///
    /// # Errors
    ///
    /// Returns an error if the file, or a file that it references, is unreadable, invalid or over
    /// a limit, or if no built-in level has the name.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, LevelError> {
        Self::open_with_overrides(path, "")
    }

    /// Opens a level like [`Self::open`], and merges the TOML text `overrides` over it.
    ///
    /// ```
    /// use quarry2d::level::Level;
    ///
    /// let level = Level::open_with_overrides("arena", "difficulty = 'hard'\nseed = 7")?;
    /// assert_eq!(level.setup.seed, 7);
    /// # Ok::<(), quarry2d::level::LevelError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Returns the errors of [`Self::open`], or an error if `overrides` is invalid.
    pub fn open_with_overrides(
        path: impl AsRef<Path>,
        overrides: &str,
    ) -> Result<Self, LevelError> {
        let path = path.as_ref();
        if !path.is_file() && path.extension().is_none() && path.components().count() == 1 {
            return Self::built_in_with_overrides(&path.to_string_lossy(), overrides);
        }
        if let Some(terrain_key) = get_terrain_key(path) {
            return load_terrain_file(path, terrain_key, overrides, &read_referenced_bytes);
        }
        let text = read_text(path).map_err(|error| LevelError::for_file(path.display(), error))?;
        Self::parse_with_overrides(path, &text, overrides)
    }

    /// Loads the level in [`BUILT_IN`] that has this name, ignoring ASCII case.
    ///
    /// # Errors
    ///
    /// Returns an error if no built-in level has the name.
    pub fn built_in(name: &str) -> Result<Self, LevelError> {
        Self::built_in_with_overrides(name, "")
    }

    /// Loads a level like [`Self::built_in`], and merges the TOML text `overrides` over it.
    ///
    /// # Errors
    ///
    /// Returns an error if no built-in level has the name, or if `overrides` is invalid.
    pub fn built_in_with_overrides(name: &str, overrides: &str) -> Result<Self, LevelError> {
        let entry = BUILT_IN.iter().find(|(candidate, _)| candidate.eq_ignore_ascii_case(name));
        let Some((canonical_name, text)) = entry else {
            let valid_names = BUILT_IN.iter().map(|(candidate, _)| *candidate);
            let cause = format_unknown_name("built-in level", name, valid_names);
            return Err(LevelError::for_file(name, format!("no such file, and {cause}")));
        };
        Self::parse_with_overrides(Path::new(canonical_name), text, overrides)
    }

    /// Parses the TOML text of a level. `path` is not read: it names the level in errors, and
    /// referenced files are resolved against its directory.
    ///
    /// # Errors
    ///
    /// Returns an error if `text` is invalid or over a limit, or if a referenced file is
    /// unreadable, invalid or over a limit.
    pub fn parse(path: impl AsRef<Path>, text: &str) -> Result<Self, LevelError> {
        Self::parse_with_overrides(path.as_ref(), text, "")
    }

    /// Parses a level like [`Self::parse`], and merges the TOML text `overrides` over it.
    ///
    /// # Errors
    ///
    /// Returns the errors of [`Self::parse`], or an error if `overrides` is invalid.
    pub fn parse_with_overrides(
        path: &Path,
        text: &str,
        overrides: &str,
    ) -> Result<Self, LevelError> {
        load_level(path, text, overrides, &read_referenced_bytes)
    }

    /// Loads a level from memory. The extension of `path` selects the format of `bytes`, as in
    /// [`Self::open`]. `path` itself is not read, but the files that `bytes` references are.
    ///
    /// # Errors
    ///
    /// Returns an error if `bytes`, or a file that it references, is invalid or over a limit, or if
    /// such a file is unreadable.
    pub fn from_bytes(path: impl AsRef<Path>, bytes: &[u8]) -> Result<Self, LevelError> {
        load_bytes(path.as_ref(), bytes, &read_referenced_bytes)
    }

    /// Loads a level like [`Self::from_bytes`], and calls `resolver` for the bytes of each file
    /// that it references: includes, images, maps, tilesets, templates, LDtk levels and projects.
    ///
    /// The path that `resolver` receives is the reference joined to the directory of the file that
    /// contains it, with `.` and `..` resolved. A reference can point outside that directory.
    ///
    /// ```
    /// use std::collections::HashMap;
    /// use std::io::ErrorKind;
    /// use std::path::Path;
    ///
    /// use quarry2d::level::Level;
    ///
    /// let map = r#"<map orientation="orthogonal" width="4" height="3" tilewidth="16" tileheight="16">
    ///     <tileset firstgid="1" source="../tiles/cave.tsx"/>
    ///     <layer name="Ground" width="4" height="3">
    ///         <data encoding="csv">0,0,0,0, 0,0,0,0, 1,1,1,1</data>
    ///     </layer>
    /// </map>"#;
    /// let tileset = r#"<tileset tilewidth="16" tileheight="16"/>"#;
    /// let assets = HashMap::from([(Path::new("tiles/cave.tsx"), tileset)]);
    ///
    /// # #[cfg(feature = "import")] {
    /// let level = Level::from_bytes_with_resolver("maps/cave.tmx", map.as_bytes(), |path| {
    ///     let text = assets.get(path).ok_or(ErrorKind::NotFound)?;
    ///     Ok(text.as_bytes().to_vec())
    /// })?;
    /// assert_eq!(level.setup.terrain.bounds().width(), 32);
    /// # }
    /// # Ok::<(), quarry2d::level::LevelError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Returns the errors of [`Self::from_bytes`], or an error if `resolver` fails for a required
    /// file. The images of tiles and the project of an LDtk level are optional.
    pub fn from_bytes_with_resolver(
        path: impl AsRef<Path>,
        bytes: &[u8],
        resolver: impl FnMut(&Path) -> io::Result<Vec<u8>>,
    ) -> Result<Self, LevelError> {
        let resolver = RefCell::new(resolver);
        load_bytes(path.as_ref(), bytes, &|referenced_path| {
            let referenced_bytes = resolver.borrow_mut()(&normalize_path(referenced_path))?;
            check_file_size(referenced_bytes.len() as u64)?;
            Ok(referenced_bytes)
        })
    }

    /// Returns whether the file at `path` contains only definitions, such as kinds and materials,
    /// for levels to include. An empty or unreadable file is not an include file.
    pub fn is_include_file(path: &Path) -> bool {
        let text = read_text(path).unwrap_or_default();
        !text.trim().is_empty() && has_only_definitions(&text)
    }
}

/// Returns the `[terrain]` key that loads the file at `path`, or `None` for a level file.
fn get_terrain_key(path: &Path) -> Option<&'static str> {
    if has_extension(path, "png") {
        return Some("image");
    }
    IMPORT_EXTENSIONS.iter().any(|extension| has_extension(path, extension)).then_some("import")
}

fn load_bytes(path: &Path, bytes: &[u8], resolver: FileResolver) -> Result<Level, LevelError> {
    let to_level_error = |error| LevelError::for_file(path.display(), error);
    check_file_size(bytes.len() as u64).map_err(to_level_error)?;
    let Some(terrain_key) = get_terrain_key(path) else {
        let text = decode_utf8(bytes.into()).map_err(to_level_error)?;
        return load_level(path, &text, "", resolver);
    };
    load_terrain_file(path, terrain_key, "", &|referenced_path| {
        if referenced_path == path { Ok(bytes.into()) } else { resolver(referenced_path) }
    })
}

/// Loads an image or an imported map through a synthetic level file that sets only
/// `terrain.{terrain_key}`.
fn load_terrain_file(
    path: &Path,
    terrain_key: &str,
    overrides: &str,
    resolver: FileResolver,
) -> Result<Level, LevelError> {
    let file_name = toml::Value::from(&*path.file_name().unwrap_or_default().to_string_lossy());
    let text = format!("terrain.{terrain_key} = {file_name}");
    // Line numbers are removed, because they refer to the synthetic text.
    let mut level = load_level(path, &text, overrides, resolver)
        .map_err(|error| LevelError { line: None, ..error })?;
    for warning in &mut level.warnings {
        warning.line = None;
    }
    add_missing_actors(&mut level.setup);
    Ok(level)
}
