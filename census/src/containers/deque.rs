//! `VecDeque`: a vector whose elements begin at `head`, and wrap around its end.

use super::vector::Vector;
use super::{BoxedReader, Contents, Ownership, Reader, Role, Source};
use crate::types::{Integer, TypeId, Types};

struct Deque {
    buffer: Vector,
    head: Integer,
}

pub(super) fn reader(types: &Types, id: TypeId) -> Option<BoxedReader> {
    let buffer = Vector::new(types, id).filter(|buffer| buffer.ownership == Ownership::Owned)?;
    Some(Box::new(Deque { buffer, head: types.integer(id, "head")? }))
}

impl Reader for Deque {
    fn elements(&self) -> Vec<TypeId> {
        self.buffer.elements()
    }

    fn read(&self, at: u64, source: &mut Source, contents: &mut Contents) -> Option<()> {
        self.buffer.read(at, source, contents)?;
        let Some(&buffer) = contents.buffers.first() else { return Some(()) };
        let (length, capacity) = contents.lengths?;
        let head = source.memory.integer(at, self.head)?;
        let before_end = length.min(capacity.checked_sub(head)?);
        let element = self.buffer.element;
        let first = buffer.address.checked_add(head * element.size)?;
        contents.runs.clear();
        contents.add_run(Role::Element, element.type_id, first, before_end);
        contents.add_run(Role::Element, element.type_id, buffer.address, length - before_end);
        Some(())
    }
}
