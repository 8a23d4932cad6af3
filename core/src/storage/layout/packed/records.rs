//! Debug records, a column for each field.

use irweigh_subject::{Group, KindLayout, Ledger};

use super::column::Column;
use super::weigh::Tally;
use crate::storage::interface::{RECORD_FIELDS, RecordStore, RecordWords};
use crate::support::BitSet;
use crate::vocabulary::{RecordId, narrow};

const NEXT: usize = RECORD_FIELDS.len() - 1;
const BATCH: usize = 64;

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
        let id = match RecordId::from_raw(self.free) {
            Some(id) => {
                self.free = self.next(id);
                id
            }
            None => {
                self.last = narrow(self.last as usize + 1);
                RecordId::from_raw(self.last).expect("ids count from 1")
            }
        };
        self.count += 1;
        for (column, &word) in self.columns.iter_mut().zip(words) {
            column.set(id.raw(), word);
        }
        id
    }

    /// A column at a time.
    fn allocate_rings(
        &mut self,
        records: &[(u32, RecordWords)],
        mut hang: impl FnMut(u32, RecordId),
    ) {
        let first = self.last + 1;
        self.last = narrow(self.last as usize + records.len());
        self.count += records.len();
        let mut entries = [0; BATCH];
        for (batch, start) in records.chunks(BATCH).zip((first..).step_by(BATCH)) {
            for (field, column) in self.columns[..NEXT].iter_mut().enumerate() {
                entries.iter_mut().zip(batch).for_each(|(entry, (_, words))| *entry = words[field]);
                column.set_run(start, &entries[..batch.len()]);
            }
        }
        let mut id = first;
        for ring in records.chunk_by(|one, other| one.0 == other.0) {
            let last = id + ring.len() as u32 - 1;
            (id..last).for_each(|id| self.columns[NEXT].set(id, id + 1));
            self.columns[NEXT].set(last, id);
            hang(ring[0].0, RecordId::from_raw(last).expect("ids count from 1"));
            id = last + 1;
        }
    }

    fn free(&mut self, id: RecordId) {
        self.set_next(id, self.free);
        self.free = id.raw();
        self.count -= 1;
    }

    fn abandon(&mut self, _: RecordId) {}

    #[inline]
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

    fn expect_growth(&mut self, factor: f32) {
        if self.count > 0 {
            self.columns.iter_mut().for_each(|column| column.expect_growth(factor));
        }
    }

    fn shrink(&mut self) {
        self.columns.iter_mut().for_each(Column::shrink);
    }

    fn account(&self, ledger: &mut Ledger) {
        let held = self.tally().bytes();
        let row = ledger.row(Group::DebugRecords, "debug-record");
        row.in_arena = true;
        row.count += self.count as u64;
        row.split.fields += held;
        let row = ledger.row(Group::DebugRecords, "debug-record arena");
        self.columns.iter().for_each(|column| column.account(row));
        row.split.spare -= held;
    }

    fn layout(&self) -> KindLayout {
        self.tally().layout("debug-record", RECORD_FIELDS.into_iter())
    }
}

impl PackedRecords {
    fn tally(&self) -> Tally<{ RECORD_FIELDS.len() }> {
        let mut freed = BitSet::default();
        let next = |&id: &RecordId| RecordId::from_raw(self.next(id));
        for id in std::iter::successors(RecordId::from_raw(self.free), next) {
            freed.insert(id.raw() as usize);
        }
        let mut tally = Tally::EMPTY;
        for id in (1..=self.last).filter(|&id| !freed.contains(id as usize)) {
            tally.add(self.columns.each_ref().map(|column| column.bits_of(id)));
        }
        tally
    }
}
