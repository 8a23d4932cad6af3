//! A union that holds a value when a number beside it says so.

use super::{BoxedReader, Contents, Reader, Role, Room, Source};
use crate::types::{Field, Integer, TypeId, Types};

/// The states of a `Once`, in its implementation on futexes.
const COMPLETE: u64 = 0;
const NOT_YET_RUN: u64 = 3;
/// Those of a thread-local, after the first.
const ALIVE: u64 = 1;
const DESTROYED: u64 = 2;

struct Optional {
    state: Integer,
    is_full: fn(u64) -> bool,
    room: Room,
    /// The closure that a `LazyLock` has in the same room until it runs.
    initializer: Option<TypeId>,
}

pub(super) fn once(types: &Types, id: TypeId) -> Option<BoxedReader> {
    Some(Box::new(Optional::after_once(types, id)?))
}

pub(super) fn lazy(types: &Types, id: TypeId) -> Option<BoxedReader> {
    let initializer = Some(types[id].parameter("F")?);
    Some(Box::new(Optional { initializer, ..Optional::after_once(types, id)? }))
}

pub(super) fn lazy_static(types: &Types, id: TypeId) -> Option<BoxedReader> {
    Some(Box::new(Optional::new(types, id, "1.state_and_queued", |state| state == COMPLETE)?))
}

pub(super) fn lazy_thread_local(types: &Types, id: TypeId) -> Option<BoxedReader> {
    Some(Box::new(Optional::new(types, id, "state", |state| state == ALIVE)?))
}

pub(super) fn constant_thread_local(types: &Types, id: TypeId) -> Option<BoxedReader> {
    Some(Box::new(Optional::new(types, id, "state", |state| state != DESTROYED)?))
}

/// A slot of a `SlotMap`.
pub(super) fn slot(types: &Types, id: TypeId) -> Option<BoxedReader> {
    Some(Box::new(Optional::new(types, id, "version", |version| version % 2 == 1)?))
}

impl Optional {
    fn new(types: &Types, id: TypeId, state: &str, is_full: fn(u64) -> bool) -> Option<Self> {
        let element = types[id].parameter("T")?;
        let is_room = |field: &&Field| ["value", "val", "data", "u", "0"].contains(&&*field.name);
        let offset = types[id].fields().iter().find(is_room)?.offset;
        let room = Room { offset, element, slots: 1 };
        Some(Self { state: types.integer(id, state)?, is_full, room, initializer: None })
    }

    fn after_once(types: &Types, id: TypeId) -> Option<Self> {
        Self::new(types, id, "once.state_and_queued", |state| state == COMPLETE)
    }
}

impl Reader for Optional {
    fn elements(&self) -> Vec<TypeId> {
        vec![self.room.element]
    }

    fn inline_room(&self) -> Option<Room> {
        Some(self.room)
    }

    fn read(&self, at: u64, source: &mut Source, contents: &mut Contents) -> Option<()> {
        let state = source.memory.integer(at, self.state)?;
        let room = at + self.room.offset;
        if (self.is_full)(state) {
            contents.add_run(Role::Element, self.room.element, room, 1);
        } else if let Some(initializer) = self.initializer.filter(|_| state == NOT_YET_RUN) {
            contents.add_run(Role::Extra, initializer, room, 1);
        }
        Some(())
    }
}
