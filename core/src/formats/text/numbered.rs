//! A map from the numbers in `%12` and `!12`: a vector, unless a number is out of all proportion to
//! the input.

use std::collections::BTreeMap;

/// The default of `T` stands for an absent entry.
#[derive(Default)]
pub(super) struct Numbered<T> {
    dense: Vec<T>,
    sparse: BTreeMap<u32, T>,
    dense_limit: usize,
}

impl<T: Copy + Default> Numbered<T> {
    /// Numbers below `dense_limit` will index the vector.
    pub(super) fn new(dense_limit: usize) -> Self {
        Self { dense_limit, ..Self::default() }
    }

    /// Empties the map, and keeps its memory.
    pub(super) fn reset(&mut self, dense_limit: usize) {
        self.dense.clear();
        self.sparse.clear();
        self.dense_limit = dense_limit;
    }

    #[inline]
    pub(super) fn get(&self, number: u32) -> T {
        match self.dense.get(number as usize) {
            Some(&entry) => entry,
            None => self.sparse.get(&number).copied().unwrap_or_default(),
        }
    }

    #[inline]
    pub(super) fn entry(&mut self, number: u32) -> &mut T {
        let index = number as usize;
        if index < self.dense.len() { &mut self.dense[index] } else { self.new_entry(number) }
    }

    fn new_entry(&mut self, number: u32) -> &mut T {
        let index = number as usize;
        if index >= self.dense_limit {
            return self.sparse.entry(number).or_default();
        }
        self.dense.resize((index + 64).min(self.dense_limit), T::default());
        &mut self.dense[index]
    }

    /// Every number that may have an entry, in order. It does not borrow the map.
    pub(super) fn numbers(&self) -> impl Iterator<Item = u32> + use<T> {
        (0..self.dense.len() as u32).chain(self.sparse.keys().copied().collect::<Vec<_>>())
    }
}
