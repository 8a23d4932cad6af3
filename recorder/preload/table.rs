//! A map between words that needs no lock. Neither a key nor a value is ever 0.
//!
//! It never moves an entry. A key that finds no room goes on to the next, larger level, so a small
//! program touches few pages.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};

use crate::memory;

const FIRST_BITS: u32 = 11;
const FURTHER_BITS: [u32; 4] = [13, 16, 19, 21];
const PROBES: u64 = 4;

struct Entry {
    key: AtomicU64,
    value: AtomicU64,
}

pub(crate) struct Table {
    first: [Entry; 1 << FIRST_BITS],
    /// The address of each further level's entries, once it has any.
    further: [AtomicU64; FURTHER_BITS.len()],
}

/// Its high bits depend on all of the word.
#[inline(always)]
pub(crate) fn mix(word: u64) -> u64 {
    word.wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// Where a key may be in a level.
fn places(level: &[Entry], key: u64) -> impl Iterator<Item = &Entry> {
    let first = mix(key) >> (u64::BITS - level.len().ilog2());
    (first..first + PROBES).map(|index| &level[index as usize & (level.len() - 1)])
}

/// # Safety
///
/// The address must be one of [`Table::further`], with its bits.
unsafe fn level_at(address: u64, bits: u32) -> &'static [Entry] {
    // SAFETY: the level has so many entries, which began as zeros and are never freed.
    unsafe { std::slice::from_raw_parts(address as *const Entry, 1 << bits) }
}

impl Table {
    pub(crate) const fn new() -> Self {
        Self {
            first: [const { Entry { key: AtomicU64::new(0), value: AtomicU64::new(0) } }; _],
            further: [const { AtomicU64::new(0) }; _],
        }
    }

    /// 0 for a key that is not there.
    #[inline(always)]
    pub(crate) fn get(&self, key: u64) -> u64 {
        let entry = &self.first[(mix(key) >> (u64::BITS - FIRST_BITS)) as usize];
        if entry.key.load(Acquire) == key { entry.value.load(Acquire) } else { self.search(key) }
    }

    #[inline(never)]
    fn search(&self, key: u64) -> u64 {
        let further = self.further.iter().zip(FURTHER_BITS).map_while(|(level, bits)| {
            let address = Some(level.load(Acquire)).filter(|&address| address != 0)?;
            // SAFETY: it is one.
            Some(unsafe { level_at(address, bits) })
        });
        for level in std::iter::once(&self.first[..]).chain(further) {
            for entry in places(level, key) {
                match entry.key.load(Acquire) {
                    found if found == key => return entry.value.load(Acquire),
                    0 => return 0,
                    _ => {}
                }
            }
        }
        0
    }

    /// Does nothing if the table is full.
    pub(crate) fn insert(&self, key: u64, value: u64) {
        let further = self.further.iter().zip(FURTHER_BITS).map_while(|(level, bits)| {
            if level.load(Acquire) == 0 {
                let new = memory::take((size_of::<Entry>() as u64) << bits).ok()?;
                let _ = level.compare_exchange(0, new, AcqRel, Acquire);
            }
            // SAFETY: it is one.
            Some(unsafe { level_at(level.load(Acquire), bits) })
        });
        let levels = std::iter::once(&self.first[..]).chain(further);
        for entry in levels.flat_map(|level| places(level, key)) {
            let taken_by = entry.key.compare_exchange(0, key, AcqRel, Acquire).err();
            if taken_by.is_none_or(|other| other == key) {
                return entry.value.store(value, Release);
            }
        }
    }
}
