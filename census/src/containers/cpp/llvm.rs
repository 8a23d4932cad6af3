//! LLVM's `SmallVector` and `DenseMap`.

use crate::containers::{BoxedReader, Buffer, Contents, Element, Reader, Role, Room, Source};
use crate::memory::Memory;
use crate::types::{Integer, Shape, TypeId, Types};

struct SmallVector {
    element: Element,
    room: Room,
    begin: Integer,
    length: Integer,
    capacity: Integer,
}

pub(super) fn small_vector(types: &Types, id: TypeId) -> Option<BoxedReader> {
    let element = Element::of_parameter(types, id, "T").filter(|element| element.size > 0)?;
    let (offset, bytes) = match types.find(id, "InlineElts") {
        Some(room) => (room.offset, types[room.type_id].size),
        None => (types[id].size, 0),
    };
    Some(Box::new(SmallVector {
        element,
        room: Room { offset, element: element.type_id, slots: bytes / element.size },
        begin: types.integer(id, "BeginX")?,
        length: types.integer(id, "Size")?,
        capacity: types.integer(id, "Capacity")?,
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
        let field = |field| source.memory.integer(at, field);
        let (begin, length) = (field(self.begin)?, field(self.length)?);
        if begin != at + self.room.offset {
            return contents.add_array(self.element, begin, length, field(self.capacity)?);
        }
        contents.add_run(Role::Element, self.element.type_id, begin, length);
        contents.lengths = Some((length, self.room.slots));
        (length <= self.room.slots).then_some(())
    }
}

/// A bucket that is empty or erased has one of two special keys. From LLVM 23 on, a bit for each
/// bucket says which are in use.
struct DenseMap {
    bucket: Element,
    /// The first number or pointer in a key.
    key: Integer,
    buckets: Integer,
    bucket_count: Integer,
    entries: Integer,
    used_bits: Option<Integer>,
}

pub(super) fn dense_map(types: &Types, id: TypeId) -> Option<BoxedReader> {
    let bucket = types.pointee(types.find(id, "Buckets")?.type_id)?;
    let mut key = bucket;
    while let Some(first) = types[key].fields().first().filter(|it| it.offset == 0) {
        key = first.type_id;
    }
    let size = if let Shape::Array { element, .. } = types[key].shape {
        types[element].size
    } else {
        types[key].size
    };
    Some(Box::new(DenseMap {
        bucket: Element::new(types, bucket),
        key: Integer { offset: 0, size: size.clamp(1, 8) },
        buckets: types.integer(id, "Buckets")?,
        bucket_count: types.integer(id, "NumBuckets")?,
        entries: types.integer(id, "NumEntries")?,
        used_bits: types.integer(id, "Used"),
    }))
}

impl DenseMap {
    /// The special keys of pointers, of unsigned numbers and of signed ones. The pair that leaves
    /// just the map's number of entries is the right one.
    fn special_keys(&self) -> [[u64; 2]; 4] {
        let ones = u64::MAX >> (64 - 8 * self.key.size);
        let highest = ones >> 1;
        [
            [ones << 12, ones << 13].map(|it| it & ones),
            [ones, ones - 1],
            [highest, highest + 1],
            [highest, highest - 1],
        ]
    }

    /// For each bucket, whether it is in use.
    fn occupancy(&self, at: u64, start: u64, count: u64, memory: &Memory) -> Option<Vec<bool>> {
        let entries = memory.integer(at, self.entries)?;
        let is_right = |used: &Vec<bool>| used.iter().filter(|&&it| it).count() as u64 == entries;
        if let Some(bits) = self.used_bits {
            let bits = memory.bytes(memory.integer(at, bits)?, count.div_ceil(8))?;
            let is_set = |index: u64| bits[index as usize / 8] >> (index % 8) & 1 == 1;
            return Some((0..count).map(is_set).collect()).filter(is_right);
        }
        let key = |index| memory.integer(start + index * self.bucket.size, self.key);
        let keys: Vec<u64> = (0..count).map(key).collect::<Option<_>>()?;
        let used = |special: [u64; 2]| keys.iter().map(|key| !special.contains(key)).collect();
        self.special_keys().into_iter().map(used).find(is_right)
    }
}

impl Reader for DenseMap {
    fn elements(&self) -> Vec<TypeId> {
        vec![self.bucket.type_id]
    }

    fn read(&self, at: u64, source: &mut Source, contents: &mut Contents) -> Option<()> {
        let memory = source.memory;
        let Element { type_id, size: each, .. } = self.bucket;
        let slots = memory.integer(at, self.bucket_count)?;
        contents.lengths = Some((memory.integer(at, self.entries)?, slots));
        if slots == 0 {
            return Some(());
        }
        let address = memory.integer(at, self.buckets)?;
        let block = memory[memory.block_around(address)?];
        (slots.checked_mul(each)? <= block.end() - address).then_some(())?;
        let used = self.occupancy(at, address, slots, memory)?;
        for index in (0..slots).filter(|&index| used[index as usize]) {
            contents.add_run(Role::Element, type_id, address + index * each, 1);
        }
        let spare = (slots - contents.runs.len() as u64) * each;
        contents.add_buffer(Buffer { address: block.start, size: block.size, spare, slots });
        Some(())
    }
}
