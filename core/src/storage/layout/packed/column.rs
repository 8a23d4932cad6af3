//! An endless array of 32-bit numbers, all 0 at first, that stores only how neighbours differ.
//!
//! ```text
//! pages | base, first word, bits | ...     one for each 64 entries
//! bytes | 64 × bits | 64 × bits | ...      an entry less its page's base, or 0 for the entry 0
//! tail  | 32 bits | ...                    the newest entries, which are still being written
//! ```
//!
//! Ids that are made together lie together, so a page mostly needs half the bits of an id, and a
//! page of zeros needs none.

use irweigh_subject::Row;

use super::growth::{expect_growth, make_room};
use crate::vocabulary::narrow;

const WORD: usize = size_of::<u64>();
/// Entries in a page, which is thus as many words long as its entries have bits.
const PAGE: usize = u64::BITS as usize;
/// Entries in the tail, and how many of them stay there when it moves on.
const TAIL: usize = 16 * PAGE;
const KEPT: usize = 2 * PAGE;

#[derive(Clone, Copy, Default)]
#[repr(C, packed)]
struct Page {
    /// One less than its least entry that is not 0.
    base: u32,
    first_word: u32,
    bits: u8,
}

impl Page {
    /// The byte in which an entry begins, and the bit within that.
    #[inline]
    fn position(self, index: u32) -> (usize, usize) {
        let bit = index as usize % PAGE * usize::from(self.bits);
        (self.first_word as usize * WORD + bit / 8, bit % 8)
    }

    #[inline]
    fn mask(self) -> u64 {
        (1 << self.bits) - 1
    }

    fn byte_range(self) -> std::ops::Range<usize> {
        let start = self.first_word as usize * WORD;
        start..start + usize::from(self.bits) * WORD
    }
}

#[derive(Default)]
pub(super) struct Column {
    pages: Vec<Page>,
    /// An entry is read as a whole word, so there is one more at the end.
    bytes: Vec<u8>,
    /// The entries after those of the pages.
    tail: Vec<u32>,
    /// So many entries are held in the tail before any goes into a page.
    plain_entries: usize,
    /// Bytes of pages that have been widened: those that they left, and those that they took.
    dead_bytes: usize,
    loose_bytes: usize,
}

impl Column {
    /// A column that stays a plain array, which is quicker to read, up to this length.
    pub(super) fn plain_up_to(plain_entries: usize) -> Self {
        Self { plain_entries, ..Self::default() }
    }

    #[inline]
    fn tail_start(&self) -> usize {
        self.pages.len() * PAGE
    }

    #[inline(always)]
    pub(super) fn get(&self, index: u32) -> u32 {
        let Some(&page) = self.pages.get(index as usize / PAGE) else {
            return self.tail.get(index as usize - self.tail_start()).copied().unwrap_or(0);
        };
        let (at, shift) = page.position(index);
        let word = self.bytes.get(at..at + WORD).and_then(|word| word.first_chunk().copied());
        let stored = word.map_or(0, |word| u64::from_le_bytes(word) >> shift & page.mask()) as u32;
        if stored == 0 { 0 } else { page.base + stored }
    }

    #[inline]
    pub(super) fn set(&mut self, index: u32, entry: u32) {
        let Some(in_tail) = (index as usize).checked_sub(self.tail_start()) else {
            return self.set_in_page(index, entry);
        };
        match self.tail.get_mut(in_tail) {
            Some(held) => *held = entry,
            None if entry != 0 => self.set_beyond(index, entry),
            None => {}
        }
    }

    /// Sets the entries from `first` on.
    pub(super) fn set_run(&mut self, mut first: u32, mut entries: &[u32]) {
        while !entries.is_empty() {
            let in_tail = (first as usize).wrapping_sub(self.tail_start());
            let room = self.tail.get_mut(in_tail..).unwrap_or_default();
            if room.is_empty() {
                // Beyond the tail, all reads as 0 already.
                let is_beyond = first as usize >= self.tail_start();
                let at = entries.iter().position(|&entry| entry != 0 || !is_beyond);
                let Some(at) = at else { return };
                self.set(first + narrow(at), entries[at]);
                first += narrow(at + 1);
                entries = &entries[at + 1..];
                continue;
            }
            let count = room.len().min(entries.len());
            room[..count].copy_from_slice(&entries[..count]);
            first += narrow(count);
            entries = &entries[count..];
        }
    }

