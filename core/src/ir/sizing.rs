//! Which types have a size, and which structs would hold themselves. Neither search recurses.

use super::types::FIXED_TYPES;
use super::{Ir, Struct, Type};
use crate::storage::{Pools, Storage};
use crate::support::hash::Set;
use crate::vocabulary::TypeId;

impl<S: Storage + ?Sized> Ir<S> {
    /// The types that a type is directly made of.
    pub(crate) fn parts(&self, id: TypeId) -> &[TypeId] {
        let words = self.store.content(id).1;
        match self.ty(id) {
            Type::Array { .. } | Type::Vector { .. } => bytemuck::cast_slice(&words[..1]),
            Type::Struct(ty) => ty.fields,
            Type::Target { types, .. } => types,
            _ => &[],
        }
    }

    /// Whether `opaque` is among these types or within one of them.
    pub(super) fn any_holds(&self, types: &[TypeId], opaque: TypeId) -> bool {
        let worth_a_look = |ty: &TypeId| !self.parts(*ty).is_empty();
        let mut seen = Set::default();
        let mut stack = smallvec::SmallVec::<[TypeId; 16]>::new();
        let mut parts = types;
        loop {
            if parts.contains(&opaque) {
                return true;
            }
            stack.extend(parts.iter().copied().filter(worth_a_look));
            let Some(next) = stack.pop() else { return false };
            let flat = !self.parts(next).iter().any(worth_a_look);
            parts = if flat || seen.insert(next) { self.parts(next) } else { &[] };
        }
    }

    /// Whether values of the type take room in memory. It is not so for an opaque struct.
    #[inline(always)]
    pub fn is_sized(&mut self, id: TypeId) -> bool {
        (TypeId::X86_AMX.0..FIXED_TYPES).contains(&id.0)
            || self.sized_types.contains(id.index())
            || self.find_size(id)
    }

    #[inline(never)]
    pub(super) fn find_size(&mut self, id: TypeId) -> bool {
        // Each frame is a type and how many of its parts have been found sized.
        let mut stack = smallvec::SmallVec::<[(TypeId, usize); 16]>::new();
        stack.push((id, 0));
        while let Some((ty, done)) = stack.pop() {
            let part = match self.ty(ty) {
                Type::Void | Type::Label | Type::Metadata | Type::Token | Type::Function(_) => {
                    return false;
                }
                Type::Struct(Struct { opaque: true, .. }) => return false,
                Type::Target { .. } => None,
                _ => self.parts(ty).get(done).copied(),
            };
            match part {
                None => self.sized_types.insert(ty.index()),
                Some(part) if self.sized_types.contains(part.index()) => stack.push((ty, done + 1)),
                Some(part) => stack.extend([(ty, done + 1), (part, 0)]),
            }
        }
        true
    }
}
