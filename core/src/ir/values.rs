//! Reading values: their shapes, operands, uses and places.

use std::ops::Range;

use super::Ir;
use crate::storage::{Storage, UseCursor};
use crate::support::{Invalid, require};
use crate::vocabulary::{Kind, Link, Opcode, Shape, StrId, TypeId, Use, ValueId};

/// A `call`, an `invoke` or a `callbr`.
#[derive(Clone, Copy, Debug)]
pub struct CallSite {
    /// The instruction.
    pub id: ValueId,
    /// What it calls.
    pub callee: ValueId,
    /// Its signature, attributes, calling convention and flags.
    pub shape: Shape,
    /// How many arguments it passes.
    pub argument_count: u32,
}

impl CallSite {
    /// The operand that names the callee.
    pub fn callee_use(&self) -> Use {
        Use { user: self.id, index: 0 }
    }

    /// Which argument an operand of this call is, if any.
    pub fn argument_at(&self, operand: u32) -> Option<u32> {
        operand.checked_sub(1).filter(|&argument| argument < self.argument_count)
    }
}

/// The values of a list, from one on. Unlike a closure, it is sure to be inlined into a walk.
struct Chain<'a, S: ?Sized> {
    store: &'a S,
    /// Either the whole list is these ids, or it goes by links from `next` on.
    adjacent: Range<u32>,
    next: Option<ValueId>,
}

impl<S: ?Sized> Clone for Chain<'_, S> {
    fn clone(&self) -> Self {
        Self { adjacent: self.adjacent.clone(), ..*self }
    }
}

impl<S: Storage + ?Sized> Iterator for Chain<'_, S> {
    type Item = ValueId;

    #[inline(always)]
    fn next(&mut self) -> Option<ValueId> {
        if let Some(id) = self.adjacent.next() {
            return ValueId::from_raw(id);
        }
        let id = self.next?;
        self.next = self.store.next(id);
        Some(id)
    }
}

/// The same for the uses of a value.
struct Uses<'a, S: ?Sized> {
    store: &'a S,
    next: Option<UseCursor>,
}

impl<S: Storage + ?Sized> Iterator for Uses<'_, S> {
    type Item = Use;

    #[inline(always)]
    fn next(&mut self) -> Option<Use> {
        let cursor = self.next?;
        self.next = self.store.next_use(cursor);
        Some(cursor.at)
    }
}

impl<S: Storage + ?Sized> Ir<S> {
    /// Whether the id names a value.
    #[inline]
    pub fn contains(&self, value: ValueId) -> bool {
        self.store.contains(value)
    }

    #[inline]
    pub(crate) fn require_live(&self, value: ValueId) -> Result<(), Invalid> {
        require(self.contains(value), "the value has been erased")
    }

    /// More than every value's index.
    pub fn value_bound(&self) -> usize {
        self.store.value_bound()
    }

