//! What the planner must know of a type's language. All tests of a type's name are behind this.

mod cpp;
mod rust;

use super::{Cause, Place};
use crate::containers::{BoxedReader, Lock};
use crate::types::{Language, Shape, Type, TypeId, Types};

pub(super) trait Rules {
    /// For a container whose shape is known.
    fn reader(&self, types: &Types, id: TypeId) -> Option<BoxedReader>;

    /// For a type that has no reader, unless it can be taken apart.
    fn cause_to_stop(&self, types: &Types, of: &Type, place: &Place) -> Option<Cause>;

    /// Whether its fields cannot be told from each other, as in a union.
    fn is_opaque(&self, of: &Type) -> bool;

    /// Whether the fields of this library type get names of their own in a place.
    fn is_tuple(&self, of: &Type) -> bool;

    /// Whether a list of it is text.
    fn is_letter(&self, of: &Type) -> bool;

    /// For an integer of more than a byte, whether it has a sign.
    fn sign_of_integer(&self, of: &Type) -> Option<bool>;

    /// Whether its name and size tell it from every other type of the program.
    fn is_known_by_name(&self, of: &Type) -> bool;

    /// Whether equal values of the program's own types are looked for.
    fn compares_values(&self) -> bool;

    /// For an optional value, the index of the variant that has one.
    fn filled_variant(&self, _: &Type) -> Option<usize> {
        None
    }

    fn lock(&self, _: &Types, _: TypeId) -> Option<Lock> {
        None
    }

    /// Whether it looks the same after its value was moved out.
    fn may_be_taken(&self, _: &Type) -> bool {
        false
    }

    /// Whether its contents do not count when values are compared.
    fn is_incidental(&self, _: &Type) -> bool {
        false
    }

    /// Whether a field of this type says that a raw pointer beside it only borrows.
    fn marks_borrowing(&self, _: &Type) -> bool {
        false
    }
}

pub(super) fn rules(of: &Type) -> &'static dyn Rules {
    match of.language {
        Language::Rust => &rust::Rust,
        Language::Cpp => &cpp::Cpp,
    }
}

fn cause_of_opaque(types: &Types, of: &Type) -> Cause {
    if is_numbers(types, of) { Cause::Number } else { Cause::Union }
}

/// Whether there is nothing in it to count.
fn is_numbers(types: &Types, of: &Type) -> bool {
    match &of.shape {
        _ if of.size == 0 => true,
        Shape::Scalar => true,
        Shape::Array { element, .. } => is_numbers(types, &types[*element]),
        Shape::Struct(_) if !of.is_library() => false,
        Shape::Struct(fields) | Shape::Union(fields) => {
            fields.iter().all(|field| is_numbers(types, &types[field.type_id]))
        }
        Shape::Enum(_) | Shape::Pointer(_) => false,
    }
}
