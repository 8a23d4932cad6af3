//! Values by number: globals, the module's constants, and then a function's arguments, constants
//! and results. An instruction counts back from the number that its own result would get.

use super::Reader;
use super::fields::{Fields, pick, unknown};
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
    placeholders: Vec<Option<ValueId>>,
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
    #[inline]
    pub(super) fn define(&mut self, id: ValueId, ty: TypeId) -> Result<(), Error> {
        let values = &mut self.values;
        let local = values.len() - values.first_local;
        values.push(Some(id), ty);
        if let Some(placeholder) = values.placeholders.get_mut(local).and_then(Option::take) {
            values.unresolved -= 1;
            self.ir.resolve_placeholder(placeholder, id)?;
        }
        Ok(())
    }

    /// A constant or a global, by its own number.
    pub(super) fn constant(&self, number: u64) -> Result<ValueId, Error> {
        self.values.get(number)?.0.ok_or_else(|| {
            Error::new("LLVM no longer has a kind of constant expression that is needed here")
                .with_help("build the module again with a recent compiler")
        })
    }

    /// Takes a value, which is followed by its type if it lies ahead, as the next operand.
    #[inline(always)]
    pub(super) fn typed_operand(&mut self, fields: &mut Fields) -> Result<TypeId, Error> {
        let number = self.values.back(fields.next()?);
        let (id, ty) = match self.values.defined.get(number as usize) {
            Some(&(Some(id), ty)) => (id, ty),
            Some(&(None, ty)) => (self.unready(number, ty)?, ty),
            None => {
                let ty = self.ty(fields)?;
                (self.unready(number, ty)?, ty)
            }
        };
        self.operands.push(id);
        Ok(ty)
    }

    /// Takes a value whose type is known as the next operand.
    #[inline(always)]
    pub(super) fn operand(&mut self, fields: &mut Fields, ty: TypeId) -> Result<(), Error> {
        let id = self.value(self.values.back(fields.next()?), ty)?;
        self.operands.push(id);
        Ok(())
    }

    /// The value of this number. The builder checks its type, which matters here only if it lies
    /// ahead.
    #[inline(always)]
    pub(super) fn value(&mut self, number: u32, ty: TypeId) -> Result<ValueId, Error> {
        match self.values.defined.get(number as usize) {
            Some(&(Some(id), _)) => Ok(id),
            _ => self.unready(number, ty),
        }
    }

    #[inline(never)]
    fn unready(&mut self, number: u32, ty: TypeId) -> Result<ValueId, Error> {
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
        Ok(*values.placeholders[local].get_or_insert_with(|| {
            values.unresolved += 1;
            self.ir.placeholder(ty)
        }))
    }
}
