//! The column of shapes, which nearly every access reads first.

use irweigh_subject::Row;

use super::column::Column;
use super::make_room;

/// Marks an entry that is in the wide column.
const WIDE: u16 = u16::MAX;

/// Plain 16-bit entries, which take one load where a column takes a multiplication and two shifts
/// more. A module with more shapes than that keeps the later ones in a column beside them.
#[derive(Default)]
pub(super) struct ShapeColumn {
    narrow: Vec<u16>,
    wide: Column,
}

impl ShapeColumn {
    #[inline]
    pub(super) fn get(&self, index: u32) -> u32 {
        match self.narrow.get(index as usize) {
            Some(&WIDE) => self.get_wide(index),
            entry => entry.map_or(0, |&entry| entry.into()),
        }
    }

    #[cold]
    fn get_wide(&self, index: u32) -> u32 {
        self.wide.get(index)
    }

    #[inline]
    pub(super) fn set(&mut self, index: u32, entry: u32) {
        while self.narrow.len() <= index as usize {
            make_room(&mut self.narrow, 1);
            self.narrow.push(0);
        }
        self.narrow[index as usize] = entry.try_into().unwrap_or(WIDE);
        if entry >= WIDE.into() {
            self.wide.set(index, entry);
        }
    }

    pub(super) fn bits(&self) -> usize {
        u16::BITS as usize + self.wide.bits()
    }

    pub(super) fn bits_of(&self, index: u32) -> u64 {
        u64::from(u16::BITS) + self.wide.bits_of(index)
    }

    pub(super) fn shrink(&mut self) {
        self.narrow.shrink_to_fit();
        self.wide.shrink();
    }

    /// As a column does, counts everything as spare.
    pub(super) fn account(&self, row: &mut Row) {
        row.add_arena(&self.narrow);
        row.split.spare += size_of_val(self.narrow.as_slice()) as u64;
        self.wide.account(row);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_on_both_sides_of_sixteen_bits_come_back() {
        let mut column = ShapeColumn::default();
        let entries = [1, 65_534, 65_535, 65_536, u32::MAX, 0];
        for turn in 0..entries.len() {
            let turned = || entries.iter().cycle().skip(turn).zip(1..7);
            turned().for_each(|(&entry, at)| column.set(at, entry));
            column.shrink();
            assert!(turned().all(|(&entry, at)| column.get(at) == entry));
        }
        assert_eq!((column.get(0), column.get(7)), (0, 0));
    }
}
