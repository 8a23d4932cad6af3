//! References, `Box`, `Rc`, `Arc` and `Weak`, each thin or with a length or a vtable.

use super::unsized_value::Pointee;
use super::{BoxedReader, Contents, Ownership, Reader, ReferenceCounts, Source};
use crate::memory::{Block, Memory};
use crate::types::{Field, Integer, Shape, TypeId, Types};

/// The address in a `Weak::new()`.
const DANGLING: u64 = u64::MAX;

struct Pointer {
    address: u64,
    metadata: Option<u64>,
    /// One, unless the debug info leaves open where a slice begins.
    pointees: Vec<Pointee>,
    ownership: Ownership,
    counters: Option<Counters>,
}

/// Where an `Rc`'s block says how many pointers lead to it.
struct Counters {
    strong: Integer,
    weak: Option<Integer>,
    is_weak_pointer: bool,
}

impl Pointer {
    /// `raw` is the pointer itself, inside whatever wraps it.
    fn new(types: &Types, raw: &Field, ownership: Ownership) -> Option<Self> {
        let pointer = &types[raw.type_id];
        let (address, metadata, pointees) = match &pointer.shape {
            Shape::Pointer(target) => (0, None, vec![Pointee::sized(types, *target)]),
            Shape::Struct(fields) => {
                let [data, metadata] = &fields[..] else { return None };
                let target = types.pointee(data.type_id)?;
                let pointees = match &*metadata.name {
                    "vtable" => vec![Pointee::ending_in_dyn(types, target)?],
                    "length" if is_plain_slice(&pointer.name) => {
                        vec![Pointee::slice(types, target)]
                    }
                    "length" => Pointee::ending_in_slice(types, target)?,
                    _ => return None,
                };
                (data.offset, Some(raw.offset + metadata.offset), pointees)
            }
            _ => return None,
        };
        Some(Self { address: raw.offset + address, metadata, pointees, ownership, counters: None })
    }

    fn counted(types: &Types, id: TypeId, is_weak_pointer: bool) -> Option<Self> {
        let raw = types.find(id, "pointer")?;
        let mut pointer = Self::new(types, &raw, Ownership::Owned)?;
        let block = types.pointee(raw.type_id)?;
        if pointer.metadata.is_none() {
            pointer.pointees = vec![Pointee::sized_after_head(types, block)?];
        }
        // The value may have fields of the same names.
        let (_value, counters) = types[block].fields().split_last()?;
        let (strong, weak) = match counters {
            [count] => (count, None),
            [strong, weak] if strong.name == "strong" => (strong, Some(weak)),
            _ => return None,
        };
        let integer = |it: &Field| Integer { offset: it.offset, size: types[it.type_id].size };
        pointer.counters =
            Some(Counters { strong: integer(strong), weak: weak.map(integer), is_weak_pointer });
        pointer.pointees.iter_mut().for_each(Pointee::leave_out_counters);
        Some(pointer)
    }

    /// Of several, the only one that has the size of the block at this address.
    fn pointee(&self, address: u64, length: u64, memory: &Memory) -> Option<&Pointee> {
        if self.pointees.len() == 1 || length == 0 {
            return self.pointees.first();
        }
        let fills_block = |pointee: &&Pointee| {
            pointee.size(length).is_some_and(|size| memory.block(address, size).is_some())
        };
        let mut fitting = self.pointees.iter().filter(fills_block);
        fitting.next().filter(|_| fitting.next().is_none())
    }
}

impl Counters {
    fn read(&self, block: u64, memory: &Memory) -> Option<ReferenceCounts> {
        let strong = memory.integer(block, self.strong)?;
        let weak = self.weak.map_or(Some(0), |weak| memory.integer(block, weak))?;
        // The strong pointers together count as one more weak one.
        let weak = weak.saturating_sub(u64::from(strong > 0));
        Some(ReferenceCounts { strong, weak, is_weak_pointer: self.is_weak_pointer })
    }
}

/// Whether a pointer of this name is to a slice or a `str`, and not to a struct that ends in one.
fn is_plain_slice(pointer: &str) -> bool {
    let prefixes = ["&mut ", "&", "*const ", "*mut ", "alloc::boxed::Box<"];
    let target = prefixes.iter().find_map(|prefix| pointer.strip_prefix(prefix));
    target.is_some_and(|name| name.starts_with('[') || name == "str" || name.starts_with("str,"))
}

pub(super) fn reference(types: &Types, id: TypeId) -> Option<BoxedReader> {
    Some(Box::new(Pointer::new(types, &Field::whole(id), Ownership::Borrowed)?))
}

pub(super) fn boxed(types: &Types, id: TypeId) -> Option<BoxedReader> {
    Some(Box::new(Pointer::new(types, &Field::whole(id), Ownership::Owned)?))
}

pub(super) fn counted(types: &Types, id: TypeId) -> Option<BoxedReader> {
    Some(Box::new(Pointer::counted(types, id, false)?))
}

pub(super) fn weak(types: &Types, id: TypeId) -> Option<BoxedReader> {
    Some(Box::new(Pointer::counted(types, id, true)?))
}

/// A wrapper around a `&mut T` or a `NonNull<T>`.
pub(super) fn in_arena(types: &Types, id: TypeId) -> Option<BoxedReader> {
    let inner = types[id].fields().first()?;
    let is_reference = types[inner.type_id].name.starts_with('&');
    let raw = if is_reference { inner.clone() } else { types.find(id, "pointer")? };
    Some(Box::new(Pointer::new(types, &raw, Ownership::Placed)?))
}

impl Reader for Pointer {
    fn elements(&self) -> Vec<TypeId> {
        self.pointees[0].element().into_iter().collect()
    }

    fn heads(&self) -> Vec<Vec<Field>> {
        self.pointees[0].heads()
    }

    fn ownership(&self) -> Ownership {
        self.ownership
    }

    fn read(&self, at: u64, source: &mut Source, contents: &mut Contents) -> Option<()> {
        let memory = source.memory;
        let address = memory.word(at + self.address)?;
        if address == DANGLING && self.counters.as_ref().is_some_and(|it| it.is_weak_pointer) {
            return Some(());
        }
        let metadata = self.metadata.map_or(Some(0), |offset| memory.word(at + offset))?;
        self.pointee(address, metadata, memory)?.read(address, metadata, source, contents)?;
        contents.counts = self.counters.as_ref().and_then(|it| it.read(address, memory));
        // The value is gone, and the weak pointers keep its block.
        if contents.counts.is_some_and(|counts| counts.strong == 0 && counts.is_weak_pointer) {
            contents.runs.clear();
        }
        Some(())
    }

    fn read_block(&self, block: Block, source: &mut Source, contents: &mut Contents) -> Option<()> {
        let [pointee] = &self.pointees[..] else { return None };
        pointee.element()?;
        let (length, is_only_length) = pointee.length_filling(block.size)?;
        pointee.read(block.start, length, source, contents)?;
        contents.counts = self.counters.as_ref().and_then(|it| it.read(block.start, source.memory));
        // One that is being dropped has one weak count left, and was whole at the moment shown.
        let is_gone = contents.counts.is_some_and(|counts| counts.strong == 0 && counts.weak > 1);
        if is_gone || !is_only_length {
            contents.runs.clear();
            contents.lengths = None;
        }
        contents.is_length_unknown = !is_only_length;
        Some(())
    }
}
