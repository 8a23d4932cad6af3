//! The live blocks, as three bits beside each address.
//!
//! ```text
//! 64 bytes of memory -> | first bytes: 64 bits | last requested: 64 | last usable: 64 |
//! ```
//!
//! Unlike a hash table, this never grows by copying, is already sorted, and stays in the cache when
//! the heap does. It costs three eighths of a heap of small blocks, and next to nothing for large
//! ones.

use std::ops::Range;

use super::pages::Pages;

const GROUP_ADDRESSES: usize = 64;
const GROUP_BYTES: usize = 24;
const LEAF_ADDRESSES: usize = 1 << 26;
const LEAF_BYTES: usize = marks_for(LEAF_ADDRESSES);
const LEAVES: usize = (1 << 48) / LEAF_ADDRESSES;

type Leaf = Pages<u8, LEAF_BYTES>;

/// The bytes of marks for this many addresses.
pub(super) const fn marks_for(addresses: usize) -> usize {
    addresses / GROUP_ADDRESSES * GROUP_BYTES
}

pub(super) struct Marks {
    leaves: Option<Pages<Option<Leaf>, LEAVES>>,
    /// False once a block could not be marked.
    pub(super) is_complete: bool,
}

impl Marks {
    pub(super) const fn new() -> Self {
        Self { leaves: None, is_complete: true }
    }

    pub(super) fn set(&mut self, block: usize, size: usize, usable: usize, is_live: bool) {
        let before = block.wrapping_sub(1);
        self.set_bit(block, 0, is_live);
        self.set_bit(before.wrapping_add(size), 1, is_live);
        self.set_bit(before.wrapping_add(usable.max(size)), 2, is_live);
    }

    fn set_bit(&mut self, address: usize, word: usize, is_set: bool) {
        let Some(leaf) = self.leaf(address) else {
            self.is_complete = false;
            return;
        };
        let bit = address % GROUP_ADDRESSES;
        let byte = &mut leaf[marks_for(address % LEAF_ADDRESSES) + word * 8 + bit / 8];
        let mask = 1 << (bit % 8);
        *byte = if is_set { *byte | mask } else { *byte & !mask };
    }

    fn leaf(&mut self, address: usize) -> Option<&mut Leaf> {
        if self.leaves.is_none() {
            self.leaves = Pages::new();
        }
        let leaf = self.leaves.as_mut()?.get_mut(address / LEAF_ADDRESSES)?;
        if leaf.is_none() {
            *leaf = Pages::new();
        }
        leaf.as_mut()
    }

    /// The marks of these whole pages, in pieces, each with its offset among them. What no piece
    /// covers is zero.
    pub(super) fn of(&self, pages: Range<usize>) -> impl Iterator<Item = (usize, &[u8])> {
        let leaves = pages.start / LEAF_ADDRESSES..pages.end.div_ceil(LEAF_ADDRESSES);
        leaves.filter_map(move |index| {
            let leaf = self.leaves.as_ref()?.get(index)?.as_ref()?;
            let base = index * LEAF_ADDRESSES;
            let start = pages.start.max(base);
            let end = pages.end.min(base + LEAF_ADDRESSES);
            let piece = &leaf[marks_for(start - base)..marks_for(end - base)];
            Some((marks_for(start - pages.start), piece))
        })
    }
}
