//! References, `Box`, `Rc`, `Arc` and `Weak`, each thin or with a length or a vtable.

use super::unsized_value::Pointee;
use super::{BoxedReader, Contents, Reader, Source, Tenure};
use crate::types::{Field, Shape, TypeId, Types};

/// The address in a `Weak::new()`.
const DANGLING: u64 = u64::MAX;

struct Pointer {
    address: u64,
    metadata: Option<u64>,
    pointee: Pointee,
    tenure: Tenure,
    /// Whether the pointee begins with a count of its strong owners, and this is not one of them.
    is_weak: bool,
}

impl Pointer {
    /// `raw` is the pointer itself, inside whatever wraps it.
    fn new(types: &Types, raw: &Field, tenure: Tenure) -> Option<Self> {
        let pointer = &types[raw.type_id];
        let (address, metadata, pointee) = match &pointer.shape {
            Shape::Pointer(target) => (0, None, Pointee::sized(types, *target)),
            Shape::Struct(fields) => {
                let [data, metadata] = &fields[..] else { return None };
                let target = types.pointee(data.type_id)?;
                let pointee = match &*metadata.name {
                    "vtable" => Pointee::ending_in_dyn(types, target)?,
                    "length" if is_plain_slice(&pointer.name) => Pointee::slice(types, target),
                    "length" => Pointee::ending_in_slice(types, target)?,
                    _ => return None,
                };
                (data.offset, Some(raw.offset + metadata.offset), pointee)
            }
            _ => return None,
        };
        Some(Self { address: raw.offset + address, metadata, pointee, tenure, is_weak: false })
    }

    fn counted(types: &Types, id: TypeId) -> Option<Self> {
        let raw = types.find(id, "pointer")?;
        let mut pointer = Self::new(types, &raw, Tenure::Owned)?;
        if let Shape::Pointer(inner) = types[raw.type_id].shape {
            pointer.pointee = Pointee::sized_after_head(types, inner)?;
        }
        Some(pointer)
    }
}

/// Whether a pointer of this name is to a slice or a `str`, and not to a struct that ends in one.
fn is_plain_slice(pointer: &str) -> bool {
    let prefixes = ["&mut ", "&", "*const ", "*mut ", "alloc::boxed::Box<"];
    let target = prefixes.iter().find_map(|prefix| pointer.strip_prefix(prefix));
    target.is_some_and(|name| name.starts_with('[') || name == "str" || name.starts_with("str,"))
}

fn whole(type_id: TypeId) -> Field {
    Field { name: String::new(), offset: 0, type_id }
}

pub(super) fn reference(types: &Types, id: TypeId) -> Option<BoxedReader> {
    Some(Box::new(Pointer::new(types, &whole(id), Tenure::Borrowed)?))
}

pub(super) fn boxed(types: &Types, id: TypeId) -> Option<BoxedReader> {
    Some(Box::new(Pointer::new(types, &whole(id), Tenure::Owned)?))
}

pub(super) fn counted(types: &Types, id: TypeId) -> Option<BoxedReader> {
    Some(Box::new(Pointer::counted(types, id)?))
}

pub(super) fn weak(types: &Types, id: TypeId) -> Option<BoxedReader> {
    Some(Box::new(Pointer { is_weak: true, ..Pointer::counted(types, id)? }))
}

/// A wrapper around a `&mut T` or a `NonNull<T>`.
pub(super) fn in_arena(types: &Types, id: TypeId) -> Option<BoxedReader> {
    let inner = types[id].fields().first()?;
    let is_reference = types[inner.type_id].name.starts_with('&');
    let raw = if is_reference { inner.clone() } else { types.find(id, "pointer")? };
    Some(Box::new(Pointer::new(types, &raw, Tenure::Placed)?))
}

impl Reader for Pointer {
    fn elements(&self) -> Vec<TypeId> {
        self.pointee.element().into_iter().collect()
    }

    fn tenure(&self) -> Tenure {
        self.tenure
    }

    fn read(&self, at: u64, source: &mut Source, contents: &mut Contents) -> Option<()> {
        let memory = source.memory;
        let address = memory.word(at + self.address)?;
        if self.is_weak && address == DANGLING {
            return Some(());
        }
        let metadata = self.metadata.map_or(Some(0), |offset| memory.word(at + offset))?;
        self.pointee.read(address, metadata, source, contents)?;
        if self.is_weak {
            contents.is_weak = memory.word(address)? > 0;
            // The value is gone, and the weak pointers keep its block.
            if !contents.is_weak {
                contents.runs.clear();
            }
        }
        Some(())
    }
}
