//! A layout joined with a table.

mod compaction;
mod constants;
mod interner;

use std::any::Any;
use std::ops::Range;

use irweigh_subject::{Group, KindLayout, Ledger};

use self::constants::{IndexedValues, ValueKey, value};
use self::interner::Interner;
use crate::storage::interface::tags::{self, md};
use crate::storage::interface::{
    Body, Codec, Layout, LinkWord, NodeId, NodeStore, Operands, Part, Parts, Pool, RecordStore,
    RecordWords, Storage, Stores, UseCursor, ValueStore,
};
use crate::storage::table::{Table, Uniquer};
use crate::vocabulary::schema::metadata::NodeKind;
use crate::vocabulary::{
    Container, Kind, Link, MetadataIndex, Opcode, OperandChange, RecordId, Shape, StrId,
    Successors, TypeId, Use, ValueId,
};

type Interned<E, L, T> = Interner<E, <L as Parts>::Nodes<E, <T as Uniquer>::Link>, T>;

/// The storage of the layout `L` with the table `T`.
pub struct Variant<L: Layout, T: Table> {
    values: IndexedValues<L::Values<T::Link>>,
    constants: T,
    pools: [Interned<u32, L, T>; tags::POOLS.len()],
    strings: Interned<u8, L, T>,
    metadata: Interned<u8, L, T>,
    records: L::Records,
    /// Where a metadata node is encoded.
    scratch: Vec<u8>,
}

impl<L: Layout, T: Table> Default for Variant<L, T> {
    fn default() -> Self {
        Self {
            values: IndexedValues::default(),
            constants: T::default(),
            pools: Default::default(),
            strings: Interner::default(),
            metadata: Interner::default(),
            records: L::Records::default(),
            scratch: Vec::new(),
        }
    }
}

impl<L: Layout, T: Table> Variant<L, T> {
    #[inline(always)]
    fn encode<'a>(tag: u8, words: &'a [u32], scratch: &'a mut Vec<u8>) -> (u8, &'a [u8]) {
        L::Metadata::encode(tag, words, md::fixed_words(tag).is_some(), scratch)
    }

    /// Makes the table of constants anew.
    fn enter_constants(&mut self) {
        self.constants = T::default();
        let values = &self.values.0;
        let constants: Vec<_> = values.ids().filter(|&id| values.kind(id).is_uniqued()).collect();
        let mut operands = Vec::new();
        for id in constants {
            operands.clear();
            operands.extend(self.values.0.operands(id));
            self.reinstate_value(id, &self.shape(id), &operands);
        }
    }

    /// Gives the metadata that names a value that value's new id.
    fn renumber_cells(&mut self, new_ids: &[u32]) {
        let all = (1..self.metadata.nodes().bound()).map(metadata_index);
        let cells = all.filter(|&index| self.metadata_tag(index) == md::VALUE);
        let with_new_id = |cell| (cell, new_ids[self.metadata_word(cell) as usize]);
        let cells: Vec<_> = cells.map(with_new_id).collect();
        // A new id may be the old one of another value, so all must leave the table first.
        cells.iter().for_each(|&(cell, _)| self.withdraw_metadata(cell));
        for (cell, id) in cells {
            self.intern_metadata(md::VALUE, &[id], Some(cell));
        }
    }
}

#[inline]
fn metadata_index(id: u32) -> MetadataIndex {
    MetadataIndex::from_raw(id).expect("the ids of nodes count from 1")
}

impl<L: Layout, T: Table> Storage for Variant<L, T> {}

/// Hands methods straight to the store of values.
macro_rules! to_values {
    ($(fn $name:ident(&self, $($argument:ident: $ty:ty),*) -> $result:ty;)*) => {$(
        #[inline(always)]
        fn $name(&self, $($argument: $ty),*) -> $result {
            self.values.0.$name($($argument),*)
        }
    )*};
}

impl<L: Layout, T: Table> Stores for Variant<L, T> {
    to_values! {
        fn contains(&self, id: ValueId) -> bool;
        fn kind(&self, id: ValueId) -> Kind;
        fn opcode(&self, id: ValueId) -> Opcode;
        fn ty(&self, id: ValueId) -> TypeId;
        fn shape(&self, id: ValueId) -> Shape;
        fn payload(&self, id: ValueId) -> u64;
        fn successors(&self, id: ValueId) -> Successors;
        fn container(&self, id: ValueId) -> Container;
        fn adjacent_instructions(&self, block: ValueId) -> Range<u32>;
        fn operand_count(&self, id: ValueId) -> u32;
        fn operand(&self, operand: Use) -> ValueId;
        fn operands(&self, id: ValueId) -> Operands<'_>;
        fn first_use(&self, id: ValueId) -> Option<UseCursor>;
        fn next_use(&self, cursor: UseCursor) -> Option<UseCursor>;
    }

    fn create(&mut self, shape: &Shape, operands: &[ValueId]) -> ValueId {
        self.values.create(shape, operands)
    }

