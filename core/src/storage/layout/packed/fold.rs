//! Storing a body that a reader has drafted, in its folded form.
//!
//! Which operands are local, and how many each instruction has, follows no pattern that a branch
//! predictor could learn. So each step is one flat loop that chooses by arithmetic.

use std::hint::select_unpredictable;

use super::form::{Form, Start};
use super::links::Field;
use super::values::PackedValues;
use crate::storage::interface::{Body, ValueStore};
use crate::vocabulary::{Kind, Link, ValueId, narrow};

/// Room to work in, which is kept until the load ends.
#[derive(Default)]
pub(super) struct Scratch {
    /// For each operand: its user's place among the shapes, and its value's position.
    users: Vec<u32>,
    targets: Vec<u32>,
    /// The operands that name a constant or a global.
    outside: Vec<u32>,
    /// For each position, where its uses end.
    ends: Vec<u32>,
    /// What is about to go into a column, and into another.
    entries: Vec<u32>,
    more_entries: Vec<u32>,
}

impl Scratch {
    pub(super) fn vectors(&self) -> [&Vec<u32>; 6] {
        [&self.users, &self.targets, &self.outside, &self.ends, &self.entries, &self.more_entries]
    }
}

fn zeroed(vector: &mut Vec<u32>, len: usize) -> &mut [u32] {
    vector.clear();
    vector.resize(len, 0);
    vector
}

impl PackedValues {
    pub(super) fn fold(&mut self, function: ValueId, body: &Body, ids: &mut Vec<ValueId>) {
        let first_id = narrow(self.shape.len());
        let first_slot = narrow(self.operands.len());
        ids.extend((self.shape.len()..self.shape.len() + body.len()).map(ValueId::from_index));
        if self.folded.values == 0 {
            self.folded.first_id = first_id;
        }
        self.folded.values += body.len();
        self.is_settled = false;

        let mut scratch = std::mem::take(&mut self.scratch);
        self.fold_shapes(body, first_id);
        self.fold_places(function, body, first_id, first_slot, &mut scratch);
        find_users(body, &mut scratch.users);
        let outside = self.fold_operands(body, ids, &mut scratch);
        for &at in &scratch.outside[..outside] {
            let user = first_id + scratch.users[at as usize];
            self.link_outside_use(first_slot + at, user, body.operands[at as usize]);
        }
        self.fold_use_lists(body, first_id, &mut scratch);
        self.scratch = scratch;

        for (link, words) in body.side_links() {
            self.side_column_mut(link).set_run(first_id, words);
        }
    }

    fn fold_shapes(&mut self, body: &Body, first_id: u32) {
        self.shape.lengthen(body.len());
        for ((shape, operands), id) in body.values().zip(first_id..) {
            self.shape.set(id, self.shapes.intern(shape, operands.end - operands.start));
        }
    }

    fn fold_places(
        &mut self,
        function: ValueId,
        body: &Body,
        first_id: u32,
        first_slot: u32,
        scratch: &mut Scratch,
    ) {
        let largest = function.raw().max(first_slot + narrow(body.operands.len()));
        let starts = body.values().map(|(shape, operands)| {
            let is_last = shape.kind.is_terminator();
            let form = select_unpredictable(is_last, Form::LastInstruction, Form::Instruction);
            let instruction = Start::new(form, first_slot + operands.start);
            let block = Start::new(Form::Block, function.raw());
            select_unpredictable(shape.kind == Kind::Block, block, instruction).0
        });
        self.starts.extend(Start::new(Form::LastInstruction, largest).0, starts);

        let spans = zeroed(&mut scratch.entries, body.len());
        let mut block = 0;
        for (at, shape) in body.shapes.iter().enumerate() {
            block = select_unpredictable(shape.kind == Kind::Block, at, block);
            spans[at] = (at - block) as u32;
            spans[block] = (at - block) as u32;
        }
        self.folded.spans.set_run(first_id, spans);

        let last_block = first_id + narrow(block);
        self.set_start(last_block, Form::LastBlock, function.raw());
        self.folded.spans.set(function.raw(), last_block);
        self.side_column_mut(Link::FirstBlock).set(function.raw(), first_id);
    }

