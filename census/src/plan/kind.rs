//! A type as it is counted: one for all the units that describe it.

use std::cell::Cell;

use crate::containers::Room;
use crate::types::TypeId;

pub(crate) struct Kind {
    pub(crate) id: u32,
    /// Unique. Two versions of a crate may have different types of one path.
    pub(crate) name: String,
    pub(crate) type_id: TypeId,
    /// For a container.
    pub(crate) elements: Option<Vec<TypeId>>,
    pub(crate) room: Option<Room>,
    pub(crate) count: Cell<u64>,
    /// The blocks that may hold more, since their lengths are not known.
    pub(crate) uncounted_bytes: Cell<u64>,
    pub(crate) variant_counts: Vec<Cell<u64>>,
    pub(crate) owned: Owned,
    /// For each variant, or once for a struct, by field.
    pub(crate) owned_by_fields: Vec<Vec<Owned>>,
}

/// The heap below the instances of a type or of a field, at any depth.
#[derive(Clone, Default)]
pub(crate) struct Owned {
    pub(crate) bytes: Cell<u64>,
    /// Whether the walk is within an instance, whose heap includes that of the instances in it.
    pub(crate) is_open: Cell<bool>,
}
