//! How metadata follows a value that is replaced or erased.
//!
//! Metadata names a value through one uniqued cell. Mostly the cell just takes the new value, and
//! everything that holds it follows for free. Only when the new value has a cell already must the
//! two become one: the old cell forwards to the other, and the nodes that hold it are uniqued
//! again. LLVM keeps a use map on every cell for this. Here the holders are found by one pass over
//! the metadata, the first time that they are needed, and kept up to date from then on.

use irweigh_subject::Row;

use crate::ir::{Ir, Metadata};
use crate::storage::Storage;
use crate::storage::tags::md;
use crate::support::hash::{Map, Set};
use crate::vocabulary::schema::metadata::NodeKind;
use crate::vocabulary::{Kind, MetadataId, MetadataIndex, Shape, TypeId, ValueId, narrow};

/// The arguments from which on a `DIArgList` is never uniqued again, since changing each in turn
/// would cost the square of their number. It reads as it should through the forwards, and two equal
/// lists cannot be told from one: a list is always printed in place.
const LONG_ARGUMENT_LIST: usize = 32;

#[derive(Default)]
pub(in crate::ir) struct Holders {
    /// For each cell, the nodes that hold it.
    of_cell: Map<MetadataId, Set<MetadataId>>,
    /// Nodes that hold a cell that forwards, and have yet to be uniqued again.
    outdated: Set<MetadataId>,
}

impl Holders {
    pub(in crate::ir) fn account(&self, row: &mut Row) {
        row.count += self.of_cell.len() as u64;
        let sets = self.of_cell.values().chain([&self.outdated]).map(Set::allocation_size);
        for bytes in sets.chain([self.of_cell.allocation_size(), size_of::<Self>()]) {
            row.add_blocks(bytes, 1, 0);
            row.split.fields += bytes as u64;
        }
    }
}

impl<S: Storage + ?Sized> Ir<S> {
    /// Runs edits that replace many values. A node that lists them is uniqued again once, at the
    /// end, and not once for each. Meanwhile it reads as it should, through the forwards.
    pub(crate) fn updating_metadata_once<T>(&mut self, edits: impl FnOnce(&mut Self) -> T) -> T {
        self.defers_holders = true;
        let outcome = edits(self);
        self.defers_holders = false;
        self.update_outdated_holders();
        outcome
    }

    fn update_outdated_holders(&mut self) {
        let Some(holders) = &mut self.holders else { return };
        for holder in in_order(std::mem::take(&mut holders.outdated)) {
            self.update_holder(holder, None);
        }
    }

    #[inline]
    pub(super) fn follow_replacement(&mut self, old: ValueId, new: ValueId) {
        if self.named_by_metadata.contains(old.index()) {
            self.move_cell(old, new, false);
        }
    }

    /// As in LLVM, a debug record then names `poison`, and a node has `null` in the value's place.
    #[inline]
    pub(super) fn follow_erasure(&mut self, value: ValueId) {
        if self.named_by_metadata.contains(value.index()) {
            let poison = self.poison(self.type_of(value)).or_else(|_| self.poison(TypeId::PTR));
            self.move_cell(value, poison.expect("a pointer can be poison"), true);
        }
    }

    #[inline(never)]
    fn move_cell(&mut self, old: ValueId, new: ValueId, erased: bool) {
        if erased && self.kind(old).is_constant() {
            // An outdated node may hold the cell through a forward, and is to lose it too.
            self.update_outdated_holders();
        }
        self.named_by_metadata.remove(old.index());
        let Some(index) = self.store.find_metadata(md::VALUE, &[old.raw()]) else { return };
        let cell = MetadataId::from_index(index);
        let plain = self.kind(new).is_plain();
        if !plain {
            self.named_by_metadata.insert(new.index());
        }
        let other = self.store.find_metadata(md::VALUE, &[new.raw()]);
        if other.is_none() && !erased {
            self.store.withdraw_metadata(index);
            self.store.intern_metadata(md::VALUE, &[new.raw()], Some(index));
            return;
        }
        let holders = in_order(self.holders().of_cell.remove(&cell).unwrap_or_default());
        let target = MetadataId::from_index(
            other.unwrap_or_else(|| self.store.intern_metadata(md::VALUE, &[new.raw()], None)),
        );
        self.store.withdraw_metadata(index);
        self.merge(cell, target);
        for holder in holders {
            let is_list =
                matches!(self.metadata(holder), Metadata::Node { kind: NodeKind::DIArgList, .. });
            if self.defers_holders && !erased && !is_list {
                self.holders().outdated.insert(holder);
            } else {
                self.update_holder(holder, Some(cell).filter(|_| erased && !is_list));
            }
        }
    }

