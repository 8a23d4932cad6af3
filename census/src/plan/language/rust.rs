//! Rust's rules.

use super::{Rules, cause_of_opaque};
use crate::containers::{self, BoxedReader, Lock};
use crate::plan::{Cause, Place};
use crate::types::{Shape, Type, TypeId, Types};

pub(super) struct Rust;

impl Rules for Rust {
    fn reader(&self, types: &Types, id: TypeId) -> Option<BoxedReader> {
        containers::built_in(types, id)
    }

    fn cause_to_stop(&self, types: &Types, of: &Type, place: &Place) -> Option<Cause> {
        if self.is_opaque(of) {
            return Some(cause_of_opaque(types, of));
        }
        let is_mutable =
            of.name.starts_with("*mut ") || of.path() == "core::ptr::non_null::NonNull";
        let is_constant = of.name.starts_with("*const ");
        match of.shape {
            _ if (is_mutable || is_constant) && place.is_borrowing => Some(Cause::BorrowingPointer),
            _ if is_mutable || of.path() == "alloc::boxed::Box" => Some(Cause::OwningPointer),
            _ if is_constant => Some(Cause::OtherPointer),
            _ if of.name.starts_with('&') => Some(Cause::Declined),
            Shape::Pointer(_) => Some(Cause::OtherPointer),
            Shape::Scalar => Some(Cause::Number),
            _ => None,
        }
    }

    /// A future looks like an enum, but some of the locals that it saves may have been moved from.
    fn is_opaque(&self, of: &Type) -> bool {
        let futures = ["{async_fn_env#", "{async_block_env#", "{coroutine_env#", "{gen_block_env#"];
        let is_future = futures.iter().any(|name| of.path().contains(name));
        matches!(of.shape, Shape::Union(_)) || (is_future && matches!(of.shape, Shape::Enum(_)))
    }

    fn is_tuple(&self, of: &Type) -> bool {
        of.name.starts_with('(')
    }

    fn is_letter(&self, of: &Type) -> bool {
        of.name == "u8"
    }

    fn sign_of_integer(&self, of: &Type) -> Option<bool> {
        let bits = of.name.strip_prefix(['u', 'i'])?;
        ["16", "32", "64", "128", "size"].contains(&bits).then(|| of.name.starts_with('i'))
    }

    fn is_known_by_name(&self, _: &Type) -> bool {
        false
    }

    fn compares_values(&self) -> bool {
        true
    }

    fn filled_variant(&self, of: &Type) -> Option<usize> {
        let some = of.variants().iter().position(|variant| variant.name == "Some");
        some.filter(|_| of.path() == "core::option::Option")
    }

    fn lock(&self, types: &Types, id: TypeId) -> Option<Lock> {
        Lock::of(types, id)
    }

    fn may_be_taken(&self, of: &Type) -> bool {
        of.path() == "core::mem::manually_drop::ManuallyDrop"
    }

    /// A hash map's random seed.
    fn is_incidental(&self, of: &Type) -> bool {
        of.path().ends_with("::RandomState")
    }

    fn marks_borrowing(&self, of: &Type) -> bool {
        let marked = of.name.strip_prefix("core::marker::PhantomData<");
        marked.is_some_and(|name| name.trim_start_matches('(').starts_with('&'))
    }
}
