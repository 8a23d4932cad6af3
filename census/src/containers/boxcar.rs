//! `boxcar::Vec`: an array of pointers to ever larger buckets, whose entries each say whether they
//! hold a value.

use super::{BoxedReader, Buffer, Contents, Element, Reader, Role, Source};
use crate::types::{Integer, Shape, TypeId, Types, WORD};

struct Boxcar {
    element: Element,
    buckets_offset: u64,
    bucket_count: u64,
    entry_size: u64,
    is_active: Integer,
    slot_offset: u64,
}

pub(super) fn reader(types: &Types, id: TypeId) -> Option<BoxedReader> {
    let buckets = types.follow(id, "buckets.buckets").or_else(|| types.find(id, "buckets"))?;
    let Shape::Array { element: pointer, length } = types[buckets.type_id].shape else {
        return None;
    };
    let entry = types.pointee(pointer).filter(|_| types[pointer].size == WORD)?;
    Some(Box::new(Boxcar {
        element: Element::of_parameter(types, id, "T")?,
        buckets_offset: buckets.offset,
        bucket_count: length,
        entry_size: types[entry].size,
        is_active: types.integer(entry, "active")?,
        slot_offset: types.find(entry, "slot")?.offset,
    }))
}

impl Reader for Boxcar {
    fn elements(&self) -> Vec<TypeId> {
        vec![self.element.type_id]
    }

    fn read(&self, at: u64, source: &mut Source, contents: &mut Contents) -> Option<()> {
        let memory = source.memory;
        let buckets = at + self.buckets_offset;
        let mut capacity = 0;
        for address in
            memory.words(buckets..buckets + self.bucket_count * WORD).filter(|&it| it != 0)
        {
            let slots = memory[memory.block_around(address)?].size / self.entry_size;
            let mut vacant = 0;
            for entry in (0..slots).map(|index| address + index * self.entry_size) {
                match memory.integer(entry, self.is_active)? {
                    0 => vacant += 1,
                    _ => contents.add_run(
                        Role::Element,
                        self.element.type_id,
                        entry + self.slot_offset,
                        1,
                    ),
                }
            }
            let size = slots * self.entry_size;
            contents.add_buffer(Buffer { address, size, spare: vacant * self.entry_size, slots });
            capacity += slots;
        }
        contents.lengths = Some((contents.runs.len() as u64, capacity));
        Some(())
    }
}
