//! The rules of C and C++.

use super::{Rules, cause_of_opaque};
use crate::containers::{self, BoxedReader};
use crate::cpp_names;
use crate::plan::{Cause, Place};
use crate::types::{Shape, Type, TypeId, Types};

pub(super) struct Cpp;

impl Rules for Cpp {
    fn reader(&self, types: &Types, id: TypeId) -> Option<BoxedReader> {
        containers::cpp::built_in(types, id)
    }

    /// Any pointer may own what it points to. The first that is found is taken to.
    fn cause_to_stop(&self, types: &Types, of: &Type, _: &Place) -> Option<Cause> {
        match of.shape {
            Shape::Union(_) => Some(cause_of_opaque(types, of)),
            Shape::Pointer(_) if of.name.ends_with('&') => Some(Cause::BorrowingPointer),
            Shape::Pointer(_) => Some(Cause::OwningPointer),
            Shape::Scalar => Some(Cause::Number),
            _ => None,
        }
    }

    fn is_opaque(&self, of: &Type) -> bool {
        matches!(of.shape, Shape::Union(_))
    }

    fn is_tuple(&self, of: &Type) -> bool {
        of.path() == "std::pair"
    }

    fn is_letter(&self, of: &Type) -> bool {
        of.name == "char"
    }

    fn sign_of_integer(&self, of: &Type) -> Option<bool> {
        let signed = of.name.strip_prefix("unsigned ").unwrap_or(&of.name);
        ["short", "int", "long", "long long"].contains(&signed).then_some(signed == of.name)
    }

    fn is_known_by_name(&self, of: &Type) -> bool {
        cpp_names::is_unique(&of.name)
    }

    /// Which raw pointers own what they point to is not known, and bit-fields are not read.
    fn compares_values(&self) -> bool {
        false
    }
}
