//! Which folded body an id lies in.

use irweigh_subject::Row;

use super::growth::make_room;
use crate::vocabulary::narrow;

/// A body has at least two ids, so a search among those of one stretch takes at most seven steps.
const STRETCH: usize = 256;

#[derive(Clone, Copy)]
pub(super) struct FoldedBody {
    pub(super) function: u32,
    pub(super) first_block: u32,
    pub(super) last_block: u32,
}

#[derive(Default)]
pub(super) struct Bodies {
    /// In the order of their ids.
    all: Vec<FoldedBody>,
    /// For each stretch of ids from the first body's on, how many bodies begin before it.
    before: Vec<u32>,
}

impl Bodies {
    fn stretch(&self, id: u32) -> usize {
        (id - self.all[0].first_block) as usize / STRETCH
    }

    pub(super) fn push(&mut self, body: FoldedBody) {
        let earlier = narrow(self.all.len());
        make_room(&mut self.all, 1);
        self.all.push(body);
        self.before.resize(self.stretch(body.first_block) + 1, earlier);
    }

    /// The id must be a folded block's or instruction's.
    pub(super) fn around(&self, id: u32) -> FoldedBody {
        let stretch = self.stretch(id);
        let count =
            |stretch: usize| self.before.get(stretch).map_or(self.all.len(), |&n| n as usize);
        let first = count(stretch);
        let begun =
            self.all[first..count(stretch + 1)].partition_point(|body| body.first_block <= id);
        self.all[first + begun - 1]
    }

    /// Those that have been unfolded since are among them.
    pub(super) fn all(&self) -> &[FoldedBody] {
        &self.all
    }

    pub(super) fn shrink(&mut self) {
        self.all.shrink_to_fit();
        self.before.shrink_to_fit();
    }

    pub(super) fn account(&self, row: &mut Row) {
        row.add_vec(&self.all);
        row.add_vec(&self.before);
    }
}
