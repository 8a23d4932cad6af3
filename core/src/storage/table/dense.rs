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
//!
//! A search in a large table misses the cache. But a node that names a recent one can only equal
//! another recent one, and most of a load's do. Those wait in a small table of their own, and move
//! to the large one many at a time.

use irweigh_subject::Row;

use super::buckets::{Buckets, Place, Wanted};
use super::rehash::Rehash;
use super::{Key, Nodes, Table, Uniquer};
use crate::vocabulary::narrow;

/// Of a hundred buckets: how many are taken in a table that was made for what it holds, and how few
/// must be for a load to end by making the table again.
const SNUG: usize = 80;
const LOOSE: usize = 66;

const FIRST_ENTRIES: usize = 50;
/// A table with fewer entries is left loose, since it is small and searched quicker so.
const WORTH_TIGHTENING: usize = 4 << 10;

/// A table with fewer entries stays in the cache.
const WORTH_WAITING: usize = 16 << 10;
/// The recent nodes move on at a pause if they are so many, and at once if they are the most.
const ENOUGH_RECENT: usize = 512;
const MOST_RECENT: usize = 32 << 10;

/// The table `dense`.
#[derive(Default)]
pub struct Dense {
    buckets: Buckets,
    entries: u32,
    has_settled: bool,
    load: Option<Box<Load>>,
}

/// What the table has while the first load tells of its progress.
#[derive(Default)]
struct Load {
    expected_entries: usize,
    /// No node in the large table names this id or a later one.
    first_recent: Option<u32>,
    recent: Buckets,
    /// The same ids, with their hashes.
    waiting: Vec<(u64, u32)>,
}

impl Load {
    fn make_room(&mut self, id_bound: usize) {
        let len = 4 * self.waiting.len().max(ENOUGH_RECENT);
        if self.recent.len() == len {
            self.recent.clear();
        } else {
            self.recent = Buckets::new(len, narrow(id_bound));
        }
        self.waiting.iter().for_each(|&(hash, id)| self.recent.insert(hash, id));
    }
}

struct Matching<'a, 'k, N: Nodes>(&'a N, N::Key<'k>);

impl<N: Nodes> Wanted for Matching<'_, '_, N> {
    #[inline(always)]
    fn is(&self, id: u32) -> bool {
        self.0.matches(id, &self.1)
    }
}

impl Table for Dense {
    const NAME: &str = "dense";
}

impl Dense {
    #[inline(never)]
    fn add<N: Nodes>(
        &mut self,
        hash: u64,
        place: Place,
        nodes: &mut N,
        make: impl FnOnce(&mut N) -> u32,
    ) -> u32 {
        let id = make(nodes);
        if self.buckets.room() == 0 {
            self.rebuild(self.next_size(), nodes);
            self.buckets.insert(hash, id);
        } else {
            self.buckets.fill(place, hash, id);
        }
        self.entries += 1;
        id
    }

    /// Moves the recent nodes to the large table.
    #[inline(never)]
    fn enter_recent(&mut self, nodes: &mut impl Nodes) {
        let Some(waiting) = self.load.as_ref().map(|load| load.waiting.len()) else { return };
        if self.buckets.room() < waiting {
            self.rebuild(self.next_size().max(self.entries as usize + waiting), nodes);
        }
        let load = self.load.as_mut().expect("it has just been seen");
        self.buckets.insert_all(&load.waiting);
        self.entries += narrow(waiting);
        load.waiting.clear();
        load.make_room(nodes.bound());
        load.first_recent = Some(narrow(nodes.bound()));
    }

    /// The entries that the next table is made for.
    fn next_size(&self) -> usize {
        let entries = self.entries as usize;
        let size = match self.load.as_ref().map(|load| load.expected_entries) {
            // What follows a load mostly adds little.
            _ if self.has_settled => entries + entries / 4,
            // An early guess is a poor one, so the last step is to begin at a third of the way.
            Some(expected) if expected > 5 * entries => (expected / 3).min(8 * entries),
            Some(expected) if expected >= entries - entries / 8 => expected.max(entries),
            _ => 2 * entries,
        };
        size.max(FIRST_ENTRIES)
    }

