//! Arenas. A bump arena is a list of chunks that says nothing of what is in them: its nodes are
//! found through the references to them. A typed arena is vectors of one type.

use super::vector::Vector;
use super::{BoxedReader, Buffer, Contents, Ownership, Reader, Source};
use crate::types::{Integer, TypeId, Types};

/// Each chunk ends in a footer, and is handed out from there downwards.
struct Bump {
    newest_footer: Integer,
    /// Where the arena keeps the newest chunk's cursor itself.
    newest_cursor: Option<Integer>,
    start: Integer,
    cursor: Integer,
    previous: Integer,
}

pub(super) fn bumpalo(types: &Types, id: TypeId) -> Option<BoxedReader> {
    let footer = types.pointee(types.find(id, "current_chunk_footer")?.type_id)?;
    Some(Box::new(Bump {
        newest_footer: types.integer(id, "current_chunk_footer")?,
        newest_cursor: None,
        start: types.integer(footer, "data")?,
        cursor: types.integer(footer, "ptr")?,
        previous: types.integer(footer, "prev")?,
    }))
}

pub(super) fn oxc(types: &Types, id: TypeId) -> Option<BoxedReader> {
    let footer = types.pointee(types.find(id, "current_chunk_footer_ptr")?.type_id)?;
    Some(Box::new(Bump {
        newest_footer: types.integer(id, "current_chunk_footer_ptr")?,
        newest_cursor: Some(types.integer(id, "cursor_ptr")?),
        start: types.integer(footer, "backing_alloc_ptr")?,
        cursor: types.integer(footer, "cursor_ptr")?,
        previous: types.integer(footer, "previous_chunk_footer_ptr")?,
    }))
}

impl Reader for Bump {
    fn elements(&self) -> Vec<TypeId> {
        Vec::new()
    }

    fn ownership(&self) -> Ownership {
        Ownership::Arena
    }

    fn read(&self, at: u64, source: &mut Source, contents: &mut Contents) -> Option<()> {
        let memory = source.memory;
        let mut footer = memory.integer(at, self.newest_footer)?;
        while footer != 0 && !source.program.is_static(footer) {
            if contents.buffers.len() > memory.blocks().len() {
                return None;
            }
            let cursor = match self.newest_cursor {
                Some(cursor) if contents.buffers.is_empty() => memory.integer(at, cursor)?,
                _ => memory.integer(footer, self.cursor)?,
            };
            let address = memory.integer(footer, self.start)?;
            let size = memory[memory.block_around(footer)?].size;
            let spare = cursor.checked_sub(address).filter(|&spare| spare <= size)?;
            contents.add_buffer(Buffer { address, size, spare, slots: 0 });
            footer = memory.integer(footer, self.previous)?;
        }
        Some(())
    }
}

struct Typed {
    chunk: Vector,
    current: u64,
    full_chunks: Vector,
    rest: u64,
}

pub(super) fn typed(types: &Types, id: TypeId) -> Option<BoxedReader> {
    let current = types.follow(id, "chunks.current")?;
    let rest = types.follow(id, "chunks.rest")?;
    Some(Box::new(Typed {
        chunk: Vector::new(types, current.type_id)?,
        current: current.offset,
        full_chunks: Vector::new(types, rest.type_id)?,
        rest: rest.offset,
    }))
}

impl Reader for Typed {
    fn elements(&self) -> Vec<TypeId> {
        self.chunk.elements()
    }

    fn ownership(&self) -> Ownership {
        Ownership::Arena
    }

    fn read(&self, at: u64, source: &mut Source, contents: &mut Contents) -> Option<()> {
        self.full_chunks.read(at + self.rest, source, contents)?;
        if let Some(list) = contents.buffers.first_mut() {
            source.memory.block(list.address, list.size)?;
            list.slots = 0;
        }
        if let Some(chunks) = contents.runs.pop() {
            for index in 0..chunks.count {
                let chunk = chunks.address + index * self.full_chunks.element.size;
                self.chunk.read(chunk, source, contents)?;
            }
        }
        self.chunk.read(at + self.current, source, contents)?;
        let nodes = contents.runs.iter().fold(0, |sum, run| run.count.saturating_add(sum));
        let slots = contents.buffers.iter().fold(0, |sum, chunk| chunk.slots.saturating_add(sum));
        contents.lengths = Some((nodes, slots.max(nodes)));
        Some(())
    }
}
