//! The interned shapes: all that values have in common, held once.
//!
//! ```text
//! head    | kind 1 | opcode 1 | operands 2 |                       what a walk reads
//! details | ty 4 | element 4 | attributes 4 | operands 4 | options 4 |
//! options | kind, opcode, code | flags | access | binding | list | count |    interned again
//! ```

use std::hash::{BuildHasher, Hash};

use hashbrown::HashTable;
use irweigh_subject::Row;

use super::growth::make_room;
use crate::storage::interface::account_table;
use crate::support::hash::State;
use crate::vocabulary::{
    Access, AttributeListId, Binding, Flags, Kind, ListId, Opcode, Shape, TypeId, narrow,
};

/// Shapes from this number on have no head of their own, but share one with those of their kind
/// and opcode. There are fewer such pairs than entries are left.
pub(super) const FIRST_STAND_IN: u16 = u16::MAX - 255;
const _: () = assert!(Kind::ALL.len() + 2 * Opcode::ALL.len() < 255);

/// In a head, says that only the details have the number of operands.
pub(super) const MANY_OPERANDS: u16 = u16::MAX;

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(C, align(4))]
pub(super) struct Head {
    pub(super) kind: Kind,
    pub(super) opcode: Opcode,
    pub(super) operands: u16,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Details {
    pub(super) ty: TypeId,
    element: TypeId,
    attributes: AttributeListId,
    pub(super) operands: u32,
    options: u32,
}

/// What thousands of shapes have only a few hundred kinds of.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Options {
    kind: Kind,
    opcode: Opcode,
    code: u16,
    flags: Flags,
    access: Access,
    binding: Binding,
    list: ListId,
    count: u32,
}

/// Each item once, by its number.
struct Numbered<T> {
    items: Vec<T>,
    table: HashTable<u32>,
}

impl<T> Default for Numbered<T> {
    fn default() -> Self {
        Self { items: Vec::new(), table: HashTable::new() }
    }
}

impl<T: Copy + Eq + Hash> Numbered<T> {
    #[inline]
    fn intern(&mut self, item: T) -> u32 {
        let hash = |item: T| State::default().hash_one(item);
        let items = &mut self.items;
        if let Some(&known) = self.table.find(hash(item), |&at| items[at as usize] == item) {
            return known;
        }
        let number = narrow(items.len());
        make_room(items, 1);
        items.push(item);
        self.table.insert_unique(hash(item), number, |&at| hash(items[at as usize]));
        number
    }

    fn account(&self, row: &mut Row) {
        row.add_vec(&self.items);
        account_table(&self.table, row);
    }
}

#[derive(Default)]
pub(super) struct Shapes {
    heads: Vec<Head>,
    details: Numbered<Details>,
    options: Numbered<Options>,
}

impl Shapes {
    pub(super) fn len(&self) -> usize {
        self.details.items.len()
    }

    /// By an entry of the column of shapes. Nothing if that is a free one's.
    #[inline(always)]
    pub(super) fn head(&self, entry: u16) -> Option<&Head> {
        self.heads.get(usize::from(entry))
    }

    #[inline(always)]
    pub(super) fn details(&self, number: u32) -> &Details {
        &self.details.items[number as usize]
    }

    #[inline]
    pub(super) fn shape(&self, number: u32, payload: u64) -> Shape {
        let Details { ty, element, attributes, options, .. } = *self.details(number);
        let Options { kind, opcode, code, flags, access, binding, list, count } =
            self.options.items[options as usize];
        Shape {
            kind,
            opcode,
            code,
            ty,
            flags,
            access,
            binding,
            element,
            attributes,
            list,
            count,
            payload,
        }
    }

    pub(super) fn intern(&mut self, shape: &Shape, operands: u32) -> u32 {
        let Shape {
            kind,
            opcode,
            code,
            ty,
            flags,
            access,
            binding,
            element,
            attributes,
            list,
            count,
            payload: _,
        } = *shape;
        let options = Options { kind, opcode, code, flags, access, binding, list, count };
        let options = self.options.intern(options);
        let known = self.len();
        let number = self.details.intern(Details { ty, element, attributes, operands, options });
        if self.len() > known {
            self.add_head(number);
        }
        number
    }

    fn add_head(&mut self, number: u32) {
        let head = self.head_for(number);
        let stand_ins = self.heads.get(FIRST_STAND_IN.into()..);
        if stand_ins.is_none_or(|stand_ins| !stand_ins.contains(&head)) {
            make_room(&mut self.heads, 1);
            self.heads.push(head);
        }
    }

    fn head_for(&self, number: u32) -> Head {
        let Details { operands, options, .. } = *self.details(number);
        let Options { kind, opcode, .. } = self.options.items[options as usize];
        let operands = u16::try_from(operands).ok().filter(|_| number < FIRST_STAND_IN.into());
        Head { kind, opcode, operands: operands.unwrap_or(MANY_OPERANDS) }
    }

    /// The entry for a shape that has no head of its own.
    pub(super) fn stand_in(&self, number: u32) -> u16 {
        let head = self.head_for(number);
        let stand_ins = &self.heads[FIRST_STAND_IN.into()..];
        let at = stand_ins.iter().position(|&other| other == head);
        FIRST_STAND_IN + at.expect("it was added with the shape") as u16
    }

    pub(super) fn shrink(&mut self) {
        self.heads.shrink_to_fit();
        self.details.items.shrink_to_fit();
        self.options.items.shrink_to_fit();
    }

    pub(super) fn account(&self, row: &mut Row) {
        row.count += self.len() as u64;
        row.add_vec(&self.heads);
        self.details.account(row);
        self.options.account(row);
    }
}
