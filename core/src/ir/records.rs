//! Debug records: what a debugger should know just before an instruction.
//!
//! The records of one instruction form a ring, which the instruction holds by its last record, so
//! that two rings join in constant time when an instruction between them is removed.

use super::Ir;
use crate::storage::{RecordWords, Storage};
use crate::support::Invalid;
use crate::vocabulary::{Link, ListId, MetadataId, RecordId, ValueId, keywords};

keywords! {
    /// What a record says, written after `#`.
    RecordKind {
        #[default] Value = "dbg_value",
        Declare = "dbg_declare",
        Assign = "dbg_assign",
        Label = "dbg_label",
        DeclareValue = "dbg_declare_value",
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct DebugRecord {
    pub(crate) kind: RecordKind,
    /// A value as metadata, a `DIArgList` or an empty tuple. A label has none.
    pub(crate) value: Option<MetadataId>,
    /// The variable, or the label.
    pub(crate) variable: Option<MetadataId>,
    pub(crate) expression: Option<MetadataId>,
    pub(crate) location: Option<MetadataId>,
    pub(crate) assignment: Option<Assignment>,
}

/// What `#dbg_assign` has beyond `#dbg_value`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Assignment {
    pub(crate) id: MetadataId,
    pub(crate) address: MetadataId,
    pub(crate) address_expression: MetadataId,
}

/// Where a ring of records hangs: before an instruction, or at the end of a block.
pub(crate) type Hook = (ValueId, Link);

impl<S: Storage + ?Sized> Ir<S> {
    /// Adds a record after the others that stand before what must be an instruction.
    #[inline]
    pub(crate) fn push_record(
        &mut self,
        instruction: ValueId,
        record: &DebugRecord,
    ) -> Result<(), Invalid> {
        let words = self.record_words(record)?;
        self.store.push_record(instruction, &words);
        Ok(())
    }

    /// A record as it is stored, but for its link to the next.
    #[inline]
    pub(super) fn record_words(&mut self, record: &DebugRecord) -> Result<RecordWords, Invalid> {
        self.make_room(4)?;
        let assignment = record.assignment.map_or(ListId::EMPTY, |assignment| {
            self.intern_list(
                &[assignment.id, assignment.address, assignment.address_expression]
                    .map(MetadataId::raw),
            )
        });
        let [value, variable, expression, location] =
            [record.value, record.variable, record.expression, record.location]
                .map(MetadataId::raw_or_zero);
        Ok([record.kind as u32, value, variable, expression, location, assignment.0, 0])
    }

    /// The records before an instruction, in order.
    pub(crate) fn records(&self, instruction: ValueId) -> impl Iterator<Item = DebugRecord> + '_ {
        let last = self
            .kind(instruction)
            .is_instruction()
            .then(|| self.last_record((instruction, Link::Records)))
            .flatten();
        let next = move |&id: &RecordId| (Some(id) != last).then(|| self.store.next_record(id));
        std::iter::successors(last.map(|last| self.store.next_record(last)), next)
            .map(|id| self.debug_record(id))
    }

    fn debug_record(&self, id: RecordId) -> DebugRecord {
        let [kind, value, variable, expression, location, assignment, _] = self.store.record(id);
        let [value, variable, expression, location] =
            [value, variable, expression, location].map(|raw| self.resolve(raw));
        let assignment =
            self.list(ListId(assignment)).first_chunk().and_then(|&[id, address, expression]| {
                Some(Assignment {
                    id: self.resolve(id)?,
                    address: self.resolve(address)?,
                    address_expression: self.resolve(expression)?,
                })
            });
        let kind = RecordKind::from_number(kind.into()).unwrap_or_default();
        DebugRecord { kind, value, variable, expression, location, assignment }
    }

    #[inline]
    fn last_record(&self, (owner, link): Hook) -> Option<RecordId> {
        self.store.last_record(owner, link)
    }

    #[inline]
    fn set_last_record(&mut self, (owner, link): Hook, last: Option<RecordId>) {
        self.store.set_last_record(owner, link, last);
    }

    /// Moves all records from one hook to before those of another.
    #[inline]
    pub(crate) fn move_records(&mut self, from: Hook, to: Hook) {
        let Some(moved) = self.last_record(from) else { return };
        self.set_last_record(from, None);
        match self.last_record(to) {
            Some(last) => {
                let first_moved = self.store.next_record(moved);
                let first = self.store.next_record(last);
                self.store.set_next_record(moved, first);
                self.store.set_next_record(last, first_moved);
            }
            None => self.set_last_record(to, Some(moved)),
        }
    }

    #[inline]
    pub(crate) fn drop_records(&mut self, hook: Hook) {
        let Some(last) = self.last_record(hook) else { return };
        self.set_last_record(hook, None);
        let mut id = self.store.next_record(last);
        while id != last {
            let next = self.store.next_record(id);
            self.store.destroy_record(id);
            id = next;
        }
        self.store.destroy_record(last);
    }
}
