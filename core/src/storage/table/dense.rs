//! An open-addressed set of ids, probed with a borrowed key.
//!
//! ```text
//! bucket | id 4 |  and one control byte, with seven bits of the hash
//! ```
//!
//! It gains a table with no keys and no links, whose control bytes rule out nearly every wrong
//! node unseen. It pays a visit to the node on each hit, and to every node when it grows.

use hashbrown::HashTable;
use irweigh_subject::Row;

use super::rehash::Rehash;
use super::{Key, Nodes, Table, Uniquer};
use crate::storage::interface::account_table;

/// The table `dense`.
#[derive(Default)]
pub struct Dense(HashTable<u32>);

impl Table for Dense {
    const NAME: &str = "dense";
}

impl Dense {
    #[inline(always)]
    fn search<N: Nodes>(&self, hash: u64, key: &N::Key<'_>, nodes: &N) -> Option<u32> {
        self.0.find(hash, |&id| nodes.matches(id, key)).copied()
    }

    #[inline(never)]
    fn add<N: Nodes>(&mut self, hash: u64, nodes: &mut N, make: impl FnOnce(&mut N) -> u32) -> u32 {
        let id = make(nodes);
        if self.0.len() == self.0.capacity() {
            self.grow(nodes);
        }
        self.0.insert_unique(hash, id, |&id| nodes.hash(id));
        id
    }

    #[cold]
    fn grow(&mut self, nodes: &mut impl Nodes) {
        let mut rehash = Rehash::new(nodes);
        let entries = self.0.len();
        std::mem::take(&mut self.0).into_iter().for_each(|id| rehash.add(id));
        self.0 = HashTable::with_capacity((entries * 2).max(FIRST_ENTRIES));
        rehash.finish(nodes, |hash, id, nodes| {
            self.0.insert_unique(hash, id, |&id| nodes.hash(id));
        });
    }
}

/// What 64 buckets hold.
const FIRST_ENTRIES: usize = 56;

impl Uniquer for Dense {
    type Link = [u32; 0];

    #[inline(always)]
    fn find<N: Nodes>(&mut self, key: N::Key<'_>, nodes: &N) -> Option<u32> {
        self.search(key.hash(), &key, nodes)
    }

    #[inline(always)]
    fn intern<N: Nodes>(
        &mut self,
        key: N::Key<'_>,
        nodes: &mut N,
        make: impl FnOnce(&mut N) -> u32,
    ) -> u32 {
        let hash = key.hash();
        match self.search(hash, &key, nodes) {
            Some(id) => id,
            None => self.add(hash, nodes, make),
        }
    }

    fn remove<N: Nodes>(&mut self, key: &N::Key<'_>, id: u32, _: &mut N) {
        let entry = self.0.find_entry(key.hash(), |&other| other == id);
        entry.expect("a node that is removed is in the table").remove();
    }

    fn account(&self, row: &mut Row) {
        row.count += self.0.len() as u64;
        account_table(&self.0, row);
    }
}
