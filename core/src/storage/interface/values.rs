//! What a store of values provides, and the use lists that are written once on top of it.

use std::ops::Range;

use irweigh_subject::{Group, KindLayout, Ledger, Row};
use smallvec::SmallVec;

use super::Body;
use crate::vocabulary::{
    Container, Kind, Link, Opcode, OperandChange, Shape, Successors, TypeId, Use, ValueId,
};

/// One use in a list, and how to get to the next. Any edit spoils it.
#[derive(Clone, Copy)]
pub struct UseCursor {
    pub(crate) at: Use,
    /// The layout's own.
    pub(in crate::storage) next: u32,
}

/// A layout's values. A method may panic on an id that names no value, and never does worse.
pub trait ValueStore: Default {
    /// The layout's handle for one operand.
    type Slot: Copy + PartialEq;

    /// Makes a value with these operands, which are not yet in any use list. The shape has no
    /// field that its kind does not keep.
    fn allocate(&mut self, shape: &Shape, operands: &[ValueId]) -> ValueId;
    /// The same with the shape of an instruction that has as many operands.
    #[inline]
    fn allocate_like(&mut self, original: ValueId, operands: &[ValueId]) -> ValueId {
        self.allocate(&self.shape(original), operands)
    }
    /// Frees a value whose operands are in no use list.
    fn free(&mut self, id: ValueId);
    /// Gives a value other operands. Neither the old nor the new are in any use list.
    fn reallocate(&mut self, id: ValueId, operands: &[ValueId]);

    fn contains(&self, id: ValueId) -> bool;
    /// More than every id's index.
    fn bound(&self) -> usize;
    /// The largest index or offset in use.
    fn extent(&self) -> usize {
        self.bound()
    }

    fn kind(&self, id: ValueId) -> Kind;
    fn opcode(&self, id: ValueId) -> Opcode;
    fn ty(&self, id: ValueId) -> TypeId;
    fn shape(&self, id: ValueId) -> Shape;
    /// The payload of a value whose kind has one.
    #[inline]
    fn payload(&self, id: ValueId) -> u64 {
        self.shape(id).payload
    }
    /// Changes the shape of a value that is not uniqued, but not its kind.
    fn set_shape(&mut self, id: ValueId, shape: &Shape);
    fn successors(&self, id: ValueId) -> Successors;
    fn operand_change(&self, id: ValueId) -> OperandChange;
    fn container(&self, id: ValueId) -> Container;

    /// A link that the value's family has.
    fn link(&self, id: ValueId, link: Link) -> u32;
    fn set_link(&mut self, id: ValueId, link: Link, word: u32);

    fn operand_count(&self, id: ValueId) -> u32;
    /// Numbers for the operands, by which [`Self::operand_in`] finds them quickest.
    #[inline]
    fn operand_slots(&self, id: ValueId) -> Range<u32> {
        0..self.operand_count(id)
    }
    #[inline]
    fn operand_in(&self, user: ValueId, slot: u32) -> ValueId {
        self.slot_value(self.slot(Use { user, index: slot }))
    }
    fn slot(&self, operand: Use) -> Self::Slot;
    fn slot_use(&self, slot: Self::Slot) -> Use;
    fn slot_value(&self, slot: Self::Slot) -> ValueId;
    fn set_slot_value(&mut self, slot: Self::Slot, value: ValueId);
    /// None for an id that names no value.
    fn first_slot(&self, id: ValueId) -> Option<Self::Slot>;
    fn set_first_slot(&mut self, id: ValueId, slot: Option<Self::Slot>);
    fn next_slot(&self, slot: Self::Slot) -> Option<Self::Slot>;
    fn set_next_slot(&mut self, slot: Self::Slot, next: Option<Self::Slot>);
    fn previous_slot(&self, slot: Self::Slot) -> Option<Self::Slot>;
    fn set_previous_slot(&mut self, slot: Self::Slot, previous: Option<Self::Slot>);

    /// Says that the load is likely to end with so many times the values that there are now.
    fn expect_growth(&mut self, _factor: f32) {}
    /// Gives back spare capacity after a load.
    fn shrink(&mut self);
    fn account(&self, ledger: &mut Ledger);
    fn kinds(&self) -> Vec<KindLayout>;

    /// The value's operands in order.
    fn operands(&self, id: ValueId) -> impl ExactSizeIterator<Item = ValueId>;

    /// None for an id that names no value.
    #[inline]
    fn first_use(&self, id: ValueId) -> Option<UseCursor> {
        self.first_slot(id).map(|slot| UseCursor { at: self.slot_use(slot), next: 0 })
    }

    #[inline]
    fn next_use(&self, cursor: UseCursor) -> Option<UseCursor> {
        let next = self.next_slot(self.slot(cursor.at));
        next.map(|slot| UseCursor { at: self.slot_use(slot), next: 0 })
    }

