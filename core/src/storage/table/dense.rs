//! An open-addressed set of ids, probed with a borrowed key.
//!
//! ```text
//! bucket | bits of the hash | id |     4 bytes, of which the id takes what the largest needs
//! group  | bucket × 8 |                compared at once; a full group passes on to the next
//! ```
//!
//! It gains a table with no keys and no links, in which the spare bits rule out nearly every wrong
//! node unseen, and whose size need not be a power of two. It pays a visit to the node on each hit,
//! and to every node when it grows.

use irweigh_subject::Row;
use wide::u32x8;

use super::rehash::Rehash;
use super::{Key, Nodes, Table, Uniquer};

const GROUP: usize = 8;
type Group = [u32; GROUP];

const EMPTY: u32 = 0;
/// Where an id was removed from a full group, past which a search must still go on.
const REMOVED: u32 = u32::MAX;

/// Of a hundred buckets: how many may be taken, how many are in a table that was made for what it
/// holds, and how few there must be for a load to end by making the table again.
const FULL: usize = 92;
const SNUG: usize = 80;
const LOOSE: usize = 62;

const FIRST_ENTRIES: usize = 50;
/// A table with fewer entries is left loose, since it is small and searched quicker so.
const WORTH_TIGHTENING: usize = 4 << 10;

/// The table `dense`.
#[derive(Default)]
pub struct Dense {
    groups: Box<[Group]>,
    /// The bits of a bucket that hold the id, of which no id has all set.
    id_mask: u32,
    entries: u32,
    /// How many more empty buckets may be taken.
    room: u32,
    growth: Growth,
}

/// What decides the size of the next table.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Growth {
    #[default]
    Doubling,
    /// The first load expects to end with so many entries.
    Towards(u32),
    /// What follows a load mostly adds little.
    Settled,
}

impl Table for Dense {
    const NAME: &str = "dense";
}

/// A bit for each bucket that equals `wanted` in the bits of `mask`.
#[inline(always)]
fn matching(group: &Group, mask: u32, wanted: u32) -> u32 {
    (u32x8::from_array(*group) & u32x8::splat(mask)).simd_eq(u32x8::splat(wanted)).to_bitmask()
}

#[inline(always)]
fn empty(group: &Group) -> u32 {
    matching(group, u32::MAX, EMPTY)
}

impl Dense {
    /// The high half of a hash chooses the group, and the low half gives the bits in the bucket.
    #[inline(always)]
    fn home(&self, hash: u64) -> usize {
        (((hash >> 32) * self.groups.len() as u64) >> 32) as usize
    }

    #[inline(always)]
    fn after(&self, group: usize) -> usize {
        if group + 1 == self.groups.len() { 0 } else { group + 1 }
    }

    /// The first id with this hash that is `wanted`, with its group and its bucket in that.
    #[inline(always)]
    fn search(&self, hash: u64, wanted: impl Fn(u32) -> bool) -> Option<(u32, usize, usize)> {
        let tag = hash as u32 & !self.id_mask;
        let mut at = self.home(hash);
        loop {
            let group = self.groups.get(at)?;
            let mut candidates = matching(group, !self.id_mask, tag);
            while candidates != 0 {
                let bucket = candidates.trailing_zeros() as usize % GROUP;
                let id = group[bucket] ^ tag;
                if id != 0 && id != self.id_mask && wanted(id) {
                    return Some((id, at, bucket));
                }
                candidates &= candidates - 1;
            }
            if empty(group) != 0 {
                return None;
            }
            at = self.after(at);
        }
    }

    /// Enters an id for which there are bits and room.
    #[inline(always)]
    fn insert(&mut self, hash: u64, id: u32) {
        let mut at = self.home(hash);
        loop {
            let group = &mut self.groups[at];
            let vacant = empty(group) | matching(group, u32::MAX, REMOVED);
            if vacant != 0 {
                let bucket = &mut group[vacant.trailing_zeros() as usize % GROUP];
                self.room -= u32::from(*bucket == EMPTY);
                *bucket = hash as u32 & !self.id_mask | id;
                return;
            }
            at = self.after(at);
        }
    }

