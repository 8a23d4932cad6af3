//! What the walk does at a value of each type, worked out once, with the counters that it adds to.

mod kind;
mod planner;
mod site;

use std::cell::RefCell;

pub(crate) use kind::{Kind, Owned};
pub(crate) use planner::{Arenas, Planner};
pub(crate) use site::{Place, Site, Tally};

use crate::containers::{BoxedReader, Role};
use crate::hash::Map;
use crate::types::{Integer, TypeId};

/// One type in one place. The program's own types have one plan wherever they are.
pub(crate) struct Plan<'p> {
    pub(crate) id: u32,
    pub(crate) size: u64,
    /// Numbers, arrays and raw pointers are not counted.
    pub(crate) kind: Option<&'p Kind>,
    pub(crate) step: Step<'p>,
    /// Whether there is a container in it.
    pub(crate) can_own: bool,
    /// Whether a union or an array of numbers in it may hide values that references lead to.
    pub(crate) has_raw_storage: bool,
}

pub(crate) enum Step<'p> {
    Nothing,
    Struct(Parts<'p>),
    Enum(Cases<'p>),
    Array {
        element: &'p Plan<'p>,
        length: u64,
    },
    Container(Container<'p>),
    /// Bytes that are not understood, and may hold addresses.
    Stop {
        site: &'p Site,
        cause: Cause,
    },
}

/// The fields of a struct or a variant that are worth a visit.
pub(crate) struct Parts<'p> {
    pub(crate) fields: Vec<Part<'p>>,
    pub(crate) padding: u64,
}

pub(crate) struct Part<'p> {
    pub(crate) offset: u64,
    pub(crate) plan: &'p Plan<'p>,
    /// For a field of the program's own that can own something.
    pub(crate) owned: Option<&'p Owned>,
}

pub(crate) struct Cases<'p> {
    pub(crate) tag: Option<Integer>,
    /// Rising tag values, each with an index into `variants`.
    pub(crate) by_tag: Vec<(u128, usize)>,
    /// The variant that every other value stands for.
    pub(crate) otherwise: Option<usize>,
    pub(crate) variants: Vec<Parts<'p>>,
    /// For an `Option`, the index of `Some`.
    pub(crate) some: Option<usize>,
    pub(crate) site: &'p Site,
}

pub(crate) struct Container<'p> {
    pub(crate) reader: BoxedReader,
    pub(crate) site: &'p Site,
    /// The plans of what it holds, and the sites of the concrete types behind a `dyn`.
    contents: RefCell<Map<(Role, TypeId), &'p Plan<'p>>>,
    concrete_sites: RefCell<Map<TypeId, &'p Site>>,
}

/// Why the walk goes no further.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Cause {
    /// A `*mut T` or a `NonNull<T>`, which is how a container owns its memory.
    OwningPointer,
    /// A `*const T`, or any raw pointer beside a marker of a lifetime.
    OtherPointer,
    /// A number that happens to be an address, perhaps with a tag in it.
    Number,
    Union,
    InvalidTag,
    UnknownConcreteType,
    /// A reader found its container in a state that it does not know.
    Declined,
    NotCopied,
    /// Not the cause of a stop, but what is left of an arena.
    NoReference,
}

impl Cause {
    pub(crate) fn text(self) -> &'static str {
        match self {
            Self::OwningPointer | Self::OtherPointer => "raw pointer",
            Self::Number => "address in a number",
            Self::Union => "union",
            Self::InvalidTag => "no valid variant",
            Self::UnknownConcreteType => "unknown vtable",
            Self::Declined => "unexpected contents",
            Self::NotCopied => "outside the heap",
            Self::NoReference => "handed out, not reached",
        }
    }

    /// Whether values go uncounted even if no heap block does.
    pub(crate) fn hides_values(self) -> bool {
        !matches!(self, Self::OwningPointer | Self::OtherPointer | Self::Number)
    }
}
