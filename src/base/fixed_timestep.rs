//! The fixed-timestep accumulator that converts frame times to ticks.

use std::time::Duration;

use super::units::TICKS_PER_SECOND;

/// The accumulator's resolution. It equals the nanoseconds in a second, so a frame time in
/// nanoseconds multiplied by [`TICKS_PER_SECOND`] is an exact number of nanoticks.
const NANOTICKS_PER_TICK: u64 = 1_000_000_000;
/// Frame times are clamped to this, so that a stall slows the game and causes no burst of ticks.
const MAX_FRAME_TIME: Duration = Duration::from_millis(250);

/// A fixed-timestep accumulator. It converts variable frame times to ticks at 60 Hz, so that a game
/// behaves the same at any frame rate.
///
/// ```
/// use std::time::Duration;
/// use quarry2d::base::Pacer;
///
/// let mut pacer = Pacer::default();
/// assert_eq!(pacer.ticks_for(Duration::from_millis(10)), 0);
/// assert_eq!(pacer.ticks_for(Duration::from_millis(40)), 3);
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Pacer {
    /// Elapsed time that has not been simulated yet. It is less than one tick between calls.
    accumulated_nanoticks: u64,
}

impl Pacer {
    /// Adds a frame time of `elapsed`, clamped to 250 ms, and returns the number of ticks to run.
    pub fn ticks_for(&mut self, elapsed: Duration) -> u32 {
        let frame_nanoseconds = elapsed.min(MAX_FRAME_TIME).as_nanos() as u64;
        self.accumulated_nanoticks += frame_nanoseconds * u64::from(TICKS_PER_SECOND);
        let tick_count = self.accumulated_nanoticks / NANOTICKS_PER_TICK;
        self.accumulated_nanoticks %= NANOTICKS_PER_TICK;
        tick_count as u32
    }

    /// Returns the interpolation lag, from 0 to 1. For smooth motion, draw a body at its position
    /// minus this fraction of its displacement in the last tick.
    pub fn interpolation_lag(&self) -> f32 {
        1.0 - self.accumulated_nanoticks as f32 / NANOTICKS_PER_TICK as f32
    }
}
