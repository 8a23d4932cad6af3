//! Giving a folded body its links, before its first edit. Ids and operands stay where they are.

use std::ops::Range;

use super::bodies::FoldedBody;
use super::folded::Folded;
use super::form::{Form, Start};
use super::links::Field;
use super::values::PackedValues;
use crate::storage::interface::ValueStore;
use crate::vocabulary::{Link, ValueId};

/// The folded form is freed all at once, when no more than one value in so many still has it.
const FEW: usize = 8;

impl PackedValues {
    /// Must come before a value's place or operands change, or it is freed.
    #[inline(always)]
    pub(super) fn unfold(&mut self, id: ValueId) {
        if self.start(id.raw()).is_folded() {
            self.unfold_around(id.raw());
        }
    }

    /// The same before its use list changes. Says whether it has one.
    #[inline(always)]
    pub(super) fn open_use_list(&mut self, id: ValueId) -> bool {
        let start = self.start(id.raw());
        if start.is_folded() {
            self.unfold_around(id.raw());
        }
        !start.is(Form::Plain)
    }

    /// Unfolds the body that a folded value belongs to.
    #[cold]
    #[inline(never)]
    pub(super) fn unfold_around(&mut self, id: u32) {
        let is_argument = self.start(id).is(Form::Argument);
        let inside =
            if is_argument { self.side_link(self.parent(id), Link::FirstBlock) } else { id };
        self.unfold_body(self.folded.bodies.around(inside));
        let folded = &self.folded;
        if folded.values - folded.unfolded_values <= folded.values / FEW {
            self.unfold_all();
        }
    }

    fn unfold_all(&mut self) {
        for &body in std::mem::take(&mut self.folded.bodies).all() {
            if self.start(body.first_block).is_folded() {
                self.unfold_body(body);
            }
        }
        self.folded = Folded::default();
        self.places.drop_sparse();
        self.uses.drop_sparse();
    }

    fn unfold_body(&mut self, FoldedBody { function, first_block, last_block }: FoldedBody) {
        let ids = first_block..self.last_instruction(last_block) + 1;
        self.folded.unfolded_values += ids.len();
        self.places.fill(ids.clone());
        self.link_uses(&ids);

        let mut argument = self.side_link(function, Link::FirstArgument);
        while argument != 0 {
            self.set_start(argument, Form::Linked, 0);
            argument = self.places.get(argument, Field::Next);
        }
        let mut block = first_block;
        let mut previous = last_block;
        while block < ids.end {
            let last = self.last_instruction(block);
            let next = if block == last_block { 0 } else { last + 1 };
            self.places.set_all(block, [function, previous, next]);
            self.set_start(block, Form::Linked, block + 1);
            self.link_instructions(block, last);
            previous = block;
            block = last + 1;
        }
    }

    fn link_instructions(&mut self, block: u32, last: u32) {
        let mut previous = last;
        for id in block + 1..last + 1 {
            let next = if id == last { 0 } else { id + 1 };
            self.places.set_all(id, [block, previous, next]);
            self.starts.clear_low_bits(id, Start::FORM_MASK);
            previous = id;
        }
    }

    /// Goes through the operands in the order of the load, so each list gets the order that it had.
    fn link_uses(&mut self, ids: &Range<u32>) {
        let [first, last] = [ids.start + 1, ids.end - 1].map(|id| ValueId::from_index(id as usize));
        let mut slots = self.operand_slots(first).start..self.operand_slots(last).end;
        self.uses.fill(slots.clone());
        for user in ids.clone().filter_map(ValueId::from_raw) {
            let count = self.operand_count(user);
            let own = slots.start..slots.start + count;
            slots.start = own.end;
            for slot in own {
                let value = self.operands.get(slot) as u32;
                if ids.contains(&value) || self.start(value).is(Form::Argument) {
                    self.link_use(slot, user.raw(), value);
                }
            }
        }
    }
}
