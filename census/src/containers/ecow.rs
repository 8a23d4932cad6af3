//! `EcoVec`, whose pointer is to its elements, just past a count and a capacity in their block. An
//! `EcoString` is one of bytes, unless its last byte says that the text is inline.

use super::{BoxedReader, Buffer, Contents, Element, Reader, ReferenceCounts, Role, Source};
use crate::types::{Integer, TypeId, Types, WORD};

const IS_INLINE: u64 = 0x80;

struct EcoVec {
    element: Element,
    pointer: Integer,
    length: Integer,
    /// In a string, the byte that has the length of inline text.
    inline_length: Option<Integer>,
}

pub(super) fn header_bytes(element: Element) -> u64 {
    element.align.max(2 * WORD)
}

pub(super) fn vector(types: &Types, id: TypeId) -> Option<BoxedReader> {
    Some(Box::new(EcoVec::new(types, id)?))
}

pub(super) fn string(types: &Types, id: TypeId) -> Option<BoxedReader> {
    let spilled = types[types.find(id, "spilled")?.type_id].parameter("T")?;
    let inline_length = Some(types.integer(id, "tagged_len")?);
    Some(Box::new(EcoVec { inline_length, ..EcoVec::new(types, spilled)? }))
}

impl EcoVec {
    fn new(types: &Types, id: TypeId) -> Option<Self> {
        Some(Self {
            element: Element::of_parameter(types, id, "T")?,
            pointer: types.integer(id, "ptr")?,
            length: types.integer(id, "len")?,
            inline_length: None,
        })
    }
}

impl Reader for EcoVec {
    fn elements(&self) -> Vec<TypeId> {
        vec![self.element.type_id]
    }

    fn read(&self, at: u64, source: &mut Source, contents: &mut Contents) -> Option<()> {
        let memory = source.memory;
        if let Some(field) = self.inline_length
            && let tagged @ IS_INLINE.. = memory.integer(at, field)?
        {
            contents.lengths = Some((tagged - IS_INLINE, field.offset));
            return Some(());
        }
        let elements = memory.integer(at, self.pointer)?;
        let length = memory.integer(at, self.length)?;
        let header = header_bytes(self.element);
        let address = elements.wrapping_sub(header);
        if memory.block_around(address).is_none() {
            contents.lengths = Some((0, 0));
            return (length == 0).then_some(());
        }
        let each = self.element.size;
        let capacity = if each == 0 { length } else { memory.word(address + WORD)? };
        let size = capacity.checked_mul(each)?.checked_add(header)?;
        let spare = capacity.checked_sub(length)? * each;
        contents.add_buffer(Buffer { address, size, spare, slots: capacity });
        contents.add_run(Role::Element, self.element.type_id, elements, length);
        contents.lengths = Some((length, capacity));
        contents.counts = Some(ReferenceCounts::strong(memory.word(address)?));
        Some(())
    }
}
