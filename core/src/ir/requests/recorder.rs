//! A storage that stands in front of another during one load, and notes what its tables are asked.
//! No `Ir` pays for it at any other time.

use std::any::Any;
use std::ops::Range;

use irweigh_subject::{KindLayout, Ledger};

use super::{CLASSES, KeyClass, Requests};
use crate::ir::Ir;
use crate::storage::tags::md;
use crate::storage::{
    Body, LinkWord, NodeId, Operands, Part, Pool, Pooled, RecordWords, Storage, Stores, UseCursor,
};
use crate::support::BitSet;
use crate::vocabulary::{
    Container, Kind, Link, MetadataIndex, Opcode, OperandChange, RecordId, Shape, StrId,
    Successors, TypeId, Use, ValueId,
};

struct Recorder {
    inner: Box<dyn Storage>,
    classes: [ClassLog; CLASSES.len()],
}

/// What has been asked of one class of keys.
#[derive(Default)]
struct ClassLog {
    /// The ids given out so far.
    seen: BitSet,
    misses: Requests,
    hits: Requests,
}

impl Recorder {
    /// The list for a request that was answered with this id.
    fn list_for(&mut self, class: KeyClass, id: usize) -> &mut Requests {
        let log = &mut self.classes[class as usize];
        if log.seen.contains(id) {
            return &mut log.hits;
        }
        log.seen.insert(id);
        &mut log.misses
    }
}

impl Ir {
    /// Records what `work` asks of the uniquing tables of an empty `Ir`. Gives, for each class, the
    /// requests that missed (`false`) and those that hit (`true`).
    pub fn record_requests<E>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<(), E>,
    ) -> Result<Vec<(KeyClass, bool, Requests)>, E> {
        let mut recorder = Recorder { inner: self.store.empty(), classes: Default::default() };
        for ty in 0..self.type_bound() {
            recorder.classes[KeyClass::Types as usize].seen.insert(ty);
        }

        // All that `self` holds moves behind the recorder for the work, and then back.
        let mut recorded = Ir::with_store(recorder);
        let exchange = |ir: &mut Self, recorded: &mut Ir<Recorder>| {
            ir.store.swap(recorded.store.inner.as_mut());
            ir.swap_all_but_stores(recorded);
        };
        exchange(self, &mut recorded);
        let outcome = work(&mut recorded);
        exchange(self, &mut recorded);
        outcome?;

        let logs = CLASSES.into_iter().zip(recorded.store.classes);
        let both = logs.map(|(class, log)| [(class, false, log.misses), (class, true, log.hits)]);
        Ok(both.flatten().collect())
    }
}

/// Hands methods to the storage behind, unchanged.
macro_rules! forward {
    ($receiver:ty: $(fn $name:ident($($argument:ident: $ty:ty),*) $(-> $result:ty)?;)*) => {$(
        fn $name(self: $receiver, $($argument: $ty),*) $(-> $result)? {
            self.inner.$name($($argument),*)
        }
    )*};
}

impl Storage for Recorder {}

impl Stores for Recorder {
    fn intern_node(&mut self, pool: Pool, tag: u8, words: &[u32]) -> NodeId {
        let id = self.inner.intern_node(pool, tag, words);
        if pool == Pool::Types {
            self.list_for(KeyClass::Types, TypeId::from_node(id).index()).push_type(tag, words);
        }
        id
    }

    fn intern_scalar(&mut self, kind: Kind, ty: TypeId, payload: u64) -> ValueId {
        let id = self.inner.intern_scalar(kind, ty, payload);
        if kind == Kind::Integer {
            self.list_for(KeyClass::Integers, id.index()).push_integer(ty, payload);
        }
        id
    }

    fn intern_value(&mut self, shape: &Shape, operands: &[ValueId]) -> ValueId {
        let id = self.inner.intern_value(shape, operands);
        if shape.kind == Kind::Aggregate {
            let elements = operands.iter().copied();
            self.list_for(KeyClass::Aggregates, id.index()).push_aggregate(shape.ty, elements);
        }
        id
    }

