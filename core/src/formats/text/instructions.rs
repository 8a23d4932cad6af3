//! The syntax of each instruction. The builder checks the types.

use super::{Located, Reader, Result, check};
use crate::ir::TypedValue;
use crate::vocabulary::schema::flag;
use crate::vocabulary::{
    Access, Flags, Kind, Opcode, Ordering, Predicate, RmwOperation, Shape, TypeId, ValueId,
};

impl Reader<'_, '_> {
    /// Reads an instruction from its opcode on, and appends it to the draft. Each of the usual kinds
    /// has its own copy of that, cut down to its own checks.
    #[inline(always)]
    pub(super) fn instruction(&mut self) -> Result<(Kind, TypedValue)> {
        let start = self.text.position;
        self.scratch.operands.clear();
        let appended = match self.text.peek() {
            b'l' if self.text.eat_bytes("load ") => {
                let mut shape = Shape::new(Opcode::Load);
                let [_, pointer] = self.load_or_store(&mut shape)?;
                (shape.kind, self.draft.append_inline(self.ir, &shape, &[pointer]))
            }
            b's' if self.text.eat_bytes("store ") => {
                let mut shape = Shape::new(Opcode::Store);
                let operands = self.load_or_store(&mut shape)?;
                (shape.kind, self.draft.append_inline(self.ir, &shape, &operands))
            }
            b'b' if self.text.eat_bytes("br ") => {
                let shape = Shape::new(Opcode::Br);
                self.branch()?;
                (shape.kind, self.draft.append_inline(self.ir, &shape, &self.scratch.operands))
            }
            b'g' if let Some(flags) = self.text.eat_usual_address() => {
                let mut shape = Shape { flags, ..Shape::new(Opcode::GetElementPtr) };
                self.address(&mut shape)?;
                (shape.kind, self.draft.append_inline(self.ir, &shape, &self.scratch.operands))
            }
            _ => {
                let shape = self.any_instruction()?;
                (shape.kind, self.draft.append(self.ir, &shape, &self.scratch.operands))
            }
        };
        Ok((appended.0, appended.1.at(start)?))
    }

    /// Pushes its operands.
    #[inline(never)]
    fn any_instruction(&mut self) -> Result<Shape> {
        let mut shape = match self.text.eat_usual_opcode() {
            Some(shape) => shape,
            None => self.opcode()?,
        };
        match shape.kind {
            Kind::Call | Kind::Invoke | Kind::CallBranch => self.call(&mut shape)?,
            Kind::Binary | Kind::Compare => {
                if shape.opcode != Opcode::ICmp || self.text.at_word("samesign") {
                    shape.flags = self.instruction_flags();
                }
                if shape.kind == Kind::Compare {
                    let predicate =
                        self.text.eat_keyword(|word| Predicate::from_keyword(shape.opcode, word));
                    shape.code = predicate
                        .ok_or_else(|| self.text.expected("a predicate of this comparison"))?
                        .code();
                }
                let ty = self.push_typed_value()?;
                self.text.expect(b',')?;
                self.push_value(ty)?;
            }
            Kind::Cast => {
                shape.flags = self.instruction_flags();
                self.push_typed_value()?;
                self.text.expect_word("to")?;
                shape.ty = self.ty()?;
            }
            Kind::Phi => self.phi(&mut shape)?,
            Kind::Alloca => self.alloca(&mut shape)?,
            Kind::Return => match self.type_or_void()? {
                TypeId::VOID => {}
                ty => self.push_value(ty)?,
            },
            _ => self.rarer_instruction(&mut shape)?,
        }
        Ok(shape)
    }

    #[inline(always)]
    fn branch(&mut self) -> Result<()> {
        if self.text.at_word("label") {
            return self.push_label();
        }
        self.push_typed_value()?;
        for _ in 0..2 {
            self.text.expect(b',')?;
            self.push_label()?;
        }
        Ok(())
    }

    #[inline(always)]
    fn address(&mut self, shape: &mut Shape) -> Result<()> {
        shape.flags |= self.instruction_flags();
        shape.element = self.ty()?;
        self.text.expect(b',')?;
        self.push_typed_values()
    }

    #[inline(never)]
    fn rarer_instruction(&mut self, shape: &mut Shape) -> Result<()> {
        match shape.kind {
            Kind::Load | Kind::Store => {
                let operands = self.load_or_store(shape)?;
                self.scratch.operands.extend(&operands[usize::from(shape.kind == Kind::Load)..]);
            }
            Kind::Branch => self.branch()?,
            Kind::GetElementPtr => self.address(shape)?,
            Kind::Unreachable => {}
            Kind::Switch => self.switch()?,
            Kind::IndirectBranch => {
                self.push_typed_value()?;
                self.text.expect(b',')?;
                self.push_labels()?;
            }
            Kind::ExtractValue | Kind::InsertValue => {
                self.push_typed_value()?;
                if shape.kind == Kind::InsertValue {
                    self.text.expect(b',')?;
                    self.push_typed_value()?;
                }
                let base = self.scratch.words.len();
                while self.text.eat_operand_comma() {
                    self.scratch.words.push(self.text.unsigned32()?);
                }
                shape.list = self.pop_list(base);
            }
            Kind::VaArg => {
                self.push_typed_value()?;
                self.text.expect(b',')?;
                shape.ty = self.ty()?;
            }
            Kind::Fence => shape.access = self.atomicity()?,
            Kind::CmpXchg | Kind::AtomicRmw => self.atomic_update(shape)?,
            Kind::LandingPad => self.landing_pad(shape)?,
            Kind::Pad | Kind::CatchSwitch | Kind::CatchReturn | Kind::CleanupReturn => {
                self.funclet(shape)?
            }
            // What is left has only flags and operands, which the builder counts.
            _ => {
                shape.flags = self.instruction_flags();
                self.push_typed_values()?;
            }
        }
        Ok(())
    }

