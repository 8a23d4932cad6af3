//! `LinkedList`: a block for each element.

use super::{BoxedReader, Buffer, Contents, Reader, Role, Source};
use crate::types::{Field, Integer, TypeId, Types};

struct LinkedList {
    head: Integer,
    length: Integer,
    node_size: u64,
    next: Integer,
    element: Field,
}

pub(super) fn reader(types: &Types, id: TypeId) -> Option<BoxedReader> {
    let node = types.pointee(types.find(id, "head")?.type_id)?;
    Some(Box::new(LinkedList {
        head: types.integer(id, "head")?,
        length: types.integer(id, "len")?,
        node_size: types[node].size,
        next: types.integer(node, "next")?,
        element: types.find(node, "element")?,
    }))
}

impl Reader for LinkedList {
    fn elements(&self) -> Vec<TypeId> {
        vec![self.element.type_id]
    }

    fn read(&self, at: u64, source: &mut Source, contents: &mut Contents) -> Option<()> {
        let memory = source.memory;
        let length = memory.integer(at, self.length)?;
        if length > memory.blocks().len() as u64 {
            return None;
        }
        let mut node = memory.integer(at, self.head)?;
        for _ in 0..length {
            let next = memory.integer(node, self.next)?;
            contents.add_buffer(Buffer { address: node, size: self.node_size, spare: 0, slots: 1 });
            contents.add_run(Role::Element, self.element.type_id, node + self.element.offset, 1);
            node = next;
        }
        contents.lengths = Some((length, length));
        (node == 0).then_some(())
    }
}
