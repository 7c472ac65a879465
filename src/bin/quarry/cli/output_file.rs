//! The files that `--trace` and `--picture` name.
//!
//! A command validates all of its paths as [`OutputTarget`]s before it opens any of them.

use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, ErrorKind, Seek, Write};
#[cfg(unix)]
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use quarry2d::level::Level;
use same_file::{Handle, is_same_file};

use super::output_format::{OutputFormat, has_extension};
use crate::platform::atomic_file::{
    IfExists, get_parent_directory, resolve_symlinks, write_atomically,
};

#[derive(clap::Args)]
pub struct OutputOptions {
    /// Replaces an output file that Quarry did not write, unless it is an input of the level
    #[arg(long)]
    force: bool,
}

/// An output path that may be written.
pub struct OutputTarget {
    path: PathBuf,
    pub format: OutputFormat,
    destination: Destination,
}

enum Destination {
    /// A regular file, at its canonical path.
    File { path: PathBuf, if_exists: IfExists },
    /// A pipe or a character device.
    Stream,
    /// The regular file to which standard output or standard error is redirected. The shared
    /// descriptor keeps its offset consistent with the lines that are printed.
    Redirection(Handle),
}

impl OutputOptions {
    /// Checks that `path` may receive an output of `level`. It does not write anything.
    pub fn validate_target(
        &self,
        path: &Path,
        format: OutputFormat,
        level: &Level,
    ) -> Result<OutputTarget> {
        let destination =
            self.select_destination(path, format, level).with_context(|| format_error(path))?;
        Ok(OutputTarget { path: path.into(), format, destination })
    }

    fn select_destination(
        &self,
        path: &Path,
        format: OutputFormat,
        level: &Level,
    ) -> Result<Destination> {
        let metadata = match fs::metadata(path) {
            Ok(metadata) => metadata,
            Err(error) if error.kind() == ErrorKind::NotFound => {
                ensure!(
                    self.force || !has_extension(path, "toml"),
                    "the extension .toml is for level files; use --force to write it"
                );
                let if_exists = if self.force { IfExists::Replace } else { IfExists::Fail };
                return Ok(Destination::File { path: resolve_symlinks(path)?, if_exists });
            }
            Err(error) => return Err(error.into()),
        };
        ensure!(!metadata.is_dir(), "it is a directory");
        #[cfg(unix)]
        ensure!(!metadata.file_type().is_block_device(), "it is a block device");
        if !metadata.is_file() {
            return Ok(Destination::Stream);
        }
        for input in &level.files {
            ensure!(
                !is_same_regular_file(input, path),
                "it is the same file as {}, an input of the level",
                input.display()
            );
        }
        if let Some(handle) = find_redirection(path) {
            return Ok(Destination::Redirection(handle));
        }
        if !self.force {
            check_replaceable(path, &metadata, format)?;
        }
        Ok(Destination::File { path: resolve_symlinks(path)?, if_exists: IfExists::Replace })
    }
}

impl OutputTarget {
    /// Returns whether both targets are one regular file, which need not exist yet.
    pub fn is_same_file(&self, other: &Self) -> bool {
        match (&self.destination, &other.destination) {
            (Destination::File { path, .. }, Destination::File { path: other_path, .. })
                if path == other_path =>
            {
                true
            }
            _ => is_same_regular_file(&self.path, &other.path),
        }
    }

    pub fn open(self) -> Result<OutputFile> {
        let file = match &self.destination {
            // The operating system deletes an unnamed file even if the process is killed.
            Destination::File { path, .. } => tempfile::tempfile_in(get_parent_directory(path)),
            Destination::Stream => File::options().write(true).open(&self.path),
            Destination::Redirection(handle) => handle.as_file().try_clone(),
        };
        let file = file.with_context(|| format_error(&self.path))?;
        Ok(OutputFile { target: self, writer: BufWriter::new(file) })
    }
}

/// An output in progress. A regular file is unchanged until [`Self::commit`]. Write errors include
/// the path.
pub struct OutputFile {
    target: OutputTarget,
    writer: BufWriter<File>,
}

impl OutputFile {
    pub fn commit(mut self) -> Result<()> {
        self.flush()?;
        let Destination::File { path, if_exists } = &self.target.destination else { return Ok(()) };
        let file = self.writer.get_mut();
        file.rewind()
            .and_then(|()| write_atomically(path, file, *if_exists))
            .with_context(|| format_error(&self.target.path))
    }

    fn add_path_to_error(&self, error: io::Error) -> io::Error {
        io::Error::new(error.kind(), format!("{}: {error}", format_error(&self.target.path)))
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes).map_err(|error| self.add_path_to_error(error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush().map_err(|error| self.add_path_to_error(error))
    }
}

/// An empty file, such as one that `mktemp` created, is replaceable because it holds no data.
fn check_replaceable(path: &Path, metadata: &Metadata, format: OutputFormat) -> Result<()> {
    ensure!(!metadata.permissions().readonly(), "it is read-only; use --force to replace it");
    ensure!(
        metadata.len() == 0 || format.is_own_output(path)?,
        "it exists, and is not recognisable as a {} that Quarry wrote; use --force to replace it",
        format.get_name()
    );
    Ok(())
}

/// Other file types are not compared, because opening a pipe can block.
fn is_same_regular_file(left: &Path, right: &Path) -> bool {
    left.is_file() && right.is_file() && is_same_file(left, right).unwrap_or(false)
}

/// Returns standard output or standard error, if it is redirected to the regular file at `path`.
fn find_redirection(path: &Path) -> Option<Handle> {
    let handle = Handle::from_path(path).ok()?;
    [Handle::stdout(), Handle::stderr()].into_iter().flatten().find(|stream| *stream == handle)
}

fn format_error(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