    fn opcode(&mut self) -> Result<Shape> {
        if let Some(opcode) = self.text.eat_keyword(Opcode::from_keyword) {
            return Ok(Shape::new(opcode));
        }
        let tail = self.text.eat_keyword(|word| flag::TAIL_CALL.value(word)).ok_or_else(|| {
            let unfinished =
                self.text.peek() == b'}' || self.text.peek_at(self.text.run_at(0).len()) == b':';
            self.text.expected(if unfinished {
                "an instruction that ends the block"
            } else {
                "an instruction"
            })
        })?;
        self.text.expect_word("call")?;
        Ok(Shape { flags: Flags::from_bits_retain(tail), ..Shape::new(Opcode::Call) })
    }

    /// Most instructions have no flag, and go on with a type that no flag resembles.
    #[inline(always)]
    pub(super) fn instruction_flags(&mut self) -> Flags {
        let is_type =
            matches!(self.text.peek(), b'p' | b'%' | b'[') || self.text.peek_at(1).is_ascii_digit();
        if is_type { Flags::empty() } else { self.text.flags(&flag::INSTRUCTION) }
    }

    /// A value of a type that has been read.
    #[inline(always)]
    pub(super) fn value(&mut self, ty: TypeId) -> Result<ValueId> {
        if self.text.peek() == b'%' && ty != TypeId::METADATA {
            self.local(ty)
        } else if ty == TypeId::METADATA {
            self.local_metadata().map(|metadata| self.ir.metadata_value(metadata))
        } else {
            self.constant(ty)
        }
    }

    #[inline(always)]
    pub(super) fn typed_value(&mut self) -> Result<TypedValue> {
        let ty = self.ty()?;
        Ok(TypedValue { value: self.value(ty)?, ty })
    }

    pub(super) fn push_value(&mut self, ty: TypeId) -> Result<()> {
        let value = self.value(ty)?;
        self.scratch.operands.push(TypedValue { value, ty });
        Ok(())
    }

    pub(super) fn push_typed_value(&mut self) -> Result<TypeId> {
        let operand = self.typed_value()?;
        self.scratch.operands.push(operand);
        Ok(operand.ty)
    }

    /// One or more, up to the attachments.
    #[inline]
    fn push_typed_values(&mut self) -> Result<()> {
        self.push_typed_value()?;
        while self.text.eat_operand_comma() {
            self.push_typed_value()?;
        }
        Ok(())
    }

    /// Any number of them, after an opening bracket and up to `close`.
    pub(super) fn push_typed_values_until(&mut self, close: u8) -> Result<()> {
        let mut first = true;
        while self.text.next_item(close, &mut first)? {
            self.push_typed_value()?;
        }
        Ok(())
    }

    /// `label %name`
    #[inline]
    pub(super) fn push_label(&mut self) -> Result<()> {
        self.text.expect_word("label")?;
        self.push_value(TypeId::LABEL)
    }

    /// `[label %a, label %b]`
    pub(super) fn push_labels(&mut self) -> Result<()> {
        self.text.expect(b'[')?;
        self.push_typed_values_until(b']')
    }

    /// Gives what is stored, and the pointer. A load gives its pointer twice.
    #[inline(always)]
    fn load_or_store(&mut self, shape: &mut Shape) -> Result<[TypedValue; 2]> {
        let start = self.text.position;
        let atomic = self.text.eat_word("atomic");
        shape.flags.set(Flags::VOLATILE, self.text.eat_word("volatile"));
        let mut stored = None;
        if shape.kind == Kind::Load {
            shape.ty = self.ty()?;
        } else {
            stored = Some(self.typed_value()?);
        }
        self.text.expect(b',')?;
        let pointer = self.typed_value()?;
        if atomic {
            shape.access = self.atomicity()?;
        }
        self.optional_alignment(&mut shape.access)?;
        check(
            !atomic || shape.access.align.is_some(),
            start,
            "an atomic load or store needs an alignment",
        )?;
        Ok([stored.unwrap_or(pointer), pointer])
    }

    #[inline(always)]
    fn optional_alignment(&mut self, access: &mut Access) -> Result<()> {
        if self.text.eat_bytes(", align ") || self.text.eat_comma_and("align") {
            access.align = Some(self.text.alignment()?);
        }
        Ok(())
    }