    /// Gives a function that has no blocks its body, but for the debug records. The operands join
    /// their use lists in order. Appends the new ids to `ids`, which holds the arguments.
    fn add_body(&mut self, function: ValueId, body: &Body, ids: &mut Vec<ValueId>) {
        let mut operands = SmallVec::<[ValueId; 16]>::new();
        for &value in &body.values {
            let (shape, drafted) = body.parts(value);
            operands.clear();
            operands.extend(drafted.iter().map(|operand| operand.value));
            ids.push(self.allocate(shape, &operands));
        }
        let made = &ids[body.arguments.len()..];
        let mut block = function;
        for (&id, value) in made.iter().zip(&body.values) {
            if value.shape == Body::BLOCK_SHAPE {
                block = id;
                self.append(function, Link::FirstBlock, block);
            } else {
                self.append(block, Link::FirstInstruction, id);
            }
        }
        for (operand, at) in body.operands.iter().zip(0..) {
            let (is_local, position) = Body::locate(&body.positions, operand.value);
            let value = if is_local { ids[position as usize] } else { operand.value };
            let index = at - body.values[operand.user as usize].first_operand;
            let slot = self.slot(Use { user: made[operand.user as usize], index });
            self.set_slot_value(slot, value);
            self.attach(slot, value);
        }
        for (link, words) in body.side_links() {
            for (&id, &word) in made.iter().zip(words).filter(|&(_, &word)| word != 0) {
                self.set_link(id, link, word);
            }
        }
    }

    /// Puts a value that is in no list at the end of that of `parent` which `head` begins.
    #[inline]
    fn append(&mut self, parent: ValueId, head: Link, id: ValueId) {
        self.set_link(id, Link::Parent, parent.raw());
        let Some(first) = ValueId::from_raw(self.link(parent, head)) else {
            self.set_link(parent, head, id.raw());
            return self.set_link(id, Link::Previous, id.raw());
        };
        let last = self.link(first, Link::Previous);
        self.set_link(id, Link::Previous, last);
        self.set_link(ValueId::from_index(last as usize), Link::Next, id.raw());
        self.set_link(first, Link::Previous, id.raw());
    }

    /// Must come before a value's operands change or it is freed, for a layout that holds a body in
    /// a form which cannot be edited.
    #[inline]
    fn unfold(&mut self, _: ValueId) {}

    /// The same before its use list changes. Says whether it has one.
    #[inline]
    fn open_use_list(&mut self, id: ValueId) -> bool {
        !self.kind(id).is_plain()
    }

    /// Puts an operand at the head of its value's use list, so that all layouts have one order.
    #[inline(always)]
    fn attach(&mut self, slot: Self::Slot, value: ValueId) {
        if !self.open_use_list(value) {
            return;
        }
        let next = self.first_slot(value);
        self.set_first_slot(value, Some(slot));
        if let Some(next) = next {
            self.set_next_slot(slot, Some(next));
            self.set_previous_slot(next, Some(slot));
        }
    }

    /// Takes an operand out of its value's use list, and leaves it with no links.
    #[inline]
    fn detach(&mut self, slot: Self::Slot) {
        let value = self.slot_value(slot);
        if !self.open_use_list(value) {
            return;
        }
        let (previous, next) = (self.previous_slot(slot), self.next_slot(slot));
        match previous {
            Some(previous) => {
                self.set_next_slot(previous, next);
                self.set_previous_slot(slot, None);
            }
            None => self.set_first_slot(value, next),
        }
        if let Some(next) = next {
            self.set_previous_slot(next, previous);
            self.set_next_slot(slot, None);
        }
    }

    #[inline(always)]
    fn attach_all(&mut self, user: ValueId, operands: &[ValueId]) {
        for (&value, index) in operands.iter().zip(0..) {
            self.attach(self.slot(Use { user, index }), value);
        }
    }

    #[inline]
    fn detach_all(&mut self, user: ValueId) {
        self.unfold(user);
        for index in 0..self.operand_count(user) {
            self.detach(self.slot(Use { user, index }));
        }
    }

    /// Every value.
    fn ids(&self) -> impl Iterator<Item = ValueId> {
        (1..self.bound()).map(ValueId::from_index).filter(|&id| self.contains(id))
    }
}

/// The ledger's row for a kind of value.
pub(crate) fn kind_row(ledger: &mut Ledger, kind: Kind) -> &mut Row {
    let row = ledger.row(Group::Values, kind.name());
    row.set_families(kind.family().labels());
    row
}

/// The ledger's row for operands, which are also the links of the use lists.
pub(crate) fn uses_row(ledger: &mut Ledger) -> &mut Row {
    let row = ledger.row(Group::Uses, "uses");
    row.set_families(&["use"]);
    row
}
