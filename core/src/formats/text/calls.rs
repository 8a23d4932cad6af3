//! `call`, `invoke` and `callbr`, and what they can call.

use super::globals::undefined_global;
use super::names::Name;
use super::scanner::Scanner;
use super::{Located, Reader, Result, check, constraints};
use crate::vocabulary::schema::attribute::Place;
use crate::vocabulary::{AttributeSetId, Kind, StrId, TypeId, ValueId, narrow};

use crate::ir::{Type, TypedValue};
use crate::support::Error;
use crate::vocabulary::schema::{calling_convention, flag};
use crate::vocabulary::{Flags, Shape};

/// The callee stands before the arguments, but two kinds of callee cannot be made without the
/// signature.
enum Callee<'a> {
    Value(ValueId),
    Assembly { flags: Flags, text: StrId, constraints: StrId },
    UndeclaredIntrinsic(Name<'a>),
}

impl Scanner<'_> {
    /// The number of the calling convention, which is 0 if none is written.
    #[inline]
    pub(super) fn calling_convention(&mut self) -> Result<u16> {
        let word = self.word();
        if let Some(number) = calling_convention::KEYWORDS.value(word) {
            self.advance(word.len());
            return Ok(number as u16);
        }
        match word {
            [b'c', b'c'] | [b'c', b'c', b'0'..=b'9', ..] => {
                self.advance(2);
                self.unsigned(calling_convention::MAX.into()).map(|number| number as u16)
            }
            b"riscv_vls_cc" => {
                let start = *self;
                self.advance(word.len());
                let bits = self.parenthesized(u32::MAX.into())?;
                let number = { calling_convention::RISCV_VLS }
                    .find(|&number| calling_convention::vector_bits(number) == bits);
                number
                    .map(|number| number as u16)
                    .ok_or_else(|| start.error("this is no vector length of RISC-V"))
            }
            _ => Ok(0),
        }
    }
}

