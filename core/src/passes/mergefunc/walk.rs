//! The one order in which bodies are compared, and the numbers that it gives their values.

use std::hash::Hasher;

use crate::ir::Ir;
use crate::support::hash::hasher;
use crate::vocabulary::{Kind, ValueId, narrow};

/// A body, breadth first along its branches. So neither the order in which its blocks are written,
/// nor blocks that cannot be reached, nor debug intrinsics tell two bodies apart.
#[derive(Default)]
pub(super) struct Walk {
    /// By a value's index; 0 for a value that the walk did not meet.
    numbers: Vec<u32>,
    numbered: Vec<ValueId>,
    blocks: Vec<ValueId>,
    instructions: Vec<ValueId>,
}

impl Walk {
    /// Forgets the last function and walks this one.
    pub(super) fn through(&mut self, ir: &Ir, function: ValueId) -> &[ValueId] {
        self.numbered.drain(..).for_each(|value| self.numbers[value.index()] = 0);
        self.numbers.resize(self.numbers.len().max(ir.value_bound()), 0);
        self.blocks.clear();
        self.instructions.clear();
        ir.arguments(function).for_each(|argument| self.give_number(argument));
        ir.blocks(function).take(1).for_each(|entry| self.reach(entry));
        let mut done = 0;
        while let Some(&block) = self.blocks.get(done) {
            done += 1;
            for instruction in ir.instructions(block) {
                let kind = ir.kind(instruction);
                if is_debug_intrinsic(ir, instruction, kind) {
                    continue;
                }
                self.give_number(instruction);
                self.instructions.push(instruction);
                if kind.is_terminator() {
                    ir.successors(instruction).for_each(|successor| self.reach(successor));
                }
            }
        }
        &self.instructions
    }

    /// A hash that equal functions share and that no merge changes, and the instructions in it.
    pub(super) fn outline(&mut self, ir: &Ir, function: ValueId) -> (u64, usize) {
        let instructions = self.through(ir, function);
        (hash(ir, function, instructions.iter().copied()), instructions.len())
    }

    pub(super) fn instructions(&self) -> &[ValueId] {
        &self.instructions
    }

    /// The number of an argument, or of a block or an instruction that can be reached.
    pub(super) fn number(&self, value: ValueId) -> Option<u32> {
        Some(self.numbers[value.index()]).filter(|&number| number != 0)
    }

    fn reach(&mut self, block: ValueId) {
        if self.number(block).is_none() {
            self.give_number(block);
            self.blocks.push(block);
        }
    }

    fn give_number(&mut self, value: ValueId) {
        self.numbered.push(value);
        self.numbers[value.index()] = narrow(self.numbered.len());
    }
}

/// Like [`Walk::outline`]'s hash, but of the first block alone.
pub(super) fn glance(ir: &Ir, function: ValueId) -> u64 {
    let entry = ir.blocks(function).take(1).flat_map(|block| ir.instructions(block));
    hash(ir, function, entry.filter(|&id| !is_debug_intrinsic(ir, id, ir.kind(id))))
}

fn hash(ir: &Ir, function: ValueId, instructions: impl Iterator<Item = ValueId>) -> u64 {
    let mut hasher = hasher();
    hasher.write_u32(ir.shape(function).element.0);
    instructions.for_each(|instruction| hasher.write_u8(ir.opcode(instruction) as u8));
    hasher.finish()
}

/// Older producers write calls where newer ones write debug records.
fn is_debug_intrinsic(ir: &Ir, instruction: ValueId, kind: Kind) -> bool {
    kind == Kind::Call
        && ir.called_intrinsic(instruction).is_some_and(|name| name.starts_with(b"dbg."))
}
