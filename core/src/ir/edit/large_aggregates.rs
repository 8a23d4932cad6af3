//! Uniques large aggregates while they are edited.
//!
//! A table finds a constant by all of its operands, so changing one costs them all, and changing
//! each function of a table of function pointers would cost the square of its length. From the
//! first such edit on, every large aggregate is here instead, under a hash that is a sum over its
//! operands. Changing one operand changes one term.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use irweigh_subject::Row;

use crate::ir::Ir;
use crate::storage::{Storage, account_table};
use crate::support::hash::State;
use crate::vocabulary::{Kind, Shape, TypeId, Use, ValueId};

/// The operands from which on an aggregate is large.
pub(in crate::ir) const LARGE: usize = 256;

#[derive(Clone, Copy)]
struct Entry {
    id: ValueId,
    sum: u64,
    /// How many of its operands are not plain. With none, it may have a simpler form.
    not_plain: u32,
}

/// Each entry is in both tables.
#[derive(Default)]
pub(in crate::ir) struct LargeAggregates {
    by_id: HashTable<Entry>,
    by_sum: HashTable<Entry>,
}

fn hash_id(id: ValueId) -> u64 {
    State::default().hash_one(id)
}

fn term(index: u32, operand: ValueId) -> u64 {
    xxhash_rust::xxh3::xxh3_64(bytemuck::bytes_of(&[index, operand.raw()]))
}

fn sum(ty: TypeId, operands: &[ValueId]) -> u64 {
    let terms = operands.iter().zip(0..).map(|(&operand, index)| term(index, operand));
    terms.fold(State::default().hash_one(ty), u64::wrapping_add)
}

impl LargeAggregates {
    fn insert(&mut self, entry: Entry) {
        self.by_id.insert_unique(hash_id(entry.id), entry, |entry| hash_id(entry.id));
        self.by_sum.insert_unique(entry.sum, entry, |entry| entry.sum);
    }

    fn remove(&mut self, id: ValueId) -> Option<Entry> {
        let (entry, _) = self.by_id.find_entry(hash_id(id), |entry| entry.id == id).ok()?.remove();
        self.by_sum.find_entry(entry.sum, |other| other.id == id).ok()?.remove();
        Some(entry)
    }

    pub(in crate::ir) fn account(&self, row: &mut Row) {
        row.count += self.by_id.len() as u64;
        row.add_blocks(size_of::<Self>(), 1, 0);
        row.split.fields += size_of::<Self>() as u64;
        account_table(&self.by_id, row);
        account_table(&self.by_sum, row);
    }
}

impl<S: Storage + ?Sized> Ir<S> {
    /// Sets one operand of a large aggregate. If it then equals another constant, that one is
    /// returned; this one is then in no table, and the caller replaces and destroys it.
    #[cold]
    pub(super) fn change_large_aggregate(&mut self, operand: Use, new: ValueId) -> Option<ValueId> {
        let Use { user: id, index } = operand;
        let old = self.store.operand(operand);
        let mut entry = self.large_aggregates().remove(id).expect("every large one is entered");
        self.store.set_operand(operand, new);
        entry.sum = entry.sum.wrapping_sub(term(index, old)).wrapping_add(term(index, new));
        // The old operand had a use list, and so was not plain.
        entry.not_plain -= u32::from(self.kind(new).is_plain());

        let ty = self.type_of(id);
        if entry.not_plain == 0 {
            let operands: Vec<ValueId> = self.operands(id).collect();
            if let Some(simpler) = self.fold_aggregate(ty, &operands) {
                return Some(simpler);
            }
        }
        let equal = self.find_large_aggregate(entry.sum, ty, self.operands(id));
        if equal.is_none() {
            self.large_aggregates().insert(entry);
        }
        equal
    }

    /// Stands in for the table once large aggregates have left it.
    #[cold]
    pub(in crate::ir) fn intern_large_aggregate(
        &mut self,
        ty: TypeId,
        operands: &[ValueId],
    ) -> ValueId {
        let known = self.find_large_aggregate(sum(ty, operands), ty, operands.iter().copied());
        known.unwrap_or_else(|| {
            let id = self.store.create(&Shape::of(Kind::Aggregate, ty), operands);
            let entry = self.entry(id, operands);
            self.large_aggregates().insert(entry);
            id
        })
    }

    /// Whether it was here, and not in the table.
    pub(super) fn withdraw_large_aggregate(&mut self, id: ValueId) -> bool {
        self.large_aggregates.as_mut().is_some_and(|large| large.remove(id).is_some())
    }

    fn find_large_aggregate(
        &self,
        sum: u64,
        ty: TypeId,
        operands: impl Iterator<Item = ValueId> + Clone,
    ) -> Option<ValueId> {
        let is_equal = |entry: &Entry| {
            entry.sum == sum
                && self.type_of(entry.id) == ty
                && self.operands(entry.id).eq(operands.clone())
        };
        Some(self.large_aggregates.as_ref()?.by_sum.find(sum, is_equal)?.id)
    }

    fn entry(&self, id: ValueId, operands: &[ValueId]) -> Entry {
        let not_plain = operands.iter().filter(|&&operand| !self.kind(operand).is_plain()).count();
        Entry { id, sum: sum(self.type_of(id), operands), not_plain: not_plain as u32 }
    }

    /// The first call moves them out of the table, in one pass over all values.
    fn large_aggregates(&mut self) -> &mut LargeAggregates {
        if self.large_aggregates.is_none() {
            let mut large = LargeAggregates::default();
            let is_large = |&id: &ValueId| {
                self.kind(id) == Kind::Aggregate && self.operand_count(id) as usize >= LARGE
            };
            for id in self.values().filter(is_large).collect::<Vec<_>>() {
                let operands: Vec<ValueId> = self.operands(id).collect();
                self.store.withdraw_value(id, &self.shape(id), &operands);
                large.insert(self.entry(id, &operands));
            }
            self.large_aggregates = Some(Box::new(large));
        }
        self.large_aggregates.get_or_insert_default()
    }
}