impl<'a> Reader<'a, '_> {
    pub(super) fn call(&mut self, shape: &mut Shape) -> Result<()> {
        let start = self.text.position;
        let (pointer, written) = self.call_prefix(shape)?;
        let callee_position = self.text.position;
        let callee = self.callee(pointer)?;
        let base = self.scratch.types.len();
        if let Callee::Value(value) = callee {
            self.scratch.operands.push(TypedValue { value, ty: pointer });
        }
        self.push_arguments(shape)?;
        shape.element = if self.ir.signature(written).is_some() {
            self.scratch.types.truncate(base);
            written
        } else {
            self.pop_function_type(written, base, false, start)?
        };
        let late_callee = match callee {
            Callee::Value(_) => None,
            Callee::Assembly { flags, text, constraints } => {
                self.check_constraints(constraints, shape.element, callee_position)?;
                Some(
                    self.ir
                        .inline_asm(shape.element, flags, text, constraints)
                        .at(callee_position)?,
                )
            }
            Callee::UndeclaredIntrinsic(name) => {
                Some(self.declare_intrinsic(name, shape.element, pointer, callee_position)?)
            }
        };
        if let Some(value) = late_callee {
            self.scratch.operands.insert(0, TypedValue { value, ty: self.ir.type_of(value) });
        }
        let attributes = self.function_attributes()?;
        shape.attributes = self.end_attribute_list(attributes);
        if self.text.peek() == b'[' {
            self.push_bundles(shape)?;
        }
        if shape.kind == Kind::Call {
            return Ok(());
        }
        let first_block = self.scratch.operands.len();
        self.text.expect_word("to")?;
        self.push_label()?;
        if shape.kind == Kind::Invoke {
            self.text.expect_word("unwind")?;
            return self.push_label();
        }
        self.push_labels()?;
        shape.count = narrow(self.scratch.operands.len() - first_block);
        Ok(())
    }

    /// Reads up to the callee. Gives the callee's pointer type, and the signature or only its
    /// result.
    #[inline]
    fn call_prefix(&mut self, shape: &mut Shape) -> Result<(TypeId, TypeId)> {
        let start = self.text.position;
        let plain =
            ["void ", "ptr ", "i32 ", "i64 "].iter().any(|result| self.text.starts_with(result));
        if !plain && !self.text.starts_with("noundef ") {
            shape.flags |= self.instruction_flags();
            shape.code = self.text.calling_convention()?;
        }
        let result =
            if plain { AttributeSetId::EMPTY } else { self.value_attributes(Place::Return)? };
        self.begin_attribute_list(result);
        let space = self.address_space()?.unwrap_or(if shape.kind == Kind::CallBranch {
            0
        } else {
            self.spaces.program
        });
        Ok((self.ir.pointer_type(space).at(start)?, self.type_or_void()?))
    }

    #[inline]
    fn callee(&mut self, pointer: TypeId) -> Result<Callee<'a>> {
        let start = self.text.position;
        if self.text.peek() == b'@' {
            let name = self.text.name()?;
            let intrinsic = name.text().starts_with(b"llvm.");
            if matches!(name.text(), b"llvm.dbg.value" | b"llvm.dbg.declare" | b"llvm.dbg.assign") {
                self.note_debug_form(false, start)?;
            }
            return match self.find_global(&name) {
                Some(_) if intrinsic && self.implicit_intrinsics.contains_key(&name) => {
                    Ok(Callee::UndeclaredIntrinsic(name))
                }
                Some(global) => self.of_type(global, pointer, start).map(Callee::Value),
                None if intrinsic => Ok(Callee::UndeclaredIntrinsic(name)),
                None => Err(undefined_global(&name, start)),
            };
        }
        if !self.text.eat_word("asm") {
            return self.value(pointer).map(Callee::Value);
        }
        let flags = self.text.flags(&flag::INLINE_ASM);
        let text = self.interned_string()?;
        self.text.expect(b',')?;
        Ok(Callee::Assembly { flags, text, constraints: self.interned_string()? })
    }

    /// Pushes each argument's value, type and attributes.
    #[inline]
    fn push_arguments(&mut self, shape: &Shape) -> Result<()> {
        let mut first = true;
        let mut forwards = false;
        self.text.expect(b'(')?;
        let mut end = self.text.position;
        while !forwards && self.text.next_item(b')', &mut first)? {
            end = self.text.position;
            forwards = self.eat_ellipsis()?;
            if !forwards {
                let ty = self.ty()?;
                let attributes = if ty == TypeId::METADATA {
                    AttributeSetId::EMPTY
                } else {
                    self.parameter_attributes()?
                };
                self.push_value(ty)?;
                self.scratch.types.push(ty);
                self.scratch.attribute_sets.push(attributes);
            }
        }
        let must_forward = shape.flags.contains(Flags::MUST_TAIL) && self.in_variadic_function();
        check(
            forwards == must_forward,
            end,
            "`...` ends the arguments of a `musttail` call in a variadic function, and no others",
        )
    }

    fn in_variadic_function(&self) -> bool {
        let signature = self
            .draft
            .function()
            .and_then(|function| self.ir.signature(self.ir.shape(function).element));
        signature.is_some_and(|signature| signature.variadic)
    }

    /// `[ "tag"(i32 1), "other"() ]`
    fn push_bundles(&mut self, shape: &mut Shape) -> Result<()> {
        let start = self.text.position;
        let base = self.scratch.words.len();
        let mut first = true;
        self.text.expect(b'[')?;
        while self.text.next_item(b']', &mut first)? {
            let tag = self.interned_string()?;
            let before = self.scratch.operands.len();
            self.text.expect(b'(')?;
            self.push_typed_values_until(b')')?;
            self.scratch.words.extend([tag.0, narrow(self.scratch.operands.len() - before)]);
        }
        shape.list = self.pop_list(base);
        check(!first, start, "a list of operand bundles cannot be empty")
    }

    fn check_constraints(
        &self,
        constraints: StrId,
        signature: TypeId,
        position: usize,
    ) -> Result<()> {
        let demands = constraints::demands(self.ir.string(constraints))
            .map_err(|cause| Error::at(position, cause))?;
        let signature = self.ir.signature(signature).expect("a call has a function type");
        let results = match self.ir.ty(signature.result) {
            Type::Void => 0,
            Type::Struct(fields) if fields.fields.len() > 1 => fields.fields.len(),
            _ => 1,
        };
        let agree = (demands.results, demands.arguments, false)
            == (results, signature.parameters.len(), signature.variadic);
        check(
            agree,
            position,
            "the constraints of this inline assembly do not fit its arguments and result",
        )
    }

    /// LLVM lets an intrinsic go undeclared, and one name stand for all of its overloads. Those
    /// after the first get a suffix here, which LLVM replaces with the proper one when it reads
    /// them.
    fn declare_intrinsic(
        &mut self,
        name: Name<'a>,
        signature: TypeId,
        pointer: TypeId,
        position: usize,
    ) -> Result<ValueId> {
        let mut text = name.text().to_vec();
        let overloads = self.implicit_intrinsics.entry(name).or_default();
        if let Some(&(_, function)) = overloads.iter().find(|overload| overload.0 == signature) {
            return Ok(function);
        }
        if !overloads.is_empty() {
            text.extend(format!(".{}", overloads.len()).bytes());
        }
        let shape = Shape { ty: pointer, ..Shape::global(Kind::Function, signature) };
        let function = self.ir.add_global(self.module, &shape, &text).at(position)?;
        overloads.push((signature, function));
        Ok(function)
    }
}
