//! What is kept of the values that the walk reads. Each takes bounded room, whatever the heap's
//! size, and none keeps a value other than the two ends of a range.

use std::ops::Range;

use crate::hash::{Map, Set};

/// The least and the largest of some integers.
#[derive(Clone, Copy)]
pub(crate) struct Ends {
    pub(crate) is_signed: bool,
    pub(crate) count: u64,
    pub(crate) least: i128,
    pub(crate) largest: i128,
}

impl Ends {
    pub(super) fn new(is_signed: bool) -> Self {
        Self { is_signed, count: 0, least: i128::MAX, largest: i128::MIN }
    }

    #[inline]
    pub(crate) fn add(&mut self, bits: u128, size: u64) {
        let unused = u128::BITS - 8 * size as u32;
        let value = match self.is_signed {
            true => (bits << unused).cast_signed() >> unused,
            false => bits.try_into().unwrap_or(i128::MAX),
        };
        self.count += 1;
        self.least = self.least.min(value);
        self.largest = self.largest.max(value);
    }

    /// How many bits the widest needs.
    pub(crate) fn bits(self) -> u32 {
        let magnitude = self.largest.max(!self.least).max(0);
        i128::BITS - magnitude.leading_zeros() + u32::from(self.is_signed)
    }
}

/// Finds the commonest of many hashes in one pass, by the algorithm Space-Saving. A new hash takes
/// the place of the rarest, and inherits its weight.
#[derive(Default)]
pub(crate) struct Commonest([Contender; 4]);

#[derive(Clone, Copy, Default)]
struct Contender {
    hash: u64,
    weight: u64,
    /// Since it took its place.
    seen: u64,
}

impl Commonest {
    #[inline]
    pub(crate) fn add(&mut self, hash: u64) {
        if let Some(known) = self.0.iter_mut().find(|contender| contender.hash == hash) {
            known.weight += 1;
            known.seen += 1;
        } else if let Some(rarest) = self.0.iter_mut().min_by_key(|contender| contender.weight) {
            *rarest = Contender { hash, weight: rarest.weight + 1, seen: 1 };
        }
    }

    /// It is never too high, and is all but exact for a hash that most values have.
    pub(crate) fn count(&self) -> u64 {
        self.0.iter().map(|contender| contender.seen).fold(0, u64::max)
    }
}

/// How many instances have each set of fields that are not empty.
#[derive(Default)]
pub(crate) struct FilledFields(pub(crate) Map<u64, u64>);

impl FilledFields {
    /// An instance with yet another set counts as one in which every field is filled.
    const MOST_SETS: usize = 4096;

    #[inline]
    pub(crate) fn add(&mut self, set: u64) {
        let has_room = self.0.len() < Self::MOST_SETS || self.0.contains_key(&set);
        *self.0.entry(if has_room { set } else { u64::MAX }).or_default() += 1;
    }
}

/// Blocks that are alike for a forecast.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct BlockClass {
    pub(crate) site: u32,
    pub(crate) is_borrowed: bool,
    pub(crate) size: u64,
    pub(crate) slots: u64,
}

/// The instances of a type that equal an earlier one.
#[derive(Default)]
pub(crate) struct Duplicates {
    hashes: Set<u64>,
    pub(crate) count: u64,
    /// What they own, at any depth.
    pub(crate) blocks: Map<BlockClass, u64>,
    /// The parts of the walk's log of blocks that have been added to those, rising.
    pub(crate) added: Vec<Range<u64>>,
}

impl Duplicates {
    /// Further values are still looked up, but not kept. So the count can only be too low.
    const MOST_HASHES: usize = 3_500_000;

    /// Returns whether the hash has come before.
    #[inline]
    pub(crate) fn repeats(&mut self, hash: u64) -> bool {
        match self.hashes.len() < Self::MOST_HASHES {
            true => !self.hashes.insert(hash),
            false => self.hashes.contains(&hash),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signed_range_needs_a_bit_for_its_sign() {
        let bits = |name: &str, values: &[i32]| {
            let mut ends = Ends::new(name == "i32");
            values.iter().for_each(|value| ends.add(value.cast_unsigned().into(), 4));
            ends.bits()
        };
        assert_eq!([bits("u32", &[0]), bits("u32", &[3, 255]), bits("u32", &[-1])], [0, 8, 32]);
        assert_eq!(
            [bits("i32", &[-128, 127]), bits("i32", &[-129]), bits("i32", &[128])],
            [8, 9, 9]
        );
    }

    #[test]
    fn the_commonest_value_is_found_after_a_run_of_others() {
        let mut commonest = Commonest::default();
        let rest = (1..=10_000).map(|index| if index % 10 == 0 { index } else { 7 });
        (100_000..101_000).chain(rest).for_each(|hash| commonest.add(hash));
        assert_eq!(commonest.count(), 9000);
    }
}