    fn intern_metadata(
        &mut self,
        tag: u8,
        words: &[u32],
        reserved: Option<MetadataIndex>,
    ) -> MetadataIndex {
        let index = self.inner.intern_metadata(tag, words, reserved);
        if md::kind(tag).is_some() {
            self.list_for(KeyClass::Metadata, index.position()).push_node(tag, words);
        }
        index
    }

    forward! { &Self:
        fn contains(id: ValueId) -> bool;
        fn value_bound() -> usize;
        fn kind(id: ValueId) -> Kind;
        fn opcode(id: ValueId) -> Opcode;
        fn ty(id: ValueId) -> TypeId;
        fn shape(id: ValueId) -> Shape;
        fn payload(id: ValueId) -> u64;
        fn successors(id: ValueId) -> Successors;
        fn container(id: ValueId) -> Container;
        fn adjacent_instructions(block: ValueId) -> Range<u32>;
        fn operand_count(id: ValueId) -> u32;
        fn operand(operand: Use) -> ValueId;
        fn operands(id: ValueId) -> Operands<'_>;
        fn first_use(id: ValueId) -> Option<UseCursor>;
        fn next_use(cursor: UseCursor) -> Option<UseCursor>;
        fn string(id: StrId) -> &[u8];
        fn node(pool: Pool, id: NodeId) -> (u8, &[u32]);
        fn node_bound(pool: Pool) -> usize;
        fn metadata_tag(index: MetadataIndex) -> u8;
        fn metadata_words(index: MetadataIndex, words: &mut Vec<u32>) -> u8;
        fn metadata_word(index: MetadataIndex) -> u32;
        fn metadata_bound() -> usize;
        fn record(id: RecordId) -> RecordWords;
        fn next_record(id: RecordId) -> RecordId;
        fn record_count() -> usize;
        fn extent() -> usize;
        fn account(ledger: &mut Ledger);
        fn kinds() -> Vec<KindLayout>;
        fn empty() -> Box<dyn Storage>;
        fn link(id: ValueId, link: Link) -> LinkWord;
    }

    forward! { &mut Self:
        fn create(shape: &Shape, operands: &[ValueId]) -> ValueId;
        fn duplicate(original: ValueId) -> ValueId;
        fn add_body(function: ValueId, body: &Body, ids: &mut Vec<ValueId>);
        fn destroy(id: ValueId);
        fn set_shape(id: ValueId, shape: &Shape);
        fn set_operand(operand: Use, value: ValueId);
        fn move_uses(old: ValueId, new: ValueId) -> Option<(Use, OperandChange)>;
        fn set_operands(id: ValueId, operands: &[ValueId]);
        fn find_value(shape: &Shape, operands: &[ValueId]) -> Option<ValueId>;
        fn withdraw_value(id: ValueId, shape: &Shape, operands: &[ValueId]);
        fn reinstate_value(id: ValueId, shape: &Shape, operands: &[ValueId]) -> ValueId;
        fn intern_string(bytes: &[u8]) -> StrId;
        fn create_node(pool: Pool, tag: u8, words: &[u32]) -> NodeId;
        fn set_node(pool: Pool, id: NodeId, tag: u8, words: &[u32]);
        fn reserve_metadata() -> MetadataIndex;
        fn create_metadata(tag: u8, words: &[u32]) -> MetadataIndex;
        fn expect_growth(part: Part, factor: f32);
        fn find_metadata(tag: u8, words: &[u32]) -> Option<MetadataIndex>;
        fn set_metadata(index: MetadataIndex, tag: u8, words: &[u32]);
        fn withdraw_metadata(index: MetadataIndex);
        fn create_record(words: &RecordWords) -> RecordId;
        fn destroy_record(id: RecordId);
        fn set_next_record(id: RecordId, next: RecordId);
        fn shrink();
        fn compact(functions: &[ValueId]) -> Vec<u32>;
        fn swap(other: &mut dyn Any);
        fn set_link(id: ValueId, link: Link, word: LinkWord);
    }
}
