//! An endless array of 32-bit numbers, all 0 at first, that stores only as much as it must.

use irweigh_subject::Row;

use super::make_room;

const WORD: usize = size_of::<u32>();
/// How far beyond a new entry the bytes are zeroed at once.
const STRIDE: usize = 4 << 10;

/// Entries are `width` bytes each, and are read as a word with a mask, so the bytes end with room
/// for a whole word. An entry that does not fit widens all; that happens at most four times.
#[derive(Default)]
pub(super) struct Column {
    bytes: Vec<u8>,
    width: u32,
    mask: u32,
}

impl Column {
    #[inline]
    pub(super) fn get(&self, index: u32) -> u32 {
        let at = index as usize * self.width as usize;
        match self.bytes.get(at..at + WORD) {
            Some(&[a, b, c, d]) => u32::from_le_bytes([a, b, c, d]) & self.mask,
            _ => 0,
        }
    }

    #[inline]
    pub(super) fn set(&mut self, index: u32, entry: u32) {
        let at = index as usize * self.width as usize;
        match self.bytes.get_mut(at..at + WORD) {
            Some(bytes) if entry <= self.mask => write(bytes, self.width, entry),
            _ if entry == 0 => {}
            _ => self.set_slowly(index, entry),
        }
    }

    #[cold]
    #[inline(never)]
    fn set_slowly(&mut self, index: u32, entry: u32) {
        if entry > self.mask {
            self.widen(entry.ilog2() / 8 + 1);
        }
        let (at, len) = (index as usize * self.width as usize, self.bytes.len());
        if len < at + WORD {
            make_room(&mut self.bytes, at + WORD - len);
            self.bytes.resize((at + STRIDE).min(self.bytes.capacity()), 0);
        }
        write(&mut self.bytes[at..at + WORD], self.width, entry);
    }

    fn widen(&mut self, width: u32) {
        let (len, step) = (self.used(), width as usize);
        let mut bytes = Vec::new();
        make_room(&mut bytes, len * step + len * step / 4 + WORD);
        bytes.resize(len * step + WORD, 0);
        for index in 0..len {
            bytes[index * step..][..WORD].copy_from_slice(&self.get(index as u32).to_le_bytes());
        }
        *self = Self { bytes, width, mask: u32::MAX >> (32 - 8 * width) };
    }

    /// The entries up to the last that is not 0.
    fn used(&self) -> usize {
        self.bytes.iter().rposition(|&byte| byte != 0).map_or(0, |at| at / self.width() + 1)
    }

    /// Bytes an entry.
    pub(super) fn width(&self) -> usize {
        self.width as usize
    }

    /// The bytes that the entry takes: none if it lies beyond what is stored.
    pub(super) fn bytes_of(&self, index: u32) -> usize {
        if index as usize * self.width() + WORD <= self.bytes.len() { self.width() } else { 0 }
    }

    pub(super) fn shrink(&mut self) {
        match self.used() {
            0 => *self = Self::default(),
            used => {
                self.bytes.truncate((used - 1) * self.width() + WORD);
                self.bytes.shrink_to_fit();
            }
        }
    }

    /// Lists the block and counts all of it as spare; the caller takes off what other rows count.
    pub(super) fn account(&self, row: &mut Row) {
        row.add_blocks(self.bytes.capacity(), 1, 0);
        row.split.spare += self.bytes.capacity() as u64;
    }
}

/// Stores just the entry's own bytes. Rewriting a whole word would have to wait for the store of
/// its neighbour.
#[inline]
fn write(bytes: &mut [u8], width: u32, entry: u32) {
    let entry = entry.to_le_bytes();
    match width {
        3 => bytes[..3].copy_from_slice(&entry[..3]),
        2 => bytes[..2].copy_from_slice(&entry[..2]),
        1 => bytes[0] = entry[0],
        _ => bytes[..4].copy_from_slice(&entry),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_survive_every_widening_and_shrinking() {
        let (mut column, mut model) = (Column::default(), vec![0; 9000]);
        let mut random = fastrand::Rng::with_seed(1);
        for (bits, width) in [(1, 1), (8, 1), (9, 2), (17, 3), (24, 3), (25, 4), (32, 4)] {
            for _ in 0..2000 {
                let at = random.usize(..bits * 250);
                model[at] = if random.bool() { random.u32(..) >> (32 - bits) } else { 0 };
                column.set(at as u32, model[at]);
            }
            column.shrink();
            assert_eq!(column.width(), width);
            assert!(model.iter().zip(0..).all(|(&entry, at)| column.get(at) == entry));
        }
    }

    #[test]
    fn a_column_of_zeros_takes_no_memory() {
        let mut column = Column::default();
        column.set(1_000_000, 0);
        assert_eq!((column.bytes.capacity(), column.get(u32::MAX)), (0, 0));
    }
}
