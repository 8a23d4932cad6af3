//! What a pointer points to, where that may end in a slice or a `dyn`.
//!
//! The debug info gives such a struct the size that it has with an empty tail, and describes a
//! slice in it as one element.

use super::{Buffer, Contents, Element, Role, Source};
use crate::types::{Field, Shape, TypeId, Types};

pub(super) struct Pointee {
    /// The structs around the tail, from the outside in.
    heads: Vec<Head>,
    tail: Tail,
}

struct Head {
    /// Those before the tail, unless they are a library's counters and flags.
    fields: Vec<Field>,
    tail_offset: u64,
    align: u64,
}

enum Tail {
    Sized(Element),
    Slice(Element),
    Dyn,
}

impl Head {
    /// The struct without its last field, and that field.
    fn of(types: &Types, id: TypeId) -> Option<(Self, &Field)> {
        let Shape::Struct(fields) = &types[id].shape else { return None };
        let (last, before) = fields.split_last()?;
        let fields = if types[id].is_library() { Vec::new() } else { before.to_vec() };
        Some((Self { fields, tail_offset: last.offset, align: types[id].align }, last))
    }
}

impl Pointee {
    pub(super) fn sized(types: &Types, id: TypeId) -> Self {
        Self { heads: Vec::new(), tail: Tail::Sized(Element::new(types, id)) }
    }

    /// A value after the counters of an `Rc`.
    pub(super) fn sized_after_head(types: &Types, id: TypeId) -> Option<Self> {
        let (head, value) = Head::of(types, id)?;
        Some(Self { heads: vec![head], ..Self::sized(types, value.type_id) })
    }

    pub(super) fn slice(types: &Types, element: TypeId) -> Self {
        Self { heads: Vec::new(), tail: Tail::Slice(Element::new(types, element)) }
    }

    pub(super) fn ending_in_dyn(types: &Types, mut id: TypeId) -> Option<Self> {
        let mut heads = Vec::new();
        while !types[id].name.trim_start_matches('(').starts_with("dyn ") {
            let (head, last) = Head::of(types, id)?;
            heads.push(head);
            id = last.type_id;
        }
        Some(Self { heads, tail: Tail::Dyn })
    }

    /// The last field is the slice's element if it sticks out of its struct, or is no struct.
    /// Otherwise it is a struct that goes on, or a small element that fits into the padding.
    pub(super) fn ending_in_slice(types: &Types, mut id: TypeId) -> Option<Self> {
        let mut heads = Vec::new();
        loop {
            let (head, last) = Head::of(types, id)?;
            let has_padding = head.tail_offset < types[id].size;
            heads.push(head);
            let inner = &types[last.type_id];
            if last.offset + inner.size > types[id].size || inner.fields().is_empty() {
                return Some(Self { heads, ..Self::slice(types, last.type_id) });
            }
            if has_padding && !types[id].is_library() {
                return None;
            }
            id = last.type_id;
        }
    }

    pub(super) fn element(&self) -> Option<TypeId> {
        match self.tail {
            Tail::Sized(element) | Tail::Slice(element) => Some(element.type_id),
            Tail::Dyn => None,
        }
    }

    /// Adds the value at this address as one buffer. `metadata` is its length or its vtable.
    pub(super) fn read(
        &self,
        address: u64,
        metadata: u64,
        source: &mut Source,
        contents: &mut Contents,
    ) -> Option<()> {
        let (element, count) = match self.tail {
            Tail::Sized(element) => (element, 1),
            Tail::Slice(element) => {
                contents.lengths = Some((metadata, metadata));
                (element, metadata)
            }
            Tail::Dyn => {
                let concrete = source.program.concrete_type(metadata)?;
                contents.concrete = Some(concrete);
                (Element::new(&source.program.types, concrete), 1)
            }
        };

        let mut at = address;
        for (index, head) in self.heads.iter().enumerate() {
            for field in &head.fields {
                contents.add_run(Role::Element, field.type_id, at.checked_add(field.offset)?, 1);
            }
            let inner = self.heads[index + 1..].iter().map(|inner| inner.align);
            let align = inner.fold(element.align, u64::max);
            at = at.checked_add(head.tail_offset.next_multiple_of(align))?;
        }
        contents.add_run(Role::Element, element.type_id, at, count);

        let mut size = element.size.checked_mul(count)?;
        let mut align = element.align;
        for head in self.heads.iter().rev() {
            let end = head.tail_offset.next_multiple_of(align).checked_add(size)?;
            align = align.max(head.align);
            size = end.checked_next_multiple_of(align)?;
        }
        contents.add_buffer(Buffer { address, size, spare: 0, slots: count });
        Some(())
    }
}
