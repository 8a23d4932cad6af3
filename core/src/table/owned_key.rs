//! The copy of a key that the maps keep.

use std::borrow::Borrow;

use irweigh_subject::Row;
use smallvec::SmallVec;

use super::Key;

/// A flattened key. Up to 16 bytes lie inline, so that integers and most types need no block.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct OwnedKey(SmallVec<[u8; 16]>);

impl OwnedKey {
    pub(super) fn new(bytes: &[u8]) -> Self {
        Self(SmallVec::from_slice(bytes))
    }

    /// Counts the key, and its block if it has one.
    pub(super) fn account(&self, row: &mut Row) {
        let block = if self.0.spilled() { self.0.capacity() } else { 0 };
        row.add_blocks(block, 1, 0);
        row.split.duplicated_keys += (size_of::<Self>() + block) as u64;
    }
}

impl Borrow<[u8]> for OwnedKey {
    #[inline]
    fn borrow(&self) -> &[u8] {
        &self.0
    }
}

/// Where a lookup flattens its key. `std::map` builds a temporary vector each time; reusing one
/// buffer is the best that the idea allows.
#[derive(Default)]
pub(super) struct Scratch(Vec<u8>);

impl Scratch {
    #[inline]
    pub(super) fn flatten(&mut self, key: &impl Key) -> &[u8] {
        self.0.clear();
        key.flatten(&mut self.0);
        &self.0
    }

    pub(super) fn account(&self, row: &mut Row) {
        row.add_vec(&self.0);
    }
}