    /// Writes the operands, and counts the uses of each local value. Returns how many operands name
    /// a value outside that has a use list.
    fn fold_operands(&mut self, body: &Body, ids: &[ValueId], scratch: &mut Scratch) -> usize {
        // What is not local is counted at a position after the last.
        let nowhere = narrow(ids.len());
        let counts = zeroed(&mut scratch.ends, ids.len() + 1);
        let targets = zeroed(&mut scratch.targets, body.operands.len());
        let outside = zeroed(&mut scratch.outside, body.operands.len() + 1);
        let mut outside_count = 0;
        let values =
            body.operands.iter().zip(targets).enumerate().map(|(at, (operand, target))| {
                let (is_local, position) = body.locate(*operand);
                *target = select_unpredictable(is_local, position, nowhere);
                counts[*target as usize] += 1;
                outside[outside_count] = at as u32;
                outside_count += usize::from(!is_local);
                u64::from(select_unpredictable(is_local, ids[position as usize], *operand).raw())
            });
        self.operands.extend(self.shape.len() as u64, values);

        let mut kept = 0;
        for next in 0..outside_count {
            let at = outside[next];
            outside[kept] = at;
            kept += usize::from(!self.start(body.operands[at as usize].raw()).is(Form::Plain));
        }
        kept
    }

    /// A global's uses lie in many functions, so they stay a linked list.
    fn link_outside_use(&mut self, slot: u32, user: u32, value: ValueId) {
        self.unfold(value);
        let next = self.places.replace_extra(value.raw(), slot);
        self.uses.push(slot, [user, 0, next]);
        if next != 0 {
            self.uses.set(next, Field::Previous, slot);
        }
    }

    /// A counting sort of the operands by their values.
    fn fold_use_lists(&mut self, body: &Body, first_id: u32, scratch: &mut Scratch) {
        let first_use = self.folded.use_count + 1;
        let positions = scratch.ends.len() - 1;
        let first_uses = zeroed(&mut scratch.entries, positions);
        let mut local_uses = 0;
        for (count, first) in scratch.ends.iter_mut().zip(first_uses.iter_mut()) {
            *first = select_unpredictable(*count == 0, 0, first_use + local_uses);
            local_uses += *count;
            // The lowest bit says that no use has been written, and the next is thus the last.
            *count = local_uses << 1 | 1;
        }
        scratch.ends[positions] = narrow(body.operands.len()) << 1;
        let (of_arguments, of_others) = first_uses.split_at(body.arguments.len());
        for (argument, &first) in body.arguments.iter().zip(of_arguments) {
            self.set_start(argument.raw(), Form::Argument, 0);
            self.folded.first_uses.set(argument.raw(), first);
        }
        self.folded.first_uses.set_run(first_id, of_others);

        let users = zeroed(&mut scratch.entries, body.operands.len());
        let indices = zeroed(&mut scratch.more_entries, body.operands.len());
        for ((&target, &user), at) in scratch.targets.iter().zip(&scratch.users).zip(0..) {
            let end = &mut scratch.ends[target as usize];
            let place = (*end >> 1) - 1;
            users[place as usize] = first_id + user;
            indices[place as usize] = (at - body.starts[user as usize]) << 1 | *end & 1;
            *end = place << 1;
        }
        self.folded.users.set_run(first_use, &users[..local_uses as usize]);
        self.folded.indices.set_run(first_use, &indices[..local_uses as usize]);
        self.folded.use_count += local_uses;
    }
}

/// An operand's user is the last value that starts at it or before.
fn find_users(body: &Body, users: &mut Vec<u32>) {
    let marks = zeroed(users, body.operands.len() + 1);
    for (&start, value) in body.starts[..body.len()].iter().zip(0..) {
        marks[start as usize] = value;
    }
    let mut user = 0;
    for mark in marks {
        user = user.max(*mark);
        *mark = user;
    }
}
