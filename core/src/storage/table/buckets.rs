//! The array of the table `dense`: open-addressed ids, each beside some bits of its hash.

use std::hint::select_unpredictable;

use wide::u32x8;

const GROUP: usize = 8;
type Group = [u32; GROUP];

const EMPTY: u32 = 0;
/// Where an id was removed from a full group, past which a search must still go on.
const REMOVED: u32 = u32::MAX;

/// Of a hundred buckets, how many may be taken.
const FULL: usize = 92;

#[derive(Clone, Copy)]
pub(super) struct Place {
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

#[derive(Default)]
pub(super) struct Buckets {
    groups: Box<[Group]>,
    /// The bits of a bucket that hold the id, of which no id has all set.
    id_mask: u32,
    /// How many more empty buckets may be taken.
    room: u32,
}

impl Buckets {
    /// At least so many, for ids up to twice `id_bound`.
    pub(super) fn new(len: usize, id_bound: u32) -> Self {
        let groups = len.div_ceil(GROUP);
        let room = room_in(groups);
        Self { groups: vec![[EMPTY; GROUP]; groups].into(), id_mask: mask_for(id_bound), room }
    }

    pub(super) fn clear(&mut self) {
        self.groups.fill([EMPTY; GROUP]);
        self.room = room_in(self.groups.len());
    }

    pub(super) fn len(&self) -> usize {
        self.groups.len() * GROUP
    }

    #[inline]
    pub(super) fn room(&self) -> usize {
        self.room as usize
    }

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
    pub(super) fn search(&self, hash: u64, wanted: impl Wanted) -> Result<(u32, Place), Place> {
        // Most searches end at their first look. Without a loop around it, that stays in registers.
        let at = self.home(hash);
        if let Some(group) = self.groups.get(at) {
            let tag = hash as u32 & !self.id_mask;
            let candidates = matching(group, !self.id_mask, tag);
            if candidates != 0 {
                let place = Place::first(at, candidates);
                let id = group[place.bucket] ^ tag;
                if self.is_id(id) && wanted.is(id) {
                    return Ok((id, place));
                }
            } else if let buckets @ 1.. = empty(group) {
                return Err(Place::first(at, buckets));
            }
        }
        self.search_on(hash, wanted)
    }

    #[inline(never)]
    fn search_on(&self, hash: u64, wanted: impl Wanted) -> Result<(u32, Place), Place> {
        let tag = hash as u32 & !self.id_mask;
        let mut at = self.home(hash);
        while let Some(group) = self.groups.get(at) {
            let mut candidates = matching(group, !self.id_mask, tag);
            while candidates != 0 {
                let place = Place::first(at, candidates);
                let id = group[place.bucket] ^ tag;
                if self.is_id(id) && wanted.is(id) {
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

    /// The bits of a hash may be those of an empty bucket, or of a removed one.
    #[inline(always)]
    fn is_id(&self, id: u32) -> bool {
        id != 0 && id != self.id_mask
    }

    /// Enters an id where a search has ended. There must be room.
    #[inline(always)]
    pub(super) fn fill(&mut self, place: Place, hash: u64, id: u32) {
        if id >= self.id_mask {
            self.widen_ids(id);
        }
        self.groups[place.group][place.bucket % GROUP] = hash as u32 & !self.id_mask | id;
        self.room -= 1;
    }

    /// The same without a search.
    #[inline(always)]
    pub(super) fn insert(&mut self, hash: u64, id: u32) {
        let mut at = self.home(hash);
        loop {
            match empty(&self.groups[at]) {
                0 => at = self.after(at),
                buckets => return self.fill(Place::first(at, buckets), hash, id),
            }
        }
    }

    /// The same for many. Their groups are fetched first, so that the cache misses overlap.
    pub(super) fn insert_all(&mut self, entries: &[(u64, u32)]) {
        for batch in entries.chunks(64) {
            let ends = |&(hash, _): &(u64, u32)| {
                let group = &self.groups[self.home(hash)];
                group[0] ^ group[GROUP - 1]
            };
            std::hint::black_box(batch.iter().map(ends).fold(0, |all, one| all ^ one));
            batch.iter().for_each(|&(hash, id)| self.insert(hash, id));
        }
    }

    pub(super) fn remove(&mut self, place: Place) {
        let group = &mut self.groups[place.group];
        let ends_searches = empty(group) != 0;
        group[place.bucket] = if ends_searches { EMPTY } else { REMOVED };
        self.room += u32::from(ends_searches);
    }

    /// Gives the ids some of the bits of the hash.
    #[cold]
    #[inline(never)]
    fn widen_ids(&mut self, id: u32) {
        let lost = mask_for(id) & !self.id_mask;
        for bucket in self.groups.as_flattened_mut() {
            *bucket &= select_unpredictable(*bucket == REMOVED, REMOVED, !lost);
        }
        self.id_mask |= lost;
    }

    /// For each bucket its id, or 0.
    pub(super) fn ids(&self) -> impl Iterator<Item = u32> {
        let id = |&bucket: &u32| if bucket == REMOVED { 0 } else { bucket & self.id_mask };
        self.groups.as_flattened().iter().map(id)
    }
}

fn room_in(groups: usize) -> u32 {
    (groups * GROUP * FULL / 100) as u32
}

fn mask_for(id: u32) -> u32 {
    u32::MAX >> id.leading_zeros().saturating_sub(1)
}

/// What a search is for. Unlike a closure, it is sure to be inlined.
pub(super) trait Wanted {
    fn is(&self, id: u32) -> bool;
}

impl Wanted for u32 {
    fn is(&self, id: u32) -> bool {
        *self == id
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_are_found_through_full_groups_removals_and_ever_wider_ids() {
        let mut random = fastrand::Rng::with_seed(1);
        // Few homes and few tags, among them those of an empty bucket and of a removed one.
        let hash =
            |id: u32| u64::from(id % 3) << 62 | [0, u32::MAX, 7 << 20][id as usize % 5 % 3] as u64;
        for bits in 3..=32 {
            let mut buckets = Buckets::new(200, 1);
            let mut held = Vec::new();
            while buckets.room() > 0 {
                let id = (random.u32(..u32::MAX) >> random.u32(32 - bits..32)).max(1);
                match buckets.search(hash(id), id) {
                    Err(place) => {
                        assert!(!held.contains(&id));
                        buckets.fill(place, hash(id), id);
                        held.push(id);
                    }
                    Ok((_, place)) => {
                        buckets.remove(place);
                        held.swap_remove(held.iter().position(|&other| other == id).unwrap());
                    }
                }
                if random.u16(..1000) == 0 {
                    break;
                }
            }
            let mut listed: Vec<u32> = buckets.ids().filter(|&id| id != 0).collect();
            listed.sort_unstable();
            held.sort_unstable();
            assert_eq!(listed, held);
        }
    }
}