    fn set_in_page(&mut self, index: u32, entry: u32) {
        let page = self.pages[index as usize / PAGE];
        let stored = if entry == 0 { 0 } else { entry.wrapping_sub(page.base) };
        if entry != 0 && (entry <= page.base || u64::from(stored) > page.mask()) {
            return self.widen(index, entry);
        }
        if page.bits > 0 {
            let (at, shift) = page.position(index);
            let word: &mut [u8; WORD] = self.bytes[at..].first_chunk_mut().expect("one is spare");
            let others = u64::from_le_bytes(*word) & !(page.mask() << shift);
            *word = (others | u64::from(stored) << shift).to_le_bytes();
        }
    }

    /// Moves a page to the end, without a base, so that edits do not make it move again and again.
    #[cold]
    fn widen(&mut self, index: u32, entry: u32) {
        let number = index as usize / PAGE;
        let mut entries = self.unpack(number);
        entries[index as usize % PAGE] = entry;
        self.dead_bytes += self.pages[number].byte_range().len();
        let page = pack(&entries, 0, &mut self.bytes);
        self.loose_bytes += page.byte_range().len();
        self.pages[number] = page;
        if self.dead_bytes > self.bytes.len() / 8 + self.pages.len() {
            self.close_gaps();
        }
    }

    #[cold]
    fn set_beyond(&mut self, index: u32, entry: u32) {
        let index = index as usize;
        if index >= self.plain_entries.max(self.tail_start() + TAIL) {
            self.make_pages((index - KEPT) / PAGE);
        }
        let in_tail = index - self.tail_start();
        let len = (in_tail + 1).next_multiple_of(TAIL);
        self.tail.reserve(len - self.tail.len());
        self.tail.resize(len, 0);
        self.tail[in_tail] = entry;
    }

    /// Moves entries from the tail into pages, until there are so many of those.
    fn make_pages(&mut self, count: usize) {
        let more = count - self.pages.len();
        make_room(&mut self.pages, more);
        self.tail.resize(self.tail.len().next_multiple_of(PAGE), 0);
        let moved = self.tail.len().min(more * PAGE);
        for entries in self.tail[..moved].as_chunks().0 {
            self.pages.push(pack_tightly(entries, &mut self.bytes));
        }
        self.pages.resize(count, Page::default());
        self.tail.drain(..moved);
    }

    fn unpack(&self, page: usize) -> [u32; PAGE] {
        std::array::from_fn(|at| self.get(narrow(page * PAGE + at)))
    }

    fn close_gaps(&mut self) {
        let mut bytes = Vec::with_capacity(self.bytes.len() - self.dead_bytes);
        for page in &mut self.pages {
            let first_word = narrow(bytes.len() / WORD);
            bytes.extend_from_slice(&self.bytes[page.byte_range()]);
            page.first_word = first_word;
        }
        bytes.extend_from_slice(&[0; WORD]);
        self.bytes = bytes;
        self.dead_bytes = 0;
    }

    /// The bits that the entry takes: none if it lies beyond what is stored.
    pub(super) fn bits_of(&self, index: u32) -> u64 {
        match self.pages.get(index as usize / PAGE) {
            Some(page) => page.bits.into(),
            None if (index as usize) < self.tail_start() + self.tail.len() => u32::BITS.into(),
            None => 0,
        }
    }

    #[inline]
    pub(super) fn expect_growth(&mut self, factor: f32) {
        expect_growth(&mut self.bytes, factor);
    }

    pub(super) fn shrink(&mut self) {
        let used = self.tail.iter().rposition(|&entry| entry != 0).map_or(0, |last| last + 1);
        self.tail.truncate(used);
        if self.tail_start() + used > self.plain_entries {
            self.make_pages(self.pages.len() + used / PAGE);
        }
        if self.loose_bytes > self.bytes.len() / 32 + self.pages.len() {
            self.tighten();
        }
        self.pages.shrink_to_fit();
        self.bytes.shrink_to_fit();
        self.tail.shrink_to_fit();
    }

    /// Gives the pages that were widened by much their bases again.
    fn tighten(&mut self) {
        for number in 0..self.pages.len() {
            let page = self.pages[number];
            if page.base == 0 && page.bits > u8::BITS as u8 {
                self.dead_bytes += page.byte_range().len();
                self.pages[number] = pack_tightly(&self.unpack(number), &mut self.bytes);
            }
        }
        self.close_gaps();
        self.loose_bytes = 0;
    }

