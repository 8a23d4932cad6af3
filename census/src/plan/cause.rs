//! Why the walk goes no further, or cannot be sure.

use super::Place;
use crate::types::{Shape, Type, Types};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Cause {
    /// A `*mut T` or a `NonNull<T>`, which is how a container owns its memory.
    OwningPointer,
    /// A raw pointer beside a marker of a lifetime.
    BorrowingPointer,
    /// A `*const T`, or a pointer of any other sort.
    OtherPointer,
    /// A number that happens to be an address, perhaps with a tag in it.
    Number,
    Union,
    InvalidTag,
    UnknownConcreteType,
    /// A reader found its container in a state that it does not know.
    Declined,
    NotCopied,
    /// A container has more than the config file says of it.
    Undescribed,
    /// Not the cause of a stop, but what is left of an arena.
    NoReference,
    /// Nor is this, but what is left of the whole heap.
    NoOwner,
    /// The walk goes on from here and from the next two, but what it counts may be stale.
    MaybeTaken,
    Locked,
    /// A block is claimed by a second owner of a sort that cannot share.
    TwoOwners,
}

impl Cause {
    /// For a type that has no reader, unless it can be taken apart.
    pub(super) fn of(types: &Types, of: &Type, place: &Place) -> Option<Self> {
        if is_opaque(of) {
            return Some(if is_numbers(types, of) { Self::Number } else { Self::Union });
        }
        let is_mutable =
            of.name.starts_with("*mut ") || of.path() == "core::ptr::non_null::NonNull";
        let is_constant = of.name.starts_with("*const ");
        match of.shape {
            _ if (is_mutable || is_constant) && place.is_borrowing => Some(Self::BorrowingPointer),
            _ if is_mutable || of.path() == "alloc::boxed::Box" => Some(Self::OwningPointer),
            _ if is_constant => Some(Self::OtherPointer),
            _ if of.name.starts_with('&') => Some(Self::Declined),
            Shape::Pointer(_) => Some(Self::OtherPointer),
            Shape::Scalar => Some(Self::Number),
            _ => None,
        }
    }

    pub(crate) fn text(self) -> &'static str {
        match self {
            Self::OwningPointer | Self::BorrowingPointer | Self::OtherPointer => "raw pointer",
            Self::Number => "address in a number",
            Self::Union => "union",
            Self::InvalidTag => "no valid variant",
            Self::UnknownConcreteType => "unknown vtable",
            Self::Declined => "unexpected contents",
            Self::NotCopied => "outside the heap",
            Self::Undescribed => "more than its description says",
            Self::NoReference => "handed out, not reached",
            Self::NoOwner => "no owner was found",
            Self::MaybeTaken => "a ManuallyDrop, which may have been taken",
            Self::Locked => "locked, so a thread may be changing it",
            Self::TwoOwners => "a second owner of one block",
        }
    }

    pub(crate) fn is_pointer(self) -> bool {
        matches!(self, Self::OwningPointer | Self::BorrowingPointer | Self::OtherPointer)
    }

    /// Whether values go uncounted even if no heap block does.
    pub(crate) fn hides_values(self) -> bool {
        !self.is_pointer() && !matches!(self, Self::Number | Self::Undescribed)
    }
}

/// A future looks like an enum, but some of the locals that it saves may have been moved from.
pub(super) fn is_opaque(of: &Type) -> bool {
    let futures = ["{async_fn_env#", "{async_block_env#", "{coroutine_env#", "{gen_block_env#"];
    let is_future = futures.iter().any(|name| of.path().contains(name));
    matches!(of.shape, Shape::Union(_)) || (is_future && matches!(of.shape, Shape::Enum(_)))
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
