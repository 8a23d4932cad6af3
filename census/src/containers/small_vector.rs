//! Vectors with room for elements within themselves: `SmallVec`, `ArrayVec` and `ArrayString`.

use super::{BoxedReader, Contents, Element, Reader, Role, Room, Source};
use crate::types::{Field, Integer, Shape, TypeId, Types, WORD};

struct SmallVector {
    element: Element,
    room: Room,
    /// The length while the elements are inline, and the capacity once they are not.
    count: Integer,
    spilled: Option<Spilled>,
}

struct Spilled {
    pointer: Integer,
    length: Integer,
}

pub(super) fn small_vec(types: &Types, id: TypeId) -> Option<BoxedReader> {
    let Some(array) = types[id].parameter("A").filter(|&it| types[it].name.starts_with('[')) else {
        return Some(Box::new(SmallVec2::new(types, id)?));
    };
    let Shape::Array { element, length } = types[array].shape else { return None };

    // An enum, or with the feature `union` a union.
    let data = types.find(id, "data")?;
    let (inline, heap) = match &types[data.type_id].shape {
        Shape::Union(cases) => (cases.first()?, cases.get(1..)?),
        Shape::Enum(of) => (of.variants.first()?.fields.first()?, &of.variants.get(1)?.fields[..]),
        _ => return None,
    };
    let (base, heap) = match heap {
        [tuple] => (data.offset + tuple.offset, types[tuple.type_id].fields()),
        fields => (data.offset, fields),
    };
    let [pointer, heap_length] = heap else { return None };
    types.pointee(pointer.type_id)?;
    let word = |field: &Field| Integer { offset: base + field.offset, size: WORD };

    let offset = data.offset + inline.offset;
    Some(Box::new(SmallVector {
        element: Element::new(types, element),
        room: Room { offset, element, slots: length },
        count: types.integer(id, "capacity")?,
        spilled: Some(Spilled { pointer: word(pointer), length: word(heap_length) }),
    }))
}

pub(super) fn array_vec(types: &Types, id: TypeId) -> Option<BoxedReader> {
    let room = types.find(id, "xs")?;
    let Shape::Array { element: slot, length } = types[room.type_id].shape else { return None };
    let element = Element::of_parameter(types, slot, "T")?;
    Some(Box::new(SmallVector {
        element,
        room: Room { offset: room.offset, element: element.type_id, slots: length },
        count: types.integer(id, "len")?,
        spilled: None,
    }))
}

impl Reader for SmallVector {
    fn elements(&self) -> Vec<TypeId> {
        vec![self.element.type_id]
    }

    fn inline_room(&self) -> Option<Room> {
        Some(self.room)
    }

    fn read(&self, at: u64, source: &mut Source, contents: &mut Contents) -> Option<()> {
        let count = source.memory.integer(at, self.count)?;
        if count <= self.room.slots || self.element.size == 0 {
            contents.add_run(Role::Element, self.element.type_id, at + self.room.offset, count);
            contents.lengths = Some((count, self.room.slots.max(count)));
            return Some(());
        }
        let spilled = self.spilled.as_ref()?;
        let address = source.memory.integer(at, spilled.pointer)?;
        let length = source.memory.integer(at, spilled.length)?;
        contents.add_array(self.element, address, length, count)
    }
}

/// From version 2 on, the lowest bit of the length says whether the elements are in the heap.
struct SmallVec2 {
    element: Element,
    room: Room,
    tagged_length: Integer,
    /// Of a pointer, and a capacity after it.
    heap_offset: u64,
}

impl SmallVec2 {
    fn new(types: &Types, id: TypeId) -> Option<Self> {
        let element = Element::new(types, types[id].parameters.first()?.1);
        let inline = types.follow(id, "raw.inline")?;
        let heap = types.follow(id, "raw.heap").filter(|it| types[it.type_id].size == 2 * WORD)?;
        let slots = types[inline.type_id].size.checked_div(element.size)?;
        let is_length = |field: &&Field| field.name.starts_with("len");
        Some(Self {
            element,
            room: Room { offset: inline.offset, element: element.type_id, slots },
            tagged_length: types.integer(id, &types[id].fields().iter().find(is_length)?.name)?,
            heap_offset: heap.offset,
        })
    }
}

impl Reader for SmallVec2 {
    fn elements(&self) -> Vec<TypeId> {
        vec![self.element.type_id]
    }

    fn inline_room(&self) -> Option<Room> {
        Some(self.room)
    }

    fn read(&self, at: u64, source: &mut Source, contents: &mut Contents) -> Option<()> {
        let tagged = source.memory.integer(at, self.tagged_length)?;
        let length = tagged >> 1;
        if tagged & 1 == 0 {
            contents.add_run(Role::Element, self.element.type_id, at + self.room.offset, length);
            contents.lengths = Some((length, self.room.slots));
            return (length <= self.room.slots).then_some(());
        }
        let word = |index: u64| source.memory.word(at + self.heap_offset + index * WORD);
        contents.add_array(self.element, word(0)?, length, word(1)?)
    }
}
