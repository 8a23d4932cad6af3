//! The one order in which bodies are compared, and the numbers that it gives their values.

use crate::ids::{ValueId, narrow};
use crate::ir::Ir;
use crate::kind::Kind;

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
                if kind.is_call() && is_debug_intrinsic(ir, instruction) {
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

/// Older producers write calls where newer ones write debug records.
fn is_debug_intrinsic(ir: &Ir, call: ValueId) -> bool {
    ir.called_intrinsic(call).is_some_and(|name| name.starts_with(b"dbg."))
        && ir.kind(call) == Kind::Call
}
