//! `ThinVec`: one pointer to a length, a capacity and the elements. The empty one is a static.

use super::{BoxedReader, Buffer, Contents, Element, Reader, Role, Source};
use crate::memory::Block;
use crate::types::{Integer, TypeId, Types};

struct ThinVector {
    element: Element,
    pointer: Integer,
    length: Integer,
    capacity: Integer,
    /// With the padding after it.
    header_size: u64,
}

pub(super) fn reader(types: &Types, id: TypeId) -> Option<BoxedReader> {
    let element = Element::of_parameter(types, id, "T")?;
    let header = types.pointee(types.find(id, "ptr")?.type_id)?;
    Some(Box::new(ThinVector {
        element,
        pointer: types.integer(id, "ptr")?,
        length: types.integer(header, "_len")?,
        capacity: types.integer(header, "_cap")?,
        header_size: types[header].size.next_multiple_of(element.align),
    }))
}

impl Reader for ThinVector {
    fn elements(&self) -> Vec<TypeId> {
        vec![self.element.type_id]
    }

    fn read(&self, at: u64, source: &mut Source, contents: &mut Contents) -> Option<()> {
        let address = source.memory.integer(at, self.pointer)?;
        let Some(block) = source.memory.block_around(address) else {
            contents.lengths = Some((0, 0));
            return (self.element.size == 0 || source.program.is_static(address)).then_some(());
        };
        self.read_block(Block { start: address, ..source.memory[block] }, source, contents)
    }

    fn read_block(&self, block: Block, source: &mut Source, contents: &mut Contents) -> Option<()> {
        let Element { type_id, size: each, .. } = self.element;
        let address = block.start;
        let length = source.memory.integer(address, self.length)?;
        let capacity = source.memory.integer(address, self.capacity)?;
        let size = capacity.checked_mul(each)?.checked_add(self.header_size)?;
        let spare = capacity.checked_sub(length)? * each;
        let slots = if each == 0 { length } else { capacity };
        contents.add_buffer(Buffer { address, size, spare, slots });
        contents.add_run(Role::Element, type_id, address + self.header_size, length);
        contents.lengths = Some((length, slots));
        Some(())
    }
}
