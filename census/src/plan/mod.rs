//! What the walk does at a value of each type, worked out once, with the counters that it adds to.

mod cause;
mod identity;
mod kind;
mod language;
mod planner;
mod site;
mod statistics;

use std::cell::{Cell, RefCell};

pub(crate) use cause::Cause;
pub(crate) use kind::{Body, Booked, FieldTally, Kind, Owned};
pub(crate) use planner::{Arenas, Planner, inner_plans};
pub(crate) use site::{List, Place, Site, Tally};
pub(crate) use statistics::{BlockClass, Ends};

use crate::containers::{BoxedReader, Lock, Role};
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
    pub(crate) doubt: Option<Doubt<'p>>,
    /// Whether its contents do not count when values are compared, as a map's random seed.
    pub(crate) is_incidental: bool,
}

/// Why a value that is counted may not be what it seems.
#[derive(Clone, Copy)]
pub(crate) enum Doubt<'p> {
    /// It is a `ManuallyDrop`, which looks the same after its value was taken.
    MaybeTaken(&'p Site),
    /// It is a lock, whose holder may be halfway through a change.
    MaybeLocked(&'p Site, Lock),
}

/// Every type that takes space is either taken apart, or stops the walk and is searched for
/// addresses. So nothing can lead to the heap unseen.
pub(crate) enum Step<'p> {
    /// It takes no space.
    Nothing,
    Struct(Parts<'p>),
    Enum(Cases<'p>),
    Array {
        element: &'p Plan<'p>,
        length: u64,
    },
    Container(Container<'p>),
    /// Numbers, or bytes that are not understood. Both may hold addresses.
    Stop {
        site: &'p Site,
        cause: Cause,
    },
}

/// The fields of a struct or a variant that take space.
pub(crate) struct Parts<'p> {
    /// In a type of the program's own.
    pub(crate) body: Option<&'p Body>,
    pub(crate) fields: Vec<Part<'p>>,
    pub(crate) padding: u64,
}

pub(crate) struct Part<'p> {
    pub(crate) offset: u64,
    pub(crate) plan: &'p Plan<'p>,
    /// In a type of the program's own.
    pub(crate) tally: Option<&'p FieldTally>,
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
    /// Those that the reader does not read.
    pub(crate) other_fields: Parts<'p>,
    /// The plans of what it holds, and the sites of the concrete types behind a `dyn`.
    contents: RefCell<Map<(Role, TypeId), &'p Plan<'p>>>,
    /// The one of those plans that was needed last.
    latest: Cell<Option<((Role, TypeId), &'p Plan<'p>)>>,
    concrete_sites: RefCell<Map<TypeId, &'p Site>>,
}
