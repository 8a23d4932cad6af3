//! `HashMap` with owned keys. It is hashbrown's, which is also the standard library's.
//!
//! ```text
//! bucket | key 24 | id 4 | padding 4 |  and one control byte;  a long key has a block too
//! ```
//!
//! It gains a lookup in constant time that never visits a node. It pays for every key twice, in
//! wide buckets of which up to half are empty.

use hashbrown::hash_map::EntryRef;
use irweigh_subject::Row;

use super::Table;
use super::flat_key::FlatKey;
use super::owned_key::{KeyMap, OwnedKeyTable};
use crate::support::hash::Map;

/// The table `hashmap`.
pub type HashMap = OwnedKeyTable<Buckets>;

#[derive(Default)]
pub struct Buckets {
    map: Map<FlatKey, u32>,
}

impl Table for HashMap {
    const NAME: &str = "hashmap";
}

impl KeyMap for Buckets {
    #[inline]
    fn get(&self, key: &[u8]) -> Option<u32> {
        self.map.get(key).copied()
    }

    #[inline]
    fn get_or_insert(&mut self, key: &[u8], make: impl FnOnce() -> u32) -> u32 {
        match self.map.entry_ref(key) {
            EntryRef::Occupied(found) => *found.get(),
            EntryRef::Vacant(place) => {
                let id = make();
                *place.insert_with_key(FlatKey::new(key), id)
            }
        }
    }

    fn remove(&mut self, key: &[u8]) {
        self.map.remove(key);
    }

    fn account(&self, row: &mut Row) {
        let bucket = size_of::<(FlatKey, u32)>();
        let (entries, bytes) = (self.map.len(), self.map.allocation_size());
        row.count += entries as u64;
        row.add_occupancy(entries, bytes / (bucket + 1));
        row.add_blocks(bytes, 1, 0);
        row.split.fields += (entries * (size_of::<u32>() + 1)) as u64;
        row.split.padding += (entries * (bucket - size_of::<FlatKey>() - size_of::<u32>())) as u64;
        row.split.spare += (bytes - entries * (bucket + 1)) as u64;
        self.map.keys().for_each(|key| key.account(row));
    }
}
