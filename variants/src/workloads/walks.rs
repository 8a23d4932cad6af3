//! The workloads that only read. Each sums what it sees, so that nothing is optimised away.

use std::hint::black_box;

use irweigh_core::{Ir, Kind, Storage, ValueId};

/// Adds up what `visit` gives for each instruction. Returns the sum and the number of instructions.
#[inline]
fn sum<S: Storage>(ir: &Ir<S>, mut visit: impl FnMut(ValueId) -> u64) -> (u64, u64) {
    let mut sum = 0;
    let mut count = 0;
    for function in ir.all_globals(Kind::Function) {
        for block in ir.blocks(function) {
            for instruction in ir.instructions(block) {
                sum += visit(instruction);
                count += 1;
            }
        }
    }
    (black_box(sum), count)
}

/// Each instruction's opcode, and the kind of each operand's value. An operation is an instruction.
pub(crate) fn instructions<S: Storage>(ir: &Ir<S>) -> u64 {
    let operands =
        |instruction| ir.operands(instruction).map(|operand| ir.kind(operand) as u64).sum::<u64>();
    sum(ir, |instruction| ir.opcode(instruction) as u64 + operands(instruction)).1
}

/// The kind of each user of each global, argument, block and instruction. An operation is a use.
pub(crate) fn uses<S: Storage>(ir: &Ir<S>) -> u64 {
    let mut kinds = 0;
    let mut count = 0;
    let mut visit = |value| {
        for at in ir.uses(value) {
            kinds += ir.kind(at.user) as u64;
            count += 1;
        }
    };
    ir.all_globals(Kind::Variable).for_each(&mut visit);
    for function in ir.all_globals(Kind::Function) {
        visit(function);
        ir.arguments(function).for_each(&mut visit);
        for block in ir.blocks(function) {
            visit(block);
            ir.instructions(block).for_each(&mut visit);
        }
    }
    black_box(kinds);
    count
}

/// Asks every instruction for its successors, which is one dispatch on its kind. An operation is an
/// instruction.
pub(crate) fn successors<S: Storage>(ir: &Ir<S>) -> u64 {
    sum(ir, |instruction| ir.successors(instruction).map(|block| block.index() as u64).sum()).1
}
