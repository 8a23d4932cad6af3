//! Debug records, a column for each field.

use irweigh_subject::{Group, KindLayout, Ledger};

use super::column::Column;
use super::weigh::{row_layout, width};
use crate::storage::interface::{RECORD_FIELDS, RecordStore, RecordWords};
use crate::vocabulary::{RecordId, narrow};

const NEXT: usize = RECORD_FIELDS.len() - 1;

#[derive(Default)]
pub struct PackedRecords {
    columns: [Column; RECORD_FIELDS.len()],
    last: u32,
    /// The first freed record, or 0. Freed records are chained through `next`.
    free: u32,
    count: usize,
}

impl RecordStore for PackedRecords {
    #[inline]
    fn allocate(&mut self, words: &RecordWords) -> RecordId {
        let id = RecordId::from_raw(self.free).unwrap_or_else(|| {
            self.last = narrow(self.last as usize + 1);
            RecordId::from_raw(self.last).expect("ids count from 1")
        });
        self.free = self.next(id);
        self.count += 1;
        for (column, &word) in self.columns.iter_mut().zip(words) {
            column.set(id.raw(), word);
        }
        id
    }

    fn free(&mut self, id: RecordId) {
        self.set_next(id, self.free);
        self.free = id.raw();
        self.count -= 1;
    }

    fn get(&self, id: RecordId) -> RecordWords {
        self.columns.each_ref().map(|column| column.get(id.raw()))
    }

    #[inline]
    fn next(&self, id: RecordId) -> u32 {
        self.columns[NEXT].get(id.raw())
    }

    #[inline]
    fn set_next(&mut self, id: RecordId, next: u32) {
        self.columns[NEXT].set(id.raw(), next);
    }

    fn count(&self) -> usize {
        self.count
    }

    fn shrink(&mut self) {
        self.columns.iter_mut().for_each(Column::shrink);
    }

    fn account(&self, ledger: &mut Ledger) {
        let bits = |id| self.columns.iter().map(|column| column.bits_of(id)).sum::<u64>();
        let freed = std::iter::successors(RecordId::from_raw(self.free), |&id| {
            RecordId::from_raw(self.next(id))
        });
        let held =
            (1..=self.last).map(bits).sum::<u64>() - freed.map(|id| bits(id.raw())).sum::<u64>();
        let held = held / 8;
        let row = ledger.row(Group::DebugRecords, "debug-record");
        row.in_arena = true;
        row.count += self.count as u64;
        row.split.fields += held;
        let row = ledger.row(Group::DebugRecords, "debug-record arena");
        self.columns.iter().for_each(|column| column.account(row));
        row.split.spare -= held;
    }

    fn layout(&self) -> KindLayout {
        row_layout(
            "debug-record",
            RECORD_FIELDS.into_iter().zip(&self.columns).map(width),
            self.last == 0,
        )
    }
}
