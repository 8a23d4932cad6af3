//! An IR of any variant, with the hot loops of the workloads compiled for that variant.

use std::ops::Range;

use irweigh_core::{Constructions, Invalid, Ir, Requests, Storage, ValueId};

use super::edits;
use super::lookups::Recording;
use super::walks::Walk;

/// An IR in one of the variants.
pub struct Loaded {
    pub(crate) any_ir: Box<dyn AnyIr>,
    /// The requests of a load that no lookup workload has taken yet.
    pub(super) recording: Recording,
}

impl Loaded {
    pub(crate) fn new(any_ir: Box<dyn AnyIr>) -> Self {
        Self { any_ir, recording: Recording::default() }
    }

    /// The IR.
    pub fn ir(&self) -> &Ir {
        self.any_ir.ir()
    }

    /// The IR, to edit.
    pub fn ir_mut(&mut self) -> &mut Ir {
        self.any_ir.ir_mut()
    }

    /// Frees what the lookup workloads have kept for one another, so that only the IR is left.
    pub fn discard_recording(&mut self) {
        self.recording = Recording::default();
    }
}

/// One virtual call leads into a workload or a segment of it, within which nothing is virtual but
/// what the layout makes so. Only `churn` also goes through `ir_mut`, to clone whole functions.
pub(crate) trait AnyIr {
    fn ir(&self) -> &Ir;
    fn ir_mut(&mut self) -> &mut Ir;
    fn empty(&self) -> Box<dyn AnyIr>;
    fn replay(&mut self, requests: &Requests) -> u64;
    fn construct(&mut self, all: &Constructions, calls: Range<usize>) -> Result<u64, Invalid>;
    fn walk(&self, walk: Walk, globals: &[ValueId]) -> u64;
    fn warm(&self, walk: Walk, globals: &[ValueId]) -> u64;
    fn clone_instructions(&mut self) -> Result<u64, Invalid>;
    fn erase_all(&mut self, values: &[ValueId]) -> Result<(), Invalid>;
    fn replace_uses(&mut self, pairs: &[(ValueId, ValueId)]) -> Result<(), Invalid>;
    fn churn(&mut self, function: ValueId, churn: &mut edits::Churn) -> Result<(), Invalid>;
}

impl<S: Storage> AnyIr for Ir<S>
where
    Self: Default,
{
    fn ir(&self) -> &Ir {
        self
    }

    fn ir_mut(&mut self) -> &mut Ir {
        self
    }

    fn empty(&self) -> Box<dyn AnyIr> {
        Box::<Self>::default()
    }

    fn replay(&mut self, requests: &Requests) -> u64 {
        Ir::replay(self, requests)
    }

    fn construct(&mut self, all: &Constructions, calls: Range<usize>) -> Result<u64, Invalid> {
        all.run(self, calls)
    }

    fn walk(&self, walk: Walk, globals: &[ValueId]) -> u64 {
        walk.run(self, globals)
    }

    fn warm(&self, walk: Walk, globals: &[ValueId]) -> u64 {
        walk.warm(self, globals)
    }

    fn clone_instructions(&mut self) -> Result<u64, Invalid> {
        edits::clone_instructions(self)
    }

    fn erase_all(&mut self, values: &[ValueId]) -> Result<(), Invalid> {
        values.iter().try_for_each(|&value| self.erase(value))
    }

    fn replace_uses(&mut self, pairs: &[(ValueId, ValueId)]) -> Result<(), Invalid> {
        edits::replace_uses(self, pairs)
    }

    fn churn(&mut self, function: ValueId, churn: &mut edits::Churn) -> Result<(), Invalid> {
        churn.instructions(self, function)
    }
}