    /// Every value, in an order that differs between layouts.
    pub fn values(&self) -> impl Iterator<Item = ValueId> + '_ {
        (1..self.value_bound()).map(ValueId::from_index).filter(|&id| self.contains(id))
    }

    /// What the value is.
    #[inline]
    pub fn kind(&self, value: ValueId) -> Kind {
        self.store.kind(value)
    }

    /// The opcode of an instruction or a constant expression.
    #[inline]
    pub fn opcode(&self, value: ValueId) -> Opcode {
        self.store.opcode(value)
    }

    /// The value's type.
    #[inline]
    pub fn type_of(&self, value: ValueId) -> TypeId {
        self.store.ty(value)
    }

    /// The value's kind, type and options.
    #[inline]
    pub fn shape(&self, value: ValueId) -> Shape {
        self.store.shape(value)
    }

    /// How many operands it has.
    #[inline]
    pub fn operand_count(&self, value: ValueId) -> u32 {
        self.store.operand_count(value)
    }

    /// One operand. Panics if there are not so many.
    #[inline]
    pub fn operand(&self, user: ValueId, index: u32) -> ValueId {
        assert!(index < self.operand_count(user), "the value has no operand {index}");
        self.store.operand(Use { user, index })
    }

    /// The operands, in the order that [`Kind`] gives.
    #[inline(always)]
    pub fn operands(
        &self,
        user: ValueId,
    ) -> impl ExactSizeIterator<Item = ValueId> + DoubleEndedIterator + Clone + '_ {
        self.store.operands(user)
    }

    /// The uses, the newest first, in one order in all layouts. Plain constants keep none.
    #[inline(always)]
    pub fn uses(&self, value: ValueId) -> impl Iterator<Item = Use> + '_ {
        Uses { store: &self.store, next: self.store.first_use(value) }
    }

    #[inline]
    pub(crate) fn first_use(&self, value: ValueId) -> Option<Use> {
        self.store.first_use(value).map(|cursor| cursor.at)
    }

    /// Whether any value has it as an operand. Metadata does not count, nor a use of a plain
    /// constant.
    #[inline]
    pub fn is_used(&self, value: ValueId) -> bool {
        self.store.first_use(value).is_some()
    }

    /// The name of a global, an argument, a block or an instruction; empty if it has none.
    #[inline]
    pub fn name(&self, value: ValueId) -> &[u8] {
        self.string(self.name_id(value))
    }

    #[inline]
    pub(crate) fn name_id(&self, value: ValueId) -> StrId {
        if self.kind(value).is_placed() { self.store.name(value) } else { StrId::EMPTY }
    }

    /// The block of an instruction, or the function of a block or an argument.
    #[inline]
    pub fn parent(&self, value: ValueId) -> Option<ValueId> {
        let kind = self.kind(value);
        if !kind.is_placed() || kind.is_global() {
            return None;
        }
        self.store.linked(value, Link::Parent)
    }

    /// The function around an instruction, a block or an argument.
    pub fn function_of(&self, value: ValueId) -> Option<ValueId> {
        let parent = self.parent(value)?;
        if self.kind(parent) == Kind::Block { self.parent(parent) } else { Some(parent) }
    }

    /// The one after it in its list.
    #[inline]
    pub fn next(&self, value: ValueId) -> Option<ValueId> {
        if !self.kind(value).is_placed() {
            return None;
        }
        self.store.next(value)
    }

    /// The one before it in its list.
    #[inline]
    pub fn previous(&self, value: ValueId) -> Option<ValueId> {
        if !self.kind(value).is_placed() {
            return None;
        }
        // The first of a list links back to the last, which alone has no next.
        let previous = self.store.linked(value, Link::Previous)?;
        self.store.next(previous).is_some().then_some(previous)
    }

    #[inline]
    pub(crate) fn chain(
        &self,
        first: Option<ValueId>,
    ) -> impl Iterator<Item = ValueId> + Clone + '_ {
        Chain { store: &self.store, adjacent: 0..0, next: first }
    }

    #[inline]
    fn first(&self, parent: ValueId, kind: Kind, head: Link) -> Option<ValueId> {
        if self.kind(parent) != kind {
            return None;
        }
        self.store.linked(parent, head)
    }

    /// A function's arguments.
    #[inline]
    pub fn arguments(&self, function: ValueId) -> impl Iterator<Item = ValueId> + Clone + '_ {
        self.chain(self.first(function, Kind::Function, Link::FirstArgument))
    }

    /// A function's blocks. A declaration has none.
    #[inline]
    pub fn blocks(&self, function: ValueId) -> impl Iterator<Item = ValueId> + Clone + '_ {
        self.chain(self.first(function, Kind::Function, Link::FirstBlock))
    }

    /// A block's instructions.
    #[inline(always)]
    pub fn instructions(&self, block: ValueId) -> impl Iterator<Item = ValueId> + Clone + '_ {
        let adjacent = self.store.adjacent_instructions(block);
        let first = || self.first(block, Kind::Block, Link::FirstInstruction);
        Chain { store: &self.store, next: adjacent.is_empty().then(first).flatten(), adjacent }
    }

    /// The instructions of all of a function's blocks.
    #[inline]
    pub fn body(&self, function: ValueId) -> impl Iterator<Item = ValueId> + Clone + '_ {
        self.blocks(function).flat_map(|block| self.instructions(block))
    }

    /// A block's last instruction.
    #[inline]
    pub fn last_instruction(&self, block: ValueId) -> Option<ValueId> {
        self.store.linked(self.first(block, Kind::Block, Link::FirstInstruction)?, Link::Previous)
    }

    /// A block's last instruction, if that is a terminator.
    #[inline]
    pub fn terminator(&self, block: ValueId) -> Option<ValueId> {
        self.last_instruction(block).filter(|&last| self.kind(last).is_terminator())
    }

    /// How many blocks an instruction may branch to.
    #[inline]
    pub fn successor_count(&self, instruction: ValueId) -> u32 {
        self.store.successors(instruction).count
    }

    /// The operand that is one of an instruction's successors.
    #[inline]
    pub(crate) fn successor_use(&self, user: ValueId, index: u32) -> Option<Use> {
        let slots = self.store.successors(user);
        (index < slots.count).then(|| Use { user, index: slots.first + index * slots.step })
    }

    /// One of the blocks that an instruction may branch to.
    #[inline]
    pub fn successor(&self, instruction: ValueId, index: u32) -> Option<ValueId> {
        self.successor_use(instruction, index).map(|operand| self.store.operand(operand))
    }

    /// The blocks that an instruction may branch to, in LLVM's order.
    #[inline(always)]
    pub fn successors(&self, user: ValueId) -> impl ExactSizeIterator<Item = ValueId> + '_ {
        let slots = self.store.successors(user);
        (0..slots.count)
            .map(move |at| self.store.operand(Use { user, index: slots.first + at * slots.step }))
    }

    /// The instruction as a call, if it is one.
    pub fn call_site(&self, id: ValueId) -> Option<CallSite> {
        let shape = self.kind(id).is_call().then(|| self.shape(id))?;
        let others = 1
            + self.bundles(&shape).map(|(_, count)| count).sum::<u32>()
            + self.successor_count(id);
        Some(CallSite {
            id,
            callee: self.operand(id, 0),
            shape,
            argument_count: self.operand_count(id) - others,
        })
    }

    /// A call's arguments.
    pub fn call_arguments(
        &self,
        call: &CallSite,
    ) -> impl ExactSizeIterator<Item = ValueId> + use<'_, S> {
        self.operands(call.id).skip(1).take(call.argument_count as usize)
    }

    /// The tag of each operand bundle of a call, and its number of operands.
    #[inline]
    pub(crate) fn bundles(&self, call: &Shape) -> impl Iterator<Item = (StrId, u32)> + use<'_, S> {
        let list = if call.list == Default::default() { &[] } else { self.list(call.list) };
        list.as_chunks().0.iter().map(|&[tag, count]| (StrId(tag), count))
    }
}
