//! The table behind `btree` and `hashmap`: a map from a copy of each key to its id.

use std::borrow::Borrow;

use irweigh_subject::Row;
use smallvec::SmallVec;

use super::{Key, Nodes, Uniquer};

/// A flattened key. Up to 16 bytes lie inline, so that integers and most types need no block.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct OwnedKey(SmallVec<[u8; 16]>);

impl OwnedKey {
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

/// The one thing in which the two tables differ.
pub trait KeyMap: Default + 'static {
    fn get(&self, key: &[u8]) -> Option<u32>;
    fn insert(&mut self, key: OwnedKey, id: u32);
    fn remove(&mut self, key: &[u8]);
    /// Counts the map's own blocks, and each key.
    fn account(&self, row: &mut Row);
}

#[derive(Default)]
pub struct OwnedKeyTable<M> {
    map: M,
    /// Where a lookup flattens its key. `std::map` builds a temporary vector each time; reusing one
    /// buffer is the best that the idea allows.
    scratch: Vec<u8>,
}

#[inline]
fn flatten<'a>(key: &impl Key, scratch: &'a mut Vec<u8>) -> &'a [u8] {
    scratch.clear();
    key.flatten(scratch);
    scratch
}

impl<M: KeyMap> Uniquer for OwnedKeyTable<M> {
    type Link = [u32; 0];

    #[inline]
    fn find<N: Nodes>(&mut self, key: &N::Key<'_>, _: &N) -> Result<u32, u64> {
        self.map.get(flatten(key, &mut self.scratch)).ok_or(0)
    }

    fn insert<N: Nodes>(&mut self, key: &N::Key<'_>, _: u64, id: u32, _: &mut N) {
        self.map.insert(OwnedKey(SmallVec::from_slice(flatten(key, &mut self.scratch))), id);
    }

    fn remove<N: Nodes>(&mut self, key: &N::Key<'_>, _: u32, _: &mut N) {
        self.map.remove(flatten(key, &mut self.scratch));
    }

    fn shrink(&mut self) {
        self.scratch = Vec::new();
    }

    fn account(&self, row: &mut Row) {
        self.map.account(row);
        row.add_vec(&self.scratch);
    }
}
