//! The layouts `dyn` and `tagged`: every value is its own block, as in LLVM.
//!
//! ```text
//! dyn    | operand 20 × n | vtable 8 | header 16 | operand count 4 | links | the kind's fields |
//! tagged | operand 20 × n |            header 16 | operand count 4 | links | the kind's fields |
//!                         ^ the slot table points here, 8 bytes for each value
//! ```
//!
//! Operands lie before the node, so that finding one needs no dispatch, and both parts are padded
//! to 8 bytes. A value takes just what its kind needs and is freed alone. It pays a call to the
//! allocator, that allocator's rounding, and a cache miss that depends on where the block fell.

#[allow(unsafe_code)]
mod dispatch;
#[allow(unsafe_code)]
mod node;

use std::collections::BTreeMap;

use irweigh_subject::{Group, KindLayout, Ledger};

use self::dispatch::Dispatch;
use self::node::Node;
use super::heap::{
    HeapNodes, HeapRecords, Operand, PlainWords, Slots, UseLists, header_methods, use_list_methods,
};
use crate::storage::interface::{Element, Parts, ValueStore, kind_row, uses_row};
use crate::vocabulary::{
    Container, Kind, Link, Opcode, OperandChange, Shape, Successors, TypeId, Use, ValueId, Words,
};

#[cfg(feature = "layout-dyn")]
pub use dispatch::Dyn;
#[cfg(feature = "layout-tagged")]
pub use dispatch::Tagged;

impl<D: Dispatch> Parts for D {
    type Values<L: Words> = BoxedValues<D, L>;
    type Nodes<E: Element, L: Words> = HeapNodes<E, L>;
    type Metadata = PlainWords;
    type Records = HeapRecords;
}

pub struct BoxedValues<D: Dispatch, L: Words> {
    slots: Slots<Node<D, L>>,
}

impl<D: Dispatch, L: Words> Default for BoxedValues<D, L> {
    fn default() -> Self {
        Self { slots: Slots::default() }
    }
}

impl<D: Dispatch, L: Words> UseLists for BoxedValues<D, L> {
    use_list_methods!();
}

impl<D: Dispatch, L: Words> ValueStore for BoxedValues<D, L> {
    header_methods!();

    #[inline]
    fn allocate(&mut self, shape: &Shape, operands: &[ValueId]) -> ValueId {
        ValueId::from_index(self.slots.insert(Node::new(shape, operands)) as usize)
    }

    fn reallocate(&mut self, id: ValueId, operands: &[ValueId]) {
        let node = self.slots.get_mut(id.raw());
        *node = node.with_operands(operands);
    }

    #[inline]
    fn shape(&self, id: ValueId) -> Shape {
        self.slots.get(id.raw()).shape()
    }

    #[inline]
    fn payload(&self, id: ValueId) -> u64 {
        self.slots.get(id.raw()).payload()
    }

    fn set_shape(&mut self, id: ValueId, shape: &Shape) {
        self.slots.get_mut(id.raw()).set_shape(shape);
    }

    #[inline(always)]
    fn successors(&self, id: ValueId) -> Successors {
        self.slots.get(id.raw()).successors()
    }

    #[inline]
    fn operand_change(&self, id: ValueId) -> OperandChange {
        self.slots.get(id.raw()).operand_change()
    }

    #[inline]
    fn container(&self, id: ValueId) -> Container {
        self.slots.get(id.raw()).container()
    }

    #[inline]
    fn link(&self, id: ValueId, link: Link) -> u32 {
        self.slots.get(id.raw()).place()[link.position()]
    }

    #[inline]
    fn set_link(&mut self, id: ValueId, link: Link, word: u32) {
        self.slots.get_mut(id.raw()).place_mut()[link.position()] = word;
    }

    fn account(&self, ledger: &mut Ledger) {
        let mut sizes = BTreeMap::<(Kind, usize), usize>::new();
        for node in self.slots.iter() {
            *sizes.entry((node.header().kind, node.operands().len())).or_default() += 1;
        }
        let layouts = self.kinds();
        for ((kind, operands), count) in sizes {
            let layout = &layouts[kind as usize];
            let before = node::operand_bytes(operands);
            let nodes = count as u64;
            let vtable = size_of::<D::Pointer>() as u64;
            let row = kind_row(ledger, kind);
            row.count += nodes;
            row.add_blocks(before + layout.size as usize, count, operands);
            row.split.vtable += nodes * vtable;
            row.split.padding += nodes * layout.padding();
            row.split.fields += nodes * (layout.size - layout.padding() - vtable);
            let row = uses_row(ledger);
            row.count += nodes * operands as u64;
            row.split.fields += nodes * (operands * size_of::<Operand>()) as u64;
            row.split.padding += nodes * (before - operands * size_of::<Operand>()) as u64;
        }
        self.slots.account(ledger.row(Group::Values, "value slots"));
    }

    fn kinds(&self) -> Vec<KindLayout> {
        Kind::ALL
            .iter()
            .map(|&kind| Node::<D, L>::layout(kind))
            .chain([Operand::layout()])
            .collect()
    }
}
