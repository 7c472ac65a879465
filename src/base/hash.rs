//! Platform-independent hashing of simulation state.

use std::hash::{Hash, Hasher};

use xxhash_rust::xxh3::Xxh3Default;

/// An XXH3 hasher that widens `usize` and `isize` to 64 bits, so that 32-bit and 64-bit targets
/// compute the same hash.
#[derive(Default)]
pub struct StateHasher(Xxh3Default);

impl StateHasher {
    /// Returns the hash of `value`.
    pub fn of(value: &impl Hash) -> u64 {
        let mut hasher = Self::default();
        value.hash(&mut hasher);
        hasher.finish()
    }
}

impl Hasher for StateHasher {
    fn finish(&self) -> u64 {
        self.0.digest()
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn write_usize(&mut self, value: usize) {
        self.write_u64(value as u64);
    }

    fn write_isize(&mut self, value: isize) {
        self.write_i64(value as i64);
    }
}
