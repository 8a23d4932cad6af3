//! An array whose entries all take as many whole bytes as the largest needs.
//!
//! It is for what every walk reads: an entry is one load and a mask.

use std::hint::cold_path;

use irweigh_subject::Row;

use super::growth::{expect_growth, make_room};
use crate::storage::interface::Operands;
use crate::vocabulary::narrow;

const WORD: usize = size_of::<u64>();

/// It begins with one entry, since 0 is neither an id nor a slot.
pub(super) struct FlatColumn {
    /// An entry is read as a whole word, so there is one more at the end, of zeros.
    bytes: Vec<u8>,
    len: usize,
    /// Bytes an entry.
    width: usize,
    mask: u64,
}

impl Default for FlatColumn {
    fn default() -> Self {
        Self { bytes: vec![0; 1 + WORD], len: 1, width: 1, mask: u8::MAX.into() }
    }
}

#[inline]
fn word_at(bytes: &mut [u8], at: usize) -> &mut [u8; WORD] {
    bytes[at..at + WORD].first_chunk_mut().expect("it is a word long")
}

#[cold]
fn beyond() -> ! {
    panic!("an id or a slot lies beyond its column: it comes from another Ir")
}

impl FlatColumn {
    #[inline]
    pub(super) fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub(super) fn get(&self, index: u32) -> u64 {
        // A width is at most a word, which the cast shows the compiler: the sum cannot overflow.
        let at = index as usize * usize::from(self.width as u8);
        let word = self.bytes.get(at..at + WORD).and_then(|word| word.first_chunk().copied());
        u64::from_le_bytes(word.unwrap_or_else(|| beyond())) & self.mask
    }

    /// So many entries from `first` on, which must be ids. Without any, `first` may be any number.
    #[inline(always)]
    pub(super) fn ids(&self, first: u32, count: u32) -> Operands<'_> {
        let mask = self.mask as u32;
        match Operands::of_bytes(&self.bytes, first, count, self.width as u8, mask) {
            Some(ids) => ids,
            None => {
                cold_path();
                if count == 0 { Operands::NONE } else { beyond() }
            }
        }
    }

    #[inline]
    pub(super) fn set(&mut self, index: u32, entry: u64) {
        if entry > self.mask {
            self.widen(entry);
        }
        let word = word_at(&mut self.bytes, index as usize * usize::from(self.width as u8));
        *word = (u64::from_le_bytes(*word) & !self.mask | entry).to_le_bytes();
    }

    #[inline]
    pub(super) fn clear_low_bits(&mut self, index: u32, bits: u8) {
        self.bytes[index as usize * self.width] &= !bits;
    }

    #[inline]
    pub(super) fn push(&mut self, entry: u64) {
        self.extend(entry, [entry].into_iter());
    }

    /// Appends entries, of which none is above `largest`.
    #[inline]
    pub(super) fn extend(&mut self, largest: u64, entries: impl ExactSizeIterator<Item = u64>) {
        if largest > self.mask {
            self.widen(largest);
        }
        let width = self.width;
        let mut at = self.len * width;
        self.len += entries.len();
        if self.bytes.len() < self.len * width + WORD {
            self.lengthen();
        }
        let bytes = self.bytes.as_mut_slice();
        for entry in entries {
            *word_at(bytes, at) = entry.to_le_bytes();
            at += width;
        }
    }

    /// Zeroes the bytes for the entries, and some beyond.
    #[cold]
    fn lengthen(&mut self) {
        const AHEAD: usize = 4 << 10;
        let needed = self.len * self.width + WORD;
        let more = needed.saturating_sub(self.bytes.len());
        make_room(&mut self.bytes, more);
        self.bytes.resize((needed + AHEAD).min(self.bytes.capacity()), 0);
    }

    #[cold]
    fn widen(&mut self, largest: u64) {
        let width = largest.ilog2() as usize / 8 + 1;
        let mask = u64::MAX >> (u64::BITS as usize - 8 * width);
        let mut wider = Self { bytes: Vec::new(), len: 0, width, mask };
        wider.bytes.reserve_exact(self.bytes.capacity() / self.width * width + WORD);
        wider.extend(0, (0..narrow(self.len)).map(|index| self.get(index)));
        *self = wider;
    }

    pub(super) fn expect_growth(&mut self, factor: f32) {
        expect_growth(&mut self.bytes, factor);
    }

    /// Bits an entry.
    pub(super) fn bits(&self) -> u64 {
        8 * self.width as u64
    }

    pub(super) fn shrink(&mut self) {
        self.bytes.truncate(self.len * self.width + WORD);
        self.bytes.shrink_to_fit();
    }

    /// Lists the block and counts all of it as spare; the caller takes off what other rows count.
    pub(super) fn account(&self, row: &mut Row) {
        row.add_arena(&self.bytes);
        row.split.spare += self.bytes.len() as u64;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_survive_every_widening() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut column = FlatColumn::default();
        let mut model = vec![0];
        for bits in [3, 8, 9, 25, 32, 35] {
            for _ in 0..2000 {
                let entry = random.u64(..1 << bits);
                if random.bool() {
                    model.push(entry);
                    column.push(entry);
                } else {
                    let at = random.usize(..model.len());
                    model[at] = entry;
                    column.set(at as u32, entry);
                }
            }
            column.shrink();
            assert_eq!(column.bits(), u64::next_multiple_of(bits, 8));
            assert!(model.iter().zip(0..).all(|(&entry, at)| column.get(at) == entry));
        }
    }
}
