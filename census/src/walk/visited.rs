//! What references have led to so far.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::hash::Map;
use crate::plan::Kind;

/// From this many elements on, a slice is looked up as a whole before its elements are.
pub(super) const LONG: u64 = 64;

const BITS: u64 = u64::BITS as u64;
/// Stands for plain bytes, in place of the id of a kind or a plan.
const BYTES: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Visited {
    /// Sparse sets of bits. Neighbours share a word, which keeps an arena's nodes in the cache.
    words: Map<(u32, u64), u64>,
    /// The ends of disjoint ranges, by their starts.
    ranges: BTreeMap<(u32, u64), u64>,
}

impl Visited {
    /// `slot` is the address over the size: two values of one type never overlap.
    pub(super) fn insert(&mut self, kind: &Kind, slot: u64) -> bool {
        self.set(kind.id, slot / BITS, 1 << (slot % BITS)) != 0
    }

    /// Returns the bits that were not set before.
    fn set(&mut self, key: u32, index: u64, bits: u64) -> u64 {
        let word = self.words.entry((key, index)).or_default();
        let new = bits & !*word;
        *word |= bits;
        new
    }

    /// Returns how many of these bytes were not covered before.
    pub(super) fn cover(&mut self, bytes: Range<u64>) -> u64 {
        if bytes.end - bytes.start < LONG * BITS {
            return self.cover_each(bytes);
        }
        self.new_parts(BYTES, bytes).into_iter().map(|part| self.cover_each(part)).sum()
    }

    fn cover_each(&mut self, Range { mut start, end }: Range<u64>) -> u64 {
        let mut new = 0;
        while start < end {
            let count = (end - start).min(BITS - start % BITS);
            let bits = (u64::MAX >> (BITS - count)) << (start % BITS);
            new += u64::from(self.set(BYTES, start / BITS, bits).count_ones());
            start += count;
        }
        new
    }

    /// Adds a range, and returns the parts of it that no earlier one with this key had.
    pub(super) fn new_parts(&mut self, key: u32, range: Range<u64>) -> Vec<Range<u64>> {
        let mut parts = Vec::new();
        let mut merged = range.clone();
        let mut unmatched_end = range.end;
        while let Some((&(_, start), &end)) =
            self.ranges.range((key, 0)..(key, range.end)).next_back()
        {
            if end <= range.start {
                break;
            }
            self.ranges.remove(&(key, start));
            parts.push(end..unmatched_end);
            unmatched_end = start;
            merged = merged.start.min(start)..merged.end.max(end);
        }
        parts.push(range.start..unmatched_end);
        parts.retain(|part| !part.is_empty());
        self.ranges.insert((key, merged.start), merged.end);
        parts
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overlapping_ranges_count_each_byte_once() {
        let mut visited = Visited::default();
        let mut covered = vec![false; 40_000];
        for step in 0..300 {
            let start = step * 7919 % 30_000;
            let range = start..start + step * step * 31 % 9000;
            let new = covered[range.clone()].iter().filter(|&&is_covered| !is_covered).count();
            covered[range.clone()].fill(true);
            assert_eq!(visited.cover(range.start as u64..range.end as u64), new as u64);
        }
    }
}
