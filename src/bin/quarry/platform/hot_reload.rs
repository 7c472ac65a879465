//! Reloads the current level when one of its source files changes.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};

use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use quarry2d::level::{Level, LevelError};

/// The frames between the last change and the reload, so that a partly written file is not read.
const DEBOUNCE_FRAMES: u32 = 10;

pub struct LevelReloader {
    /// TOML that is applied over each loaded level.
    overrides: String,
    /// The [`Level::files`] that `file_watcher` was created for.
    watched_files: Vec<PathBuf>,
    file_watcher: Option<FileWatcher>,
    frames_until_reload: Option<u32>,
}

impl LevelReloader {
    pub fn new(overrides: String) -> Self {
        Self { overrides, watched_files: Vec::new(), file_watcher: None, frames_until_reload: None }
    }

    pub fn load_level(&self, path: &Path) -> Result<Level, LevelError> {
        Level::open_with_overrides(path, &self.overrides)
    }

    /// Returns the result of reloading `current_level`, if a reload is due. Call it once per frame.
    pub fn poll_reload(&mut self, current_level: &Level) -> Option<Result<Level, LevelError>> {
        if self.watched_files != current_level.files {
            self.watch_level(current_level);
        }
        if self.file_watcher.as_ref()?.drain_change_count() > 0 {
            self.frames_until_reload = Some(DEBOUNCE_FRAMES);
        }
        let remaining_frames = self.frames_until_reload?;
        self.frames_until_reload = remaining_frames.checked_sub(1);
        let path = Path::new(&current_level.name);
        if remaining_frames > 0 || !path.is_file() {
            return None;
        }
        Some(self.load_level(path))
    }

    fn watch_level(&mut self, level: &Level) {
        self.watched_files = level.files.clone();
        self.frames_until_reload = None;
        self.file_watcher = None;
        // A built-in or generated level has no file to reload.
        if !Path::new(&level.name).is_file() {
            return;
        }
        match FileWatcher::new(&level.files) {
            Ok(file_watcher) => self.file_watcher = Some(file_watcher),
            Err(error) => {
                let name = &level.name;
                // A failure to print must not end the game.
                writeln!(io::stderr(), "warning: cannot watch {name} for changes: {error}").ok();
            }
        }
    }
}

/// Reports changes to a fixed set of files until it is dropped.
struct FileWatcher {
    _watcher: RecommendedWatcher,
    changes: Receiver<()>,
}

impl FileWatcher {
    fn new(files: &[PathBuf]) -> notify::Result<Self> {
        let paths: Vec<_> = files.iter().filter_map(|file| file.canonicalize().ok()).collect();
        let (sender, changes) = mpsc::channel();
        let watched_paths = paths.clone();
        let handle_event = move |event: notify::Result<Event>| {
            if let Ok(event) = event
                && event.paths.iter().any(|path| watched_paths.contains(path))
            {
                sender.send(()).ok();
            }
        };
        // `CORE` excludes read access, with which each reload would trigger another.
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let mut watcher = RecommendedWatcher::new(handle_event, config)?;
        // Many editors save by replacing the file, which would end a watch on the file itself.
        for directory in paths.iter().filter_map(|path| path.parent()) {
            watcher.watch(directory, RecursiveMode::NonRecursive)?;
        }
        Ok(Self { _watcher: watcher, changes })
    }

    /// Returns the number of change events since the previous call.
    fn drain_change_count(&self) -> usize {
        self.changes.try_iter().count()
    }
}
