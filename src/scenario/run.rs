//! Runs a level headless and checks its expectations.

use super::autopilot::Autopilot;
use super::checker::{Checker, Failure};
use crate::level::Level;
use crate::sim::Sim;

/// A headless run that lasts [`Level::ticks`] and checks the level's expectations after each tick.
///
/// ```
/// use quarry2d::level::Level;
/// use quarry2d::scenario::Run;
///
/// let level = Level::built_in("starter")?;
/// let failures = Run::new(&level).finish();
/// assert!(failures.is_empty());
/// # Ok::<(), quarry2d::level::LevelError>(())
/// ```
pub struct Run<'a> {
    level: &'a Level,
    sim: Sim,
    autopilot: Option<Autopilot>,
    checkers: Vec<Checker<'a>>,
}

impl<'a> Run<'a> {
    /// Creates a run of `level` at tick 0.
    pub fn new(level: &'a Level) -> Self {
        Self {
            level,
            sim: level.start(),
            autopilot: level.autopilot.then(Autopilot::default),
            checkers: level.expectations.iter().map(Checker::new).collect(),
        }
    }

    /// Simulates one tick and returns the simulation, or `None` if the run has reached its last tick.
    pub fn tick(&mut self) -> Option<&Sim> {
        if self.sim.now() >= self.level.ticks {
            return None;
        }
        if let Some(autopilot) = &mut self.autopilot {
            autopilot.drive(&mut self.sim);
        }
        self.sim.tick();
        for checker in &mut self.checkers {
            checker.check_tick(&self.sim);
        }
        Some(&self.sim)
    }

    /// Returns the simulation at the current tick.
    pub fn sim(&self) -> &Sim {
        &self.sim
    }

    /// Simulates the remaining ticks and returns a failure for each unmet expectation, followed by
    /// one for a mismatch with [`Level::final_hash`].
    pub fn finish(&mut self) -> Vec<Failure> {
        while self.tick().is_some() {}
        let expectation_failures = self.checkers.iter().filter_map(Checker::failure).cloned();
        expectation_failures.chain(self.check_final_hash()).collect()
    }

    fn check_final_hash(&self) -> Option<Failure> {
        // The autopilot replaces the recorded inputs, so the recorded hash does not apply.
        if self.autopilot.is_some() {
            return None;
        }
        let expected_hash = self.level.final_hash?;
        let actual_hash = self.sim.hash();
        (actual_hash != expected_hash).then(|| Failure {
            line: 1,
            tick: self.sim.now(),
            actor: None,
            expected: format!("the recorded hash {expected_hash:016x}"),
            actual: format!("the hash was {actual_hash:016x}"),
        })
    }
}
