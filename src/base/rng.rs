//! The seeded random number generator.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64;

use super::seed_label::SeedLabel;

/// 2³², the number of distinct `u32` values.
const U32_VALUE_COUNT: f64 = (1_u64 << u32::BITS) as f64;

/// A seeded random number generator. It offers only operations whose results are the same on every
/// platform.
///
/// ```
/// use quarry2d::base::SeededRng;
///
/// let mut first = SeededRng::new(7, "loot");
/// let mut second = SeededRng::new(7, "loot");
/// assert_eq!(first.within(0..100), second.within(0..100));
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "u64", into = "u64")]
pub struct SeededRng(fastrand::Rng);

impl SeededRng {
    /// Creates a generator from the hash of `seed` and `label`. Different labels give independent
    /// sequences from one seed.
    pub fn new(seed: u64, label: impl SeedLabel) -> Self {
        let mut bytes = SmallVec::<[u8; 32]>::new();
        (seed, label).write_bytes(&mut bytes);
        xxh3_64(&bytes).into()
    }

    /// Returns a uniform random integer in `range`, or `range.start` if `range` is empty.
    pub fn within(&mut self, range: Range<i32>) -> i32 {
        if range.is_empty() { range.start } else { self.0.i32(range) }
    }

    /// Returns a uniform random number in `0.0..1.0`.
    pub fn next_fraction(&mut self) -> f64 {
        f64::from(self.0.u32(..)) / U32_VALUE_COUNT
    }

    /// Returns `true` with the given `probability`, from 0 to 1.
    pub fn chance(&mut self, probability: f64) -> bool {
        self.next_fraction() < probability
    }

    /// Returns a uniformly chosen element of `items`, or `None` if `items` is empty.
    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        let index = self.within(0..items.len() as i32);
        items.get(index as usize)
    }
}

impl Hash for SeededRng {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.get_seed().hash(hasher);
    }
}

impl From<u64> for SeededRng {
    fn from(state: u64) -> Self {
        Self(fastrand::Rng::with_seed(state))
    }
}

impl From<SeededRng> for u64 {
    fn from(rng: SeededRng) -> Self {
        rng.0.get_seed()
    }
}