    fn duplicate(&mut self, original: ValueId) -> ValueId {
        self.values.0.duplicate(original)
    }

    fn add_body(&mut self, function: ValueId, body: &Body, ids: &mut Vec<ValueId>) {
        self.values.0.add_body(function, body, ids);
        let values = &mut self.values.0;
        self.records.allocate_rings(&body.records, |position, last| {
            values.set_link(ids[position as usize], Link::Records, last.raw());
        });
    }

    fn destroy(&mut self, id: ValueId) {
        self.values.0.detach_all(id);
        self.values.0.free(id);
    }

    fn value_bound(&self) -> usize {
        self.values.0.bound()
    }

    fn set_shape(&mut self, id: ValueId, shape: &Shape) {
        self.values.0.set_shape(id, shape);
    }

    #[inline(always)]
    fn link(&self, id: ValueId, link: Link) -> LinkWord {
        LinkWord(self.values.0.link(id, link))
    }

    #[inline(always)]
    fn set_link(&mut self, id: ValueId, link: Link, word: LinkWord) {
        self.values.0.set_link(id, link, word.0);
    }

    #[inline]
    fn set_operand(&mut self, operand: Use, value: ValueId) {
        self.values.0.set_operand(operand, value);
    }

    #[inline]
    fn move_uses(&mut self, old: ValueId, new: ValueId) -> Option<(Use, OperandChange)> {
        self.values.0.move_uses(old, new)
    }

    fn set_operands(&mut self, id: ValueId, operands: &[ValueId]) {
        self.values.0.detach_all(id);
        self.values.0.reallocate(id, operands);
        self.values.0.attach_all(id, operands);
    }

    #[inline]
    fn intern_value(&mut self, shape: &Shape, operands: &[ValueId]) -> ValueId {
        let make = move |values: &mut IndexedValues<_>| values.create(shape, operands).raw();
        value(self.constants.intern(ValueKey::new(shape, operands), &mut self.values, make))
    }

    #[inline]
    fn intern_scalar(&mut self, kind: Kind, ty: TypeId, payload: u64) -> ValueId {
        let make = move |values: &mut IndexedValues<_>| {
            values.create(&Shape { payload, ..Shape::of(kind, ty) }, &[]).raw()
        };
        value(self.constants.intern(ValueKey::Scalar(kind, ty, payload), &mut self.values, make))
    }

    fn find_value(&mut self, shape: &Shape, operands: &[ValueId]) -> Option<ValueId> {
        self.constants.find(ValueKey::new(shape, operands), &self.values).map(value)
    }

    fn withdraw_value(&mut self, id: ValueId, shape: &Shape, operands: &[ValueId]) {
        self.constants.remove(&ValueKey::new(shape, operands), id.raw(), &mut self.values);
    }

    fn reinstate_value(&mut self, id: ValueId, shape: &Shape, operands: &[ValueId]) -> ValueId {
        value(self.constants.intern(ValueKey::new(shape, operands), &mut self.values, |_| id.raw()))
    }

    #[inline]
    fn intern_string(&mut self, bytes: &[u8]) -> StrId {
        StrId(self.strings.intern(0, bytes, None))
    }

    #[inline]
    fn string(&self, id: StrId) -> &[u8] {
        self.strings.nodes().get(id.0).1
    }

    #[inline]
    fn intern_node(&mut self, pool: Pool, tag: u8, words: &[u32]) -> NodeId {
        NodeId(self.pools[pool as usize].intern(tag, words, None))
    }

    fn create_node(&mut self, pool: Pool, tag: u8, words: &[u32]) -> NodeId {
        NodeId(self.pools[pool as usize].nodes_mut().push(tag, words))
    }

    fn set_node(&mut self, pool: Pool, id: NodeId, tag: u8, words: &[u32]) {
        self.pools[pool as usize].nodes_mut().set(id.0, tag, words);
    }

    #[inline]
    fn node(&self, pool: Pool, id: NodeId) -> (u8, &[u32]) {
        self.pools[pool as usize].nodes().get(id.0)
    }

    fn node_bound(&self, pool: Pool) -> usize {
        self.pools[pool as usize].nodes().bound() as usize
    }

    fn reserve_metadata(&mut self) -> MetadataIndex {
        metadata_index(self.metadata.nodes_mut().reserve())
    }

    #[inline]
    fn intern_metadata(
        &mut self,
        tag: u8,
        words: &[u32],
        reserved: Option<MetadataIndex>,
    ) -> MetadataIndex {
        let newest = move || md::newest_named(tag, words);
        let (tag, bytes) = Self::encode(tag, words, &mut self.scratch);
        let reserved = reserved.map(MetadataIndex::raw);
        metadata_index(self.metadata.intern_naming(tag, bytes, reserved, newest))
    }