    /// Makes metadata that is in no table mean `target`, also where it is used as a value.
    fn merge(&mut self, id: MetadataId, target: MetadataId) {
        self.forward(id.index().expect("a string is never merged"), Some(target));
        let shape =
            Shape { payload: id.raw().into(), ..Shape::of(Kind::MetadataValue, TypeId::METADATA) };
        if let Some(old) = self.store.find_value(&shape, &[]) {
            let new = self.metadata_value(target);
            self.replace(old, new);
            self.destroy_with_users(old);
        }
    }

    /// Stores a node again, with its forwards followed and with `null` in place of a `lost` cell.
    fn update_holder(&mut self, holder: MetadataId, lost: Option<MetadataId>) {
        let index = holder.index().expect("a holder is a node");
        let mut words = Vec::new();
        let tag = self.store.metadata_words(index, &mut words);
        let Some(kind) = md::kind(tag) else { return };
        for (at, word) in words.iter_mut().enumerate() {
            if MetadataId::from_raw(*word) == lost && kind.is_reference(at) {
                *word = 0;
            }
        }
        let was_distinct = tag & md::DISTINCT != 0;
        if !was_distinct {
            self.store.withdraw_metadata(index);
        }
        // LLVM's rules: a node that loses a value or meets its equal becomes distinct, so that the
        // change spreads no further. A list of arguments cannot be distinct, and merges.
        let list = kind == NodeKind::DIArgList;
        let stored = self.store_node(Some(index), kind, was_distinct || lost.is_some(), &words);
        if stored != holder && list {
            self.merge(holder, stored);
        } else if stored != holder {
            self.store_node(Some(index), kind, true, &words);
        }
    }

    fn holders(&mut self) -> &mut Holders {
        if self.holders.is_none() {
            self.holders = Some(Box::default());
            self.note_holders_from(1);
        }
        self.holders.get_or_insert_default()
    }

    /// Enters the nodes from this index on, if the holders are being kept.
    pub(in crate::ir) fn note_holders_from(&mut self, first: usize) {
        if self.holders.is_none() {
            return;
        }
        let mut words = Vec::new();
        let indices = narrow(first)..narrow(self.metadata_bound());
        for index in indices.filter_map(MetadataIndex::from_raw) {
            // There are as many locations as instructions, and none holds a value.
            let kind = md::kind(self.store.metadata_tag(index));
            if let Some(kind) = kind.filter(|&kind| kind != NodeKind::DILocation) {
                words.clear();
                self.store.metadata_words(index, &mut words);
                self.note_holder(MetadataId::from_index(index), kind, &words);
            }
        }
    }

    /// Enters a node as a holder of the cells among its words whose values can change.
    pub(crate) fn note_holder(&mut self, node: MetadataId, kind: NodeKind, words: &[u32]) {
        let Some(holders) = &mut self.holders else { return };
        if kind == NodeKind::DIArgList && words.len() >= LONG_ARGUMENT_LIST {
            return;
        }
        let references =
            words.iter().enumerate().filter(|&(at, &word)| word != 0 && kind.is_reference(at));
        for cell in references.filter_map(|(_, &word)| MetadataId::from_raw(word)) {
            if let Some(index) = cell.index()
                && self.store.metadata_tag(index) == md::VALUE
                && self.named_by_metadata.contains(self.store.metadata_word(index) as usize)
            {
                holders.of_cell.entry(cell).or_default().insert(node);
            }
        }
    }
}

/// Of two holders that become equal the later one yields, in every layout alike.
fn in_order(holders: Set<MetadataId>) -> Vec<MetadataId> {
    let mut holders = Vec::from_iter(holders);
    holders.sort_unstable();
    holders
}
