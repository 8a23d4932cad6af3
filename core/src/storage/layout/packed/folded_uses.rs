//! The use lists of folded values. The uses of one value lie together, the newest first.
//!
//! ```text
//! ids    | block | instruction | instruction | ...
//! firsts |       |      ↓      |
//! uses                | use | use, last | ...
//!
//! use    | user | index 3 bits | is last 1 bit |
//! ```

use std::hint::cold_path;

use super::column::Column;
use super::form::{Form, Start};
use crate::storage::interface::UseCursor;
use crate::vocabulary::{Use, ValueId};

/// In a cursor, says that no use follows.
pub(super) const LAST_USE: u32 = 0;
/// In a cursor, marks a slot as against a position among the folded uses.
pub(super) const LINKED_USE: u32 = 1 << 31;

/// An id must leave so many bits free.
pub(super) const USER_SHIFT: u32 = 4;
/// An index from this one on has the rest of it in a column of its own.
const LARGE_INDEX: u32 = 7;

#[derive(Default)]
pub(super) struct FoldedUses {
    /// By id: the position of a value's first use, or 0 if it has none.
    pub(super) firsts: Column,
    /// By position, from 1 on.
    pub(super) uses: Column,
    pub(super) rests_of_indices: Column,
    pub(super) count: u32,
}

impl FoldedUses {
    /// A use's entry, and the rest of its index.
    #[inline(always)]
    pub(super) fn encode(user: u32, index: u32, is_last: u32) -> (u32, u32) {
        let small = index.min(LARGE_INDEX);
        (user << USER_SHIFT | small << 1 | is_last, index - small)
    }

    #[inline(always)]
    pub(super) fn first(&self, id: u32, start: Start) -> Option<UseCursor> {
        let position = if start.is(Form::Argument) { start.get() } else { self.firsts.get(id) };
        (position != 0).then(|| self.at(position))
    }

    #[inline(always)]
    pub(super) fn at(&self, position: u32) -> UseCursor {
        let entry = self.uses.get(position);
        let user = ValueId::from_raw(entry >> USER_SHIFT).expect("a use has a user");
        let mut index = entry >> 1 & LARGE_INDEX;
        if index == LARGE_INDEX {
            cold_path();
            index += self.rests_of_indices.get(position);
        }
        let next = if entry & 1 == 1 { LAST_USE } else { position + 1 };
        UseCursor { at: Use { user, index }, next }
    }

    pub(super) fn columns_mut(&mut self) -> [&mut Column; 3] {
        [&mut self.firsts, &mut self.uses, &mut self.rests_of_indices]
    }
}
