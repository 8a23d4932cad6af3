//! The workloads that edit. Each leaves a module that is valid and does what it did.

use std::collections::BTreeMap;

use irweigh_core::{Invalid, Ir, Kind, Opcode, Position, Shape, Storage, TypeId, Use, ValueId};

use super::{AnyIr, Fresh, Run};

/// Clones every instruction and erases the clone: two dispatches, an allocation and a free. An
/// operation is an instruction.
pub(crate) fn clone_instructions<S: Storage>(ir: &mut Ir<S>) -> Result<u64, Invalid> {
    let mut count = 0;
    let mut body = Vec::new();
    for function in ir.all_globals(Kind::Function).collect::<Vec<_>>() {
        body.clear();
        body.extend(ir.body(function));
        for &instruction in &body {
            let copy = ir.clone_instruction(instruction)?;
            ir.erase(copy)?;
        }
        count += body.len() as u64;
    }
    Ok(count)
}

/// Replaces each value by its stand-in and back.
pub(crate) fn replace_uses<S: Storage>(
    ir: &mut Ir<S>,
    pairs: &[(ValueId, ValueId)],
) -> Result<(), Invalid> {
    pairs.iter().try_for_each(|&(value, stand_in)| {
        ir.replace_all_uses_with(value, stand_in)?;
        ir.replace_all_uses_with(stand_in, value)
    })
}

/// Moves the uses of every variable, function and instruction to a stand-in and back. Constants
/// that hold a global are uniqued again each way. An operation is a use that moves.
pub(super) struct ReplaceUses<'a> {
    module: Fresh<'a>,
    pairs: Vec<(ValueId, ValueId)>,
    /// One for each type and kind, in no block and no module.
    stand_ins: BTreeMap<(TypeId, Option<Kind>), ValueId>,
    moves: u64,
}

impl<'a> ReplaceUses<'a> {
    pub(super) fn new(module: Fresh<'a>) -> Self {
        let mut run = Self { module, pairs: Vec::new(), stand_ins: BTreeMap::new(), moves: 0 };
        run.make_stand_ins();
        run
    }

    fn make_stand_ins(&mut self) {
        self.stand_ins.clear();
        let ir = self.module.any_ir.ir();
        let mut values: Vec<_> = ir.all_globals(Kind::Variable).collect();
        for function in ir.all_globals(Kind::Function) {
            values.push(function);
            values.extend(ir.body(function));
        }
        values.retain(|&value| ir.is_used(value));
        self.moves = 2 * values.iter().map(|&value| ir.uses(value).count() as u64).sum::<u64>();
        self.pairs = values
            .into_iter()
            .map(|value| (value, self.stand_in(value).expect("its type is a value's")))
            .collect();
    }

    fn stand_in(&mut self, value: ValueId) -> Result<ValueId, Invalid> {
        let ir = self.module.any_ir.ir_mut();
        let (shape, module) = (ir.shape(value), ir.module_of(value));
        let key = (shape.ty, module.map(|_| shape.kind()));
        if let Some(&known) = self.stand_ins.get(&key) {
            return Ok(known);
        }
        let made = if let Some(module) = module {
            let global = ir.add_global(module, &shape, b"")?;
            ir.remove_global(global).map(|()| global)?
        } else {
            let mut phi = Shape::new(Opcode::Phi);
            phi.ty = shape.ty;
            ir.create_instruction(&phi, &[])?
        };
        self.stand_ins.insert(key, made);
        Ok(made)
    }
}

impl Run for ReplaceUses<'_> {
    fn reset(&mut self) {
        if self.module.reset() {
            self.make_stand_ins();
        }
    }

    fn run(&mut self) -> u64 {
        self.module
            .edit()
            .replace_uses(&self.pairs)
            .expect("a stand-in has its value's type and kind");
        self.moves
    }
}

impl Drop for ReplaceUses<'_> {
    fn drop(&mut self) {
        let ir = self.module.any_ir.ir_mut();
        for (&(_, global), &stand_in) in &self.stand_ins {
            // Only a run that panicked can have left a use behind.
            let _ = if global.is_some() { ir.erase_global(stand_in) } else { ir.erase(stand_in) };
        }
    }
}

