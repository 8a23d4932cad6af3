//! `LeanString`, and its relative in `char_str`: 16 bytes of text, unless the last says that they
//! are a pointer and a length. The block is shared, and has its counters before the text.

use super::{BoxedReader, Buffer, Contents, Reader, ReferenceCounts, Role, Source};
use crate::types::{Shape, TypeId, Types, WORD};

const SIZE: u64 = 2 * WORD;
/// A last byte from here on is the length of inline text. A lower one is the end of the text.
const FIRST_LENGTH: u8 = 0b1100_0000;

struct LeanString {
    byte: TypeId,
    on_heap: Vec<u128>,
}

pub(super) fn reader(types: &Types, id: TypeId) -> Option<BoxedReader> {
    let [_, middle, last, ..] = types[id].fields() else { return None };
    let Shape::Array { element: byte, .. } = types[middle.type_id].shape else { return None };
    let markers = types[last.type_id].variants().iter().filter(|it| it.name.contains("Heap"));
    let on_heap: Vec<u128> = markers.filter_map(|marker| marker.tag_value).collect();
    let fits = types[id].size == SIZE && last.offset == SIZE - 1 && cfg!(target_endian = "little");
    (fits && !on_heap.is_empty()).then(|| Box::new(LeanString { byte, on_heap }) as _)
}

impl Reader for LeanString {
    fn elements(&self) -> Vec<TypeId> {
        vec![self.byte]
    }

    fn read(&self, at: u64, source: &mut Source, contents: &mut Contents) -> Option<()> {
        let memory = source.memory;
        let last = *memory.bytes(at, SIZE)?.last()?;
        if !self.on_heap.contains(&last.into()) {
            let length = last.checked_sub(FIRST_LENGTH).map_or(SIZE, u64::from);
            // What is left is a `&'static str`.
            contents.lengths = (length <= SIZE).then_some((length, SIZE));
            return Some(());
        }
        let text = memory.word(at)?;
        let length = memory.word(at + WORD)? & (u64::MAX >> 8);
        let block = memory[memory.block_around(text.checked_sub(1)?)?];
        let capacity = block.end() - text;
        let spare = capacity.checked_sub(length)?;
        contents.add_buffer(Buffer {
            address: block.start,
            size: block.size,
            spare,
            slots: capacity,
        });
        contents.add_run(Role::Element, self.byte, text, length);
        contents.lengths = Some((length, capacity));

        // The crates differ in whether the count comes before the capacity.
        let first = memory.word(block.start)?;
        let strong = match text - block.start {
            header if header == 2 * WORD && first == capacity => memory.word(block.start + WORD)?,
            header if header == 2 * WORD || header == WORD => first,
            _ => return None,
        };
        contents.counts = Some(ReferenceCounts::strong(strong));
        Some(())
    }
}
