//! The table behind `btree` and `hashmap`: a map from a copy of each key to its id.

use irweigh_subject::Row;

use super::{Key, Nodes, Uniquer};

/// The one thing in which the two tables differ.
pub trait KeyMap: Default + 'static {
    fn get(&self, key: &[u8]) -> Option<u32>;
    /// Searches once, and copies the key only if it is new.
    fn get_or_insert(&mut self, key: &[u8], make: impl FnOnce() -> u32) -> u32;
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
    fn find<N: Nodes>(&mut self, key: N::Key<'_>, _: &N) -> Option<u32> {
        self.map.get(flatten(&key, &mut self.scratch))
    }

    #[inline]
    fn intern<N: Nodes>(
        &mut self,
        key: N::Key<'_>,
        nodes: &mut N,
        make: impl FnOnce(&mut N) -> u32,
    ) -> u32 {
        self.map.get_or_insert(flatten(&key, &mut self.scratch), || make(nodes))
    }

    fn remove<N: Nodes>(&mut self, key: &N::Key<'_>, _: u32, _: &mut N) {
        self.map.remove(flatten(key, &mut self.scratch));
    }

    fn shrink<N: Nodes>(&mut self, _: &mut N) {
        self.scratch = Vec::new();
    }

    fn account(&self, row: &mut Row) {
        self.map.account(row);
        row.add_vec(&self.scratch);
    }
}
