//! `BTreeMap` with owned keys, the counterpart of `std::map`.
//!
//! ```text
//! leaf   | parent 8 | index 2 | len 2 | key 24 × 11 | id 4 × 11 |     a long key has a block too
//! inner  | the same                                             | child 8 × 12 |
//! ```
//!
//! It gains an order and growth without a rehash. It pays for every key twice, and for a lookup
//! with a comparison of keys at every step.

use std::collections::BTreeMap;

use irweigh_subject::Row;

use super::owned_key::{OwnedKey, Scratch};
use super::{Nodes, Table, Uniquer};
use crate::hash::Set;

/// The table `btree`.
#[derive(Default)]
pub struct BTree {
    map: BTreeMap<OwnedKey, u32>,
    scratch: Scratch,
}

impl Table for BTree {
    const NAME: &str = "btree";
}

// The standard library's nodes, which it does not show. The ledger's tests hold these figures
// against the allocator.
const KEYS_PER_NODE: usize = 11;
const ENTRY: usize = size_of::<OwnedKey>() + size_of::<u32>();
const LEAF: usize =
    (size_of::<usize>() + 4 + KEYS_PER_NODE * ENTRY).next_multiple_of(align_of::<usize>());
const INNER: usize = LEAF + (KEYS_PER_NODE + 1) * size_of::<usize>();

impl BTree {
    /// Counts leaves and inner nodes from where the keys lie. In key order a leaf is a run of
    /// adjacent keys, and between two leaves stands one key of an inner node.
    fn count_nodes(&self) -> (usize, usize) {
        let step = size_of::<OwnedKey>();
        let mut separators = Set::default();
        let mut previous = None;
        for key in self.map.keys() {
            let at = std::ptr::from_ref(key).addr();
            previous = match previous {
                Some(before) if at != before + step => {
                    separators.insert(at);
                    None
                }
                _ => Some(at),
            };
        }
        let leaves = separators.len() + usize::from(!self.map.is_empty());
        (leaves, separators.iter().filter(|&at| !separators.contains(&(at - step))).count())
    }
}

impl Uniquer for BTree {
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
        if self.map.is_empty() {
            // An emptied map keeps its root, where no key would show it to the ledger.
            self.map = BTreeMap::new();
        }
    }

    fn shrink(&mut self) {
        self.scratch = Scratch::default();
    }

    fn account(&self, row: &mut Row) {
        let (leaves, inner) = self.count_nodes();
        let (entries, slots) = (self.map.len(), (leaves + inner) * KEYS_PER_NODE);
        row.count += entries as u64;
        row.add_occupancy(entries, slots);
        row.add_blocks(LEAF, leaves, 0);
        row.add_blocks(INNER, inner, 0);
        row.split.spare += ((slots - entries) * ENTRY) as u64;
        let links = leaves * LEAF + inner * INNER - slots * ENTRY;
        row.split.fields += (links + entries * size_of::<u32>()) as u64;
        self.map.keys().for_each(|key| key.account(row));
        self.scratch.account(row);
    }
}
