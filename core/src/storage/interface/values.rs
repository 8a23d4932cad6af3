//! What a store of values provides, and the use lists that are written once on top of it.

use irweigh_subject::{Group, KindLayout, Ledger, Row};

use crate::vocabulary::{
    Container, Kind, Link, Opcode, OperandChange, Shape, Successors, TypeId, Use, ValueId,
};

/// A layout's values. A method may panic on an id that names no value, and never does worse.
pub trait ValueStore: Default {
    /// The layout's handle for one operand.
    type Slot: Copy + PartialEq;

    /// Makes a value with these operands, which are not yet in any use list. The shape has no
    /// field that its kind does not keep.
    fn allocate(&mut self, shape: &Shape, operands: &[ValueId]) -> ValueId;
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

    /// Gives back spare capacity after a load.
    fn shrink(&mut self);
    fn account(&self, ledger: &mut Ledger);
    fn kinds(&self) -> Vec<KindLayout>;

    /// The value's operands in order.
    fn operands(&self, id: ValueId) -> impl ExactSizeIterator<Item = ValueId>;

    /// Puts an operand at the head of its value's use list, so that all layouts have one order.
    #[inline(always)]
    fn attach(&mut self, slot: Self::Slot, value: ValueId) {
        if self.kind(value).is_plain() {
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
        if self.kind(value).is_plain() {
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