    /// Lists the blocks, and counts the entries as spare: the caller takes off what other rows
    /// count.
    pub(super) fn account(&self, row: &mut Row) {
        row.add_vec(&self.pages);
        row.add_arena(&self.bytes);
        row.add_arena(&self.tail);
        row.split.spare += (self.bytes.len() + size_of_val(self.tail.as_slice())) as u64;
    }
}

fn pack_tightly(entries: &[u32; PAGE], bytes: &mut Vec<u8>) -> Page {
    // Less one, a 0 is larger than any other entry.
    match entries.iter().fold(u32::MAX, |least, entry| least.min(entry.wrapping_sub(1))) {
        u32::MAX => Page::default(),
        base => pack(entries, base, bytes),
    }
}

/// Appends a page, of which some entry is not 0.
fn pack(entries: &[u32; PAGE], base: u32, bytes: &mut Vec<u8>) -> Page {
    let stored = entries.map(|entry| if entry == 0 { 0 } else { entry - base });
    let bits = stored.iter().fold(0, |all, entry| all | entry).ilog2() as usize + 1;
    let start = bytes.len().saturating_sub(WORD);
    bytes.truncate(start);
    make_room(bytes, (bits + 1) * WORD);
    // With the width known, every shift is a constant.
    macro_rules! by_width {
        ($($bits:literal)*) => {
            match bits {
                $($bits => append::<$bits>(&stored, bytes),)*
                _ => append::<32>(&stored, bytes),
            }
        };
    }
    by_width!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31);
    bytes.extend_from_slice(&[0; WORD]);
    Page { base, first_word: narrow(start / WORD), bits: bits as u8 }
}

/// Eight entries are whole bytes at any width.
#[inline(never)]
fn append<const BITS: usize>(entries: &[u32; PAGE], bytes: &mut Vec<u8>) {
    let mut packed = [[0; BITS]; PAGE / 8];
    for (eight, out) in entries.as_chunks::<8>().0.iter().zip(&mut packed) {
        let mut words = [0_u64; 5];
        for (at, &entry) in eight.iter().enumerate() {
            let shifted = u128::from(entry) << (at * BITS % 64);
            words[at * BITS / 64] |= shifted as u64;
            words[at * BITS / 64 + 1] |=
                if at * BITS % 64 + BITS > 64 { (shifted >> 64) as u64 } else { 0 };
        }
        out.copy_from_slice(&words.map(u64::to_le_bytes).as_flattened()[..BITS]);
    }
    bytes.extend_from_slice(packed.as_flattened());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_survive_packing_widening_and_shrinking_at_every_width() {
        let mut random = fastrand::Rng::with_seed(1);
        for bits in 1..=32 {
            let mut column = Column::plain_up_to(if bits % 2 == 0 { 0 } else { 2000 });
            let base = random.u32(..) >> bits.min(31) << bits.min(31);
            let mut entry = |_| match random.u8(..4) {
                0 => 0,
                _ => base | random.u32(..) >> (32 - bits),
            };
            let mut model: Vec<u32> = (0..3000).map(&mut entry).collect();
            column.set_run(0, &model);
            for _ in 0..3 {
                assert!(model.iter().zip(0..).all(|(&entry, at)| column.get(at) == entry));
                model.resize(model.len() + 2500, 0);
                for _ in 0..200 {
                    let at = random.usize(..model.len());
                    model[at] = random.u32(..).checked_shr(random.u32(..36)).unwrap_or(0);
                    column.set(at as u32, model[at]);
                }
                assert!(model.iter().zip(0..).all(|(&entry, at)| column.get(at) == entry));
                column.shrink();
            }
        }
    }

    #[test]
    fn large_numbers_that_lie_close_together_take_few_bits() {
        let mut column = Column::default();
        (0..5000).for_each(|at| column.set(at, 3_000_000 + at));
        column.shrink();
        assert_eq!(column.bits_of(1000), 7);
    }

    #[test]
    fn a_column_of_zeros_takes_no_memory() {
        let mut column = Column::default();
        column.set(1_000_000, 0);
        column.set_run(5, &[0; 100]);
        assert_eq!((column.tail.capacity(), column.get(u32::MAX)), (0, 0));
    }
}
