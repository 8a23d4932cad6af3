//! `std::vector`, `std::string` and `std::deque`.

use crate::containers::{BoxedReader, Buffer, Contents, Element, Reader, Role, Source};
use crate::types::{Integer, TypeId, Types, WORD};

struct Vector {
    element: Element,
    start: Integer,
    finish: Integer,
    end: Integer,
}

/// A `vector<bool>` is read as one of the words that hold its bits.
pub(super) fn vector(types: &Types, id: TypeId) -> Option<BoxedReader> {
    let pointer =
        |name: &str| types.integer(id, name).or_else(|| types.integer(id, &format!("{name}._M_p")));
    let element = types.pointee(types.find(id, "_M_end_of_storage")?.type_id)?;
    Some(Box::new(Vector {
        element: Some(Element::new(types, element)).filter(|element| element.size > 0)?,
        start: pointer("_M_start")?,
        finish: pointer("_M_finish")?,
        end: pointer("_M_end_of_storage")?,
    }))
}

impl Reader for Vector {
    fn elements(&self) -> Vec<TypeId> {
        vec![self.element.type_id]
    }

    fn read(&self, at: u64, source: &mut Source, contents: &mut Contents) -> Option<()> {
        let start = source.memory.integer(at, self.start)?;
        let slots =
            |end| Some(source.memory.integer(at, end)?.checked_sub(start)? / self.element.size);
        contents.add_array(self.element, start, slots(self.finish)?, slots(self.end)?)
    }
}

/// ```text
/// | pointer | length | capacity, or up to 15 bytes and a zero |
/// ```
struct Text {
    letter: Element,
}

const ROOM_OF_TEXT: u64 = 2 * WORD;

pub(super) fn string(types: &Types, id: TypeId) -> Option<BoxedReader> {
    let letter = Element::of_parameter(types, id, "_CharT").filter(|letter| letter.size > 0)?;
    (types[id].size == 2 * WORD + ROOM_OF_TEXT).then(|| Box::new(Text { letter }) as _)
}

impl Reader for Text {
    fn elements(&self) -> Vec<TypeId> {
        vec![self.letter.type_id]
    }

    fn read(&self, at: u64, source: &mut Source, contents: &mut Contents) -> Option<()> {
        let word = |index: u64| source.memory.word(at + index * WORD);
        let (address, length) = (word(0)?, word(1)?);
        if address == at + 2 * WORD {
            let room = ROOM_OF_TEXT / self.letter.size - 1;
            contents.lengths = Some((length, room));
            return (length <= room).then_some(());
        }
        contents.add_array(self.letter, address, length, word(2)?)?;
        // It ends in a zero.
        let buffer = contents.buffers.first_mut()?;
        buffer.size = buffer.size.checked_add(self.letter.size)?;
        Some(())
    }
}

/// An array of pointers to chunks, and where the elements begin and end in those.
struct Deque {
    element: Element,
    map: Integer,
    map_size: Integer,
    ends: [Cursor; 2],
}

struct Cursor {
    element: Integer,
    /// Its chunk's place in the array.
    node: Integer,
}

const CHUNK_BYTES: u64 = 512;

pub(super) fn deque(types: &Types, id: TypeId) -> Option<BoxedReader> {
    let cursor = |name: &str| {
        let member = |member: &str| types.integer(id, &format!("{name}.{member}"));
        Some(Cursor { element: member("_M_cur")?, node: member("_M_node")? })
    };
    let element = types.pointee(types.follow(id, "_M_start._M_cur")?.type_id)?;
    Some(Box::new(Deque {
        element: Some(Element::new(types, element)).filter(|element| element.size > 0)?,
        map: types.integer(id, "_M_map")?,
        map_size: types.integer(id, "_M_map_size")?,
        ends: [cursor("_M_start")?, cursor("_M_finish")?],
    }))
}

impl Reader for Deque {
    fn elements(&self) -> Vec<TypeId> {
        vec![self.element.type_id]
    }

    fn read(&self, at: u64, source: &mut Source, contents: &mut Contents) -> Option<()> {
        let field = |field| source.memory.integer(at, field);
        let Element { type_id, size: each, .. } = self.element;
        let slots = (CHUNK_BYTES / each).max(1);
        let map = Buffer {
            address: field(self.map)?,
            size: field(self.map_size)?.checked_mul(WORD)?,
            ..Buffer::default()
        };
        let [first, last] = [field(self.ends[0].node)?, field(self.ends[1].node)?];
        source
            .memory
            .block(map.address, map.size)
            .filter(|_| map.address <= first && last < map.address + map.size)?;

        let mut length = 0;
        for node in (first..=last).step_by(WORD as usize) {
            let address = source.memory.word(node)?;
            let start = if node == first { field(self.ends[0].element)? } else { address };
            let end = if node == last {
                field(self.ends[1].element)?
            } else {
                address.checked_add(slots * each)?
            };
            let count = end.checked_sub(start)? / each;
            let spare = slots.checked_sub(count)? * each;
            contents.add_buffer(Buffer { address, size: slots * each, spare, slots });
            contents.add_run(Role::Element, type_id, start, count);
            length += count;
        }
        contents.lengths = Some((length, slots * contents.buffers.len() as u64));
        contents.add_buffer(map);
        Some(())
    }
}
