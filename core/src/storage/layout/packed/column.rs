//! An endless array of 32-bit numbers, all 0 at first, that stores only as much as it must.

use irweigh_subject::Row;

use super::make_room;

const WORD: usize = size_of::<u64>();
/// How far beyond a new entry the bytes are zeroed at once.
const STRIDE: usize = 4 << 10;
/// The entries that change their width together, and the most bytes that reading them touches.
const RUN: usize = 64;
const SPAN: usize = RUN * size_of::<u32>() + WORD;
/// The widest entries of which two fit in a word, wherever in a byte the first begins.
const WIDEST_PAIRED: usize = (u64::BITS - u8::BITS) as usize / 2;

/// Entries are `bits` wide, and are read as a word with a shift and a mask, so the bytes end with
/// room for a whole word.
///
/// During a load, an entry that does not fit widens all to whole bytes, which happens at most four
/// times and makes a write a plain store. Shrinking narrows them to the bits that the largest
/// needs. They stay writable, through their word, and from then on widen a bit at a time.
#[derive(Default)]
pub(super) struct Column {
    bytes: Vec<u8>,
    bits: u32,
    mask: u32,
    /// Every bit that an entry has ever had.
    seen: u32,
    /// Whether it has been shrunk. What follows then is edits, which add little, and not a load.
    settled: bool,
}

impl Column {
    /// The byte in which an entry begins, and the bit within that.
    #[inline]
    fn position(&self, index: u32) -> (usize, u32) {
        let bit = u64::from(index) * u64::from(self.bits);
        ((bit / 8) as usize, bit as u32 % 8)
    }

    #[inline]
    pub(super) fn get(&self, index: u32) -> u32 {
        let (at, shift) = self.position(index);
        let word = self.bytes.get(at..at + WORD).and_then(|word| word.first_chunk().copied());
        word.map_or(0, |word| (u64::from_le_bytes(word) >> shift) as u32 & self.mask)
    }

    #[inline]
    pub(super) fn set(&mut self, index: u32, entry: u32) {
        let (at, shift) = self.position(index);
        let word =
            self.bytes.get_mut(at..at + WORD).and_then(|word| word.first_chunk_mut::<WORD>());
        let Some(word) = word.filter(|_| entry <= self.mask) else {
            // What lies beyond the bytes reads as 0 already.
            if entry != 0 {
                self.make_fit(index, entry);
            }
            return;
        };
        self.seen |= entry;
        // Rewriting the whole word has to wait for the store of a neighbour, so it comes last.
        match self.bits {
            24 => word[..3].copy_from_slice(&entry.to_le_bytes()[..3]),
            16 => word[..2].copy_from_slice(&entry.to_le_bytes()[..2]),
            _ => {
                let others = u64::from_le_bytes(*word) & !(u64::from(self.mask) << shift);
                *word = (others | u64::from(entry) << shift).to_le_bytes();
            }
        }
    }

    #[cold]
    #[inline(never)]
    fn make_fit(&mut self, index: u32, entry: u32) {
        if entry > self.mask {
            self.repack((entry.ilog2() + 1).next_multiple_of(if self.settled { 1 } else { 8 }));
        }
        let at = self.position(index).0;
        let len = self.bytes.len();
        if len < at + WORD {
            self.make_room(at + WORD - len);
            self.bytes.resize((at + STRIDE).min(self.bytes.capacity()), 0);
        }
        self.set(index, entry);
    }

    fn make_room(&mut self, more: usize) {
        if !self.settled {
            make_room(&mut self.bytes, more);
        } else if self.bytes.capacity() - self.bytes.len() < more {
            self.bytes.reserve_exact(more.max(self.bytes.len() / 16));
        }
    }