    /// `syncscope("agent") acquire`
    fn atomicity(&mut self) -> Result<Access> {
        let mut access = Access::default();
        let start = self.text.position;
        if self.text.eat_word("syncscope") {
            self.text.expect(b'(')?;
            access.scope = self.ir.sync_scope(&self.text.string()?).at(start)?;
            self.text.expect(b')')?;
        }
        access.ordering = self.ordering()?;
        Ok(access)
    }

    fn ordering(&mut self) -> Result<Ordering> {
        self.text
            .eat_keyword(Ordering::from_keyword)
            .ok_or_else(|| self.text.expected("an ordering, such as `seq_cst`"))
    }

    fn atomic_update(&mut self, shape: &mut Shape) -> Result<()> {
        shape.flags = self.instruction_flags();
        if shape.kind == Kind::AtomicRmw {
            let operation = self.text.eat_keyword(RmwOperation::from_keyword);
            shape.code =
                operation.ok_or_else(|| self.text.expected("an operation, such as `xchg`"))? as u16;
        }
        self.push_typed_values()?;
        shape.access = self.atomicity()?;
        if shape.kind == Kind::CmpXchg {
            shape.access.failure = self.ordering()?;
        }
        self.optional_alignment(&mut shape.access)
    }

    fn alloca(&mut self, shape: &mut Shape) -> Result<()> {
        let start = self.text.position;
        shape.flags = self.instruction_flags();
        shape.element = self.ty()?;
        let mut ahead = self.text;
        if ahead.eat_operand_comma() && !ahead.at_word("align") && !ahead.at_word("addrspace") {
            self.text = ahead;
            self.push_typed_value()?;
        } else {
            let value = self.ir.integer(TypeId::I32, 1).at(start)?;
            self.scratch.operands.push(TypedValue { value, ty: TypeId::I32 });
        }
        self.optional_alignment(&mut shape.access)?;
        let space =
            if self.text.eat_comma_and("addrspace") { self.address_space_number()? } else { 0 };
        shape.ty = self.ir.pointer_type(space).at(start)?;
        Ok(())
    }

    fn phi(&mut self, shape: &mut Shape) -> Result<()> {
        shape.flags = self.instruction_flags();
        shape.ty = self.ty()?;
        let mut more = self.text.peek() == b'[';
        while more {
            self.text.expect(b'[')?;
            self.push_value(shape.ty)?;
            self.text.expect(b',')?;
            self.push_value(TypeId::LABEL)?;
            self.text.expect(b']')?;
            more = self.text.eat_operand_comma();
        }
        Ok(())
    }

    fn switch(&mut self) -> Result<()> {
        self.push_case()?;
        self.text.expect(b'[')?;
        while !self.text.eat(b']') {
            self.push_case()?;
        }
        Ok(())
    }

    /// `i32 1, label %one`
    fn push_case(&mut self) -> Result<()> {
        self.push_typed_value()?;
        self.text.expect(b',')?;
        self.push_label()
    }

    fn landing_pad(&mut self, shape: &mut Shape) -> Result<()> {
        shape.ty = self.ty()?;
        shape.flags.set(Flags::CLEANUP, self.text.eat_word("cleanup"));
        loop {
            let start = self.text.position;
            let is_filter = self.text.eat_word("filter");
            if !is_filter && !self.text.eat_word("catch") {
                return Ok(());
            }
            let ty = self.push_typed_value()?;
            let is_array = matches!(self.ir.ty(ty), crate::ir::Type::Array { .. });
            check(
                is_array == is_filter,
                start,
                "a `filter` clause takes an array, and a `catch` clause does not",
            )?;
        }
    }

    /// The instructions of Windows' exception handling, which all begin with a pad.
    fn funclet(&mut self, shape: &mut Shape) -> Result<()> {
        let returns = matches!(shape.kind, Kind::CatchReturn | Kind::CleanupReturn);
        self.text.expect_word(if returns { "from" } else { "within" })?;
        self.push_value(TypeId::TOKEN)?;
        match shape.kind {
            Kind::Pad => self.text.expect(b'[').and_then(|()| self.push_typed_values_until(b']')),
            Kind::CatchReturn => self.text.expect_word("to").and_then(|()| self.push_label()),
            Kind::CleanupReturn => self.unwind_destination().map(drop),
            _ => {
                self.push_labels()?;
                if self.unwind_destination()? {
                    shape.flags |= Flags::UNWINDS_TO_BLOCK;
                    self.scratch.operands[1..].rotate_right(1);
                }
                Ok(())
            }
        }
    }

    /// `unwind to caller`, or `unwind label %next`, which is pushed. Says whether it was the
    /// latter.
    fn unwind_destination(&mut self) -> Result<bool> {
        self.text.expect_word("unwind")?;
        if self.text.eat_word("to") {
            self.text.expect_word("caller").map(|()| false)
        } else {
            self.push_label().map(|()| true)
        }
    }
}
