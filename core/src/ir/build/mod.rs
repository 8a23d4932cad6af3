//! Making instructions and blocks. Every instruction is checked as it is made, so that nothing
//! ill-typed reaches a layout. What needs the whole function, such as dominance, is not checked.

mod casts;
mod indexing;
mod rules;

use crate::ir::Ir;
use crate::storage::Storage;
use crate::support::{Invalid, require};
use crate::vocabulary::{Kind, Link, Shape, StrId, TypeId, ValueId};

impl<S: Storage + ?Sized> Ir<S> {
    /// Makes an instruction that is in no block. [`Kind`] gives the order of the operands.
    ///
    /// `shape.ty` is read for a cast, `load`, `phi`, `va_arg`, `landingpad` and `alloca`, where it
    /// is the pointer's type. For any other instruction it is worked out.
    pub fn create_instruction(
        &mut self,
        shape: &Shape,
        operands: &[ValueId],
    ) -> Result<ValueId, Invalid> {
        operands.iter().try_for_each(|&operand| self.require_live(operand))?;
        let shape = self.checked_instruction(shape, operands)?;
        self.make_room(1 + operands.len())?;
        Ok(self.store.create(&shape, operands))
    }

    /// The same for a reader, whose ids are live: makes it at the end of a block.
    #[inline]
    pub(crate) fn append_instruction(
        &mut self,
        block: ValueId,
        shape: &Shape,
        operands: &[ValueId],
    ) -> Result<(ValueId, TypeId), Invalid> {
        let shape = self.checked_instruction(shape, operands)?;
        if shape.kind == Kind::Return {
            self.check_return(block, operands.first().copied())?;
        }
        self.make_room(1 + operands.len())?;
        Ok((self.store.append(block, &shape, operands), shape.ty))
    }

    /// Checks what a `ret` in this block returns, if the block is in a function.
    pub(crate) fn check_return(
        &self,
        block: ValueId,
        value: Option<ValueId>,
    ) -> Result<(), Invalid> {
        let signature =
            self.parent(block).and_then(|function| self.signature(self.shape(function).element));
        let ty = value.map_or(TypeId::VOID, |value| self.type_of(value));
        require(
            signature.is_none_or(|signature| signature.result == ty),
            "the returned value is not of the function's result type",
        )
    }

    /// Makes a block that is in no function.
    #[inline]
    pub fn create_block(&mut self) -> Result<ValueId, Invalid> {
        self.make_room(1)?;
        Ok(self.store.create(&Shape::of(Kind::Block, TypeId::LABEL), &[]))
    }

    /// For a reader: puts a block that is in no function at the end of one.
    #[inline]
    pub(crate) fn append_block(&mut self, function: ValueId, block: ValueId) {
        self.store.insert(function, Link::FirstBlock, block, None);
    }

    /// For a reader: names what must be an argument, a block or an instruction.
    #[inline]
    pub(crate) fn set_local_name(&mut self, value: ValueId, name: StrId) {
        self.store.set_name(value, name);
    }

    /// Stands for a local value that is used before it is defined. It must be resolved.
    #[inline]
    pub(crate) fn placeholder(&mut self, ty: TypeId) -> ValueId {
        self.store.create(&Shape::of(Kind::Placeholder, ty), &[])
    }

    /// Puts the real value wherever a placeholder stood, in metadata too, and frees the
    /// placeholder.
    pub(crate) fn resolve_placeholder(
        &mut self,
        placeholder: ValueId,
        value: ValueId,
    ) -> Result<(), Invalid> {
        let same = self.type_of(placeholder) == self.type_of(value);
        require(same, "the value was used earlier with another type")?;
        self.replace(placeholder, value);
        self.store.destroy(placeholder);
        Ok(())
    }
}
