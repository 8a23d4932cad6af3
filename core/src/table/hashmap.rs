//! `HashMap` with owned keys. It is hashbrown's, which is also the standard library's.
//!
//! ```text
//! bucket | key 24 | id 4 | padding 4 |  and one control byte;  a long key has a block too
//! ```
//!
//! It gains a lookup in constant time that never visits a node. It pays for every key twice, in
//! wide buckets of which up to half are empty.

use irweigh_subject::Row;

use super::owned_key::{OwnedKey, Scratch};
use super::{Nodes, Table, Uniquer};
use crate::hash::Map;

/// The table `hashmap`.
#[derive(Default)]
pub struct HashMap {
    map: Map<OwnedKey, u32>,
    scratch: Scratch,
}

impl Table for HashMap {
    const NAME: &str = "hashmap";
}

impl Uniquer for HashMap {
    type Link = [u32; 0];

    #[inline]
    fn find<N: Nodes>(&mut self, key: &N::Key<'_>, _: &N) -> Result<u32, u64> {
        self.map.get(self.scratch.flatten(key)).copied().ok_or(0)
    }

    fn insert<N: Nodes>(&mut self, key: &N::Key<'_>, _: u64, id: u32, _: &mut N) {
        self.map.insert(OwnedKey::new(self.scratch.flatten(key)), id);
    }

    fn remove<N: Nodes>(&mut self, key: &N::Key<'_>, _: u32, _: &mut N) {
        self.map.remove(self.scratch.flatten(key));
    }

    fn shrink(&mut self) {
        self.scratch = Scratch::default();
    }

    fn account(&self, row: &mut Row) {
        let bucket = size_of::<(OwnedKey, u32)>();
        let (entries, bytes) = (self.map.len(), self.map.allocation_size());
        row.count += entries as u64;
        row.add_occupancy(entries, bytes / (bucket + 1));
        row.add_blocks(bytes, 1, 0);
        row.split.fields += (entries * (size_of::<u32>() + 1)) as u64;
        row.split.padding += (entries * (bucket - size_of::<OwnedKey>() - size_of::<u32>())) as u64;
        row.split.spare += (bytes - entries * (bucket + 1)) as u64;
        self.map.keys().for_each(|key| key.account(row));
        self.scratch.account(row);
    }
}
