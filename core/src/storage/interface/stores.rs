//! The object-safe face of a variant.

use std::any::Any;
use std::ops::Range;

use irweigh_subject::{KindLayout, Ledger};

use super::{Body, NodeId, Operands, Pool, RecordWords, UseCursor};
use crate::vocabulary::{
    ComdatId, Container, Kind, Link, ListId, MetadataId, MetadataIndex, ModuleId, Opcode,
    OperandChange, RecordId, Shape, StrId, Successors, TypeId, Use, ValueId,
};

/// What an [`Ir`](crate::Ir) is held in: a [`Variant`](crate::Variant), or `dyn Storage` for any
/// of them. The trait is sealed.
pub trait Storage: Stores {}

/// A link as it is stored. Only this floor can read or make one: those above use the typed methods
/// of [`Stores`], such as `name` and `linked`.
#[derive(Clone, Copy)]
pub struct LinkWord(pub(in crate::storage) u32);

impl LinkWord {
    /// For an id whose 0 is a real one.
    #[inline]
    fn one_more(id: Option<u32>) -> Self {
        Self(id.map_or(0, |id| id + 1))
    }
}

/// A part of a module that a reader can tell its progress through.
#[derive(Clone, Copy)]
pub enum Part {
    Values,
    Metadata,
    Strings,
}

/// Checks nothing: the `Ir` above it keeps the invariants.
pub trait Stores: Any {
    /// Makes a value that is not uniqued.
    fn create(&mut self, shape: &Shape, operands: &[ValueId]) -> ValueId;
    /// Makes an instruction with another's shape and operands.
    fn duplicate(&mut self, original: ValueId) -> ValueId;
    /// Gives a function that has no blocks its body. Appends the new ids to `ids`, which holds the
    /// arguments.
    fn add_body(&mut self, function: ValueId, body: &Body, ids: &mut Vec<ValueId>);
    /// Frees a value that nothing uses, and that is in no list and no table.
    fn destroy(&mut self, id: ValueId);
    fn contains(&self, id: ValueId) -> bool;
    fn value_bound(&self) -> usize;
    fn kind(&self, id: ValueId) -> Kind;
    fn opcode(&self, id: ValueId) -> Opcode;
    fn ty(&self, id: ValueId) -> TypeId;
    fn shape(&self, id: ValueId) -> Shape;
    fn payload(&self, id: ValueId) -> u64;
    fn set_shape(&mut self, id: ValueId, shape: &Shape);
    fn successors(&self, id: ValueId) -> Successors;
    fn container(&self, id: ValueId) -> Container;
    /// The ids of a block's instructions if they follow one another, and else none.
    fn adjacent_instructions(&self, block: ValueId) -> Range<u32>;

    fn operand_count(&self, id: ValueId) -> u32;
    fn operand(&self, operand: Use) -> ValueId;
    fn operands(&self, id: ValueId) -> Operands<'_>;
    fn set_operand(&mut self, operand: Use, value: ValueId);
    /// Moves the uses of `old` to `new`, up to the first whose user cannot just take another
    /// operand. Returns that use, and what its user needs.
    fn move_uses(&mut self, old: ValueId, new: ValueId) -> Option<(Use, OperandChange)>;
    fn set_operands(&mut self, id: ValueId, operands: &[ValueId]);
    /// None for an id that names no value.
    fn first_use(&self, id: ValueId) -> Option<UseCursor>;
    fn next_use(&self, cursor: UseCursor) -> Option<UseCursor>;

    /// The uniqued value with this shape and these operands, which is made if it is new.
    fn intern_value(&mut self, shape: &Shape, operands: &[ValueId]) -> ValueId;
    /// The same for a value with a payload, which needs no whole shape.
    fn intern_scalar(&mut self, kind: Kind, ty: TypeId, payload: u64) -> ValueId;
    fn find_value(&mut self, shape: &Shape, operands: &[ValueId]) -> Option<ValueId>;
    /// Takes a value, which has this shape and these operands, out of the table.
    fn withdraw_value(&mut self, id: ValueId, shape: &Shape, operands: &[ValueId]);
    /// Puts it back, unless it now equals another, which is returned.
    fn reinstate_value(&mut self, id: ValueId, shape: &Shape, operands: &[ValueId]) -> ValueId;

