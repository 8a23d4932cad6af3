//! Intrusive chaining, as in LLVM's `FoldingSet`.
//!
//! ```text
//! buckets | id 4 | id 4 | ...        node | ... | next in the chain 4 | ... |
//! ```
//!
//! It gains a table that holds no key and allocates nothing but its buckets. It pays a link in
//! every node, and a visit to each node of a chain, since it keeps no hash to rule one out.

use irweigh_subject::Row;

use super::rehash::Rehash;
use super::{Key, Nodes, Table, Uniquer};

/// The table `folding`.
#[derive(Default)]
pub struct Folding {
    /// The first node of each chain, or 0. Empty, or a power of two long.
    buckets: Vec<u32>,
    entries: usize,
}

impl Table for Folding {
    const NAME: &str = "folding";
}

const FIRST_BUCKETS: usize = 64;

impl Folding {
    #[inline(always)]
    fn search<N: Nodes>(&self, hash: u64, key: &N::Key<'_>, nodes: &N) -> Option<u32> {
        let mut id = self.buckets.get(self.bucket(hash)).copied().unwrap_or(0);
        while id != 0 {
            if nodes.matches(id, key) {
                return Some(id);
            }
            id = nodes.chain(id);
        }
        None
    }

    #[inline(never)]
    fn add<N: Nodes>(&mut self, hash: u64, nodes: &mut N, make: impl FnOnce(&mut N) -> u32) -> u32 {
        let id = make(nodes);
        // Chains average at most one node, since each step along one is a cache miss.
        if self.entries >= self.buckets.len() {
            self.grow(nodes);
        }
        self.entries += 1;
        self.push(hash, id, nodes);
        id
    }

    #[inline]
    fn bucket(&self, hash: u64) -> usize {
        hash as usize & self.buckets.len().wrapping_sub(1)
    }

    #[inline]
    fn push(&mut self, hash: u64, id: u32, nodes: &mut impl Nodes) {
        let bucket = self.bucket(hash);
        nodes.set_chain(id, std::mem::replace(&mut self.buckets[bucket], id));
    }

    #[cold]
    fn grow(&mut self, nodes: &mut impl Nodes) {
        let mut rehash = Rehash::new(nodes);
        let larger = (self.buckets.len() * 2).max(FIRST_BUCKETS);
        for mut id in std::mem::take(&mut self.buckets) {
            while id != 0 {
                rehash.add(id);
                id = nodes.chain(id);
            }
        }
        self.buckets = vec![0; larger];
        rehash.finish(nodes, |batch, nodes| {
            batch.iter().for_each(|&(hash, id)| self.push(hash, id, nodes))
        });
    }
}

impl Uniquer for Folding {
    type Link = [u32; 1];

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

    fn remove<N: Nodes>(&mut self, key: &N::Key<'_>, id: u32, nodes: &mut N) {
        let bucket = self.bucket(key.hash());
        let after = nodes.chain(id);
        self.entries -= 1;
        let mut before = self.buckets[bucket];
        if before == id {
            self.buckets[bucket] = after;
            return;
        }
        while nodes.chain(before) != id {
            before = nodes.chain(before);
            assert_ne!(before, 0, "a node that is removed is in its chain");
        }
        nodes.set_chain(before, after);
    }

    fn account(&self, row: &mut Row) {
        let empty = self.buckets.iter().filter(|&&id| id == 0).count();
        row.count += self.entries as u64;
        row.add_occupancy(self.entries, self.buckets.len());
        row.add_arena(&self.buckets);
        row.split.spare += (empty * size_of::<u32>()) as u64;
        row.split.fields += ((self.buckets.len() - empty) * size_of::<u32>()) as u64;
    }
}
