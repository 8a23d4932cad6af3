//! A type as it is counted: one for all the units that describe it.

use std::cell::{Cell, RefCell};

use super::statistics::{Commonest, Duplicates, FilledFields};
use crate::containers::Room;
use crate::types::{Field, TypeId};

pub(crate) struct Kind {
    pub(crate) id: u32,
    /// Unique. Two versions of a crate may have different types of one path.
    pub(crate) name: String,
    pub(crate) type_id: TypeId,
    /// For a container.
    pub(crate) elements: Option<Vec<TypeId>>,
    pub(crate) room: Option<Room>,
    pub(crate) heads: Vec<Vec<Field>>,
    pub(crate) count: Cell<u64>,
    /// The blocks that may hold more, since their lengths are not known.
    pub(crate) uncounted_bytes: Cell<u64>,
    pub(crate) variant_counts: Vec<Cell<u64>>,
    pub(crate) owned: Owned,
    /// In a type of the program's own, one for each variant, or one for the struct.
    pub(crate) bodies: Vec<Body>,
    /// If its instances are compared with each other.
    pub(crate) duplicates: Option<RefCell<Duplicates>>,
}

/// What is counted of the fields of one struct or variant.
pub(crate) struct Body {
    pub(crate) fields: Vec<FieldTally>,
    pub(crate) filled: RefCell<FilledFields>,
}

#[derive(Default)]
pub(crate) struct FieldTally {
    /// Its bit in a set of its body's fields. It is 0 beyond the 64th.
    pub(crate) bit: u64,
    pub(crate) owned: Owned,
    pub(crate) empty: Cell<u64>,
    pub(crate) commonest: RefCell<Commonest>,
}

impl Body {
    pub(super) fn new(fields: &[Field]) -> Self {
        let tally = |index| FieldTally { bit: 1_u64.unbounded_shl(index), ..FieldTally::default() };
        Self { fields: (0..fields.len() as u32).map(tally).collect(), filled: RefCell::default() }
    }
}

/// The heap below the instances of a type or of a field, at any depth.
#[derive(Default)]
pub(crate) struct Owned {
    pub(crate) heap: Cell<Booked>,
    /// Whether the walk is within an instance, whose heap includes that of the instances in it.
    pub(crate) is_open: Cell<bool>,
}

/// An amount that was booked to owning fields.
#[derive(Clone, Copy, Default)]
pub(crate) struct Booked {
    pub(crate) bytes: u64,
    pub(crate) blocks: u64,
    pub(crate) rounding: u64,
}

impl Owned {
    /// Adds what was booked between two readings of the walk's total.
    pub(crate) fn add(&self, before: Booked, after: Booked) {
        self.heap.update(|heap| Booked {
            bytes: heap.bytes + after.bytes - before.bytes,
            blocks: heap.blocks + after.blocks - before.blocks,
            rounding: heap.rounding + after.rounding - before.rounding,
        });
    }
}
