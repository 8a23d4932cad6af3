//! The workloads that free instructions. They free clones, and so leave the module as it was.

use irweigh_core::{Invalid, Kind, Position, ValueId};

use super::{AnyIr, Run};

/// Erases a clone of every instruction. An operation is an instruction.
pub(super) struct Erasing<'a> {
    any_ir: &'a mut dyn AnyIr,
    /// Whether each clone stands in a block, before its original.
    from_blocks: bool,
    clones: Vec<ValueId>,
}

impl<'a> Erasing<'a> {
    pub(super) fn new(any_ir: &'a mut dyn AnyIr, from_blocks: bool) -> Self {
        Self { any_ir, from_blocks, clones: Vec::new() }
    }

    fn make_clones(&mut self) -> Result<(), Invalid> {
        let ir = self.any_ir.ir_mut();
        let functions = ir.all_globals(Kind::Function);
        let originals: Vec<_> = functions.flat_map(|function| ir.body(function)).collect();
        for original in originals {
            let clone = ir.clone_instruction(original)?;
            self.clones.push(clone);
            if self.from_blocks {
                ir.insert(clone, Position::Before(original))?;
            }
        }
        Ok(())
    }
}

impl Run for Erasing<'_> {
    fn reset(&mut self) {
        if self.clones.is_empty() {
            self.make_clones().expect("a module has room for its clones");
        }
    }

    fn run(&mut self) -> u64 {
        self.any_ir.erase_all(&self.clones).expect("nothing uses a clone");
        let erased = self.clones.len() as u64;
        self.clones.clear();
        erased
    }
}

impl Drop for Erasing<'_> {
    fn drop(&mut self) {
        // Only a reset with no run leaves clones, and nothing uses them.
        let _ = self.any_ir.erase_all(&self.clones);
    }
}
