//! `CompactString`: 24 bytes of text, unless the last says that they are a pointer, a length and a
//! capacity.

use super::{BoxedReader, Contents, Element, Reader, Source};
use crate::types::{TypeId, Types, WORD};

const SIZE: u64 = 3 * WORD;
/// A last byte from here on is the length of inline text. A lower one is the end of the text.
const FIRST_LENGTH: u8 = 0b1100_0000;

struct CompactString {
    byte: Element,
    on_heap: u8,
}

pub(super) fn reader(types: &Types, id: TypeId) -> Option<BoxedReader> {
    if types[id].size != SIZE || cfg!(target_endian = "big") {
        return None;
    }
    let [representation] = types[id].fields() else { return None };
    let [.., byte, last] = types[representation.type_id].fields() else { return None };
    let heap = types[last.type_id].variants().iter().find(|variant| variant.name == "Heap");
    // Before version 0.8 the value has no name.
    let on_heap = heap.map_or(Some(0b1111_1110), |heap| heap.tag_value?.try_into().ok())?;
    let byte = Element::new(types, byte.type_id);
    (byte.size == 1 && last.offset == SIZE - 1)
        .then(|| Box::new(CompactString { byte, on_heap }) as _)
}

impl Reader for CompactString {
    fn elements(&self) -> Vec<TypeId> {
        vec![self.byte.type_id]
    }

    fn read(&self, at: u64, source: &mut Source, contents: &mut Contents) -> Option<()> {
        let memory = source.memory;
        let last = *memory.bytes(at, SIZE)?.last()?;
        if last == self.on_heap {
            let capacity = memory.word(at + 2 * WORD)? & (u64::MAX >> 8);
            return contents.add_array(
                self.byte,
                memory.word(at)?,
                memory.word(at + WORD)?,
                capacity,
            );
        }
        let length = last.checked_sub(FIRST_LENGTH).map_or(SIZE, u64::from);
        // What is left is a `&'static str`.
        contents.lengths = (length <= SIZE).then_some((length, SIZE));
        Some(())
    }
}
