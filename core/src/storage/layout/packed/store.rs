//! The storage interface, on the columns of [`PackedValues`].

use std::hint::cold_path;
use std::ops::Range;

use irweigh_subject::{KindLayout, Ledger};

use super::column::Column;
use super::folded_uses::{FoldedUses, LAST_USE, LINKED_USE, USER_SHIFT};
use super::form::Form;
use super::links::{Field, Links};
use super::scratch::Scratch;
use super::shapes::MANY_OPERANDS;
use super::values::PackedValues;
use super::weigh;
use crate::storage::interface::{Body, Operands, UseCursor, ValueStore};
use crate::vocabulary::{
    Behaviour, Container, Fields, Kind, Link, Opcode, OperandChange, Shape, Successors, TypeId,
    Use, ValueId, for_kind, narrow,
};

impl ValueStore for PackedValues {
    #[inline]
    fn allocate(&mut self, shape: &Shape, operands: &[ValueId]) -> ValueId {
        let form = if shape.kind.is_plain() { Form::Plain } else { Form::Linked };
        let number = self.shapes.intern(shape, narrow(operands.len()));
        let id = self.take_id(number, form);
        let start = match shape.kind.has_payload() {
            true => self.place_payload(shape.payload),
            false => self.place_operands(operands),
        };
        self.set_start(id.raw(), form, start);
        id
    }

    #[inline]
    fn duplicate(&mut self, original: ValueId) -> ValueId {
        let originals = self.operand_slots(original);
        let id = self.take_id(self.number_of_shape(original), Form::Linked);
        let slots = self.take_slots(originals.end - originals.start);
        self.set_start(id.raw(), Form::Linked, slots.start);
        for (from, slot) in originals.zip(slots) {
            self.set_use(slot, id, self.slot_value(from));
        }
        id
    }

    fn add_body(&mut self, function: ValueId, body: &Body, ids: &mut Vec<ValueId>) {
        self.fold(function, body, ids);
    }

    #[inline]
    fn free(&mut self, id: ValueId) {
        self.give_back_slots(self.operand_slots(id));
        if self.kind(id).has_payload() {
            self.give_back_payload(self.start(id.raw()).get());
        }
        self.give_back_id(id);
    }

    fn reallocate(&mut self, id: ValueId, operands: &[ValueId]) {
        self.give_back_slots(self.operand_slots(id));
        let number = self.shapes.intern(&self.shape(id), narrow(operands.len()));
        self.shape.set(id.raw(), number, &self.shapes);
        let start = self.place_operands(operands);
        self.set_start(id.raw(), Form::Linked, start);
    }

    #[inline]
    fn contains(&self, id: ValueId) -> bool {
        self.shape.contains(id.raw())
    }

    fn bound(&self) -> usize {
        self.shape.len()
    }

    fn extent(&self) -> usize {
        (self.shape.len() << USER_SHIFT).max(self.operands.len())
    }

    #[inline(always)]
    fn kind(&self, id: ValueId) -> Kind {
        self.head(id).kind
    }

    #[inline(always)]
    fn opcode(&self, id: ValueId) -> Opcode {
        self.head(id).opcode
    }

    #[inline(always)]
    fn ty(&self, id: ValueId) -> TypeId {
        self.shapes.details(self.number_of_shape(id)).ty
    }

    #[inline]
    fn shape(&self, id: ValueId) -> Shape {
        let payload = if self.kind(id).has_payload() { self.payload(id) } else { 0 };
        self.shapes.shape(self.number_of_shape(id), payload)
    }

    #[inline(always)]
    fn payload(&self, id: ValueId) -> u64 {
        self.payloads[self.start(id.raw()).get() as usize]
    }

    fn set_shape(&mut self, id: ValueId, shape: &Shape) {
        let number = self.shapes.intern(shape, self.operand_count(id));
        self.shape.set(id.raw(), number, &self.shapes);
    }

    #[inline(always)]
    fn successors(&self, id: ValueId) -> Successors {
        let kind = self.kind(id);
        // Only a `callbr` looks at the rest of its shape.
        let shape =
            if kind == Kind::CallBranch { self.shape(id) } else { Shape::of(kind, TypeId::VOID) };
        let operands = self.operand_count(id);
        for_kind!(kind, K => K::from_shape(&shape).successors(operands))
    }

    #[inline]
    fn operand_change(&self, id: ValueId) -> OperandChange {
        let kind = self.kind(id);
        for_kind!(kind, K => K::from_shape(&Shape::of(kind, TypeId::VOID)).operand_change())
    }

    #[inline]
    fn container(&self, id: ValueId) -> Container {
        Container::of(self.kind(id))
    }

    #[inline(always)]
    fn link(&self, id: ValueId, link: Link) -> u32 {
        match link {
            Link::Parent => self.parent(id.raw()),
            Link::Previous => self.previous(id.raw()),
            Link::Next => self.next(id.raw()),
            Link::FirstInstruction => self.first_instruction(id.raw()),
            _ => self.side_link(id.raw(), link),
        }
    }

