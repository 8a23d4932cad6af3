//! The workloads that walk the module. Each sums what it sees, so that nothing is optimised away.

use std::hint::black_box;
use std::ops::Range;

use irweigh_core::{Ir, Kind, Storage, Use, ValueId};

use super::AnyIr;
use super::segments::{SEGMENT_OPERATIONS, Segments};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Walk {
    /// Each instruction's opcode, and the kind of each operand's value.
    Instructions,
    /// The kind of each user of each global, argument, block and instruction.
    Uses,
    /// Asks every instruction for its successors, which is one dispatch on its kind.
    Successors,
}

impl Walk {
    pub(crate) fn run<S: Storage>(self, ir: &Ir<S>, globals: &[ValueId]) -> u64 {
        match self {
            Self::Instructions => sum_instructions(ir, globals, |ir, instruction| {
                let kinds = ir.operands(instruction).map(|operand| ir.kind(operand) as u64);
                ir.opcode(instruction) as u64 + kinds.sum::<u64>()
            }),
            Self::Uses => sum_uses(ir, globals, |ir, at| ir.kind(at.user) as u64),
            Self::Successors => sum_instructions(ir, globals, |ir, instruction| {
                ir.successors(instruction).map(|block| block.index() as u64).sum()
            }),
        }
    }

    /// Reads all that [`Self::run`] does, in loops of its own.
    pub(crate) fn warm<S: Storage>(self, ir: &Ir<S>, globals: &[ValueId]) -> u64 {
        match self {
            Self::Instructions | Self::Successors => {
                sum_instructions(ir, globals, |ir, instruction| {
                    let kinds = ir.operands(instruction).map(|operand| ir.kind(operand) as u64);
                    kinds.fold(ir.opcode(instruction) as u64, u64::max)
                })
            }
            Self::Uses => sum_uses(ir, globals, |ir, at| ir.kind(at.user) as u64 ^ at.index as u64),
        }
    }

    /// An operation is a use in the walk over uses, and otherwise an instruction.
    fn operations(self, ir: &Ir, global: ValueId) -> u64 {
        match self {
            Self::Instructions | Self::Successors => sum_instructions(ir, &[global], |_, _| 1),
            Self::Uses => sum_uses(ir, &[global], |_, _| 1),
        }
    }
}

#[inline(never)]
fn sum_instructions<S: Storage + ?Sized>(
    ir: &Ir<S>,
    functions: &[ValueId],
    visit: impl Fn(&Ir<S>, ValueId) -> u64,
) -> u64 {
    let mut sum = 0;
    for &function in functions {
        for block in ir.blocks(function) {
            for instruction in ir.instructions(block) {
                sum += visit(ir, instruction);
            }
        }
    }
    sum
}

#[inline(never)]
fn sum_uses<S: Storage + ?Sized>(
    ir: &Ir<S>,
    globals: &[ValueId],
    visit: impl Fn(&Ir<S>, Use) -> u64,
) -> u64 {
    let mut sum = 0;
    for &global in globals {
        sum += sum_uses_of(ir, global, &visit);
        if ir.kind(global) == Kind::Function {
            for argument in ir.arguments(global) {
                sum += sum_uses_of(ir, argument, &visit);
            }
            for block in ir.blocks(global) {
                sum += sum_uses_of(ir, block, &visit);
                for instruction in ir.instructions(block) {
                    sum += sum_uses_of(ir, instruction, &visit);
                }
            }
        }
    }
    sum
}

#[inline(always)]
fn sum_uses_of<S: Storage + ?Sized>(
    ir: &Ir<S>,
    value: ValueId,
    visit: impl Fn(&Ir<S>, Use) -> u64,
) -> u64 {
    let mut sum = 0;
    for at in ir.uses(value) {
        sum += visit(ir, at);
    }
    sum
}

/// A walk in segments of whole functions.
pub(super) struct SegmentedWalk {
    walk: Walk,
    globals: Vec<ValueId>,
    segments: Vec<Segment>,
}

struct Segment {
    globals: Range<usize>,
    operations: u64,
}

impl SegmentedWalk {
    pub(super) fn new(walk: Walk, ir: &Ir) -> Self {
        let variables = ir.all_globals(Kind::Variable).filter(|_| walk == Walk::Uses);
        let globals: Vec<_> = variables.chain(ir.all_globals(Kind::Function)).collect();
        let mut segments = Vec::new();
        let mut start = 0;
        let mut operations = 0;
        for (&global, end) in globals.iter().zip(1..) {
            operations += walk.operations(ir, global);
            if operations >= SEGMENT_OPERATIONS as u64 || end == globals.len() {
                segments.push(Segment { globals: start..end, operations });
                start = end;
                operations = 0;
            }
        }
        Self { walk, globals, segments }
    }

    fn globals(&self, segment: usize) -> &[ValueId] {
        &self.globals[self.segments[segment].globals.clone()]
    }
}

impl Segments for SegmentedWalk {
    fn count(&self) -> usize {
        self.segments.len()
    }

    fn operations(&self, segment: usize) -> u64 {
        self.segments[segment].operations
    }

    /// Functions differ too much for some to stand for all, and skipping would defeat prefetching.
    fn can_be_sampled(&self) -> bool {
        false
    }

    fn warm(&mut self, any_ir: &mut dyn AnyIr, segment: usize) {
        black_box(any_ir.warm(self.walk, self.globals(segment)));
    }

    fn run(&self, any_ir: &mut dyn AnyIr, segment: usize) -> u64 {
        any_ir.walk(self.walk, self.globals(segment))
    }
}
