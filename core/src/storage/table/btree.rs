//! `BTreeMap` with owned keys, the counterpart of `std::map`.
//!
//! ```text
//! leaf   | parent 8 | index 2 | len 2 | key 24 × 11 | id 4 × 11 |     a long key has a block too
//! inner  | the same                                             | child 8 × 12 |
//! ```
//!
//! It gains an order and growth without a rehash. It pays for every key twice, and for a lookup
//! with a comparison of keys at every step.

use std::collections::btree_map::{BTreeMap, Entry};

use irweigh_subject::Row;

use super::Table;
use super::flat_key::FlatKey;
use super::owned_key::{KeyMap, OwnedKeyTable};
use crate::support::hash::Set;

/// The table `btree`.
pub type BTree = OwnedKeyTable<Tree>;

#[derive(Default)]
pub struct Tree {
    map: BTreeMap<FlatKey, u32>,
}

impl Table for BTree {
    const NAME: &str = "btree";
}

// The standard library's nodes, which it does not show. The ledger's tests hold these figures
// against the allocator.
const KEYS_PER_NODE: usize = 11;
const ENTRY: usize = size_of::<FlatKey>() + size_of::<u32>();
const LEAF: usize =
    (size_of::<usize>() + 4 + KEYS_PER_NODE * ENTRY).next_multiple_of(align_of::<usize>());
const INNER: usize = LEAF + (KEYS_PER_NODE + 1) * size_of::<usize>();

impl Tree {
    /// Counts leaves and inner nodes from where the keys lie. In key order a leaf is a run of
    /// adjacent keys, and between two leaves stands one key of an inner node.
    fn count_nodes(&self) -> (usize, usize) {
        let step = size_of::<FlatKey>();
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

impl KeyMap for Tree {
    #[inline]
    fn get(&self, key: &[u8]) -> Option<u32> {
        self.map.get(key).copied()
    }

    #[inline]
    fn get_or_insert(&mut self, key: &[u8], make: impl FnOnce() -> u32) -> u32 {
        // SAFETY: `entry` drops the key if the map has it. Otherwise it is owned before it goes in.
        match self.map.entry(unsafe { FlatKey::lent(key) }) {
            Entry::Occupied(found) => *found.get(),
            Entry::Vacant(place) => {
                let id = make();
                place.key().own();
                *place.insert(id)
            }
        }
    }

    fn remove(&mut self, key: &[u8]) {
        self.map.remove(key);
        if self.map.is_empty() {
            // An emptied map keeps its root, where no key would show it to the ledger.
            self.map = BTreeMap::new();
        }
    }

    fn account(&self, row: &mut Row) {
        let (leaves, inner) = self.count_nodes();
        let entries = self.map.len();
        let slots = (leaves + inner) * KEYS_PER_NODE;
        row.count += entries as u64;
        row.add_occupancy(entries, slots);
        row.add_blocks(LEAF, leaves, 0);
        row.add_blocks(INNER, inner, 0);
        row.split.spare += ((slots - entries) * ENTRY) as u64;
        let links = leaves * LEAF + inner * INNER - slots * ENTRY;
        row.split.fields += (links + entries * size_of::<u32>()) as u64;
        self.map.keys().for_each(|key| key.account(row));
    }
}
