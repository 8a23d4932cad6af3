//! Storing a body that a reader has drafted, in its folded form.
//!
//! Which operands are local, and how many each instruction has, follows no pattern that a branch
//! predictor could learn. So each step is one flat loop that chooses by arithmetic.

use std::hint::select_unpredictable;

use super::bodies::FoldedBody;
use super::folded_uses::FoldedUses;
use super::form::{Form, Start};
use super::links::Field;
use super::scratch::Scratch;
use super::values::PackedValues;
use crate::storage::interface::{Body, BodyValue};
use crate::vocabulary::{Kind, Link, ValueId, narrow};

/// So many entries, with whatever they held before.
fn room(vector: &mut Vec<u32>, len: usize) -> &mut [u32] {
    if vector.len() < len {
        vector.reserve_exact(len - vector.len());
        vector.resize(len, 0);
    }
    &mut vector[..len]
}

/// Where a body goes.
#[derive(Clone, Copy)]
struct Site {
    function: u32,
    first_id: u32,
    first_slot: u32,
}

impl PackedValues {
    pub(super) fn fold(&mut self, function: ValueId, body: &Body, ids: &mut Vec<ValueId>) {
        let first_id = narrow(self.shape.len());
        let first_slot = narrow(self.operands.len());
        let site = Site { function: function.raw(), first_id, first_slot };
        let new_ids = first_id..narrow(self.shape.len() + body.values.len());
        ids.extend(new_ids.map(|id| ValueId::from_raw(id).unwrap_or(function)));
        self.folded.values += body.values.len();
        self.is_settled = false;

        let mut scratch = std::mem::take(&mut self.scratch);
        self.intern_shapes(body, &mut scratch.shapes);
        self.fold_values(body, site, &mut scratch);
        let outside = self.fold_operands(body, ids, &mut scratch);
        self.link_outside_uses(body, site, &mut scratch.entries[..outside]);
        let local_uses = self.fold_first_uses(body, site, &mut scratch);
        self.fold_uses(body, site, local_uses, &mut scratch);
        self.scratch = scratch;

        for (link, words) in body.side_links() {
            self.side_column_mut(link).set_run(first_id, words);
        }
    }

    fn intern_shapes(&mut self, body: &Body, known: &mut Vec<(u32, Form)>) {
        known.truncate(body.old_shapes);
        for (shape, operands) in &body.shapes[known.len()..] {
            let form = match shape.kind {
                Kind::Block => Form::Block,
                kind if kind.is_terminator() => Form::LastInstruction,
                _ => Form::Instruction,
            };
            known.push((self.shapes.intern(shape, *operands), form));
        }
    }

    #[inline(never)]
    fn fold_values(&mut self, body: &Body, site: Site, scratch: &mut Scratch) {
        let shapes = scratch.shapes.as_slice();
        let numbers = body.values.iter().map(|value| shapes[value.shape as usize].0);
        self.shape.extend(numbers, &self.shapes);

        let starts = room(&mut scratch.more_entries, body.values.len());
        let blocks = room(&mut scratch.entries, starts.len() + 1);
        let mut block_count = 0;
        for (at, (value, start)) in body.values.iter().zip(&mut *starts).enumerate() {
            *start = site.first_slot + value.first_operand;
            blocks[block_count] = at as u32;
            block_count += usize::from(value.shape == Body::BLOCK_SHAPE);
        }
        blocks[block_count] = narrow(starts.len());
        for pair in blocks[..=block_count].windows(2) {
            starts[pair[0] as usize] = pair[1] - pair[0] - 1;
            self.folded.blocks.push(site.first_id + pair[0]);
        }
        let block = blocks[block_count - 1] as usize;
        let form = |value: &BodyValue| shapes[value.shape as usize].1;
        let entries = body.values.iter().zip(&*starts);
        let largest = narrow(body.values.len()).max(site.first_slot + narrow(body.operands.len()));
        let largest = Start::new(Form::LastInstruction, largest).0;
        self.starts
            .extend(largest, entries.map(|(value, &start)| Start::new(form(value), start).0));

        let last_block = site.first_id + narrow(block);
        self.set_start(last_block, Form::LastBlock, starts[block]);
        let function = site.function;
        self.folded.bodies.push(FoldedBody { function, first_block: site.first_id, last_block });
        self.side_column_mut(Link::FirstBlock).set(function, site.first_id);
    }

