//! What an IR holds, and where its bytes are.

use irweigh_subject::{Group, KindLayout, Ledger};

use super::Ir;
use crate::storage::Storage;

/// How much an IR holds. It is the same in every variant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ValueCounts {
    /// Instructions.
    pub instructions: u64,
    /// Globals, arguments, blocks, instructions, distinct constants, inline assembly, and metadata
    /// used as a value.
    pub values: u64,
    /// Debug records.
    pub debug_records: u64,
}

impl<S: Storage + ?Sized> Ir<S> {
    /// Counts what it holds, by going through every value.
    pub fn counts(&self) -> ValueCounts {
        let mut counts = ValueCounts {
            debug_records: self.store.record_count() as u64,
            ..ValueCounts::default()
        };
        for value in self.values() {
            counts.values += 1;
            counts.instructions += u64::from(self.kind(value).is_instruction());
        }
        counts
    }

    /// Where its bytes are, by walking every store. It takes the `Ir` itself to be in a box.
    pub fn ledger(&self) -> Ledger {
        let mut ledger = Ledger::default();
        self.store.account(&mut ledger);
        self.modules.iter().for_each(|module| module.account(&mut ledger));
        ledger.row(Group::Other, "modules").add_vec(&self.modules);
        for marks in [&self.sized_types, &self.member_types] {
            marks.account(ledger.row(Group::Types, "type marks"));
        }
        self.named_by_metadata.account(ledger.row(Group::Values, "named-by-metadata marks"));
        if let Some(holders) = &self.holders {
            holders.account(ledger.row(Group::Metadata, "holders of values"));
        }
        if let Some(large) = &self.large_aggregates {
            large.account(ledger.row(Group::Tables, "large aggregate table"));
        }
        let row = ledger.row(Group::Other, "context");
        row.count += 1;
        row.add_blocks(size_of_val(self), 1, 0);
        row.split.fields += size_of_val(self) as u64;
        row.add_vec(&self.scopes);
        row.add_vec(&self.scratch);
        ledger
    }

    /// The layout of each kind. In `packed` it depends on the module; an empty `Ir` gives the
    /// widest.
    pub fn kinds(&self) -> Vec<KindLayout> {
        self.store.kinds()
    }
}