    fn create_metadata(&mut self, tag: u8, words: &[u32]) -> MetadataIndex {
        let (tag, bytes) = Self::encode(tag, words, &mut self.scratch);
        metadata_index(self.metadata.nodes_mut().push(tag, bytes))
    }

    fn find_metadata(&mut self, tag: u8, words: &[u32]) -> Option<MetadataIndex> {
        let (tag, bytes) = Self::encode(tag, words, &mut self.scratch);
        self.metadata.find(tag, bytes).map(metadata_index)
    }

    fn set_metadata(&mut self, index: MetadataIndex, tag: u8, words: &[u32]) {
        let (tag, bytes) = Self::encode(tag, words, &mut self.scratch);
        self.metadata.nodes_mut().set(index.raw(), tag, bytes);
    }

    fn withdraw_metadata(&mut self, index: MetadataIndex) {
        self.metadata.withdraw(index.raw(), &mut self.scratch);
    }

    #[inline]
    fn metadata_tag(&self, index: MetadataIndex) -> u8 {
        self.metadata.nodes().get(index.raw()).0 & !md::CODEC
    }

    fn metadata_words(&self, index: MetadataIndex, words: &mut Vec<u32>) -> u8 {
        let (tag, bytes) = self.metadata.nodes().get(index.raw());
        if tag != md::PENDING {
            L::Metadata::decode(tag, bytes, md::fixed_words(tag), words);
        }
        tag & !md::CODEC
    }

    fn metadata_word(&self, index: MetadataIndex) -> u32 {
        L::Metadata::decode_word(self.metadata.nodes().get(index.raw()).1)
    }

    fn metadata_bound(&self) -> usize {
        self.metadata.nodes().bound() as usize
    }

    #[inline]
    fn create_record(&mut self, words: &RecordWords) -> RecordId {
        self.records.allocate(words)
    }

    fn destroy_record(&mut self, id: RecordId) {
        self.records.free(id);
    }

    fn record(&self, id: RecordId) -> RecordWords {
        self.records.get(id)
    }

    #[inline]
    fn next_record(&self, id: RecordId) -> RecordId {
        RecordId::from_raw(self.records.next(id)).expect("records form a ring")
    }

    #[inline]
    fn set_next_record(&mut self, id: RecordId, next: RecordId) {
        self.records.set_next(id, next.raw());
    }

    fn record_count(&self) -> usize {
        self.records.count()
    }

    fn extent(&self) -> usize {
        let (strings, metadata) = (self.strings.nodes(), self.metadata.nodes());
        // A metadata id spends a bit on marking strings.
        let ids = strings.bound().max(metadata.bound()) as usize * 2;
        let own =
            [self.values.0.extent(), self.records.count(), strings.extent(), metadata.extent()];
        self.pools.iter().map(|pool| pool.nodes().extent()).chain(own).fold(ids, usize::max)
    }

    fn expect_growth(&mut self, part: Part, factor: f32) {
        match part {
            Part::Values => {
                self.values.0.expect_growth(factor);
                self.records.expect_growth(factor);
            }
            Part::Metadata => self.metadata.expect_growth(factor),
            Part::Strings => self.strings.nodes_mut().expect_growth(factor),
        }
    }

    fn shrink(&mut self) {
        self.values.0.shrink();
        self.constants.shrink(&mut self.values);
        self.pools.iter_mut().for_each(Interner::shrink);
        self.strings.shrink();
        self.metadata.shrink();
        self.records.shrink();
        self.scratch = Vec::new();
    }

    fn compact(&mut self, functions: &[ValueId]) -> Vec<u32> {
        let new_ids = compaction::copy_anew(&mut self.values.0, &mut self.records, functions);
        self.enter_constants();
        self.renumber_cells(&new_ids);
        new_ids
    }

    fn account(&self, ledger: &mut Ledger) {
        self.values.0.account(ledger);
        self.constants.account(ledger.row(Group::Tables, "constant table"));
        for (pool, labels) in self.pools.iter().zip(&tags::POOLS) {
            pool.account(ledger, labels);
        }
        self.strings.account(ledger, &tags::STRINGS);
        self.metadata.account(ledger, &tags::METADATA);
        self.records.account(ledger);
        ledger.row(Group::Other, "context").add_vec(&self.scratch);
    }

    fn empty(&self) -> Box<dyn Storage> {
        Box::<Self>::default()
    }

    fn swap(&mut self, other: &mut dyn Any) {
        std::mem::swap(self, other.downcast_mut().expect("the other is of this variant"));
    }

    fn kinds(&self) -> Vec<KindLayout> {
        let mut kinds = self.values.0.kinds();
        kinds.push(self.records.layout());
        for kind in NodeKind::ALL.iter().filter(|kind| kind.fixed_words().is_some()) {
            let fields: Vec<_> =
                kind.fields().iter().map(|field| (field.name, field.width())).collect();
            kinds.extend(L::Nodes::<u8, T::Link>::layout(kind.name(), &fields));
        }
        kinds
    }
}
