//! The links that give a value its place, in the folded and in the linked form. The id 0 is none.

use super::form::{Form, Start};
use super::links::Field;
use super::values::PackedValues;

impl PackedValues {
    #[inline(always)]
    pub(super) fn parent(&self, id: u32) -> u32 {
        let start = self.start(id);
        if start.is_placed_by_links() {
            return self.places.get(id, Field::Owner);
        }
        self.folded_parent(id, start)
    }

    #[inline(never)]
    fn folded_parent(&self, id: u32, start: Start) -> u32 {
        if start.is_folded_block() {
            return self.folded.bodies.around(id).function;
        }
        self.folded.blocks.before(id)
    }

    #[inline(always)]
    pub(super) fn next(&self, id: u32) -> u32 {
        let start = self.start(id);
        if start.is_folded_instruction() {
            return if start.is(Form::Instruction) { id + 1 } else { 0 };
        }
        if start.is_placed_by_links() {
            return self.places.get(id, Field::Next);
        }
        if start.is(Form::Block) {
            let instruction_count = start.get();
            return id + instruction_count + 1;
        }
        0
    }

    /// The first of a list names the last.
    #[inline(always)]
    pub(super) fn previous(&self, id: u32) -> u32 {
        let start = self.start(id);
        if start.is_placed_by_links() {
            return self.places.get(id, Field::Previous);
        }
        self.folded_previous(id, start)
    }

    #[inline(never)]
    fn folded_previous(&self, id: u32, start: Start) -> u32 {
        if start.is_folded_instruction() {
            let is_first = self.start(id - 1).is_folded_block();
            return if is_first { self.last_instruction(id - 1) } else { id - 1 };
        }
        let body = self.folded.bodies.around(id);
        if id == body.first_block { body.last_block } else { self.parent(id - 1) }
    }

    #[inline]
    pub(super) fn first_instruction(&self, block: u32) -> u32 {
        let start = self.start(block);
        if start.is(Form::Linked) { start.get() } else { block + 1 }
    }

    /// Of a folded block.
    #[inline(always)]
    pub(super) fn last_instruction(&self, block: u32) -> u32 {
        block + self.start(block).get()
    }
}