    #[inline(never)]
    fn add<N: Nodes>(&mut self, hash: u64, nodes: &mut N, make: impl FnOnce(&mut N) -> u32) -> u32 {
        let id = make(nodes);
        if self.room == 0 {
            self.rebuild(self.next_size(), nodes);
        }
        if id >= self.id_mask {
            self.widen_ids(id);
        }
        self.insert(hash, id);
        self.entries += 1;
        id
    }

    /// Gives the ids some of the bits of the hash, for this id and for a few times as many.
    #[cold]
    fn widen_ids(&mut self, id: u32) {
        let id_mask = u32::MAX >> id.leading_zeros().saturating_sub(2);
        let lost = id_mask & !self.id_mask;
        for bucket in self.groups.as_flattened_mut() {
            *bucket = if *bucket == REMOVED { REMOVED } else { *bucket & !lost };
        }
        self.id_mask = id_mask;
    }

    /// The entries that the next table is made for.
    fn next_size(&self) -> usize {
        let entries = self.entries as usize;
        let size = match self.growth {
            Growth::Doubling => 2 * entries,
            Growth::Settled => entries + entries / 4,
            // An early guess is a poor one, so the last step is to begin at a third of the way.
            Growth::Towards(expected) if expected as usize > 5 * entries => {
                (expected as usize / 3).min(8 * entries)
            }
            Growth::Towards(expected) if (expected as usize) < entries - entries / 8 => 2 * entries,
            Growth::Towards(expected) => (expected as usize).max(entries),
        };
        size.max(FIRST_ENTRIES)
    }

    #[cold]
    fn rebuild(&mut self, entries: usize, nodes: &mut impl Nodes) {
        let mut rehash = Rehash::new(nodes);
        for &bucket in std::mem::take(&mut self.groups).as_flattened() {
            rehash.add(if bucket == REMOVED { 0 } else { bucket & self.id_mask });
        }
        let groups = (entries * 100 / SNUG).div_ceil(GROUP);
        self.groups = vec![[EMPTY; GROUP]; groups].into();
        self.room = (groups * GROUP * FULL / 100) as u32;
        rehash.finish(nodes, |hash, id, _| self.insert(hash, id));
    }

    fn buckets(&self) -> usize {
        self.groups.len() * GROUP
    }
}

impl Uniquer for Dense {
    type Link = [u32; 0];

    #[inline(always)]
    fn find<N: Nodes>(&mut self, key: N::Key<'_>, nodes: &N) -> Option<u32> {
        self.search(key.hash(), |id| nodes.matches(id, &key)).map(|(id, ..)| id)
    }

    #[inline(always)]
    fn intern<N: Nodes>(
        &mut self,
        key: N::Key<'_>,
        nodes: &mut N,
        make: impl FnOnce(&mut N) -> u32,
    ) -> u32 {
        let hash = key.hash();
        match self.search(hash, |id| nodes.matches(id, &key)) {
            Some((id, ..)) => id,
            None => self.add(hash, nodes, make),
        }
    }

    fn remove<N: Nodes>(&mut self, key: &N::Key<'_>, id: u32, _: &mut N) {
        let found = self.search(key.hash(), |other| other == id);
        let (_, group, bucket) = found.expect("a node that is removed is in the table");
        let group = &mut self.groups[group];
        let ends_searches = empty(group) != 0;
        group[bucket] = if ends_searches { EMPTY } else { REMOVED };
        self.room += u32::from(ends_searches);
        self.entries -= 1;
    }

    fn expect_growth(&mut self, factor: f32) {
        if self.growth != Growth::Settled {
            self.growth = Growth::Towards((self.entries as f32 * factor) as u32);
        }
    }

    fn shrink<N: Nodes>(&mut self, nodes: &mut N) {
        let entries = self.entries as usize;
        if entries >= WORTH_TIGHTENING {
            if entries * 100 < self.buckets() * LOOSE {
                self.rebuild(entries, nodes);
            }
            self.growth = Growth::Settled;
        } else {
            self.growth = Growth::Doubling;
        }
    }

    fn account(&self, row: &mut Row) {
        let entries = self.entries as usize;
        row.count += entries as u64;
        row.add_occupancy(entries, self.buckets());
        row.add_blocks(size_of_val(&*self.groups), 1, 0);
        row.split.fields += (entries * size_of::<u32>()) as u64;
        row.split.spare += ((self.buckets() - entries) * size_of::<u32>()) as u64;
    }
}
