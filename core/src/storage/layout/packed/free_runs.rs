//! The freed runs of operand slots: for each length, the first of a chain.

use irweigh_subject::Row;

/// Nearly all runs are shorter than this.
const SHORT: usize = 8;

#[derive(Default)]
pub(super) struct FreeRuns {
    short: [u32; SHORT],
    /// In the order of their lengths.
    long: Vec<(u32, u32)>,
}

impl FreeRuns {
    /// The first slot of the first run, or 0.
    #[inline]
    pub(super) fn first(&self, len: u32) -> u32 {
        match self.short.get(len as usize) {
            Some(&first) => first,
            None => self.long_position(len).map_or(0, |at| self.long[at].1),
        }
    }

    /// Returns the run that was the first.
    #[inline]
    pub(super) fn replace_first(&mut self, len: u32, first: u32) -> u32 {
        match self.short.get_mut(len as usize) {
            Some(held) => std::mem::replace(held, first),
            None => self.replace_first_long(len, first),
        }
    }

    #[inline(never)]
    fn long_position(&self, len: u32) -> Result<usize, usize> {
        self.long.binary_search_by_key(&len, |run| run.0)
    }

    #[inline(never)]
    fn replace_first_long(&mut self, len: u32, first: u32) -> u32 {
        let at = self.long_position(len).unwrap_or_else(|at| {
            self.long.insert(at, (len, 0));
            at
        });
        std::mem::replace(&mut self.long[at].1, first)
    }

    pub(super) fn account(&self, row: &mut Row) {
        row.add_vec(&self.long);
    }
}
