//! Tells whether two descriptions are of one type.
//!
//! Each compilation unit describes a type anew. Types of one name may still differ, if a macro
//! declares them in one function or if two versions of a crate are linked, and the difference may
//! lie only in what they point to.

use std::cell::RefCell;
use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::quality::FixedState;

use super::language::rules;
use crate::hash::Map;
use crate::types::{Shape, TypeId, Types};

/// Types refer to each other in cycles, so they are compared only this many steps down.
const DEPTH: u8 = 8;

/// A hash of a type's name, size and members, and of the types that it holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Identity(u64);

#[derive(Default)]
pub(super) struct Identities(RefCell<Map<(TypeId, u8), Identity>>);

impl Identities {
    pub(super) fn of(&self, types: &Types, id: TypeId) -> Identity {
        self.to_depth(types, id, DEPTH)
    }

    fn to_depth(&self, types: &Types, id: TypeId, depth: u8) -> Identity {
        if let Some(&known) = self.0.borrow().get(&(id, depth)) {
            return known;
        }
        let of = &types[id];
        let mut hasher = FixedState::default().build_hasher();
        (&of.name, of.size).hash(&mut hasher);
        if rules(of).is_known_by_name(of) {
            return Identity(hasher.finish());
        }
        of.fields().iter().for_each(|field| field.name.hash(&mut hasher));
        of.variants().iter().for_each(|variant| variant.name.hash(&mut hasher));

        let inner: Vec<TypeId> = match of.shape {
            _ if depth == 0 => Vec::new(),
            Shape::Array { element: only, .. } | Shape::Pointer(only) => vec![only],
            // A container's fields lead to its elements only after many steps, or not at all.
            _ if of.is_library() && !of.parameters.is_empty() => {
                of.parameters.iter().map(|(_, argument)| *argument).collect()
            }
            _ => of.all_fields().map(|field| field.type_id).collect(),
        };
        for inner in inner {
            self.to_depth(types, inner, depth - 1).hash(&mut hasher);
        }
        let identity = Identity(hasher.finish());
        self.0.borrow_mut().insert((id, depth), identity);
        identity
    }
}