    #[cold]
    fn rebuild(&mut self, entries: usize, nodes: &mut impl Nodes) {
        let mut rehash = Rehash::new(nodes);
        std::mem::take(&mut self.buckets).ids().for_each(|id| rehash.add(id));
        self.buckets = Buckets::new(entries * 100 / SNUG, narrow(nodes.bound()));
        rehash.finish(nodes, |batch, _| self.buckets.insert_all(batch));
    }
}

impl Uniquer for Dense {
    type Link = [u32; 0];

    #[inline(always)]
    fn find<N: Nodes>(&mut self, key: N::Key<'_>, nodes: &N) -> Option<u32> {
        let hash = key.hash();
        let search = |buckets: &Buckets| buckets.search(hash, Matching(nodes, key)).ok();
        search(&self.buckets).or_else(|| search(&self.load.as_ref()?.recent)).map(|(id, _)| id)
    }

    #[inline(always)]
    fn intern<N: Nodes>(
        &mut self,
        key: N::Key<'_>,
        nodes: &mut N,
        make: impl FnOnce(&mut N) -> u32,
    ) -> u32 {
        let hash = key.hash();
        match self.buckets.search(hash, Matching(nodes, key)) {
            Ok((id, _)) => id,
            Err(place) => self.add(hash, place, nodes, make),
        }
    }

    #[inline(always)]
    fn first_recent(&self) -> Option<u32> {
        self.load.as_ref()?.first_recent
    }

    #[inline(never)]
    fn intern_recent<N: Nodes>(
        &mut self,
        key: N::Key<'_>,
        nodes: &mut N,
        make: impl FnOnce(&mut N) -> u32,
    ) -> u32 {
        let hash = key.hash();
        let load = self.load.as_mut().expect("only a load has recent nodes");
        let place = match load.recent.search(hash, Matching(nodes, key)) {
            Ok((id, _)) => return id,
            Err(place) => place,
        };
        let id = make(nodes);
        load.recent.fill(place, hash, id);
        load.waiting.push((hash, id));
        if load.waiting.len() >= MOST_RECENT {
            self.enter_recent(nodes);
        } else if load.waiting.len() > load.recent.len() / 4 * 3 {
            load.make_room(nodes.bound());
        }
        id
    }

    fn remove<N: Nodes>(&mut self, key: &N::Key<'_>, id: u32, nodes: &mut N) {
        if self.load.as_ref().is_some_and(|load| !load.waiting.is_empty()) {
            self.enter_recent(nodes);
        }
        let found = self.buckets.search(key.hash(), id).ok();
        self.buckets.remove(found.expect("a node that is removed is in the table").1);
        self.entries -= 1;
    }

    fn expect_growth<N: Nodes>(&mut self, factor: f32, nodes: &mut N) {
        if self.has_settled {
            return;
        }
        let load = self.load.get_or_insert_default();
        let entries = self.entries as usize + load.waiting.len();
        load.expected_entries = (entries as f32 * factor) as usize;
        let is_time = match load.first_recent {
            None => entries >= WORTH_WAITING,
            Some(_) => load.waiting.len() >= ENOUGH_RECENT,
        };
        if is_time {
            self.enter_recent(nodes);
        }
    }

    fn shrink<N: Nodes>(&mut self, nodes: &mut N) {
        self.enter_recent(nodes);
        self.load = None;
        let entries = self.entries as usize;
        self.has_settled = entries >= WORTH_TIGHTENING;
        if self.has_settled && entries * 100 < self.buckets.len() * LOOSE {
            self.rebuild(entries, nodes);
        }
    }

    fn account(&self, row: &mut Row) {
        let entries = self.entries as usize;
        let buckets = self.buckets.len();
        row.count += entries as u64;
        row.add_occupancy(entries, buckets);
        row.add_blocks(buckets * size_of::<u32>(), 1, 0);
        row.split.fields += (entries * size_of::<u32>()) as u64;
        row.split.spare += ((buckets - entries) * size_of::<u32>()) as u64;
    }
}
