//! `Vec` and its likes: a pointer, a length and a capacity.

use super::{Allocator, BoxedReader, Contents, Element, Ownership, Reader, Role, Source};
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

/// What is left of a vector that is being consumed.
struct IntoIter {
    element: Element,
    buffer: Integer,
    capacity: Integer,
    next: Integer,
    end: Integer,
}

pub(super) fn into_iter(types: &Types, id: TypeId) -> Option<BoxedReader> {
    types[id].name.ends_with("::Global>").then_some(())?;
    Some(Box::new(IntoIter {
        element: Element::of_parameter(types, id, "T").filter(|element| element.size > 0)?,
        buffer: types.integer(id, "buf")?,
        capacity: types.integer(id, "cap")?,
        next: types.integer(id, "ptr")?,
        end: types.integer(id, "end")?,
    }))
}

impl Reader for IntoIter {
    fn elements(&self) -> Vec<TypeId> {
        vec![self.element.type_id]
    }

    fn read(&self, at: u64, source: &mut Source, contents: &mut Contents) -> Option<()> {
        let field = |field| source.memory.integer(at, field);
        let Element { type_id, size, .. } = self.element;
        let buffer = field(self.buffer)?;
        let next = field(self.next)?;
        let length = field(self.end)?.checked_sub(next)? / size;
        let capacity = field(self.capacity)?;
        let consumed = next.checked_sub(buffer)? / size;
        contents.add_array(self.element, buffer, length, capacity)?;
        contents.runs.clear();
        contents.add_run(Role::Element, type_id, next, length);
        (consumed <= capacity - length).then_some(())
    }
}
