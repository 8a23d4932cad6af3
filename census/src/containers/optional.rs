//! A union that holds a value when a number beside it says so.

use super::{BoxedReader, Contents, Reader, Role, Room, Source};
use crate::types::{Field, Integer, TypeId, Types};

/// The state of a `Once` that has run, in its implementation on futexes.
const COMPLETE: u64 = 0;

struct Optional {
    state: Integer,
    is_full: fn(u64) -> bool,
    room: Room,
}

/// `OnceLock` and `LazyLock`.
pub(super) fn once(types: &Types, id: TypeId) -> Option<BoxedReader> {
    let state = types.integer(id, "once.state_and_queued")?;
    with_state(types, id, state, |state| state == COMPLETE)
}

/// A slot of a `SlotMap`.
pub(super) fn slot(types: &Types, id: TypeId) -> Option<BoxedReader> {
    with_state(types, id, types.integer(id, "version")?, |version| version % 2 == 1)
}

fn with_state(
    types: &Types,
    id: TypeId,
    state: Integer,
    is_full: fn(u64) -> bool,
) -> Option<BoxedReader> {
    let element = types[id].parameter("T")?;
    let is_room = |field: &&Field| ["value", "data", "u"].contains(&&*field.name);
    let offset = types[id].fields().iter().find(is_room)?.offset;
    Some(Box::new(Optional { state, is_full, room: Room { offset, element, slots: 1 } }))
}

impl Reader for Optional {
    fn elements(&self) -> Vec<TypeId> {
        vec![self.room.element]
    }

    fn inline_room(&self) -> Option<Room> {
        Some(self.room)
    }

    fn read(&self, at: u64, source: &mut Source, contents: &mut Contents) -> Option<()> {
        if (self.is_full)(source.memory.integer(at, self.state)?) {
            contents.add_run(Role::Element, self.room.element, at + self.room.offset, 1);
        }
        Some(())
    }
}