    fn intern_string(&mut self, bytes: &[u8]) -> StrId;
    fn string(&self, id: StrId) -> &[u8];

    // `Pools` has these by typed id.
    fn intern_node(&mut self, pool: Pool, tag: u8, words: &[u32]) -> NodeId;
    fn create_node(&mut self, pool: Pool, tag: u8, words: &[u32]) -> NodeId;
    fn set_node(&mut self, pool: Pool, id: NodeId, tag: u8, words: &[u32]);
    fn node(&self, pool: Pool, id: NodeId) -> (u8, &[u32]);
    fn node_bound(&self, pool: Pool) -> usize;

    fn reserve_metadata(&mut self) -> MetadataIndex;
    /// The uniqued node with this content. A new one takes the `reserved` index, if there is one.
    fn intern_metadata(
        &mut self,
        tag: u8,
        words: &[u32],
        reserved: Option<MetadataIndex>,
    ) -> MetadataIndex;
    /// A node that is not uniqued.
    fn create_metadata(&mut self, tag: u8, words: &[u32]) -> MetadataIndex;
    fn find_metadata(&mut self, tag: u8, words: &[u32]) -> Option<MetadataIndex>;
    /// Sets the content of a node that is not in the table.
    fn set_metadata(&mut self, index: MetadataIndex, tag: u8, words: &[u32]);
    fn withdraw_metadata(&mut self, index: MetadataIndex);
    fn metadata_tag(&self, index: MetadataIndex) -> u8;
    /// Appends the node's words, and returns its tag.
    fn metadata_words(&self, index: MetadataIndex, words: &mut Vec<u32>) -> u8;
    /// The one word of a node that has no more.
    fn metadata_word(&self, index: MetadataIndex) -> u32;
    fn metadata_bound(&self) -> usize;

    fn create_record(&mut self, words: &RecordWords) -> RecordId;
    fn destroy_record(&mut self, id: RecordId);
    fn record(&self, id: RecordId) -> RecordWords;
    fn next_record(&self, id: RecordId) -> RecordId;
    fn set_next_record(&mut self, id: RecordId, next: RecordId);
    fn record_count(&self) -> usize;

    /// The largest index or offset that any store has given out.
    fn extent(&self) -> usize;
    /// Says that the load is likely to end with so many times as much of this part as there is now.
    fn expect_growth(&mut self, part: Part, factor: f32);
    fn shrink(&mut self);
    /// Stores every value anew, as a load would, with the bodies of these functions in this order.
    /// Returns each value's new id by its old one, or 0. Every uniqued value is then in the table.
    fn compact(&mut self, functions: &[ValueId]) -> Vec<u32>;
    fn account(&self, ledger: &mut Ledger);
    fn kinds(&self) -> Vec<KindLayout>;
    /// Another storage of this variant, with nothing in it.
    fn empty(&self) -> Box<dyn Storage>;
    /// Trades all content with another storage of this variant.
    fn swap(&mut self, other: &mut dyn Any);

    fn link(&self, id: ValueId, link: Link) -> LinkWord;
    fn set_link(&mut self, id: ValueId, link: Link, word: LinkWord);

    // What follows is compiled into each variant, so that a caller through `dyn Storage` pays for
    // one virtual call, and each link is known at compile time.

    /// The value at the other end of a link between values.
    #[inline(always)]
    fn linked(&self, id: ValueId, link: Link) -> Option<ValueId> {
        ValueId::from_raw(self.link(id, link).0)
    }

    #[inline(always)]
    fn set_linked(&mut self, id: ValueId, link: Link, other: Option<ValueId>) {
        self.set_link(id, link, LinkWord(ValueId::raw_or_zero(other)));
    }

    #[inline(always)]
    fn next(&self, id: ValueId) -> Option<ValueId> {
        self.linked(id, Link::Next)
    }

    #[inline]
    fn name(&self, id: ValueId) -> StrId {
        StrId(self.link(id, Link::Name).0)
    }

    #[inline]
    fn set_name(&mut self, id: ValueId, name: StrId) {
        self.set_link(id, Link::Name, LinkWord(name.0));
    }

    #[inline]
    fn location(&self, id: ValueId) -> Option<MetadataId> {
        MetadataId::from_raw(self.link(id, Link::Location).0)
    }

