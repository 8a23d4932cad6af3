//! The fields that bytes are booked to.

use std::cell::{Cell, RefCell};

use irweigh_subject::census::Filling;

use super::{Ends, Owned};
use crate::containers::{Ownership, Role};
use crate::hash::{Map, Set};
use crate::types::TypeId;

/// Library types may nest without end, as a `Box<dyn Any>` in another does. Names stop growing.
const MOST_STEPS: usize = 6;
/// The place of the references that containers keep to their arenas.
const TO_ARENA: &str = "&arena";

/// The nearest field of one of the program's own types, and the way from there.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub(crate) name: String,
    pub(crate) owner: String,
    steps: usize,
    /// Whether a marker beside it says that a raw pointer here only borrows.
    pub(crate) is_borrowing: bool,
    /// Whether it is a private field of a library's struct, such as the flag of a `RefCell`.
    pub(super) is_private: bool,
}

impl Place {
    pub(crate) fn named(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    pub(super) fn field(owner: &str, variant: Option<&str>, field: &str) -> Self {
        let name = match variant {
            Some(variant) => format!("{owner}::{variant}.{field}"),
            None => format!("{owner}.{field}"),
        };
        Self { name, owner: owner.to_owned(), ..Self::default() }
    }

    pub(super) fn step(&self, step: &str) -> Self {
        if self.steps == MOST_STEPS {
            return self.clone();
        }
        Self { name: format!("{}{step}", self.name), steps: self.steps + 1, ..self.clone() }
    }

    pub(super) fn private(&self) -> Self {
        Self { is_private: true, ..self.clone() }
    }

    /// Where a pointer that may lead to several types leads to this one.
    pub(crate) fn as_type(&self, name: &str) -> Self {
        Self { name: format!("{} as {name}", self.name), ..self.clone() }
    }

    /// Where the values in a container at this place are.
    pub(super) fn inside(&self, role: Role) -> Self {
        let place = match role {
            Role::Element | Role::Extra if self.name == TO_ARENA => Self::named("arena"),
            Role::Element | Role::Extra => self.step("[]"),
            Role::Key => self.step("[].0"),
            Role::Value => self.step("[].1"),
            Role::Allocator => Self::named(TO_ARENA),
        };
        Self { is_borrowing: false, is_private: false, ..place }
    }
}

/// The values of one type at one place.
pub(crate) struct Site {
    pub(crate) id: u32,
    pub(crate) place: Place,
    pub(crate) type_id: TypeId,
    /// For a container.
    pub(crate) ownership: Option<Ownership>,
    pub(crate) elements: Vec<TypeId>,
    /// Whether it holds a string or other bytes.
    pub(crate) is_text: bool,
    /// Whether its elements are known from the allocation sites of its blocks.
    pub(crate) is_typed_by_site: bool,
    /// What the root owns, and what it borrows.
    pub(crate) tallies: [RefCell<Tally>; 2],
    /// For an `Option`, how many are `Some`.
    pub(crate) filled: Cell<u64>,
    /// For integers.
    pub(crate) ends: Option<RefCell<Ends>>,
    /// For values that are in doubt, the heap below them.
    pub(crate) doubtful: Owned,
}

impl Site {
    pub(crate) fn is_reference(&self) -> bool {
        self.ownership == Some(Ownership::Borrowed)
    }
}

#[derive(Default)]
pub(crate) struct Tally {
    pub(crate) containers: u64,
    pub(crate) elements: u64,
    /// Those of the elements that are not inline.
    pub(crate) stored_elements: u64,
    /// How many blocks have each size and number of slots.
    pub(crate) blocks: Map<(u64, u64), u64>,
    pub(crate) spare: u64,
    /// The part of that in pages of zeros.
    pub(crate) untouched: Option<u64>,
    pub(crate) rounding: u64,
    pub(crate) padding: u64,
    pub(crate) placed_bytes: u64,
    /// For an arena, what other sites have placed in it.
    pub(crate) lent_bytes: u64,
    pub(crate) seen_blocks: u64,
    pub(crate) seen_bytes: u64,
    pub(crate) shared: u64,
    /// How many containers there are of each sort.
    pub(crate) lists: Map<List, u64>,
    pub(crate) text_hashes: Set<u64>,
    /// The strings that repeat an earlier one.
    pub(crate) duplicates: Map<List, u64>,
}

/// Containers that are alike for a forecast.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct List {
    pub(crate) length: u64,
    pub(crate) capacity: u64,
    pub(crate) filled_by: Option<Filling>,
    /// The element of the vector that it was collected from.
    pub(crate) source: Option<TypeId>,
}

impl Tally {
    pub(crate) fn block_count(&self) -> u64 {
        self.blocks.values().sum()
    }

    pub(crate) fn block_bytes(&self) -> u64 {
        self.blocks.iter().map(|((size, _), count)| size * count).sum()
    }
}
