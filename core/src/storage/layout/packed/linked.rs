//! Making and freeing values that are not folded, and their use lists.

use std::ops::Range;

use super::folded_uses::{LAST_USE, LINKED_USE};
use super::form::Form;
use super::growth::make_room;
use super::links::Field;
use super::values::PackedValues;
use crate::storage::interface::UseCursor;
use crate::vocabulary::{Use, ValueId, narrow};

/// So many adjacent slots leave little of their pages of links unused.
const FILLS_PAGES: u32 = 4 << 10;

impl PackedValues {
    /// An id with this shape, and with a row of links unless it is plain.
    #[inline(always)]
    pub(super) fn take_id(&mut self, shape: u32, form: Form) -> ValueId {
        let id = match ValueId::from_raw(self.free_id) {
            Some(id) => {
                [_, _, self.free_id] = self.places.replace_all(id.raw(), [0; 3]);
                id
            }
            None => self.new_id(form),
        };
        self.shape.set(id.raw(), shape, &self.shapes);
        id
    }

    #[inline(never)]
    fn new_id(&mut self, form: Form) -> ValueId {
        let id = ValueId::from_index(self.shape.len());
        self.shape.push_free();
        self.starts.push(0);
        match form {
            Form::Plain => {}
            _ if self.is_settled => self.places.fill(id.raw()..id.raw() + 1),
            _ => self.places.push(id.raw(), [0; 3]),
        }
        id
    }

    #[inline(always)]
    pub(super) fn give_back_id(&mut self, id: ValueId) {
        self.shape.free(id.raw());
        self.side.iter_mut().for_each(|column| column.set(id.raw(), 0));
        let next = std::mem::replace(&mut self.free_id, id.raw());
        self.places.set_all(id.raw(), [0, 0, next]);
    }

    /// Adjacent slots, each with a row of links. A row means nothing while its slot is in no use
    /// list.
    #[inline(always)]
    pub(super) fn take_slots(&mut self, count: u32) -> Range<u32> {
        let first = self.free_runs.first(count);
        if first == 0 {
            return self.new_slots(count);
        }
        self.free_runs.replace_first(count, self.uses.get(first, Field::Next));
        first..first + count
    }

    #[inline(never)]
    fn new_slots(&mut self, count: u32) -> Range<u32> {
        if count == 0 {
            return 0..0;
        }
        let slots = narrow(self.operands.len())..narrow(self.operands.len() + count as usize);
        self.operands.extend(0, slots.clone().map(|_| 0));
        if self.is_settled || count >= FILLS_PAGES {
            self.uses.fill(slots.clone());
        } else {
            slots.clone().for_each(|slot| self.uses.push(slot, [0; 3]));
        }
        slots
    }

    /// Writes a value's operands, which are in no use list yet. Returns the first one's slot.
    #[inline]
    pub(super) fn place_operands(&mut self, operands: &[ValueId]) -> u32 {
        let slots = self.take_slots(narrow(operands.len()));
        for (&value, slot) in operands.iter().zip(slots.clone()) {
            self.operands.set(slot, value.raw().into());
        }
        slots.start
    }

    #[inline(always)]
    pub(super) fn give_back_slots(&mut self, slots: Range<u32>) {
        if !slots.is_empty() {
            let next = self.free_runs.replace_first(slots.end - slots.start, slots.start);
            self.uses.set_all(slots.start, [0, 0, next]);
        }
    }

    pub(super) fn place_payload(&mut self, payload: u64) -> u32 {
        let Some(at) = self.free_payload.checked_sub(1) else {
            make_room(&mut self.payloads, 1);
            self.payloads.push(payload);
            return narrow(self.payloads.len() - 1);
        };
        self.free_payload = std::mem::replace(&mut self.payloads[at as usize], payload) as u32;
        at
    }

    pub(super) fn give_back_payload(&mut self, at: u32) {
        self.payloads[at as usize] = std::mem::replace(&mut self.free_payload, at + 1).into();
    }

    /// Puts a slot at the head of a use list that is linked, and writes all of its row at once.
    #[inline(always)]
    pub(super) fn link_use(&mut self, slot: u32, user: u32, value: u32) {
        let next = self.places.replace_extra(value, slot);
        self.uses.set_all(slot, [user, 0, next]);
        if next != 0 {
            self.uses.set(next, Field::Previous, slot);
        }
    }

    /// Writes an operand that is in no use list, and puts it into its value's.
    #[inline(always)]
    pub(super) fn set_use(&mut self, slot: u32, user: ValueId, value: ValueId) {
        self.operands.set(slot, value.raw().into());
        if self.open_use_list(value) {
            self.link_use(slot, user.raw(), value.raw());
        }
    }

    /// Takes a linked value's operand out of its use list, and leaves its own row as it is.
    #[inline(always)]
    pub(super) fn clear_use(&mut self, slot: u32) {
        let value = self.operands.get(slot) as u32;
        if !self.start(value).is(Form::Plain) {
            self.unlink_use(slot, value);
        }
    }

    #[inline(always)]
    pub(super) fn unlink_use(&mut self, slot: u32, value: u32) {
        let [_, previous, next] = self.uses.all(slot);
        if previous == 0 {
            self.places.replace_extra(value, next);
        } else {
            self.uses.set(previous, Field::Next, next);
        }
        if next != 0 {
            self.uses.set(next, Field::Previous, previous);
        }
    }

    #[inline(always)]
    pub(super) fn linked_use(&self, slot: u32) -> UseCursor {
        let [user, _, next] = self.uses.all(slot);
        let index = slot - self.start(user).get();
        let at = Use { user: ValueId::from_raw(user).expect("a use has a user"), index };
        UseCursor { at, next: if next == 0 { LAST_USE } else { next | LINKED_USE } }
    }
}
