//! The buckets in which lasso's interners keep their strings.

use super::vector::Vector;
use super::{Allocator, BoxedReader, Buffer, Contents, Element, Ownership, Reader, Source};
use crate::types::{Integer, Shape, TypeId, Types};

pub(super) fn bucket(types: &Types, id: TypeId) -> Option<BoxedReader> {
    Some(Box::new(Vector {
        element: Element::new(types, types.pointee(types.find(id, "items")?.type_id)?),
        pointer: types.integer(id, "items")?,
        length: types.integer(id, "index")?,
        capacity: types.integer(id, "capacity")?,
        ownership: Ownership::Owned,
        allocator: Allocator::default(),
    }))
}

/// Those of a `ThreadedRodeo`, each of which has a header before its text.
struct BucketList {
    byte: TypeId,
    head: Integer,
    next: Integer,
    length: Integer,
    capacity: Integer,
}

pub(super) fn bucket_list(types: &Types, id: TypeId) -> Option<BoxedReader> {
    let bucket = types.pointee(types.find(id, "head")?.type_id)?;
    let text = types.find(bucket, "_data")?;
    let Shape::Array { element: byte, .. } = types[text.type_id].shape else { return None };
    Some(Box::new(BucketList {
        byte,
        head: types.integer(id, "head")?,
        next: types.integer(bucket, "next")?,
        length: types.integer(bucket, "len")?,
        capacity: types.integer(bucket, "capacity")?,
    }))
}

impl Reader for BucketList {
    fn elements(&self) -> Vec<TypeId> {
        vec![self.byte]
    }

    fn read(&self, at: u64, source: &mut Source, contents: &mut Contents) -> Option<()> {
        let memory = source.memory;
        let mut address = memory.integer(at, self.head)?;
        let mut all = (0, 0);
        while address != 0 {
            if contents.buffers.len() > memory.blocks().len() {
                return None;
            }
            let size = memory[memory.block_around(address)?].size;
            let slots = memory.integer(address, self.capacity).filter(|&slots| slots < size)?;
            let length = memory.integer(address, self.length)?;
            contents.add_buffer(Buffer { address, size, spare: slots.checked_sub(length)?, slots });
            all = (all.0 + length, all.1 + slots);
            address = memory.integer(address, self.next)?;
        }
        contents.lengths = Some(all);
        Some(())
    }
}
