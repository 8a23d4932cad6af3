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

use std::hint::select_unpredictable;

use irweigh_subject::Row;
use wide::u32x8;

use super::rehash::Rehash;
use super::{Key, Nodes, Table, Uniquer};
use crate::vocabulary::narrow;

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

#[derive(Clone, Copy)]
struct Place {
    group: usize,
    bucket: usize,
}

impl Place {
    /// The first of a group's buckets that have a bit.
    #[inline(always)]
    fn first(group: usize, buckets: u32) -> Self {
        Self { group, bucket: buckets.trailing_zeros() as usize % GROUP }
    }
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

    /// The first id with this hash that is `wanted`, or else where a new one would go.
    #[inline(always)]
    fn search(&self, hash: u64, wanted: impl Fn(u32) -> bool) -> Result<(u32, Place), Place> {
        let tag = hash as u32 & !self.id_mask;
        let mut at = self.home(hash);
        while let Some(group) = self.groups.get(at) {
            let mut candidates = matching(group, !self.id_mask, tag);
            while candidates != 0 {
                let place = Place::first(at, candidates);
                let id = group[place.bucket] ^ tag;
                if id != 0 && id != self.id_mask && wanted(id) {
                    return Ok((id, place));
                }
                candidates &= candidates - 1;
            }
            match empty(group) {
                0 => at = self.after(at),
                buckets => return Err(Place::first(at, buckets)),
            }
        }
        // There are no groups, and so no room.
        Err(Place::first(0, 1))
    }

    #[inline(always)]
    fn empty_place(&self, hash: u64) -> Place {
        let mut at = self.home(hash);
        loop {
            match empty(&self.groups[at]) {
                0 => at = self.after(at),
                buckets => return Place::first(at, buckets),
            }
        }
    }

    /// Enters an id for which there are bits and room.
    #[inline(always)]
    fn fill(&mut self, place: Place, hash: u64, id: u32) {
        self.groups[place.group][place.bucket % GROUP] = hash as u32 & !self.id_mask | id;
        self.room -= 1;
    }

    #[inline(never)]
    fn add<N: Nodes>(
        &mut self,
        hash: u64,
        mut place: Place,
        nodes: &mut N,
        make: impl FnOnce(&mut N) -> u32,
    ) -> u32 {
        let id = make(nodes);
        if self.room == 0 {
            place = self.grow(hash, nodes);
        }
        if id >= self.id_mask {
            self.widen_ids(id);
        }
        self.fill(place, hash, id);
        self.entries += 1;
        id
    }

    /// Returns where this hash goes afterwards.
    #[cold]
    fn grow(&mut self, hash: u64, nodes: &mut impl Nodes) -> Place {
        self.rebuild(self.next_size(), nodes);
        self.empty_place(hash)
    }

    /// Gives the ids some of the bits of the hash, for this id and for twice as many.
    #[cold]
    #[inline(never)]
    fn widen_ids(&mut self, id: u32) {
        let id_mask = u32::MAX >> id.leading_zeros().saturating_sub(1);
        let lost = id_mask & !self.id_mask;
        for bucket in self.groups.as_flattened_mut() {
            *bucket &= select_unpredictable(*bucket == REMOVED, REMOVED, !lost);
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
        // With no buckets, this costs nothing.
        self.widen_ids(narrow(nodes.bound()));
        let groups = (entries * 100 / SNUG).div_ceil(GROUP);
        self.groups = vec![[EMPTY; GROUP]; groups].into();
        self.room = (groups * GROUP * FULL / 100) as u32;
        rehash.finish(nodes, |hash, id, _| self.fill(self.empty_place(hash), hash, id));
    }

    fn buckets(&self) -> usize {
        self.groups.len() * GROUP
    }
}

impl Uniquer for Dense {
    type Link = [u32; 0];

    #[inline(always)]
    fn find<N: Nodes>(&mut self, key: N::Key<'_>, nodes: &N) -> Option<u32> {
        self.search(key.hash(), |id| nodes.matches(id, &key)).ok().map(|(id, _)| id)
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
            Ok((id, _)) => id,
            Err(place) => self.add(hash, place, nodes, make),
        }
    }

    fn remove<N: Nodes>(&mut self, key: &N::Key<'_>, id: u32, _: &mut N) {
        let found = self.search(key.hash(), |other| other == id);
        let (_, Place { group, bucket }) =
            found.ok().expect("a node that is removed is in the table");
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
