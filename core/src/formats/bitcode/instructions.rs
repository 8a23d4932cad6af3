//! The record of each instruction, turned into a shape and operands in the builder's order.

use super::Reader;
use super::fields::{Fields, narrow, signed, unknown};
use super::flags::{self, alignment};
use crate::ir::TypedValue;
use crate::support::Error;
use crate::vocabulary::{Flags, Kind, Opcode, Ordering, Shape, TypeId};

const BINARY: u64 = 2;
const CAST: u64 = 3;
const SCALAR_SELECT: u64 = 5;
const EXTRACT_ELEMENT: u64 = 6;
const INSERT_ELEMENT: u64 = 7;
const SHUFFLE: u64 = 8;
const OLD_COMPARE: u64 = 9;
const RETURN: u64 = 10;
const BRANCH: u64 = 11;
const SWITCH: u64 = 12;
const INVOKE: u64 = 13;
const UNREACHABLE: u64 = 15;
const PHI: u64 = 16;
const ALLOCA: u64 = 19;
const LOAD: u64 = 20;
const VA_ARG: u64 = 23;
const EXTRACT_VALUE: u64 = 26;
const INSERT_VALUE: u64 = 27;
const COMPARE: u64 = 28;
const SELECT: u64 = 29;
const INDIRECT_BRANCH: u64 = 31;
const CALL: u64 = 34;
const FENCE: u64 = 36;
const RESUME: u64 = 39;
const ATOMIC_LOAD: u64 = 41;
const ADDRESS: u64 = 43;
const STORE: u64 = 44;
const ATOMIC_STORE: u64 = 45;
const CMPXCHG: u64 = 46;
const LANDING_PAD: u64 = 47;
const CLEANUP_RETURN: u64 = 48;
const CATCH_RETURN: u64 = 49;
const CATCH_PAD: u64 = 50;
const CLEANUP_PAD: u64 = 51;
const CATCH_SWITCH: u64 = 52;
const UNARY: u64 = 56;
const CALL_BRANCH: u64 = 57;
const FREEZE: u64 = 58;
const ATOMIC_RMW: u64 = 59;

/// Beside the operation of an `atomicrmw`.
const ELEMENTWISE: u64 = 1 << 5;

/// An operation whose record may end with its flags.
#[inline(always)]
fn flagged(opcode: Opcode, fields: &mut Fields) -> Shape {
    Shape { flags: flags::of_operation(opcode, fields.or_zero()), ..Shape::new(opcode) }
}