    #[inline(always)]
    fn set_link(&mut self, id: ValueId, link: Link, word: u32) {
        let field = match link {
            Link::Parent => Field::Owner,
            Link::Previous => Field::Previous,
            Link::Next => Field::Next,
            Link::FirstInstruction => {
                self.unfold(id);
                return self.set_start(id.raw(), Form::Linked, word);
            }
            Link::FirstBlock => {
                // A folded argument finds its body through this link.
                if let Some(first) = ValueId::from_raw(self.side_link(id.raw(), link)) {
                    self.unfold(first);
                }
                return self.side_column_mut(link).set(id.raw(), word);
            }
            _ => return self.side_column_mut(link).set(id.raw(), word),
        };
        self.unfold(id);
        self.places.set(id.raw(), field, word);
    }

    #[inline(always)]
    fn adjacent_instructions(&self, block: ValueId) -> Range<u32> {
        let start = self.start(block.raw());
        let first = block.raw() + 1;
        if start.is_folded_block() { first..first + start.get() } else { 0..0 }
    }

    #[inline(always)]
    fn operand_count(&self, id: ValueId) -> u32 {
        let count = self.head(id).operands;
        if count == MANY_OPERANDS {
            cold_path();
            return self.shapes.details(self.number_of_shape(id)).operands;
        }
        count.into()
    }

    #[inline(always)]
    fn operands(&self, id: ValueId) -> Operands<'_> {
        let count = self.operand_count(id);
        self.operands.ids(self.start(id.raw()).get(), count)
    }

    #[inline(always)]
    fn first_use(&self, id: ValueId) -> Option<UseCursor> {
        if id.index() >= self.starts.len() {
            return None;
        }
        let start = self.start(id.raw());
        if start.is_folded() {
            return self.folded.uses.first(id.raw(), start);
        }
        let slot = self.places.extra(id.raw());
        (slot != 0).then(|| self.linked_use(slot))
    }

    #[inline(always)]
    fn next_use(&self, cursor: UseCursor) -> Option<UseCursor> {
        match cursor.next {
            LAST_USE => None,
            next if next & LINKED_USE != 0 => Some(self.linked_use(next & !LINKED_USE)),
            next => Some(self.folded.uses.at(next)),
        }
    }

    #[inline(always)]
    fn operand(&self, operand: Use) -> ValueId {
        self.slot_value(self.start(operand.user.raw()).get() + operand.index)
    }

    #[inline(always)]
    fn set_operand(&mut self, operand: Use, value: ValueId) {
        let start = self.start(operand.user.raw());
        if start.is_folded() {
            self.unfold_around(operand.user.raw());
        }
        let slot = start.get() + operand.index;
        self.clear_use(slot);
        self.set_use(slot, operand.user, value);
    }

    /// The same steps, but by slot: a `Use` would have to be turned into one and back. A folded
    /// body that uses a global stays folded, since that use has its links.
    #[inline]
    fn move_uses(&mut self, old: ValueId, new: ValueId) -> Option<(Use, OperandChange)> {
        self.unfold(old);
        let is_listed = self.open_use_list(new);
        loop {
            let slot = self.places.extra(old.raw());
            if slot == 0 {
                return None;
            }
            let user = ValueId::from_raw(self.uses.get(slot, Field::Owner))?;
            match self.operand_change(user) {
                OperandChange::InPlace => {}
                change => return Some((self.linked_use(slot).at, change)),
            }
            self.unlink_use(slot, old.raw());
            self.operands.set(slot, new.raw().into());
            if is_listed {
                self.link_use(slot, user.raw(), new.raw());
            }
        }
    }

    fn attach(&mut self, operand: Use, value: ValueId) {
        self.set_use(self.start(operand.user.raw()).get() + operand.index, operand.user, value);
    }

    #[inline]
    fn attach_all(&mut self, user: ValueId, operands: &[ValueId]) {
        for (&value, slot) in operands.iter().zip(self.start(user.raw()).get()..) {
            if self.open_use_list(value) {
                self.link_use(slot, user.raw(), value.raw());
            }
        }
    }

    #[inline]
    fn detach_all(&mut self, user: ValueId) {
        self.unfold(user);
        self.operand_slots(user).for_each(|slot| self.clear_use(slot));
    }

    fn expect_growth(&mut self, factor: f32) {
        self.shape.expect_growth(factor);
        self.starts.expect_growth(factor);
        self.operands.expect_growth(factor);
        self.uses.expect_growth(factor);
        self.side
            .iter_mut()
            .chain(self.folded.uses.columns_mut())
            .for_each(|column| column.expect_growth(factor));
    }

    fn shrink(&mut self) {
        self.shape.shrink();
        self.starts.shrink();
        self.side.iter_mut().for_each(Column::shrink);
        self.places.shrink();
        self.operands.shrink();
        self.uses.shrink();
        self.folded.shrink();
        self.shapes.shrink();
        self.payloads.shrink_to_fit();
        self.is_settled = true;
        self.scratch = Scratch::default();
    }

    #[inline(always)]
    fn shape_number(&self, id: ValueId) -> Option<u32> {
        self.shape.get(id.raw())
    }

    fn abandon_use_lists(&mut self) {
        self.uses = Links::default();
        self.folded.uses = FoldedUses::default();
    }

    fn abandon(&mut self, _: ValueId) {}

    fn account(&self, ledger: &mut Ledger) {
        weigh::account(self, ledger);
    }

    fn kinds(&self) -> Vec<KindLayout> {
        weigh::kinds(self)
    }
}
