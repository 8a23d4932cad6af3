//! Making instructions and blocks. Every instruction is checked as it is made, so that nothing
//! ill-typed reaches a layout. What needs the whole function, such as dominance, is not checked.

mod attachment_cache;
mod casts;
mod draft;
mod indexing;
mod rules;
mod shape_cache;

pub(crate) use draft::Draft;
use smallvec::SmallVec;

use crate::ir::Ir;
use crate::storage::{Body, Storage};
use crate::support::{Invalid, require};
use crate::vocabulary::{Kind, Shape, StrId, TypeId, ValueId};

/// An operand with its type, which a reader knows and the checks thus need not look up. The value
/// may be one of a [`Draft`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct TypedValue {
    pub(crate) value: ValueId,
    pub(crate) ty: TypeId,
}

impl TypedValue {
    #[inline]
    pub(crate) fn block(value: ValueId) -> Self {
        Self { value, ty: TypeId::LABEL }
    }

    /// Whether it is an argument, a block or an instruction of a [`Draft`].
    #[inline]
    pub(crate) fn is_drafted(self) -> bool {
        Body::is_draft(self.value)
    }
}

/// Checks the type of what a `ret` returns, if anything, against its function's result.
#[inline]
fn check_result(result: TypeId, returned: Option<TypeId>) -> Result<(), Invalid> {
    let fits = returned.unwrap_or(TypeId::VOID) == result;
    require(fits, "the returned value is not of the function's result type")
}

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
        let shape = self.checked_instruction(shape, &self.with_types(operands))?;
        self.make_room(1 + operands.len())?;
        Ok(self.store.create(&shape, operands))
    }

    #[inline]
    pub(super) fn with_types(&self, values: &[ValueId]) -> SmallVec<[TypedValue; 8]> {
        values.iter().map(|&value| TypedValue { value, ty: self.type_of(value) }).collect()
    }

    /// The kind of an operand. Of one that is drafted, it tells only whether it is a block.
    #[inline]
    fn operand_kind(&self, operand: TypedValue) -> Kind {
        if Body::is_draft_block(operand.value) {
            Kind::Block
        } else if operand.is_drafted() {
            Kind::Placeholder
        } else {
            self.kind(operand.value)
        }
    }

    /// Checks what a `ret` in this block returns, if the block is in a function.
    pub(crate) fn check_return(
        &self,
        block: ValueId,
        value: Option<ValueId>,
    ) -> Result<(), Invalid> {
        let signature =
            self.parent(block).and_then(|function| self.signature(self.shape(function).element));
        let Some(signature) = signature else { return Ok(()) };
        check_result(signature.result, value.map(|value| self.type_of(value)))
    }

    /// Makes a block that is in no function.
    #[inline]
    pub fn create_block(&mut self) -> Result<ValueId, Invalid> {
        self.make_room(1)?;
        Ok(self.store.create(&Shape::of(Kind::Block, TypeId::LABEL), &[]))
    }

    /// Names what must be an argument, a block or an instruction.
    #[inline]
    pub(crate) fn set_local_name(&mut self, value: ValueId, name: StrId) {
        self.store.set_name(value, name);
    }

    /// A value that has nothing but a type and a use list.
    #[inline]
    pub(crate) fn placeholder(&mut self, ty: TypeId) -> ValueId {
        self.store.create(&Shape::of(Kind::Placeholder, ty), &[])
    }
}
