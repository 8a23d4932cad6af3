//! `Vec` and its likes: a pointer, a length and a capacity.

use super::{Allocator, BoxedReader, Contents, Element, Ownership, Reader, Source};
use crate::types::{Integer, TypeId, Types};

pub(super) struct Vector {
    pub(super) element: Element,
    pub(super) pointer: Integer,
    pub(super) length: Integer,
    pub(super) capacity: Integer,
    pub(super) ownership: Ownership,
    pub(super) allocator: Allocator,
}

impl Vector {
    /// The pointer of a `Vec` is one to bytes. Only its parameter names the element.
    pub(super) fn new(types: &Types, id: TypeId) -> Option<Self> {
        let allocator = Allocator::of(types, id);
        Some(Self {
            element: Element::of_parameter(types, id, "T")?,
            pointer: types.integer(id, "ptr")?,
            length: types.integer(id, "len")?,
            capacity: types.integer(id, "cap")?,
            ownership: allocator.ownership(),
            allocator,
        })
    }
}

pub(super) fn vector(types: &Types, id: TypeId) -> Option<BoxedReader> {
    Some(Box::new(Vector::new(types, id)?))
}

pub(super) fn string(types: &Types, id: TypeId) -> Option<BoxedReader> {
    let [bytes] = types[id].fields() else { return None };
    vector(types, bytes.type_id)
}

/// A `&str` whose length shares a word with its hash.
pub(super) fn oxc_identifier(types: &Types, id: TypeId) -> Option<BoxedReader> {
    let word = types.integer(id, "len_and_hash").filter(|_| cfg!(target_endian = "little"))?;
    let length = Integer { size: word.size / 2, ..word };
    Some(Box::new(Vector {
        element: Element::new(types, types.pointee(types.find(id, "ptr")?.type_id)?),
        pointer: types.integer(id, "ptr")?,
        length,
        capacity: length,
        ownership: Ownership::Borrowed,
        allocator: Allocator::default(),
    }))
}

impl Reader for Vector {
    fn elements(&self) -> Vec<TypeId> {
        vec![self.element.type_id]
    }

    fn ownership(&self) -> Ownership {
        self.ownership
    }

    fn read(&self, at: u64, source: &mut Source, contents: &mut Contents) -> Option<()> {
        let address = source.memory.integer(at, self.pointer)?;
        let length = source.memory.integer(at, self.length)?;
        let capacity = source.memory.integer(at, self.capacity)?;
        self.allocator.add_to(at, contents);
        contents.add_array(self.element, address, length, capacity)
    }
}
