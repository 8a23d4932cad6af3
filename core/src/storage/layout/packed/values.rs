//! The columns of values and of operands.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use irweigh_subject::{KindLayout, Ledger};

use super::column::Column;
use super::make_room;
use super::shape_column::ShapeColumn;
use super::shapes::{Head, Shapes};
use crate::storage::interface::ValueStore;
use crate::support::hash::State;
use crate::vocabulary::{
    Behaviour, Container, Fields, Kind, Link, Opcode, OperandChange, Shape, Successors, TypeId,
    Use, ValueId, for_kind, narrow,
};

/// Declares a struct of columns that can also be gone through by name.
macro_rules! columns {
    ($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident,)* }) => {
        $(#[$doc])*
        #[derive(Default)]
        pub(super) struct $name { $($(#[$field_doc])* $field: Column,)* }

        impl $name {
            pub(super) fn named(&self) -> impl Iterator<Item = (&'static str, &Column)> {
                [$((stringify!($field), &self.$field)),*].into_iter()
            }

            fn shrink(&mut self) {
                $(self.$field.shrink();)*
            }

            #[inline]
            fn clear(&mut self, index: u32) {
                $(self.$field.set(index, 0);)*
            }
        }
    };
}

columns! {
    /// A row for each value, beside its shape.
    Rows {
        parent,
        previous,
        /// Also the table's link of a constant, and the chain of freed rows.
        next,
        first_use,
        /// The first operand, a block's first instruction, or a constant's payload.
        start,
        name,
        attachments,
        location,
        records,
    }
}

columns! {
    /// A row for each operand. Those of one value are adjacent.
    Operands {
        value,
        user,
        /// Also the chain of freed runs of one length.
        next,
        previous,
    }
}

/// The links that only globals have, for those that have any.
pub(super) struct GlobalLinks {
    id: ValueId,
    links: [u32; 3],
}

#[derive(Default)]
pub struct PackedValues {
    pub(super) shape: ShapeColumn,
    pub(super) rows: Rows,
    pub(super) operands: Operands,
    pub(super) shapes: Shapes,
    pub(super) payloads: Vec<u64>,
    pub(super) globals: HashTable<GlobalLinks>,
    /// For each length in order, the first freed run of operands that is so long.
    pub(super) free_runs: Vec<(u32, u32)>,
    last_row: u32,
    last_operand: u32,
    free_row: u32,
    /// The first freed payload plus one, or 0. Freed payloads are chained through themselves.
    free_payload: u32,
}

#[cold]
fn stale(id: ValueId) -> ! {
    panic!("id {} names nothing: it was erased, or comes from another Ir", id.raw())
}

#[inline]
fn hash(id: ValueId) -> u64 {
    State::default().hash_one(id)
}

#[inline]
fn global_position(link: Link) -> usize {
    link.position() - Link::Comdat.position()
}

impl PackedValues {
    #[inline]
    fn head(&self, id: ValueId) -> &Head {
        self.shapes.head(self.shape.get(id.raw())).unwrap_or_else(|| stale(id))
    }

    /// Finds room for a value's operands and writes them.
    #[inline]
    fn place_operands(&mut self, id: ValueId, operands: &[ValueId]) {
        let count = narrow(operands.len());
        let first = match self.free_runs.binary_search_by_key(&count, |run| run.0) {
            Ok(at) if self.free_runs[at].1 != 0 => {
                let first = self.free_runs[at].1;
                self.free_runs[at].1 = self.operands.next.get(first);
                self.operands.next.set(first, 0);
                first
            }
            _ => {
                let first = self.last_operand + 1;
                self.last_operand = narrow(self.last_operand as usize + operands.len());
                first
            }
        };
        self.rows.start.set(id.raw(), first);
        for (value, slot) in operands.iter().zip(first..) {
            self.operands.value.set(slot, value.raw());
            self.operands.user.set(slot, id.raw());
        }
    }

    #[inline]
    fn free_operands(&mut self, id: ValueId) {
        let first = self.rows.start.get(id.raw());
        let count = self.head(id).operands;
        if count == 0 {
            return;
        }
        let at = self.free_runs.binary_search_by_key(&count, |run| run.0).unwrap_or_else(|at| {
            self.free_runs.insert(at, (count, 0));
            at
        });
        self.operands.clear(first);
        self.operands.next.set(first, std::mem::replace(&mut self.free_runs[at].1, first));
    }

    fn place_payload(&mut self, payload: u64) -> u32 {
        let Some(at) = self.free_payload.checked_sub(1) else {
            make_room(&mut self.payloads, 1);
            self.payloads.push(payload);
            return narrow(self.payloads.len() - 1);
        };
        self.free_payload = std::mem::replace(&mut self.payloads[at as usize], payload) as u32;
        at
    }

    fn global_link(&self, id: ValueId, link: Link) -> u32 {
        let global = self.globals.find(hash(id), |global| global.id == id);
        global.map_or(0, |global| global.links[global_position(link)])
    }

    fn set_global_link(&mut self, id: ValueId, link: Link, word: u32) {
        if word != 0 || self.global_link(id, link) != 0 {
            let entry =
                self.globals.entry(hash(id), |global| global.id == id, |global| hash(global.id));
            entry.or_insert(GlobalLinks { id, links: [0; 3] }).into_mut().links
                [global_position(link)] = word;
        }
    }
}

/// Borrows the column that holds a link, or returns `None` for one in the side table of globals.
macro_rules! column_of {
    ($link:expr, $($rows:tt)+) => {
        match $link {
            Link::Parent => $($rows)+.parent,
            Link::Previous => $($rows)+.previous,
            Link::Next | Link::Chain => $($rows)+.next,
            Link::Name => $($rows)+.name,
            Link::Attachments => $($rows)+.attachments,
            Link::Location => $($rows)+.location,
            Link::Records | Link::TrailingRecords => $($rows)+.records,
            Link::FirstInstruction => $($rows)+.start,
            Link::Comdat | Link::FirstBlock | Link::FirstArgument => return None,
        }
    };
}

impl Rows {
    #[inline]
    fn column(&self, link: Link) -> Option<&Column> {
        Some(column_of!(link, &self))
    }

    #[inline]
    fn column_mut(&mut self, link: Link) -> Option<&mut Column> {
        Some(column_of!(link, &mut self))
    }
}

#[inline]
fn slot(raw: u32) -> Option<u32> {
    (raw != 0).then_some(raw)
}

impl ValueStore for PackedValues {
    type Slot = u32;

    #[inline]
    fn allocate(&mut self, shape: &Shape, operands: &[ValueId]) -> ValueId {
        let id = match ValueId::from_raw(self.free_row) {
            Some(id) => {
                self.free_row = self.rows.next.get(id.raw());
                self.rows.next.set(id.raw(), 0);
                id
            }
            None => {
                let id = ValueId::from_index(self.last_row as usize + 1);
                self.last_row = id.raw();
                id
            }
        };
        let shared = self.shapes.intern(shape, narrow(operands.len()));
        self.shape.set(id.raw(), shared);
        if !operands.is_empty() {
            self.place_operands(id, operands);
        } else if shape.kind.has_payload() {
            let at = self.place_payload(shape.payload);
            self.rows.start.set(id.raw(), at);
        }
        id
    }

    fn free(&mut self, id: ValueId) {
        let kind = self.kind(id);
        self.free_operands(id);
        if kind.has_payload() {
            let at = self.rows.start.get(id.raw());
            self.payloads[at as usize] = std::mem::replace(&mut self.free_payload, at + 1).into();
        } else if kind.is_global()
            && let Ok(entry) = self.globals.find_entry(hash(id), |global| global.id == id)
        {
            entry.remove();
        }
        self.shape.set(id.raw(), 0);
        self.rows.clear(id.raw());
        self.rows.next.set(id.raw(), std::mem::replace(&mut self.free_row, id.raw()));
    }

    fn reallocate(&mut self, id: ValueId, operands: &[ValueId]) {
        self.free_operands(id);
        let shared = self.shapes.intern(&self.shape(id), narrow(operands.len()));
        self.shape.set(id.raw(), shared);
        if !operands.is_empty() {
            self.place_operands(id, operands);
        }
    }

    #[inline]
    fn contains(&self, id: ValueId) -> bool {
        self.shape.get(id.raw()) != 0
    }

    fn bound(&self) -> usize {
        self.last_row as usize + 1
    }

    fn extent(&self) -> usize {
        self.last_row.max(self.last_operand) as usize
    }

    #[inline]
    fn kind(&self, id: ValueId) -> Kind {
        self.head(id).kind
    }

    #[inline]
    fn opcode(&self, id: ValueId) -> Opcode {
        self.head(id).opcode
    }

    #[inline]
    fn ty(&self, id: ValueId) -> TypeId {
        self.head(id).ty
    }

    #[inline]
    fn shape(&self, id: ValueId) -> Shape {
        let payload = if self.kind(id).has_payload() { self.payload(id) } else { 0 };
        self.shapes.shape(self.shape.get(id.raw()), payload)
    }

    #[inline]
    fn payload(&self, id: ValueId) -> u64 {
        self.payloads[self.rows.start.get(id.raw()) as usize]
    }

    fn set_shape(&mut self, id: ValueId, shape: &Shape) {
        let shared = self.shapes.intern(shape, self.head(id).operands);
        self.shape.set(id.raw(), shared);
    }

    #[inline(always)]
    fn successors(&self, id: ValueId) -> Successors {
        let head = self.head(id);
        let shape = self.shapes.shape(self.shape.get(id.raw()), 0);
        for_kind!(head.kind, K => K::from_shape(&shape).successors(head.operands))
    }

    #[inline]
    fn operand_change(&self, id: ValueId) -> OperandChange {
        for_kind!(self.kind(id), K => K::from_shape(&self.shape(id)).operand_change())
    }

    #[inline]
    fn container(&self, id: ValueId) -> Container {
        Container::of(self.kind(id))
    }

    #[inline]
    fn link(&self, id: ValueId, link: Link) -> u32 {
        match self.rows.column(link) {
            Some(column) => column.get(id.raw()),
            None => self.global_link(id, link),
        }
    }

    #[inline]
    fn set_link(&mut self, id: ValueId, link: Link, word: u32) {
        match self.rows.column_mut(link) {
            Some(column) => column.set(id.raw(), word),
            None => self.set_global_link(id, link, word),
        }
    }

    #[inline]
    fn operand_count(&self, id: ValueId) -> u32 {
        self.head(id).operands
    }

    #[inline]
    fn operands(&self, id: ValueId) -> impl ExactSizeIterator<Item = ValueId> {
        let first = self.rows.start.get(id.raw());
        (first..first + self.operand_count(id)).map(|slot| self.slot_value(slot))
    }

    #[inline]
    fn slot(&self, operand: Use) -> u32 {
        self.rows.start.get(operand.user.raw()) + operand.index
    }

    #[inline]
    fn slot_use(&self, slot: u32) -> Use {
        let user = ValueId::from_index(self.operands.user.get(slot) as usize);
        Use { user, index: slot - self.rows.start.get(user.raw()) }
    }

    #[inline]
    fn slot_value(&self, slot: u32) -> ValueId {
        ValueId::from_index(self.operands.value.get(slot) as usize)
    }

    #[inline]
    fn set_slot_value(&mut self, slot: u32, value: ValueId) {
        self.operands.value.set(slot, value.raw());
    }

    #[inline]
    fn first_slot(&self, id: ValueId) -> Option<u32> {
        slot(self.rows.first_use.get(id.raw()))
    }

    #[inline]
    fn set_first_slot(&mut self, id: ValueId, slot: Option<u32>) {
        self.rows.first_use.set(id.raw(), slot.unwrap_or(0));
    }

    #[inline]
    fn next_slot(&self, at: u32) -> Option<u32> {
        slot(self.operands.next.get(at))
    }

    #[inline]
    fn set_next_slot(&mut self, at: u32, next: Option<u32>) {
        self.operands.next.set(at, next.unwrap_or(0));
    }

    #[inline]
    fn previous_slot(&self, at: u32) -> Option<u32> {
        slot(self.operands.previous.get(at))
    }

    #[inline]
    fn set_previous_slot(&mut self, at: u32, previous: Option<u32>) {
        self.operands.previous.set(at, previous.unwrap_or(0));
    }

    fn shrink(&mut self) {
        self.shape.shrink();
        self.rows.shrink();
        self.operands.shrink();
        self.shapes.shrink();
        self.payloads.shrink_to_fit();
    }

    fn account(&self, ledger: &mut Ledger) {
        super::weigh::account(self, ledger);
    }

    fn kinds(&self) -> Vec<KindLayout> {
        super::weigh::kinds(self)
    }
}
