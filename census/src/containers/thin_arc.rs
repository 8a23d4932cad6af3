//! The `ThinArc`s of rowan and triomphe: one pointer to a count, a header, a length and a slice.

use super::{BoxedReader, Buffer, Contents, Element, Reader, ReferenceCounts, Role, Source};
use crate::memory::Block;
use crate::types::{Field, Integer, TypeId, Types};

struct ThinArc {
    element: Element,
    pointer: Integer,
    count: Integer,
    header: Field,
    /// The count, the header and the length.
    head: Vec<Field>,
    length: Integer,
    slice_offset: u64,
    align: u64,
}

pub(super) fn reader(types: &Types, id: TypeId) -> Option<BoxedReader> {
    let inner = types.pointee(types.find(id, "ptr")?.type_id)?;
    let header_name = &types[types[id].parameter("H")?].name;
    let mut headers =
        ["data.header", "data.header.header"].into_iter().filter_map(|it| types.follow(inner, it));
    let header = headers.find(|header| types[header.type_id].name == *header_name)?;
    Some(Box::new(ThinArc {
        element: Element::of_parameter(types, id, "T")?,
        pointer: types.integer(id, "ptr")?,
        count: types.integer(inner, "count")?,
        head: vec![
            types.find(inner, "count")?,
            header.clone(),
            types.follow(inner, "data.length")?,
        ],
        header,
        length: types.integer(inner, "data.length")?,
        slice_offset: types.follow(inner, "data.slice")?.offset,
        align: types[inner].align,
    }))
}

impl ThinArc {
    fn read_at(&self, address: u64, source: &Source, contents: &mut Contents) -> Option<()> {
        let length = source.memory.integer(address, self.length)?;
        let end = length.checked_mul(self.element.size)?.checked_add(self.slice_offset)?;
        let size = end.checked_next_multiple_of(self.align)?;
        contents.add_buffer(Buffer { address, size, spare: 0, slots: length });
        contents.add_run(Role::Extra, self.header.type_id, address + self.header.offset, 1);
        contents.add_run(Role::Element, self.element.type_id, address + self.slice_offset, length);
        contents.lengths = Some((length, length));
        contents.counts =
            Some(ReferenceCounts::strong(source.memory.integer(address, self.count)?));
        Some(())
    }
}

impl Reader for ThinArc {
    fn elements(&self) -> Vec<TypeId> {
        vec![self.element.type_id]
    }

    fn heads(&self) -> Vec<Vec<Field>> {
        vec![self.head.clone()]
    }

    fn read(&self, at: u64, source: &mut Source, contents: &mut Contents) -> Option<()> {
        self.read_at(source.memory.integer(at, self.pointer)?, source, contents)
    }

    fn read_block(&self, block: Block, source: &mut Source, contents: &mut Contents) -> Option<()> {
        self.read_at(block.start, source, contents)
    }
}
