//! What stands in for the links of folded bodies, and reading it.
//!
//! ```text
//! ids         | block | instruction | instruction | block | instruction | ...
//! distances   |       |      1      |      2      |       |      1      |
//! first uses  |       |      ↓      |
//! uses                      | user, index | user, index, last | ...
//! ```

use super::bodies::Bodies;
use super::column::Column;
use super::form::{Form, Start};
use crate::storage::interface::UseCursor;
use crate::vocabulary::{Use, ValueId};

/// In a cursor, says that no use follows.
pub(super) const LAST_USE: u32 = 0;
/// In a cursor, marks a slot as against a position among the folded uses.
pub(super) const LINKED_USE: u32 = 1 << 31;

#[derive(Default)]
pub(super) struct Folded {
    pub(super) bodies: Bodies,
    /// By id: how far an instruction is from its block.
    pub(super) distances: Column,
    /// By id: where a value's uses begin in the next two columns, or 0 if it has none.
    pub(super) first_uses: Column,
    /// The uses of one value lie together, the newest first.
    pub(super) users: Column,
    /// Twice the operand's index, and one more for the value's last use.
    pub(super) indices: Column,
    pub(super) use_count: u32,
    /// How many blocks and instructions have been folded, and how many of those unfolded.
    pub(super) values: usize,
    pub(super) unfolded_values: usize,
}

impl Folded {
    #[inline(never)]
    pub(super) fn first_use(&self, id: u32, start: Start) -> Option<UseCursor> {
        let position = if start.is(Form::Argument) { start.get() } else { self.first_uses.get(id) };
        (position != 0).then(|| self.use_at(position))
    }

    #[inline]
    pub(super) fn use_at(&self, position: u32) -> UseCursor {
        let user = ValueId::from_index(self.users.get(position) as usize);
        let index = self.indices.get(position);
        let next = if index & 1 == 1 { LAST_USE } else { position + 1 };
        UseCursor { at: Use { user, index: index >> 1 }, next }
    }

    pub(super) fn columns(&self) -> [&Column; 4] {
        [&self.distances, &self.first_uses, &self.users, &self.indices]
    }

    pub(super) fn columns_mut(&mut self) -> [&mut Column; 4] {
        [&mut self.distances, &mut self.first_uses, &mut self.users, &mut self.indices]
    }

    pub(super) fn shrink(&mut self) {
        self.bodies.shrink();
        self.columns_mut().into_iter().for_each(Column::shrink);
    }
}
