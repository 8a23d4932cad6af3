//! The names that a run gives to the objects that it meets.

use super::body::Slot;
use super::join::{Meeting, Naming};
use super::report::Reason;
use super::value::{Object, Origin, Value};
use crate::support::hash::Map;

/// What a name stands for, so that each pass through a loop gives it the same one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Place {
    Slot(Slot),
    /// What this `llvm.invariant.start` finds at its address.
    Frozen(Slot),
    /// What the callee of this call calls its n-th object, on return or on an exception.
    FromCallee(Slot, usize, bool),
    /// A choice among pointers at the head of this block. The block after the last is the exit.
    Join(usize, Meeting),
}

/// The objects of a run.
pub(super) struct Names {
    indices: Map<Place, usize>,
    /// For each object, why it is not known what it holds.
    reasons: Vec<Reason>,
    /// For each allocation, the last block that uses a value that has pointed to it.
    last_uses: Vec<Option<usize>>,
}

impl Names {
    /// The first numbers go to the objects that the caller handed over.
    pub(super) fn new(inherited: usize) -> Self {
        Self {
            indices: Map::default(),
            reasons: vec![Reason::Argument; inherited],
            last_uses: Vec::new(),
        }
    }

    pub(super) fn get(
        &mut self,
        place: Place,
        origin: Origin,
        non_null: bool,
        reason: Reason,
    ) -> Object {
        let index = *self.indices.entry(place).or_insert(self.reasons.len());
        self.reasons.resize(self.reasons.len().max(index + 1), reason);
        self.reasons[index] = reason;
        Object::new(origin, index, non_null)
    }

    pub(super) fn symbol(&mut self, place: Place, reason: Reason) -> Object {
        self.get(place, Origin::Symbol, false, reason)
    }

    /// The name for an object that the callee of a call brought about.
    pub(super) fn adopt(&mut self, call: Slot, object: Object, unwinds: bool) -> Object {
        let place = Place::FromCallee(call, object.index(), unwinds);
        self.get(place, object.origin(), object.is_non_null(), Reason::Returned)
    }

    /// Notes that a value is used as late as in this block.
    pub(super) fn note_use(&mut self, value: Value, block: usize) {
        let Some(object) = value.object().filter(|it| it.origin() == Origin::Heap) else { return };
        self.last_uses.resize(self.last_uses.len().max(object.index() + 1), None);
        let last_use = &mut self.last_uses[object.index()];
        *last_use = Some(block).max(*last_use);
    }

    /// Why a value, or what it points to, is not known.
    pub(super) fn reason(&self, value: Value) -> Reason {
        let Some(pointer) = value.pointer() else { return Reason::Computed };
        match pointer.object.origin() {
            Origin::Symbol => self.reasons[pointer.object.index()],
            _ if pointer.offset.is_none() => Reason::Computed,
            Origin::Constant => Reason::Table,
            Origin::Variable | Origin::Foreign => Reason::Variable,
            Origin::Heap if self.reasons[pointer.object.index()] == Reason::Argument => {
                Reason::Argument
            }
            Origin::Stack | Origin::Heap => Reason::Overwritten,
        }
    }
}

/// Names what meets at the head of a block.
pub(super) struct AtBlock<'a> {
    pub(super) names: &'a mut Names,
    pub(super) block: usize,
    /// The first block that may still be reached.
    pub(super) earliest: usize,
}

impl Naming for AtBlock<'_> {
    fn name(&mut self, meeting: Meeting, origin: Origin) -> Object {
        self.names.get(Place::Join(self.block, meeting), origin, false, Reason::Several)
    }

    fn is_spent(&self, object: Object) -> bool {
        self.names.last_uses.get(object.index()).copied().flatten() < Some(self.earliest)
    }
}

/// Names the result of a `select`.
pub(super) struct AtSelect<'a>(pub(super) &'a mut Names, pub(super) Slot);

impl Naming for AtSelect<'_> {
    fn name(&mut self, _: Meeting, origin: Origin) -> Object {
        self.0.get(Place::Slot(self.1), origin, false, Reason::Several)
    }

    fn is_spent(&self, _: Object) -> bool {
        false
    }
}
