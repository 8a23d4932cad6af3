//! A map between words that needs no lock. Neither a key nor a value is ever 0.
//!
//! It never moves an entry. A key that finds no room goes on to the next, larger level, so a small
//! program touches few pages.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};

use crate::memory;

const LEVEL_BITS: [u32; 4] = [12, 15, 18, 21];
const PROBES: u64 = 4;

struct Entry {
    key: AtomicU64,
    value: AtomicU64,
}

pub(crate) struct Table {
    /// The address of each level's entries, once it has any.
    levels: [AtomicU64; LEVEL_BITS.len()],
}

#[inline]
pub(crate) fn mix(word: u64) -> u64 {
    let product = u128::from(word) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}

/// Where a key may be in the level at this address.
#[inline]
fn places(level: u64, bits: u32, key: u64) -> impl Iterator<Item = &'static Entry> {
    let first = mix(key);
    (0..PROBES).map(move |probe| {
        let index = first.wrapping_add(probe) & ((1 << bits) - 1);
        // SAFETY: the level has so many entries, which began as zeros and are never freed.
        unsafe { &*(level as *const Entry).add(index as usize) }
    })
}

impl Table {
    pub(crate) const fn new() -> Self {
        Self { levels: [const { AtomicU64::new(0) }; LEVEL_BITS.len()] }
    }

    #[inline]
    pub(crate) fn get(&self, key: u64) -> Option<u64> {
        for (level, bits) in self.levels.iter().zip(LEVEL_BITS) {
            let level = Some(level.load(Acquire)).filter(|&address| address != 0)?;
            for entry in places(level, bits, key) {
                match entry.key.load(Acquire) {
                    found if found == key => {
                        return Some(entry.value.load(Acquire)).filter(|&value| value != 0);
                    }
                    0 => return None,
                    _ => {}
                }
            }
        }
        None
    }

    /// Does nothing if the table is full.
    pub(crate) fn insert(&self, key: u64, value: u64) {
        for (level, bits) in self.levels.iter().zip(LEVEL_BITS) {
            if level.load(Acquire) == 0 {
                let Ok(new) = memory::take((size_of::<Entry>() as u64) << bits) else { return };
                let _ = level.compare_exchange(0, new, AcqRel, Acquire);
            }
            for entry in places(level.load(Acquire), bits, key) {
                let taken_by = entry.key.compare_exchange(0, key, AcqRel, Acquire).err();
                if taken_by.is_none_or(|other| other == key) {
                    return entry.value.store(value, Release);
                }
            }
        }
    }
}
