//! hashbrown's table, which is also inside the standard library's maps and `IndexMap`.
//!
//! ```text
//! | padding | bucket n-1 | ... | bucket 0 | a control byte for each | one more group of them |
//!                                         ^ ctrl
//! ```

use super::{Allocator, BoxedReader, Buffer, Contents, Element, Ownership, Reader, Role, Source};
use crate::memory::Block;
use crate::types::{Integer, TypeId, Types};

/// The control bytes that are probed at once.
const GROUP: u64 =
    if cfg!(any(target_arch = "x86_64", target_arch = "loongarch64")) { 16 } else { 8 };
/// Set in the control byte of a bucket that is empty or deleted.
const VACANT: u8 = 0x80;

struct HashTable {
    element: Element,
    mask: Integer,
    control: Integer,
    items: Integer,
    allocator: Allocator,
}

pub(super) fn reader(types: &Types, id: TypeId) -> Option<BoxedReader> {
    Some(Box::new(HashTable {
        element: Element::of_parameter(types, id, "T")?,
        mask: types.integer(id, "bucket_mask")?,
        control: types.integer(id, "ctrl")?,
        items: types.integer(id, "items")?,
        allocator: Allocator::of(types, id),
    }))
}

impl Reader for HashTable {
    fn elements(&self) -> Vec<TypeId> {
        vec![self.element.type_id]
    }

    fn ownership(&self) -> Ownership {
        self.allocator.ownership()
    }

    fn read(&self, at: u64, source: &mut Source, contents: &mut Contents) -> Option<()> {
        let memory = source.memory;
        let items = memory.integer(at, self.items)?;
        let mask = memory.integer(at, self.mask)?;
        self.allocator.add_to(at, contents);
        if mask == 0 {
            contents.lengths = Some((0, 0));
            return (items == 0).then_some(());
        }
        let control = memory.integer(at, self.control)?;
        let found = self.read_buckets(control, mask.checked_add(1)?, source, contents)?;
        (found == items).then_some(())
    }

    fn read_block(&self, block: Block, source: &mut Source, contents: &mut Contents) -> Option<()> {
        let powers = (1..48).map(|bits| 1 << bits);
        let mut layouts = powers.map_while(|buckets| Some((buckets, self.data_bytes(buckets)?)));
        let (buckets, data) = layouts.find(|(buckets, data)| {
            source.memory.block(block.start, data + buckets + GROUP).is_some()
        })?;
        self.read_buckets(block.start + data, buckets, source, contents).map(drop)
    }
}

impl HashTable {
    fn data_bytes(&self, buckets: u64) -> Option<u64> {
        let Element { size, align, .. } = self.element;
        buckets.checked_mul(size)?.checked_next_multiple_of(align.max(GROUP))
    }

    /// Returns how many are full.
    fn read_buckets(
        &self,
        control: u64,
        buckets: u64,
        source: &Source,
        contents: &mut Contents,
    ) -> Option<u64> {
        let Element { type_id, size: each, .. } = self.element;
        let controls = source.memory.bytes(control, buckets)?;
        let before = self.data_bytes(buckets)?;
        let address = control.checked_sub(before)?;

        let mut passed = 0;
        let mut found = 0;
        for alike in controls.chunk_by(|a, b| a & VACANT == b & VACANT) {
            let count = alike.len() as u64;
            passed += count;
            if alike[0] & VACANT == 0 {
                contents.add_run(Role::Element, type_id, control - passed * each, count);
                found += count;
            }
        }
        let size = before + buckets + GROUP;
        contents.add_buffer(Buffer {
            address,
            size,
            spare: (buckets - found) * each,
            slots: buckets,
        });
        contents.lengths = Some((found, buckets));
        Some(found)
    }
}
