//! What a pointer points to, where that may end in a slice or a `dyn`.
//!
//! The debug info gives such a struct the size that it has with an empty tail, and describes a
//! slice in it as one element.

use super::{Buffer, Contents, Element, Role, Source};
use crate::types::{Field, Shape, TypeId, Types};

#[derive(Clone)]
pub(super) struct Pointee {
    /// The structs around the tail, from the outside in.
    heads: Vec<Head>,
    tail: Tail,
}

#[derive(Clone)]
struct Head {
    /// Those before the tail.
    fields: Vec<Field>,
    tail_offset: u64,
    align: u64,
}

#[derive(Clone, Copy)]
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
        Some((
            Self { fields: before.to_vec(), tail_offset: last.offset, align: types[id].align },
            last,
        ))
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

    /// Each way to read a struct that ends in a slice. Its last field is the slice's element, or a
    /// struct that goes on. Both look alike only if the element fits into the struct's padding.
    pub(super) fn ending_in_slice(types: &Types, outermost: TypeId) -> Option<Vec<Self>> {
        let mut readings = Vec::new();
        let mut heads = Vec::new();
        let mut id = outermost;
        while let Some((head, last)) = Head::of(types, id) {
            let size_with_empty_slice = head.tail_offset.next_multiple_of(head.align);
            let sticks_out = last.offset + types[last.type_id].size > types[id].size;
            heads.push(head);
            if types[id].size == size_with_empty_slice {
                let reading = Self { heads: heads.clone(), ..Self::slice(types, last.type_id) };
                let slice = format!("[{}]", types[last.type_id].name);
                if sticks_out || types[outermost].name.contains(&slice) {
                    return Some(vec![reading]);
                }
                readings.push(reading);
            }
            id = last.type_id;
        }
        (!readings.is_empty()).then_some(readings)
    }

    /// For the block of an `Rc`, whose reader has read the outermost fields.
    pub(super) fn leave_out_counters(&mut self) {
        self.heads.iter_mut().take(1).for_each(|head| head.fields.clear());
    }

    pub(super) fn heads(&self) -> Vec<Vec<Field>> {
        self.heads.iter().map(|head| head.fields.clone()).filter(|it| !it.is_empty()).collect()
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
                contents.add_run(Role::Extra, field.type_id, at.checked_add(field.offset)?, 1);
            }
            let inner = self.heads[index + 1..].iter().map(|inner| inner.align);
            let align = inner.fold(element.align, u64::max);
            at = at.checked_add(head.tail_offset.next_multiple_of(align))?;
        }
        contents.add_run(Role::Element, element.type_id, at, count);

        let size = self.size_with(element, count)?;
        contents.add_buffer(Buffer { address, size, spare: 0, slots: count });
        Some(())
    }

    /// For one that ends in a slice of this length.
    pub(super) fn size(&self, length: u64) -> Option<u64> {
        let Tail::Slice(element) = self.tail else { return None };
        self.size_with(element, length)
    }

    /// The greatest length with which it fits into so many bytes, and whether a lesser one would
    /// take fewer. A value that ends in no slice has the length 1.
    pub(super) fn length_filling(&self, bytes: u64) -> Option<(u64, bool)> {
        let Tail::Slice(element) = self.tail else { return Some((1, true)) };
        let most = bytes.checked_div(element.size)?;
        let length =
            (0..=most).rev().find(|&it| self.size(it).is_some_and(|size| size <= bytes))?;
        Some((length, length == 0 || self.size(length - 1) < self.size(length)))
    }

    fn size_with(&self, element: Element, count: u64) -> Option<u64> {
        let mut size = element.size.checked_mul(count)?;
        let mut align = element.align;
        for head in self.heads.iter().rev() {
            let end = head.tail_offset.next_multiple_of(align).checked_add(size)?;
            align = align.max(head.align);
            size = end.checked_next_multiple_of(align)?;
        }
        Some(size)
    }
}
