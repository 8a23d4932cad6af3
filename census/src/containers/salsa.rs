//! A salsa database erases the types of its pages and of its memos. The allocation site of each
//! block has them.

use super::rest::Rest;
use super::{BoxedReader, Contents, Element, Reader, Source};
use crate::types::{Field, Integer, TypeId, Types};

/// Where a table has only one memo, its address lies above a tag of so many bits.
const TAG_BITS: u32 = 8;

struct Page {
    data: Integer,
    allocated: Integer,
    rest: Rest,
}

pub(super) fn page(types: &Types, id: TypeId) -> Option<BoxedReader> {
    let data = types.integer(id, "data")?;
    let allocated = types.integer(id, "allocated")?;
    Some(Box::new(Page { data, allocated, rest: Rest::new(types, id, &[data]) }))
}

impl Reader for Page {
    fn elements(&self) -> Vec<TypeId> {
        Vec::new()
    }

    fn is_typed_by_site(&self) -> bool {
        true
    }

    fn other_fields(&self) -> &[Field] {
        &self.rest.fields
    }

    fn read(&self, at: u64, source: &mut Source, contents: &mut Contents) -> Option<()> {
        let memory = source.memory;
        let address = memory.integer(at, self.data)?;
        let block = memory.block_around(address)?;
        let slot = source.sites.element(block)?;
        contents.concrete = Some(slot.type_id);
        let capacity = memory[block].size.checked_div(slot.size)?;
        contents.add_array(slot, address, memory.integer(at, self.allocated)?, capacity)
    }
}

/// Nothing, one memo, or an array of entries that each may point to one.
struct Memos {
    pointer: Integer,
    entry: Element,
}

pub(super) fn memos(types: &Types, id: TypeId) -> Option<BoxedReader> {
    let [field] = types[id].fields() else { return None };
    let entry = Element::new(types, types.pointee(field.type_id)?);
    Some(Box::new(Memos { pointer: types.integer(id, &field.name)?, entry }))
}

impl Reader for Memos {
    fn elements(&self) -> Vec<TypeId> {
        Vec::new()
    }

    fn is_typed_by_site(&self) -> bool {
        true
    }

    fn read(&self, at: u64, source: &mut Source, contents: &mut Contents) -> Option<()> {
        let memory = source.memory;
        let (element, address) = match memory.integer(at, self.pointer)? {
            0 => return Some(()),
            tagged if tagged & 1 == 1 => {
                let address = tagged >> TAG_BITS;
                (source.sites.element(memory.block_around(address)?)?, address)
            }
            address => (self.entry, address),
        };
        let count = memory[memory.block_around(address)?].size.checked_div(element.size)?;
        contents.concrete = Some(element.type_id);
        contents.add_array(element, address, count, count)
    }
}
