//! Hashes wide enough to stand for a state.

use std::hash::{Hash, Hasher};

/// Collects bytes for one 128-bit hash. Add up the hashes of things whose order does not count.
#[derive(Debug, Default)]
pub struct Digest(smallvec::SmallVec<[u8; 256]>);

impl Digest {
    pub fn of(value: impl Hash) -> u128 {
        let mut digest = Digest::default();
        value.hash(&mut digest);
        digest.wide()
    }

    /// The hash of all that has been written.
    pub fn wide(&self) -> u128 {
        xxhash_rust::xxh3::xxh3_128(&self.0)
    }

    /// The same for any order of the hashes.
    pub fn unordered(hashes: impl IntoIterator<Item = u128>) -> u128 {
        hashes.into_iter().fold(0, u128::wrapping_add)
    }
}

impl Hasher for Digest {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        xxhash_rust::xxh3::xxh3_64(&self.0)
    }
}