    /// Writes the operands, and counts the uses of each local value. Leaves those that are not
    /// local in the scratch entries, and returns their number.
    #[inline(never)]
    fn fold_operands(&mut self, body: &Body, ids: &[ValueId], scratch: &mut Scratch) -> usize {
        // What is not local is counted at a position after the last.
        let nowhere = narrow(ids.len());
        let counts = room(&mut scratch.ends, ids.len() + 1);
        counts.fill(0);
        let positions = body.positions.as_slice();
        let targets = room(&mut scratch.targets, body.operands.len());
        let outside = room(&mut scratch.entries, body.operands.len());
        let mut outside_count = 0;
        let values =
            body.operands.iter().zip(targets).enumerate().map(|(at, (operand, target))| {
                let (is_local, position) = Body::locate(positions, operand.value);
                let id = ids[position as usize];
                *target = select_unpredictable(is_local, position, nowhere);
                counts[*target as usize] += 1;
                outside[outside_count] = at as u32;
                outside_count += usize::from(!is_local);
                u64::from(select_unpredictable(is_local, id, operand.value).raw())
            });
        self.operands.extend(self.shape.len() as u64, values);
        outside_count
    }

    /// A global's uses lie in many functions, so they stay a linked list.
    #[inline(never)]
    fn link_outside_uses(&mut self, body: &Body, site: Site, outside: &mut [u32]) {
        let mut with_lists = 0;
        for next in 0..outside.len() {
            let at = outside[next];
            outside[with_lists] = at;
            let start = self.start(body.operands[at as usize].value.raw());
            with_lists += usize::from(!start.is(Form::Plain));
        }
        for &at in &outside[..with_lists] {
            let operand = body.operands[at as usize];
            let slot = site.first_slot + at;
            self.unfold(operand.value);
            let next = self.places.replace_extra(operand.value.raw(), slot);
            self.uses.push(slot, [site.first_id + operand.user, 0, next]);
            if next != 0 {
                self.uses.set(next, Field::Previous, slot);
            }
        }
    }

    /// The first half of a counting sort of the operands by their values: turns each count into
    /// twice the end of its uses, plus one. Returns the number of local uses.
    #[inline(never)]
    fn fold_first_uses(&mut self, body: &Body, site: Site, scratch: &mut Scratch) -> usize {
        let first_use = self.folded.uses.count + 1;
        let positions = body.arguments.len() + body.values.len();
        let first_uses = room(&mut scratch.entries, positions);
        let mut local_uses = 0;
        for (count, first) in scratch.ends.iter_mut().zip(first_uses.iter_mut()) {
            *first = select_unpredictable(*count == 0, 0, first_use + local_uses);
            local_uses += *count;
            *count = local_uses << 1 | 1;
        }
        scratch.ends[positions] = narrow(body.operands.len()) << 1;

        let (of_arguments, of_others) = first_uses.split_at(body.arguments.len());
        for (argument, &first) in body.arguments.iter().zip(of_arguments) {
            self.set_start(argument.raw(), Form::Argument, first);
        }
        self.folded.uses.firsts.set_run(site.first_id, of_others);
        local_uses as usize
    }

    /// The second half, which fills each list from its end. The first to be written takes the
    /// end's lowest bit along, as the mark of the last use.
    #[inline(never)]
    fn fold_uses(&mut self, body: &Body, site: Site, local_uses: usize, scratch: &mut Scratch) {
        let uses = room(&mut scratch.entries, body.operands.len());
        let rests = room(&mut scratch.more_entries, uses.len());
        let ends = scratch.ends.as_mut_slice();
        let values = body.values.as_slice();
        for (at, (operand, &target)) in body.operands.iter().zip(&scratch.targets).enumerate() {
            let index = at as u32 - values[operand.user as usize].first_operand;
            let end = &mut ends[target as usize];
            let is_last = *end & 1;
            let place = (*end >> 1) - 1;
            *end = place << 1;
            (uses[place as usize], rests[place as usize]) =
                FoldedUses::encode(site.first_id + operand.user, index, is_last);
        }
        let first_use = self.folded.uses.count + 1;
        self.folded.uses.uses.set_run(first_use, &uses[..local_uses]);
        self.folded.uses.rests_of_indices.set_run(first_use, &rests[..local_uses]);
        self.folded.uses.count += local_uses as u32;
    }
}
