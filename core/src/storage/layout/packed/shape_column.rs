//! The column of shapes, which nearly every access reads first.

use std::hint::cold_path;

use irweigh_subject::Row;

use super::column::Column;
use super::growth::{expect_growth, make_room};
use super::shapes::{FIRST_STAND_IN, Shapes};
use crate::vocabulary::narrow;

/// The entry of an id that names no value. No shape has it.
const FREE: u16 = u16::MAX;

/// Plain 16-bit entries, which take one load. In a module with more shapes than that, a later one
/// is in a column beside them, and its entry is a stand-in that has only its kind and opcode.
pub(super) struct ShapeColumn {
    entries: Vec<u16>,
    wide: Column,
}

impl Default for ShapeColumn {
    fn default() -> Self {
        Self { entries: vec![FREE], wide: Column::default() }
    }
}

impl ShapeColumn {
    #[inline]
    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }

    #[inline(always)]
    pub(super) fn entry(&self, index: u32) -> Option<u16> {
        self.entries.get(index as usize).copied()
    }

    #[inline]
    pub(super) fn contains(&self, index: u32) -> bool {
        self.entry(index).is_some_and(|entry| entry != FREE)
    }

    #[inline(always)]
    pub(super) fn get(&self, index: u32) -> Option<u32> {
        let entry = self.entry(index)?;
        if entry >= FIRST_STAND_IN {
            cold_path();
            return (entry != FREE).then(|| self.wide.get(index));
        }
        Some(entry.into())
    }

    #[inline]
    pub(super) fn set(&mut self, index: u32, shape: u32, shapes: &Shapes) {
        self.entries[index as usize] = match u16::try_from(shape) {
            Ok(entry @ ..FIRST_STAND_IN) => entry,
            _ => self.set_wide(index, shape, shapes),
        };
    }

    #[cold]
    fn set_wide(&mut self, index: u32, shape: u32, shapes: &Shapes) -> u16 {
        self.wide.set(index, shape);
        shapes.stand_in(shape)
    }

    #[inline]
    pub(super) fn free(&mut self, index: u32) {
        self.entries[index as usize] = FREE;
    }

    /// Adds an id that names no value yet.
    #[inline]
    pub(super) fn push_free(&mut self) {
        make_room(&mut self.entries, 1);
        self.entries.push(FREE);
    }

    /// Adds ids with these shapes.
    #[inline]
    pub(super) fn extend(&mut self, numbers: impl ExactSizeIterator<Item = u32>, shapes: &Shapes) {
        make_room(&mut self.entries, numbers.len());
        if shapes.len() <= FIRST_STAND_IN.into() {
            return self.entries.extend(numbers.map(|shape| shape as u16));
        }
        for shape in numbers {
            self.push_free();
            self.set(narrow(self.len() - 1), shape, shapes);
        }
    }

    pub(super) fn expect_growth(&mut self, factor: f32) {
        expect_growth(&mut self.entries, factor);
    }

    pub(super) fn bits_of(&self, index: u32) -> u64 {
        u64::from(u16::BITS) + self.wide.bits_of(index)
    }

    pub(super) fn shrink(&mut self) {
        self.entries.shrink_to_fit();
        self.wide.shrink();
    }

    /// As a column does, counts the entries as spare.
    pub(super) fn account(&self, row: &mut Row) {
        row.add_arena(&self.entries);
        row.split.spare += size_of_val(self.entries.as_slice()) as u64;
        self.wide.account(row);
    }
}
