//! hashbrown's table, which is also inside the standard library's maps and `IndexMap`.
//!
//! ```text
//! | padding | bucket n-1 | ... | bucket 0 | a control byte for each | one more group of them |
//!                                         ^ ctrl
//! ```

use super::{Allocator, BoxedReader, Buffer, Contents, Element, Ownership, Reader, Role, Source};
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
        let Element { type_id, size: each, align } = self.element;
        let items = memory.integer(at, self.items)?;
        let mask = memory.integer(at, self.mask)?;
        self.allocator.add_to(at, contents);
        if mask == 0 {
            contents.lengths = Some((0, 0));
            return (items == 0).then_some(());
        }

        let buckets = mask.checked_add(1)?;
        let control = memory.integer(at, self.control)?;
        let controls = memory.bytes(control, buckets)?;
        let before = buckets.checked_mul(each)?.checked_next_multiple_of(align.max(GROUP))?;
        contents.add_buffer(Buffer {
            address: control.checked_sub(before)?,
            size: before + buckets + GROUP,
            spare: buckets.checked_sub(items)? * each,
            slots: buckets,
        });
        contents.lengths = Some((items, buckets));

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
        (found == items).then_some(())
    }
}
