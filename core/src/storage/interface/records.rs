//! What a store of debug records provides.

use irweigh_subject::{KindLayout, Ledger};

use crate::vocabulary::RecordId;

/// The words of a record. The last links it to the next one.
pub(crate) const RECORD_FIELDS: [&str; 7] =
    ["kind", "value", "variable", "expression", "location", "assignment", "next"];

pub(crate) type RecordWords = [u32; RECORD_FIELDS.len()];

/// A layout's debug records.
pub trait RecordStore: Default {
    fn allocate(&mut self, words: &RecordWords) -> RecordId;
    /// Makes a ring of each run of records that have one owner, and tells the owner its last.
    #[inline]
    fn allocate_rings(
        &mut self,
        records: &[(u32, RecordWords)],
        mut hang: impl FnMut(u32, RecordId),
    ) {
        for ring in records.chunk_by(|one, other| one.0 == other.0) {
            let (owner, words) = &ring[0];
            let first = self.allocate(words);
            let mut last = first;
            for (_, words) in &ring[1..] {
                let id = self.allocate(words);
                self.set_next(last, id.raw());
                last = id;
            }
            self.set_next(last, first.raw());
            hang(*owner, last);
        }
    }
    fn free(&mut self, id: RecordId);
    /// Frees it if that gives memory back, in a store that is about to be dropped.
    #[inline]
    fn abandon(&mut self, id: RecordId) {
        self.free(id);
    }
    fn get(&self, id: RecordId) -> RecordWords;
    fn next(&self, id: RecordId) -> u32;
    fn set_next(&mut self, id: RecordId, next: u32);
    /// How many there are.
    fn count(&self) -> usize;
    /// Says that the load is likely to end with so many times the records that there are now.
    fn expect_growth(&mut self, _factor: f32) {}
    /// Gives back spare capacity after a load.
    fn shrink(&mut self);
    fn account(&self, ledger: &mut Ledger);
    fn layout(&self) -> KindLayout;
}
