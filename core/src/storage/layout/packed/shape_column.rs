//! The column of shapes, which nearly every access reads first.

use irweigh_subject::Row;

use super::column::Column;
use super::{expect_growth, make_room};
use crate::vocabulary::narrow;

/// The entry of an id that names no value.
const FREE: u16 = u16::MAX;
/// Marks an entry that is in the wide column. All below it are shapes.
pub(super) const WIDE: u16 = FREE - 1;

/// Plain 16-bit entries, which take one load. A module with more shapes than that keeps the later
/// ones in a column beside them.
pub(super) struct ShapeColumn {
    narrow: Vec<u16>,
    wide: Column,
}

impl Default for ShapeColumn {
    fn default() -> Self {
        Self { narrow: vec![FREE], wide: Column::default() }
    }
}

impl ShapeColumn {
    #[inline]
    pub(super) fn len(&self) -> usize {
        self.narrow.len()
    }

    /// The shape if it is below [`WIDE`]. Otherwise only [`Self::get`] can tell.
    #[inline]
    pub(super) fn narrow(&self, index: u32) -> Option<u16> {
        self.narrow.get(index as usize).copied()
    }

    #[inline]
    pub(super) fn contains(&self, index: u32) -> bool {
        self.narrow(index).is_some_and(|entry| entry != FREE)
    }

    #[inline]
    pub(super) fn get(&self, index: u32) -> Option<u32> {
        match self.narrow(index)? {
            FREE => None,
            WIDE => Some(self.get_wide(index)),
            entry => Some(entry.into()),
        }
    }

    #[cold]
    fn get_wide(&self, index: u32) -> u32 {
        self.wide.get(index)
    }

    #[inline]
    pub(super) fn set(&mut self, index: u32, shape: u32) {
        self.narrow[index as usize] = shape.min(WIDE.into()) as u16;
        if shape >= WIDE.into() {
            self.wide.set(index, shape);
        }
    }

    #[inline]
    pub(super) fn free(&mut self, index: u32) {
        self.narrow[index as usize] = FREE;
    }

    /// Adds an id that names no value yet.
    #[inline]
    pub(super) fn push_free(&mut self) {
        make_room(&mut self.narrow, 1);
        self.narrow.push(FREE);
    }

    /// Adds ids with these shapes, which are all below `bound`.
    #[inline]
    pub(super) fn extend(&mut self, bound: usize, shapes: impl ExactSizeIterator<Item = u32>) {
        make_room(&mut self.narrow, shapes.len());
        if bound <= WIDE.into() {
            return self.narrow.extend(shapes.map(|shape| shape as u16));
        }
        for shape in shapes {
            self.push_free();
            self.set(narrow(self.len() - 1), shape);
        }
    }

    pub(super) fn expect_growth(&mut self, factor: f32) {
        expect_growth(&mut self.narrow, factor);
    }

    pub(super) fn bits_of(&self, index: u32) -> u64 {
        u64::from(u16::BITS) + self.wide.bits_of(index)
    }

    pub(super) fn shrink(&mut self) {
        self.narrow.shrink_to_fit();
        self.wide.shrink();
    }

    /// As a column does, counts the entries as spare.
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
        column.extend(1 << 20, [70_000; 6].into_iter());
        assert_eq!(column.get(6), Some(70_000));
        let entries = [0, 65_533, 65_534, 65_535, 65_536, u32::MAX];
        for turn in 0..entries.len() {
            let turned = || entries.iter().cycle().skip(turn).zip(1..7);
            turned().for_each(|(&entry, at)| column.set(at, entry));
            column.shrink();
            assert!(turned().all(|(&entry, at)| column.get(at) == Some(entry)));
        }
        column.free(3);
        assert_eq!([0, 3, 7].map(|at| column.get(at)), [None; 3]);
    }
}
