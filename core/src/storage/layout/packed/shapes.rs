//! The interned shapes: all that values have in common, held once.

use std::hash::{BuildHasher, Hasher};

use hashbrown::HashTable;
use irweigh_subject::Row;

use super::make_room;
use super::shape_column::WIDE;
use crate::storage::interface::account_table;
use crate::support::hash::{State, hasher};
use crate::vocabulary::{
    Access, AttributeListId, Binding, Flags, Kind, ListId, Opcode, Shape, TypeId, narrow,
};

/// What nearly every access needs of a shape, apart from the rest so that it stays in the cache.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Head {
    pub(super) kind: Kind,
    pub(super) opcode: Opcode,
    code: u16,
    pub(super) ty: TypeId,
    pub(super) operands: u32,
}

/// The rest of a shape, but for its payload.
#[derive(Clone, Copy)]
struct Tail {
    element: TypeId,
    attributes: AttributeListId,
    /// Where its options are.
    options: u32,
}

/// What thousands of shapes have only a few hundred kinds of.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Options {
    flags: Flags,
    access: Access,
    binding: Binding,
    list: ListId,
    count: u32,
}

/// A shape and a number of operands, in words that are quick to hash and compare.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Key([u64; 5]);

impl Key {
    #[inline]
    fn new(shape: &Shape, operands: u32) -> Self {
        let words = shape.words();
        let pair = |low: u32, high: u32| u64::from(high) << 32 | u64::from(low);
        Self(std::array::from_fn(|at| {
            pair(words[2 * at], words.get(2 * at + 1).copied().unwrap_or(operands))
        }))
    }

    #[inline]
    fn hash(self) -> u64 {
        let mut hasher = hasher();
        self.0.into_iter().for_each(|word| hasher.write_u64(word));
        hasher.finish()
    }
}

#[derive(Default)]
pub(super) struct Shapes {
    heads: Vec<Head>,
    tails: Vec<Tail>,
    table: HashTable<u32>,
    options: Vec<Options>,
    options_table: HashTable<u32>,
}

impl Shapes {
    #[inline]
    pub(super) fn head(&self, id: u32) -> &Head {
        &self.heads[id as usize]
    }

    /// Nothing if the entry of the column is a mark and no shape, which the one check of the bounds
    /// thus finds too.
    #[inline(always)]
    pub(super) fn narrow_head(&self, entry: u16) -> Option<&Head> {
        self.heads[..self.heads.len().min(WIDE.into())].get(usize::from(entry))
    }

    #[inline]
    pub(super) fn shape(&self, id: u32, payload: u64) -> Shape {
        let Head { kind, opcode, code, ty, .. } = self.heads[id as usize];
        let Tail { element, attributes, options } = self.tails[id as usize];
        let Options { flags, access, binding, list, count } = self.options[options as usize];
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

    #[inline]
    fn key(&self, id: u32) -> Key {
        Key::new(&self.shape(id, 0), self.heads[id as usize].operands)
    }

    pub(super) fn len(&self) -> usize {
        self.heads.len()
    }

    pub(super) fn intern(&mut self, shape: &Shape, operands: u32) -> u32 {
        let key = Key::new(shape, operands);
        let found = self.table.find(key.hash(), |&id| self.key(id) == key).copied();
        found.unwrap_or_else(|| self.add(shape, operands))
    }

    #[cold]
    fn add(&mut self, shape: &Shape, operands: u32) -> u32 {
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
        make_room(&mut self.heads, 1);
        make_room(&mut self.tails, 1);
        self.heads.push(Head { kind, opcode, code, ty, operands });
        let options = self.intern_options(Options { flags, access, binding, list, count });
        self.tails.push(Tail { element, attributes, options });
        let id = narrow(self.heads.len() - 1);
        let mut table = std::mem::take(&mut self.table);
        table.insert_unique(self.key(id).hash(), id, |&id| self.key(id).hash());
        self.table = table;
        id
    }

    fn intern_options(&mut self, options: Options) -> u32 {
        let hash = |options: Options| State::default().hash_one(options);
        let all = &mut self.options;
        let is_wanted = |&at: &u32| all[at as usize] == options;
        let entry =
            self.options_table.entry(hash(options), is_wanted, |&at| hash(all[at as usize]));
        let at = *entry.or_insert(narrow(all.len())).get();
        if at as usize == all.len() {
            make_room(all, 1);
            all.push(options);
        }
        at
    }

    pub(super) fn shrink(&mut self) {
        self.options.shrink_to_fit();
        self.heads.shrink_to_fit();
        self.tails.shrink_to_fit();
    }

    pub(super) fn account(&self, row: &mut Row) {
        row.count += self.heads.len() as u64;
        row.add_vec(&self.heads);
        row.add_vec(&self.tails);
        row.add_vec(&self.options);
        account_table(&self.table, row);
        account_table(&self.options_table, row);
    }
}
