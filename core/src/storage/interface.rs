//! The object-safe face of a variant.

use irweigh_subject::{KindLayout, Ledger};

use super::RecordWords;
use crate::ids::{MetadataId, RecordId, StrId, TypeId, Use, ValueId};
use crate::kind::{Kind, Link, OperandChange, Successors};
use crate::value::{Opcode, Shape};

/// What an [`Ir`](crate::Ir) is held in: a [`Variant`](super::Variant), or `dyn Storage` for any
/// of them. The trait is sealed.
pub trait Storage: Stores {}

/// The stores whose nodes are words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pool {
    Types,
    AttributeSets,
    AttributeLists,
    Lists,
}

/// Checks nothing: the `Ir` above it keeps the invariants.
pub trait Stores: 'static {
    /// Makes a value that is not uniqued.
    fn create(&mut self, shape: &Shape, operands: &[ValueId]) -> ValueId;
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
    fn operand_change(&self, id: ValueId) -> OperandChange;

    fn operand_count(&self, id: ValueId) -> u32;
    fn operand(&self, operand: Use) -> ValueId;
    fn set_operand(&mut self, operand: Use, value: ValueId);
    fn set_operands(&mut self, id: ValueId, operands: &[ValueId]);
    fn first_use(&self, id: ValueId) -> Option<Use>;
    fn next_use(&self, operand: Use) -> Option<Use>;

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

    fn intern_node(&mut self, pool: Pool, tag: u8, words: &[u32]) -> u32;
    /// Makes a node that is not uniqued, or with an id that is not 0, changes one.
    fn set_node(&mut self, pool: Pool, id: u32, tag: u8, words: &[u32]) -> u32;
    fn node(&self, pool: Pool, id: u32) -> (u8, &[u32]);
    fn node_bound(&self, pool: Pool) -> u32;

    fn reserve_metadata(&mut self) -> u32;
    /// The uniqued node with this content. A new one takes the id `reserved`, unless that is 0.
    fn intern_metadata(&mut self, tag: u8, words: &[u32], reserved: u32) -> u32;
    fn find_metadata(&mut self, tag: u8, words: &[u32]) -> Option<u32>;
    /// Sets the content of a node that is not in the table.
    fn set_metadata(&mut self, index: u32, tag: u8, words: &[u32]);
    fn withdraw_metadata(&mut self, index: u32);
    fn metadata_tag(&self, index: u32) -> u8;
    /// Appends the node's words, and returns its tag.
    fn metadata_words(&self, index: u32, words: &mut Vec<u32>) -> u8;
    /// The one word of a node that has no more.
    fn metadata_word(&self, index: u32) -> u32;
    fn metadata_bound(&self) -> u32;

    fn create_record(&mut self, words: &RecordWords) -> RecordId;
    fn destroy_record(&mut self, id: RecordId);
    fn record(&self, id: RecordId) -> RecordWords;
    fn next_record(&self, id: RecordId) -> RecordId;
    fn set_next_record(&mut self, id: RecordId, next: RecordId);
    fn record_count(&self) -> usize;

    /// The largest index or offset that any store has given out.
    fn extent(&self) -> usize;
    fn shrink(&mut self);
    fn account(&self, ledger: &mut Ledger);
    fn kinds(&self) -> Vec<KindLayout>;

    fn link(&self, id: ValueId, link: Link) -> u32;
    fn set_link(&mut self, id: ValueId, link: Link, word: u32);

    // What follows is compiled into each variant, so that a caller through `dyn Storage` pays for
    // one virtual call, and each link is known at compile time.

    #[inline]
    fn linked(&self, id: ValueId, link: Link) -> Option<ValueId> {
        ValueId::from_raw(self.link(id, link))
    }

    #[inline]
    fn next(&self, id: ValueId) -> Option<ValueId> {
        self.linked(id, Link::Next)
    }

    #[inline]
    fn set_location(&mut self, id: ValueId, location: Option<MetadataId>) {
        self.set_link(id, Link::Location, MetadataId::raw_or_zero(location));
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
            self.set_link(id, Link::Previous, id.raw());
            return id;
        };
        let follower = before.unwrap_or(first);
        let previous = self.linked(follower, Link::Previous).expect("a list is closed backwards");
        self.set_link(id, Link::Previous, previous.raw());
        self.set_link(follower, Link::Previous, id.raw());
        if let Some(before) = before {
            self.set_link(id, Link::Next, before.raw());
            if before == first {
                return id;
            }
        }
        self.set_link(previous, Link::Next, id.raw());
        first
    }

    /// Takes `id` out of the list that begins at `first`. Returns the list's new beginning.
    #[inline]
    fn splice_out(&mut self, first: ValueId, id: ValueId) -> Option<ValueId> {
        let previous = self.linked(id, Link::Previous).expect("a list is closed backwards");
        let next = self.next(id);
        self.set_link(next.unwrap_or(first), Link::Previous, previous.raw());
        if id != first {
            self.set_link(previous, Link::Next, ValueId::raw_or_zero(next));
        }
        self.set_link(id, Link::Parent, 0);
        self.set_link(id, Link::Previous, 0);
        self.set_link(id, Link::Next, 0);
        if id == first { next } else { Some(first) }
    }

    /// Puts `id` into the list of `parent` that `head` begins.
    #[inline]
    fn insert(&mut self, parent: ValueId, head: Link, id: ValueId, before: Option<ValueId>) {
        let first = self.linked(parent, head);
        if self.splice_in(first, id, before) == id {
            self.set_link(parent, head, id.raw());
        }
        self.set_link(id, Link::Parent, parent.raw());
    }

    #[inline]
    fn remove(&mut self, parent: ValueId, head: Link, id: ValueId) {
        let first = self.linked(parent, head).expect("a parent's list holds its child");
        let after = self.splice_out(first, id);
        if id == first {
            self.set_link(parent, head, ValueId::raw_or_zero(after));
        }
    }

    /// Makes an instruction at the end of a block.
    fn append(&mut self, block: ValueId, shape: &Shape, operands: &[ValueId]) -> ValueId {
        let id = self.create(shape, operands);
        self.insert(block, Link::FirstInstruction, id, None);
        id
    }

    /// Adds a record to the end of an instruction's, which form a ring.
    fn push_record(&mut self, instruction: ValueId, words: &RecordWords) {
        let id = self.create_record(words);
        let mut first = id;
        if let Some(last) = RecordId::from_raw(self.link(instruction, Link::Records)) {
            first = self.next_record(last);
            self.set_next_record(last, id);
        }
        self.set_next_record(id, first);
        self.set_link(instruction, Link::Records, id.raw());
    }
}
