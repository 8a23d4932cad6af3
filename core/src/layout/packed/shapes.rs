//! The interned shapes: all that values have in common, held once.

use hashbrown::HashTable;
use irweigh_subject::Row;

use super::make_room;
use crate::hash::hash_bytes;
use crate::ids::{AttributeListId, ListId, TypeId, narrow};
use crate::kind::Kind;
use crate::storage::account_table;
use crate::value::{Access, Binding, Flags, Opcode, Shape};

/// A shape without its payload, and with a number of operands. What a walk reads comes first.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(C)]
pub(super) struct Shared {
    pub(super) kind: Kind,
    pub(super) opcode: Opcode,
    code: u16,
    pub(super) operands: u32,
    pub(super) ty: TypeId,
    flags: Flags,
    access: Access,
    binding: Binding,
    element: TypeId,
    attributes: AttributeListId,
    list: ListId,
    count: u32,
}

macro_rules! convert {
    ($($field:ident)*) => {
        impl Shared {
            #[inline]
            fn new(shape: &Shape, operands: u32) -> Self {
                Self { operands, $($field: shape.$field,)* }
            }

            #[inline]
            pub(super) fn shape(&self, payload: u64) -> Shape {
                Shape { payload, $($field: self.$field,)* }
            }
        }
    };
}
convert!(kind opcode code ty flags access binding element attributes list count);

impl Shared {
    #[inline]
    fn words(&self) -> [u32; 10] {
        let mut words = [self.operands; 10];
        words[..9].copy_from_slice(&self.shape(0).words());
        words
    }
}

#[inline]
fn hash(words: &[u32; 10]) -> u64 {
    hash_bytes(0, bytemuck::bytes_of(words))
}

/// Shape `n` is entry `n - 1`; 0 marks a freed value.
#[derive(Default)]
pub(super) struct Shapes {
    entries: Vec<Shared>,
    table: HashTable<u32>,
}

impl Shapes {
    #[inline]
    pub(super) fn intern(&mut self, shape: &Shape, operands: u32) -> u32 {
        let shared = Shared::new(shape, operands);
        let words = shared.words();
        match self.table.find(hash(&words), |&id| self.entries[id as usize - 1].words() == words) {
            Some(&id) => id,
            None => self.add(shared),
        }
    }

    #[cold]
    fn add(&mut self, shared: Shared) -> u32 {
        make_room(&mut self.entries, 1);
        self.entries.push(shared);
        let (id, rehash) =
            (narrow(self.entries.len()), |id: &u32| hash(&self.entries[*id as usize - 1].words()));
        self.table.insert_unique(rehash(&id), id, rehash);
        id
    }

    #[inline]
    pub(super) fn get(&self, id: u32) -> Option<&Shared> {
        self.entries.get((id as usize).wrapping_sub(1))
    }

    pub(super) fn shrink(&mut self) {
        self.entries.shrink_to_fit();
    }

    pub(super) fn account(&self, row: &mut Row) {
        row.count += self.entries.len() as u64;
        row.add_vec(&self.entries);
        account_table(&self.table, row);
    }
}