/// Twice over, replaces a random half of each function's instructions by their clones, swaps
/// operands, and moves blocks; and replaces one function in 32 by its clone. The module ends with
/// as many instructions as it had, so any growth of the heap is space that was not used again. An
/// operation is an instruction that is replaced.
pub(super) fn churn(any_ir: &mut dyn AnyIr) -> Result<u64, Invalid> {
    let mut churn = Churn {
        random: fastrand::Rng::with_seed(1),
        pairs: Vec::new(),
        name: Vec::new(),
        replaced: 0,
    };
    for _ in 0..2 {
        for function in any_ir.ir().all_globals(Kind::Function).collect::<Vec<_>>() {
            any_ir.churn(function, &mut churn)?;
            if churn.random.u32(..32) == 0 {
                churn.function(any_ir.ir_mut(), function)?;
            }
        }
    }
    Ok(churn.replaced)
}

/// Compacts a module that has been through [`churn`], which is the set-up.
pub(super) struct Compacting<'a> {
    module: Fresh<'a>,
    instructions: u64,
}

impl<'a> Compacting<'a> {
    pub(super) fn new(module: Fresh<'a>) -> Self {
        Self { instructions: module.any_ir.ir().counts().instructions, module }
    }
}

impl Run for Compacting<'_> {
    fn reset(&mut self) {
        self.module.reset();
        churn(self.module.edit()).expect("a workload makes only valid edits");
    }

    fn run(&mut self) -> u64 {
        self.module.edit().ir_mut().compact();
        self.instructions
    }
}

pub(crate) struct Churn {
    random: fastrand::Rng,
    /// Instructions with their clones.
    pairs: Vec<(ValueId, ValueId)>,
    name: Vec<u8>,
    replaced: u64,
}

impl Churn {
    pub(crate) fn instructions<S: Storage>(
        &mut self,
        ir: &mut Ir<S>,
        function: ValueId,
    ) -> Result<(), Invalid> {
        self.pairs.clear();
        self.pairs.extend(ir.body(function).filter(|_| self.random.bool()).map(|old| (old, old)));
        for (old, new) in &mut self.pairs {
            *new = ir.clone_instruction(*old)?;
        }
        // Out of order, so that freed space is scattered as it is after real passes.
        self.random.shuffle(&mut self.pairs);
        for at in 0..self.pairs.len() {
            let (old, new) = self.pairs[at];
            let block = ir.parent(old).expect("it came from a block");
            // Behind the old one, whose debug records then pass to it.
            ir.insert(new, ir.next(old).map_or(Position::End(block), Position::Before))?;
            self.take_over(ir, old, new)?;
            ir.erase(old)?;
            if matches!(
                ir.opcode(new),
                Opcode::Add | Opcode::Mul | Opcode::And | Opcode::Or | Opcode::Xor
            ) {
                let (left, right) = (ir.operand(new, 0), ir.operand(new, 1));
                ir.set_operand(Use { user: new, index: 0 }, right)?;
                ir.set_operand(Use { user: new, index: 1 }, left)?;
            } else if ir.kind(new).is_terminator() && ir.previous(block).is_some() {
                ir.move_to(block, Position::End(function))?;
            }
        }
        self.replaced += self.pairs.len() as u64;
        Ok(())
    }

    /// Gives `new` the uses and the name of `old`.
    fn take_over<S: Storage + ?Sized>(
        &mut self,
        ir: &mut Ir<S>,
        old: ValueId,
        new: ValueId,
    ) -> Result<(), Invalid> {
        ir.replace_all_uses_with(old, new)?;
        self.name.clear();
        self.name.extend_from_slice(ir.name(old));
        ir.set_name(old, b"")?;
        ir.set_name(new, &self.name)
    }

    fn function(&mut self, ir: &mut Ir, old: ValueId) -> Result<(), Invalid> {
        let address_taken = ir.uses(old).any(|at| ir.kind(at.user) == Kind::BlockAddress);
        if ir.is_declaration(old) || address_taken || ir.has_comdat(old) {
            return Ok(());
        }
        let new = ir.clone_function(old, b"")?;
        self.take_over(ir, old, new)?;
        self.replaced += ir.body(new).count() as u64;
        ir.erase_global(old)
    }
}
