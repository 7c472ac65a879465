//! The [`Level`] type. Its constructors are in `loader/open.rs`.

use std::path::PathBuf;
use std::sync::Arc;

use super::error::LevelError;
use super::expectation::Expectation;
use crate::base::Ticks;
use crate::sim::{Setup, Sim};

/// A loaded and validated level: the initial state of a simulation, and the settings of a
/// headless run.
///
/// ```
/// use quarry2d::level::Level;
///
/// let level = Level::parse("example.toml", r#"
///     ticks = 120
///     [terrain]
///     scale = 8
///     map = """
///     ..........
///     .h......P.
///     dddddddddd
///     """
/// "#)?;
/// let mut sim = level.start();
/// while sim.now() < level.ticks {
///     sim.tick();
/// }
/// # Ok::<(), quarry2d::level::LevelError>(())
/// ```
#[derive(Clone)]
pub struct Level {
    /// The path of the level file, or the name of the built-in level.
    pub name: String,
    /// The paths of all sources, including included files, images and imported maps. Sources that
    /// are not on disk, such as the built-in bestiary, have placeholder paths.
    pub files: Vec<PathBuf>,
    /// The initial state of the simulation.
    pub setup: Setup,
    /// The duration of a headless run, from 0 to 100,000,000 ticks.
    pub ticks: Ticks,
    /// Whether the autopilot controls the first player in a headless run.
    pub autopilot: bool,
    /// The assertions that a headless run must satisfy.
    pub expectations: Vec<Expectation>,
    /// Diagnostics for input that is valid but probably unintended.
    pub warnings: Vec<LevelError>,
    /// The expected state hash after the last tick. It is `None` unless the level is a recording
    /// made by the current [`REVISION`](crate::sim::REVISION), and no override changed its
    /// difficulty.
    pub final_hash: Option<u64>,
    /// The [`REVISION`](crate::sim::REVISION) that made the level, if it is a recording.
    pub recorded_revision: Option<u32>,
    /// The TOML texts that were merged over the built-in bestiary, from lowest to highest
    /// precedence: included files, the level file, and the overrides.
    pub source_texts: Arc<[String]>,
}

impl Level {
    /// Creates a simulation of the level, in its state before the first tick.
    pub fn start(&self) -> Sim {
        Sim::new(&self.setup)
    }
}
