//! Debug records with a block each.

use irweigh_subject::{Group, KindLayout, Ledger};

use super::Slots;
use crate::storage::interface::{RECORD_FIELDS, RecordStore, RecordWords};
use crate::vocabulary::RecordId;

const NEXT: usize = RECORD_FIELDS.len() - 1;

#[derive(Default)]
pub struct HeapRecords(Slots<Box<RecordWords>>);

impl RecordStore for HeapRecords {
    #[inline]
    fn allocate(&mut self, words: &RecordWords) -> RecordId {
        RecordId::from_raw(self.0.insert(Box::new(*words))).expect("ids count from 1")
    }

    fn free(&mut self, id: RecordId) {
        self.0.remove(id.raw());
    }

    fn get(&self, id: RecordId) -> RecordWords {
        **self.0.get(id.raw())
    }

    #[inline]
    fn next(&self, id: RecordId) -> u32 {
        self.0.get(id.raw())[NEXT]
    }

    #[inline]
    fn set_next(&mut self, id: RecordId, next: u32) {
        self.0.get_mut(id.raw())[NEXT] = next;
    }

    fn count(&self) -> usize {
        self.0.len()
    }

    fn shrink(&mut self) {
        self.0.shrink();
    }

    fn account(&self, ledger: &mut Ledger) {
        let row = ledger.row(Group::DebugRecords, "debug-record");
        row.count += self.count() as u64;
        row.add_blocks(size_of::<RecordWords>(), self.count(), 0);
        row.split.fields += (self.count() * size_of::<RecordWords>()) as u64;
        self.0.account(ledger.row(Group::DebugRecords, "debug-record slots"));
    }

    fn layout(&self) -> KindLayout {
        let word = size_of::<u32>();
        let mut layout = KindLayout::new("debug-record", size_of::<RecordWords>(), word);
        for (at, name) in RECORD_FIELDS.into_iter().enumerate() {
            layout.add_field(name, at * word, word);
        }
        layout
    }
}