impl Reader<'_> {
    /// Each of the usual kinds has its own copy of [`Self::append`], cut down to its own checks.
    #[inline(always)]
    pub(super) fn instruction(&mut self, code: u64, mut fields: Fields) -> Result<(), Error> {
        let fields = &mut fields;
        match code {
            LOAD | ATOMIC_LOAD => {
                let pointer = self.typed_value(fields)?;
                let shape = Shape { ty: self.ty(fields)?, ..Shape::new(Opcode::Load) };
                let shape = self.access(shape, code == ATOMIC_LOAD, fields)?;
                self.append(code, *fields, &shape, &[pointer])
            }
            STORE | ATOMIC_STORE => {
                let pointer = self.typed_value(fields)?;
                let value = self.typed_value(fields)?;
                let shape = self.access(Shape::new(Opcode::Store), code == ATOMIC_STORE, fields)?;
                self.append(code, *fields, &shape, &[value, pointer])
            }
            ADDRESS => {
                let flags = flags::decode(fields.next()?, flags::ADDRESS);
                let element = self.ty(fields)?;
                self.operands.clear();
                self.remaining_operands(fields)?;
                let shape = Shape { flags, element, ..Shape::new(Opcode::GetElementPtr) };
                self.append_with_operands(code, *fields, &shape)
            }
            CALL => {
                self.operands.clear();
                let shape = Shape { kind: Kind::Call, ..self.call(fields)? };
                self.append_with_operands(code, *fields, &shape)
            }
            BRANCH => {
                let shape = Shape::new(Opcode::Br);
                let first = self.block(fields.next()?)?;
                let Some(second) = fields.optional() else {
                    return self.append(code, *fields, &shape, &[first]);
                };
                let condition = self.value_of_type(fields, TypeId::I1)?;
                self.append(code, *fields, &shape, &[condition, first, self.block(second)?])
            }
            BINARY => {
                let pair = self.value_pair(fields)?;
                let floating = self.ir.lanes(pair[0].ty).0.float_format().is_some();
                let shape = flagged(flags::binary_opcode(fields.next()?, floating)?, fields);
                self.append(code, *fields, &Shape { kind: Kind::Binary, ..shape }, &pair)
            }
            COMPARE | OLD_COMPARE => {
                let pair = self.value_pair(fields)?;
                let predicate = fields.narrow()?;
                let shape = flagged(flags::compare_opcode(predicate), fields);
                let shape = Shape { kind: Kind::Compare, code: predicate, ..shape };
                self.append(code, *fields, &shape, &pair)
            }
            _ => self.other_instruction(code, *fields),
        }
    }

    #[inline(never)]
    fn other_instruction(&mut self, code: u64, mut fields: Fields) -> Result<(), Error> {
        self.operands.clear();
        let shape = self.rarer_instruction(code, &mut fields)?;
        self.append_with_operands(code, fields, &shape)
    }

    /// Ends a record, of which `rest` is left, with its instruction.
    #[inline(always)]
    fn append(
        &mut self,
        code: u64,
        rest: Fields,
        shape: &Shape,
        operands: &[TypedValue],
    ) -> Result<(), Error> {
        self.further_fields(code, rest)?;
        let result = self.body.draft.append_inline(self.ir, shape, operands)?;
        self.note_instruction(shape.kind, result)
    }

    /// The same with those of `self.operands`.
    #[inline(always)]
    fn append_with_operands(
        &mut self,
        code: u64,
        rest: Fields,
        shape: &Shape,
    ) -> Result<(), Error> {
        self.further_fields(code, rest)?;
        let result = self.body.draft.append_inline(self.ir, shape, &self.operands)?;
        self.note_instruction(shape.kind, result)
    }

    /// Leaves the operands in `self.operands`.
    #[inline(always)]
    fn rarer_instruction(&mut self, code: u64, fields: &mut Fields) -> Result<Shape, Error> {
        Ok(match code {
            CAST => {
                self.typed_operand(fields)?;
                let ty = self.ty(fields)?;
                Shape { ty, ..flagged(flags::cast_opcode(fields.next()?)?, fields) }
            }
            PHI => self.phi(fields)?,
            RETURN => self.plain(Opcode::Ret, fields.len().min(1), fields)?,
            UNREACHABLE => Shape::new(Opcode::Unreachable),
            RESUME => self.plain(Opcode::Resume, 1, fields)?,
            FREEZE => self.plain(Opcode::Freeze, 1, fields)?,
            EXTRACT_ELEMENT => self.plain(Opcode::ExtractElement, 2, fields)?,
            INSERT_ELEMENT => {
                let vector = self.typed_operand(fields)?;
                self.operand(fields, self.ir.lanes(vector).0)?;
                self.plain(Opcode::InsertElement, 1, fields)?
            }
            SHUFFLE => {
                self.operand_pair(fields)?;
                self.plain(Opcode::ShuffleVector, 1, fields)?
            }
            SELECT => {
                let ty = self.operand_pair(fields)?;
                self.typed_operand(fields)?;
                self.operands.rotate_right(1);
                self.choice_of(Opcode::Select, ty, fields)
            }
            SCALAR_SELECT => {
                self.operand_pair(fields)?;
                self.operand(fields, TypeId::I1)?;
                self.operands.rotate_right(1);
                Shape::new(Opcode::Select)
            }
            UNARY => {
                self.typed_operand(fields)?;
                let negation = |code| (code == 0).then_some(Opcode::FNeg);
                flagged(fields.choice(negation, "operation")?, fields)
            }
            EXTRACT_VALUE | INSERT_VALUE => {
                let mut opcode = Opcode::ExtractValue;
                self.typed_operand(fields)?;
                if code == INSERT_VALUE {
                    opcode = Opcode::InsertValue;
                    self.typed_operand(fields)?;
                }
                Shape {
                    list: self.ir.intern_list(fields.words(&mut self.words)?),
                    ..Shape::new(opcode)
                }
            }
            SWITCH => {
                self.operand_after_type(fields)?;
                self.block_operands(fields.take(1)?)?;
                while let Some(case) = fields.optional() {
                    self.operands.extend([self.typed_constant(case)?, self.block(fields.next()?)?]);
                }
                Shape::new(Opcode::Switch)
            }
            INDIRECT_BRANCH => {
                self.operand_after_type(fields)?;
                self.block_operands(fields.rest())?;
                Shape::new(Opcode::IndirectBr)
            }
            VA_ARG => {
                self.operand_after_type(fields)?;
                Shape { ty: self.ty(fields)?, ..Shape::new(Opcode::VaArg) }
            }
            ALLOCA => self.alloca(fields)?,
            INVOKE => self.invoke(fields)?,
            CALL_BRANCH => self.call_branch(fields)?,
            FENCE | CMPXCHG | ATOMIC_RMW => self.atomic(code, fields)?,
            LANDING_PAD..=CATCH_SWITCH => self.exception_handling(code, fields)?,
            _ => return Err(unknown("instruction record", code)),
        })
    }

    /// LLVM ignores what follows the last field of some records, and refuses it in the others.
    #[inline(always)]
    fn further_fields(&self, code: u64, fields: Fields) -> Result<(), Error> {
        match code {
            _ if fields.is_empty() => Ok(()),
            UNARY | BINARY | CAST | SELECT | SCALAR_SELECT | EXTRACT_ELEMENT | INSERT_ELEMENT
            | SHUFFLE | VA_ARG | UNREACHABLE | RESUME | LANDING_PAD => self.pass_over_rest(fields),
            _ => fields.finish(),
        }
    }

    /// An instruction whose record has nothing left but so many operands.
    fn plain(&mut self, opcode: Opcode, count: usize, fields: &mut Fields) -> Result<Shape, Error> {
        for _ in 0..count {
            self.typed_operand(fields)?;
        }
        Ok(Shape::new(opcode))
    }

    /// A `select` or a `phi`, whose flags count only if it chooses among floating-point values.
    #[inline]
    fn choice_of(&self, opcode: Opcode, ty: TypeId, fields: &mut Fields) -> Shape {
        let mut shape = Shape { ty, ..flagged(opcode, fields) };
        if !shape.flags.is_empty() && !self.ir.takes_fast_math(ty) {
            shape.flags = Flags::empty();
        }
        shape
    }

    #[inline(always)]
    pub(super) fn remaining_operands(&mut self, fields: &mut Fields) -> Result<(), Error> {
        while !fields.is_empty() {
            self.typed_operand(fields)?;
        }
        Ok(())
    }

    /// Two operands of one type.
    #[inline(always)]
    fn value_pair(&mut self, fields: &mut Fields) -> Result<[TypedValue; 2], Error> {
        let left = self.typed_value(fields)?;
        Ok([left, self.value_of_type(fields, left.ty)?])
    }

    /// Takes such a pair as the next operands.
    fn operand_pair(&mut self, fields: &mut Fields) -> Result<TypeId, Error> {
        let pair = self.value_pair(fields)?;
        self.operands.extend(pair);
        Ok(pair[0].ty)
    }

    fn operand_after_type(&mut self, fields: &mut Fields) -> Result<(), Error> {
        let ty = self.ty(fields)?;
        self.operand(fields, ty)
    }

    fn phi(&mut self, fields: &mut Fields) -> Result<Shape, Error> {
        let ty = self.ty(fields)?;
        while fields.len() >= 2 {
            let number = self.values.back(signed(fields.next()?) as u64);
            let block = self.block(fields.next()?)?;
            self.body.expansions.incoming = Some(block.value);
            let value = self.value(number, ty)?;
            self.operands.extend([value, block]);
        }
        self.body.expansions.incoming = None;
        Ok(self.choice_of(Opcode::Phi, ty, fields))
    }

    fn alloca(&mut self, fields: &mut Fields) -> Result<Shape, Error> {
        let mut shape = Shape { element: self.ty(fields)?, ..Shape::new(Opcode::Alloca) };
        let count_type = self.ty(fields)?;
        let count = self.value(fields.narrow()?, count_type)?;
        self.operands.push(count);
        // The alignment's low five bits, three flags, and its high bits.
        let packed = fields.next()?;
        shape.access.align = alignment(packed & 31 | packed >> 8 << 5)?;
        shape.flags.set(Flags::IN_ALLOCA, packed & 1 << 5 != 0);
        shape.flags.set(Flags::SWIFT_ERROR, packed & 1 << 7 != 0);
        shape.ty = match fields.optional() {
            Some(space) => self.ir.pointer_type(narrow(space)?)?,
            None => self.stack_pointer,
        };
        Ok(shape)
    }

    /// How a load and a store end.
    #[inline(always)]
    fn access(
        &mut self,
        mut shape: Shape,
        atomic: bool,
        fields: &mut Fields,
    ) -> Result<Shape, Error> {
        shape.access.align = alignment(fields.next()?)?;
        shape.flags.set(Flags::VOLATILE, fields.flag()?);
        if atomic {
            self.ordering(&mut shape, fields)?;
        }
        Ok(shape)
    }

    #[inline(always)]
    fn ordering(&mut self, shape: &mut Shape, fields: &mut Fields) -> Result<(), Error> {
        shape.access.ordering = fields.choice(Ordering::from_number, "ordering")?;
        shape.access.scope = self.sync_scope(fields.next()?)?;
        Ok(())
    }

    fn atomic(&mut self, code: u64, fields: &mut Fields) -> Result<Shape, Error> {
        if code == FENCE {
            let mut shape = Shape::new(Opcode::Fence);
            return self.ordering(&mut shape, fields).map(|()| shape);
        }
        self.typed_operand(fields)?;
        let ty = self.typed_operand(fields)?;
        let mut shape = if code == CMPXCHG {
            self.operand(fields, ty)?;
            Shape::new(Opcode::CmpXchg)
        } else {
            let operation = fields.next()?;
            let mut shape = Shape::new(Opcode::AtomicRmw);
            shape.code = narrow(operation & !ELEMENTWISE)?;
            shape.flags.set(Flags::ELEMENTWISE, operation & ELEMENTWISE != 0);
            shape
        };
        shape.flags.set(Flags::VOLATILE, fields.flag()?);
        self.ordering(&mut shape, fields)?;
        if code == CMPXCHG {
            shape.access.failure = fields.choice(Ordering::from_number, "ordering")?;
            shape.flags.set(Flags::WEAK, fields.flag()?);
        }
        shape.access.align = alignment(fields.or_zero())?;
        Ok(shape)
    }

    fn exception_handling(&mut self, code: u64, fields: &mut Fields) -> Result<Shape, Error> {
        if code == LANDING_PAD {
            let mut shape = Shape { ty: self.ty(fields)?, ..Shape::new(Opcode::LandingPad) };
            shape.flags.set(Flags::CLEANUP, fields.flag()?);
            for _ in 0..fields.next()? {
                // Catch or filter, which the clause's type says too.
                fields.next()?;
                self.typed_operand(fields)?;
            }
            return Ok(shape);
        }
        self.operand(fields, TypeId::TOKEN)?;
        Ok(match code {
            CATCH_PAD | CLEANUP_PAD => {
                for _ in 0..fields.next()? {
                    self.typed_operand(fields)?;
                }
                Shape::new(if code == CATCH_PAD { Opcode::CatchPad } else { Opcode::CleanupPad })
            }
            CLEANUP_RETURN | CATCH_RETURN => {
                self.block_operands(fields.rest())?;
                Shape::new(if code == CATCH_RETURN { Opcode::CatchRet } else { Opcode::CleanupRet })
            }
            _ => {
                let handlers = fields.counted()?;
                let unwind = fields.optional();
                self.block_operands(unwind.as_slice())?;
                self.block_operands(handlers)?;
                let mut shape = Shape::new(Opcode::CatchSwitch);
                shape.flags.set(Flags::UNWINDS_TO_BLOCK, unwind.is_some());
                shape
            }
        })
    }
}
