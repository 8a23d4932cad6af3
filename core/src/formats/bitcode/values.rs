//! Values by number: globals, the module's constants, and then a function's arguments, constants
//! and results. An instruction counts back from the number that its own result would get.

use super::Reader;
use super::fields::{Fields, pick, unknown};
use crate::ir::TypedValue;
use crate::support::Error;
use crate::vocabulary::{TypeId, ValueId};

#[derive(Default)]
pub(super) struct Values {
    /// A constant has no id while it waits for its operands, or if only instructions can express
    /// it.
    defined: Vec<(Option<ValueId>, TypeId)>,
    /// The number of the current function's first argument.
    first_local: usize,
    /// For each local number, what stands for it until it is defined.
    placeholders: Vec<Option<TypedValue>>,
    unresolved: usize,
}

impl Values {
    #[inline]
    pub(super) fn len(&self) -> usize {
        self.defined.len()
    }

    #[inline]
    pub(super) fn push(&mut self, id: Option<ValueId>, ty: TypeId) {
        self.defined.push((id, ty));
    }

    #[inline]
    pub(super) fn get(&self, number: u64) -> Result<(Option<ValueId>, TypeId), Error> {
        pick(&self.defined, number, "value")
    }

    /// The value that lies `distance` back, if it has been made.
    #[inline(always)]
    pub(super) fn made(&self, distance: u64) -> Option<TypedValue> {
        let &(value, ty) = self.defined.get(self.back(distance) as usize)?;
        Some(TypedValue { value: value?, ty })
    }

    #[inline]
    pub(super) fn is_made(&self, number: u32) -> bool {
        matches!(self.defined.get(number as usize), Some((Some(_), _)))
    }

    pub(super) fn set(&mut self, number: u32, id: ValueId) {
        self.defined[number as usize].0 = Some(id);
    }

    /// The number that lies `distance` back. One that lies ahead wraps around.
    #[inline]
    pub(super) fn back(&self, distance: u64) -> u32 {
        (self.defined.len() as u32).wrapping_sub(distance as u32)
    }

    pub(super) fn enter_function(&mut self) {
        self.first_local = self.defined.len();
    }

    pub(super) fn leave_function(&mut self) -> Result<(), Error> {
        if self.unresolved > 0 {
            return Err(Error::new("the function uses a value that it never defines"));
        }
        self.defined.truncate(self.first_local);
        Ok(())
    }
}

impl Reader<'_> {
    /// Numbers an instruction's result.
    #[inline(always)]
    pub(super) fn define(&mut self, result: TypedValue) -> Result<(), Error> {
        let values = &mut self.values;
        values.push(Some(result.value), result.ty);
        if values.unresolved == 0 { Ok(()) } else { self.resolve_placeholder(result) }
    }

    fn resolve_placeholder(&mut self, result: TypedValue) -> Result<(), Error> {
        let values = &mut self.values;
        let local = values.len() - 1 - values.first_local;
        if let Some(placeholder) = values.placeholders.get_mut(local).and_then(Option::take) {
            values.unresolved -= 1;
            if placeholder.ty != result.ty {
                return Err(Error::new("the value was used earlier with another type"));
            }
            self.body.draft.resolve(placeholder.value, result.value);
        }
        Ok(())
    }

    /// A constant or a global, by its own number.
    pub(super) fn constant(&self, number: u64) -> Result<ValueId, Error> {
        let constant = self.typed_constant(number)?;
        if constant.is_drafted() {
            return Err(Error::new("a constant is needed here, not a local value"));
        }
        Ok(constant.value)
    }

    /// The same as an operand, which the builder refuses if it is no constant.
    pub(super) fn typed_constant(&self, number: u64) -> Result<TypedValue, Error> {
        let (value, ty) = self.values.get(number)?;
        value.map(|value| TypedValue { value, ty }).ok_or_else(|| {
            Error::new("LLVM no longer has a kind of constant expression that is needed here")
                .with_help("build the module again with a recent compiler")
        })
    }

    /// A value, which is followed by its type if it lies ahead.
    #[inline(always)]
    pub(super) fn typed_value(&mut self, fields: &mut Fields) -> Result<TypedValue, Error> {
        let number = self.values.back(fields.next()?);
        let ty = match self.values.defined.get(number as usize) {
            Some(&(_, ty)) => ty,
            None => self.ty(fields)?,
        };
        self.value(number, ty)
    }

    /// A value whose type is known.
    #[inline(always)]
    pub(super) fn value_of_type(
        &mut self,
        fields: &mut Fields,
        ty: TypeId,
    ) -> Result<TypedValue, Error> {
        self.value(self.values.back(fields.next()?), ty)
    }

    /// Takes a value and perhaps its type as the next operand.
    #[inline(always)]
    pub(super) fn typed_operand(&mut self, fields: &mut Fields) -> Result<TypeId, Error> {
        let operand = self.typed_value(fields)?;
        self.operands.push(operand);
        Ok(operand.ty)
    }

    /// Takes a value whose type is known as the next operand.
    #[inline(always)]
    pub(super) fn operand(&mut self, fields: &mut Fields, ty: TypeId) -> Result<(), Error> {
        let operand = self.value_of_type(fields, ty)?;
        self.operands.push(operand);
        Ok(())
    }

    /// The value of this number. The builder checks its type, which matters here only if it lies
    /// ahead.
    #[inline(always)]
    pub(super) fn value(&mut self, number: u32, ty: TypeId) -> Result<TypedValue, Error> {
        // Field by field: a result that both arms wrote whole would go through memory.
        let (value, ty) = match self.values.defined.get(number as usize) {
            Some(&(Some(value), ty)) => (value, ty),
            _ => self.unready(number, ty).map(|made| (made.value, made.ty))?,
        };
        Ok(TypedValue { value, ty })
    }

    #[inline(never)]
    fn unready(&mut self, number: u32, ty: TypeId) -> Result<TypedValue, Error> {
        let Some(ahead) = (number as usize).checked_sub(self.values.len()) else {
            return self.expand(number);
        };
        // No instruction takes fewer than three bits.
        let possible = self.ir.is_first_class(ty) && ty != TypeId::LABEL && ty != TypeId::METADATA;
        if !possible || ahead as u64 > self.stream.bits_left() / 3 {
            return Err(unknown("value", number.into()));
        }
        let values = &mut self.values;
        let local = number as usize - values.first_local;
        if values.placeholders.len() <= local {
            values.placeholders.resize(local + 1, None);
        }
        if let Some(known) = values.placeholders[local] {
            return Ok(known);
        }
        let placeholder = TypedValue { value: self.body.draft.placeholder()?, ty };
        values.placeholders[local] = Some(placeholder);
        values.unresolved += 1;
        Ok(placeholder)
    }
}
