//! What a store of values provides.

use std::ops::Range;

use irweigh_subject::{Group, KindLayout, Ledger, Row};
use smallvec::SmallVec;

use super::{Body, Operands};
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

impl From<Use> for UseCursor {
    #[inline]
    fn from(at: Use) -> Self {
        Self { at, next: 0 }
    }
}

/// A layout's values. A method may panic on an id that names no value, and never does worse.
pub trait ValueStore: Default {
    /// Makes a value with these operands, which are not yet in any use list. The shape has no
    /// field that its kind does not keep.
    fn allocate(&mut self, shape: &Shape, operands: &[ValueId]) -> ValueId;
    /// Makes an instruction with another's shape and operands, which join their use lists.
    #[inline]
    fn duplicate(&mut self, original: ValueId) -> ValueId {
        let operands: SmallVec<[ValueId; 8]> = self.operands(original).collect();
        let id = self.allocate(&self.shape(original), &operands);
        self.attach_all(id, &operands);
        id
    }
    /// Gives a function that has no blocks its body, but for the debug records. The operands join
    /// their use lists in order. Appends the new ids to `ids`, which holds the arguments.
    fn add_body(&mut self, function: ValueId, body: &Body, ids: &mut Vec<ValueId>);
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

    /// The ids of a block's instructions, if it is known that they follow one another. It is empty
    /// for any other value.
    #[inline(always)]
    fn adjacent_instructions(&self, _: ValueId) -> Range<u32> {
        0..0
    }

    fn operand_count(&self, id: ValueId) -> u32;
    fn operand(&self, operand: Use) -> ValueId;
    /// The value's operands in order.
    fn operands(&self, id: ValueId) -> Operands<'_>;

    // An operand joins a use list at its head, so that all layouts have one order. A plain constant
    // has no list.

    /// Moves an operand from one value's use list to another's.
    fn set_operand(&mut self, operand: Use, value: ValueId);
    /// Does that to the uses of `old` in order, up to the first whose user cannot just take another
    /// operand. Returns that use, and what its user needs.
    #[inline]
    fn move_uses(&mut self, old: ValueId, new: ValueId) -> Option<(Use, OperandChange)> {
        loop {
            let operand = self.first_use(old)?.at;
            match self.operand_change(operand.user) {
                OperandChange::InPlace => self.set_operand(operand, new),
                change => return Some((operand, change)),
            }
        }
    }
    /// Writes an operand that is in no use list, and puts it into its value's.
    fn attach(&mut self, operand: Use, value: ValueId);
    /// Puts a value's operands, which are these and are in no use list, into theirs.
    fn attach_all(&mut self, user: ValueId, operands: &[ValueId]);
    fn detach_all(&mut self, user: ValueId);
    /// None for an id that names no value.
    fn first_use(&self, id: ValueId) -> Option<UseCursor>;
    fn next_use(&self, cursor: UseCursor) -> Option<UseCursor>;

    /// Says that the load is likely to end with so many times the values that there are now.
    fn expect_growth(&mut self, _factor: f32) {}
    /// Gives back spare capacity after a load.
    fn shrink(&mut self);
    fn account(&self, ledger: &mut Ledger);
    fn kinds(&self) -> Vec<KindLayout>;

    // Compacting copies a store, and meanwhile frees what it can of the old one.

    /// A small number that the value shares only with those of its shape and its number of
    /// operands, if the layout has such numbers.
    #[inline]
    fn shape_number(&self, _: ValueId) -> Option<u32> {
        None
    }
    /// Says that no use list will be read or changed again.
    fn abandon_use_lists(&mut self) {}
    /// Says that the value will not be read again.
    #[inline]
    fn abandon(&mut self, id: ValueId) {
        self.free(id);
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
