//! Windows on a buffer of bytes that others may share: `Bytes`, `BytesMut` and `Tendril`.

use super::{BoxedReader, Buffer, Contents, Reader, ReferenceCounts, Source};
use crate::memory::Block;
use crate::types::{Integer, Shape, TypeId, Types, WORD};

struct Bytes {
    byte: TypeId,
    pointer: Integer,
    length: Integer,
    /// The address of a block with a count, unless it is odd or leads to the buffer itself.
    data: Integer,
}

pub(super) fn bytes(types: &Types, id: TypeId) -> Option<BoxedReader> {
    Some(Box::new(Bytes {
        byte: types.pointee(types.find(id, "ptr")?.type_id)?,
        pointer: types.integer(id, "ptr")?,
        length: types.integer(id, "len")?,
        data: types.integer(id, "data")?,
    }))
}

fn whole(block: Block, spare: u64) -> Buffer {
    Buffer { address: block.start, size: block.size, spare, slots: block.size }
}

impl Reader for Bytes {
    fn elements(&self) -> Vec<TypeId> {
        vec![self.byte]
    }

    fn read(&self, at: u64, source: &mut Source, contents: &mut Contents) -> Option<()> {
        let memory = source.memory;
        let length = memory.integer(at, self.length)?;
        let data = memory.integer(at, self.data)?;
        let buffer = memory.block_near(memory.integer(at, self.pointer)?).filter(|_| data != 0);
        let counted = memory.block_around(data).filter(|&it| data % 2 == 0 && Some(it) != buffer);
        let buffer = buffer.map(|id| memory[id]);
        contents.lengths = Some((length, buffer.map_or(length, |block| block.size)));

        let Some(counted) = counted.map(|id| memory[id]) else {
            if let Some(buffer) = buffer {
                contents.add_buffer(whole(buffer, buffer.size.checked_sub(length)?));
            }
            return Some(());
        };
        contents.add_buffer(Buffer { slots: 0, ..whole(counted, 0) });
        buffer.into_iter().for_each(|buffer| contents.add_buffer(whole(buffer, 0)));
        // The crate's own blocks have their count last. That of `from_owner` has it first.
        let mut first_words = memory.words(counted.start..counted.start + 2 * WORD);
        let is_own = first_words.any(|word| buffer.is_some_and(|buffer| buffer.start == word));
        let count = memory.word(if is_own { counted.end() - WORD } else { counted.start })?;
        contents.counts = Some(ReferenceCounts::strong(count));
        Some(())
    }
}

/// Its first word is the length of inline text, or else the address of a count and the text. That
/// is odd once the text is shared.
struct Tendril {
    byte: TypeId,
    pointer: Integer,
    length: Integer,
    /// For text that is not shared.
    capacity: Integer,
}

const LONGEST_INLINE: u64 = 8;
const EMPTY: u64 = 0xf;

pub(super) fn tendril(types: &Types, id: TypeId) -> Option<BoxedReader> {
    let inline = types.follow(id, "buf.inline")?;
    let Shape::Array { element: byte, .. } = types[inline.type_id].shape else { return None };
    Some(Box::new(Tendril {
        byte,
        pointer: types.integer(id, "ptr")?,
        length: types.integer(id, "buf.heap.len")?,
        capacity: types.integer(id, "buf.heap.aux")?,
    }))
}

impl Reader for Tendril {
    fn elements(&self) -> Vec<TypeId> {
        vec![self.byte]
    }

    fn read(&self, at: u64, source: &mut Source, contents: &mut Contents) -> Option<()> {
        let memory = source.memory;
        let word = memory.integer(at, self.pointer)?;
        if word <= EMPTY {
            contents.lengths = Some((if word == EMPTY { 0 } else { word }, LONGEST_INLINE));
            return Some(());
        }
        let address = word & !1;
        let block = Some(memory[memory.block_around(address)?]).filter(|it| it.start == address)?;
        let length = memory.integer(at, self.length)?;
        let is_shared = word != address;
        let capacity = if is_shared { length } else { memory.integer(at, self.capacity)? };
        let spare = capacity.checked_sub(length).filter(|_| capacity < block.size)?;
        contents.add_buffer(whole(block, spare));
        contents.lengths = Some((length, capacity));
        contents.counts = Some(ReferenceCounts::strong(memory.word(address)?));
        Some(())
    }
}