    /// Changes the width in place, a run of entries at a time: a run is whole bytes at any width,
    /// and is read before it is written. Widening goes from the end, so that nothing unread is hit.
    fn repack(&mut self, bits: u32) {
        let len = self.used() as usize;
        let from = self.bits as usize;
        let to = bits as usize;
        let runs = len.div_ceil(RUN);
        let old_run_bytes = RUN / 8 * from;
        let new_run_bytes = RUN / 8 * to;
        let room = runs * old_run_bytes.max(new_run_bytes) + SPAN;
        let more = room.saturating_sub(self.bytes.len());
        if to > from {
            self.make_room(more)
        } else {
            self.bytes.reserve_exact(more)
        }
        self.bytes.resize(room, 0);
        let mut target = [0; SPAN];
        for run in (0..runs).map(|run| if to > from { runs - 1 - run } else { run }) {
            let source = self.bytes[run * old_run_bytes..].first_chunk().expect("room was made");
            // A width that is known here makes every offset into the source a constant.
            match from {
                16 if to <= WIDEST_PAIRED => repack_run::<2>(source, 16, &mut target, to),
                24 if to <= WIDEST_PAIRED => repack_run::<2>(source, 24, &mut target, to),
                _ => repack_run::<1>(source, from, &mut target, to),
            }
            self.bytes[run * new_run_bytes..][..new_run_bytes]
                .copy_from_slice(&target[..new_run_bytes]);
        }
        self.bytes.truncate(runs * new_run_bytes);
        self.bytes.resize(runs * new_run_bytes + WORD, 0);
        self.bits = bits;
        self.mask = u32::MAX >> (32 - bits);
    }

    /// The entries up to the last that is not 0.
    fn used(&self) -> u32 {
        let Some(at) = self.bytes.iter().rposition(|&byte| byte != 0) else { return 0 };
        ((at as u64 * 8 + u64::from(self.bytes[at].ilog2())) / u64::from(self.bits)) as u32 + 1
    }

    /// Bits an entry.
    pub(super) fn bits(&self) -> usize {
        self.bits as usize
    }

    /// The bits that the entry takes: none if it lies beyond what is stored.
    pub(super) fn bits_of(&self, index: u32) -> u64 {
        if self.position(index).0 + WORD <= self.bytes.len() { self.bits.into() } else { 0 }
    }

    pub(super) fn shrink(&mut self) {
        let Some(last) = self.used().checked_sub(1) else {
            *self = Self::default();
            return;
        };
        if self.seen <= self.mask / 2 {
            self.repack(self.seen.ilog2() + 1);
        }
        self.bytes.truncate(self.position(last).0 + WORD);
        self.bytes.shrink_to_fit();
        self.settled = true;
    }

    /// Lists the block and counts all of it as spare; the caller takes off what other rows count.
    pub(super) fn account(&self, row: &mut Row) {
        row.add_blocks(self.bytes.capacity(), 1, 0);
        row.split.spare += self.bytes.capacity() as u64;
    }
}

/// Copies a run from one width to another, `N` entries at a time, which must fit in 56 bits.
#[inline(always)]
fn repack_run<const N: usize>(
    source: &[u8; SPAN],
    from: usize,
    target: &mut [u8; SPAN],
    to: usize,
) {
    let mask = (1 << from) - 1;
    let mut pending = 0u64;
    let mut end = 0;
    for bit in (0..RUN / N).map(|step| step * N * from) {
        // The masks with 0xff only show the compiler that no index is out of bounds.
        let word = source[(bit / 8) & 0xff..].first_chunk().expect("a span ends with a word");
        let word = u64::from_le_bytes(*word) >> (bit % 8);
        let entries = (0..N).fold(0, |all, at| all | (word >> (at * from) & mask) << (at * to));
        pending |= entries << (end % 8);
        target[(end / 8) & 0xff..][..WORD].copy_from_slice(&pending.to_le_bytes());
        pending >>= (end % 8 + N * to) / 8 * 8;
        end += N * to;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_survive_every_widening_and_shrinking() {
        let mut random = fastrand::Rng::with_seed(1);
        for loaded in 1..=32 {
            let mut column = Column::default();
            let mut model = vec![0; 700];
            for bits in [loaded, (loaded + 1).min(32), (loaded + 9).min(32)] {
                for _ in 0..500 {
                    let at = random.usize(..model.len());
                    model[at] = random.u32(..) >> random.usize(32 - bits..32);
                    column.set(at as u32, model[at]);
                }
                column.shrink();
                assert_eq!(column.bits(), bits);
                assert!(model.iter().zip(0..).all(|(&entry, at)| column.get(at) == entry));
            }
        }
    }

    #[test]
    fn a_column_of_zeros_takes_no_memory() {
        let mut column = Column::default();
        column.set(1_000_000, 0);
        assert_eq!((column.bytes.capacity(), column.get(u32::MAX)), (0, 0));
    }
}