    #[inline]
    fn set_location(&mut self, id: ValueId, location: Option<MetadataId>) {
        self.set_link(id, Link::Location, LinkWord(MetadataId::raw_or_zero(location)));
    }

    #[inline]
    fn attachments(&self, id: ValueId) -> ListId {
        ListId(self.link(id, Link::Attachments).0)
    }

    #[inline]
    fn set_attachments(&mut self, id: ValueId, attachments: ListId) {
        self.set_link(id, Link::Attachments, LinkWord(attachments.0));
    }

    #[inline]
    fn module(&self, global: ValueId) -> Option<ModuleId> {
        self.link(global, Link::Parent).0.checked_sub(1).map(ModuleId)
    }

    fn set_module(&mut self, global: ValueId, module: ModuleId) {
        self.set_link(global, Link::Parent, LinkWord::one_more(Some(module.0)));
    }

    fn comdat(&self, global: ValueId) -> Option<ComdatId> {
        self.link(global, Link::Comdat).0.checked_sub(1).map(ComdatId)
    }

    fn set_comdat(&mut self, global: ValueId, comdat: Option<ComdatId>) {
        self.set_link(global, Link::Comdat, LinkWord::one_more(comdat.map(|comdat| comdat.0)));
    }

    /// The record at the end of the ring that this link holds.
    #[inline]
    fn last_record(&self, id: ValueId, link: Link) -> Option<RecordId> {
        RecordId::from_raw(self.link(id, link).0)
    }

    #[inline]
    fn set_last_record(&mut self, id: ValueId, link: Link, last: Option<RecordId>) {
        self.set_link(id, link, LinkWord(RecordId::raw_or_zero(last)));
    }

    /// Puts `id` before `before`, or at the end, in the list that begins at `first`. Returns the
    /// list's new beginning.
    #[inline]
    fn splice_in(
        &mut self,
        first: Option<ValueId>,
        id: ValueId,
        before: Option<ValueId>,
    ) -> ValueId {
        let Some(first) = first else {
            self.set_linked(id, Link::Previous, Some(id));
            return id;
        };
        let follower = before.unwrap_or(first);
        let previous = self.linked(follower, Link::Previous).expect("a list is closed backwards");
        self.set_linked(id, Link::Previous, Some(previous));
        self.set_linked(follower, Link::Previous, Some(id));
        if let Some(before) = before {
            self.set_linked(id, Link::Next, Some(before));
            if before == first {
                return id;
            }
        }
        self.set_linked(previous, Link::Next, Some(id));
        first
    }

    /// Takes `id` out of the list that begins at `first`. Returns the list's new beginning.
    #[inline]
    fn splice_out(&mut self, first: ValueId, id: ValueId) -> Option<ValueId> {
        let previous = self.linked(id, Link::Previous).expect("a list is closed backwards");
        let next = self.next(id);
        self.set_linked(next.unwrap_or(first), Link::Previous, Some(previous));
        if id != first {
            self.set_linked(previous, Link::Next, next);
        }
        self.set_linked(id, Link::Parent, None);
        self.set_linked(id, Link::Previous, None);
        self.set_linked(id, Link::Next, None);
        if id == first { next } else { Some(first) }
    }

    /// Puts `id` into the list of `parent` that `head` begins.
    #[inline]
    fn insert(&mut self, parent: ValueId, head: Link, id: ValueId, before: Option<ValueId>) {
        let first = self.linked(parent, head);
        if self.splice_in(first, id, before) == id {
            self.set_linked(parent, head, Some(id));
        }
        self.set_linked(id, Link::Parent, Some(parent));
    }

    #[inline]
    fn remove(&mut self, parent: ValueId, head: Link, id: ValueId) {
        let first = self.linked(parent, head).expect("a parent's list holds its child");
        let after = self.splice_out(first, id);
        if id == first {
            self.set_linked(parent, head, after);
        }
    }

    /// Adds a record to the end of an instruction's, which form a ring.
    fn push_record(&mut self, instruction: ValueId, words: &RecordWords) {
        let id = self.create_record(words);
        let mut first = id;
        if let Some(last) = self.last_record(instruction, Link::Records) {
            first = self.next_record(last);
            self.set_next_record(last, id);
        }
        self.set_next_record(id, first);
        self.set_last_record(instruction, Link::Records, Some(id));
    }
}
