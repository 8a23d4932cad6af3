//! `call`, `invoke` and `callbr`, and the operand bundles that come before them.

use smallvec::SmallVec;

use super::fields::{Fields, narrow};
use super::{Reader, flags};
use crate::ir::TypedValue;
use crate::support::Error;
use crate::vocabulary::schema::calling_convention;
use crate::vocabulary::{Flags, Opcode, Shape, TypeId};

// The bits around the calling convention of a `call`.
const TAIL: u64 = 1;
const MUST_TAIL: u64 = 1 << 14;
const NO_TAIL: u64 = 1 << 16;
const HAS_FAST_MATH: u64 = 1 << 17;

/// In a bundle, says that metadata follows and not a value.
const METADATA_MARK: u64 = 1 << 31;

/// The bundles of the next call.
#[derive(Default)]
pub(super) struct Bundles {
    /// Each tag with its number of operands.
    tags: Vec<u32>,
    operands: Vec<TypedValue>,
}

impl Bundles {
    pub(super) fn require_none(&self) -> Result<(), Error> {
        if self.tags.is_empty() { Ok(()) } else { Err(Error::new("an operand bundle has no call")) }
    }
}

impl Reader<'_> {
    pub(super) fn bundle(&mut self, mut fields: Fields) -> Result<(), Error> {
        self.operands.clear();
        let tag = self.names.bundle_tags.get(fields.next()?, self.ir)?;
        while let Some(&field) = fields.0.first() {
            if field == METADATA_MARK {
                fields.next()?;
                self.metadata_operand(&mut fields)?;
            } else {
                self.typed_operand(&mut fields)?;
            }
        }
        self.body.bundles.tags.extend([tag.0, narrow(self.operands.len() as u64)?]);
        self.body.bundles.operands.append(&mut self.operands);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn call(&mut self, fields: &mut Fields) -> Result<Shape, Error> {
        let mut shape =
            Shape { attributes: self.attributes(fields.next()?)?, ..Shape::new(Opcode::Call) };
        let packed = fields.next()?;
        if packed & HAS_FAST_MATH != 0 {
            shape.flags = flags::of_operation(Opcode::Call, fields.next()?);
        }
        // A `musttail` call has the bit of `tail` too.
        shape.flags |= match packed & (TAIL | MUST_TAIL | NO_TAIL) {
            0 => Flags::empty(),
            TAIL => Flags::TAIL,
            NO_TAIL => Flags::NO_TAIL,
            _ => Flags::MUST_TAIL,
        };
        self.callee_and_arguments(&mut shape, packed >> 1, fields).map(|()| shape)
    }

    pub(super) fn invoke(&mut self, fields: &mut Fields) -> Result<Shape, Error> {
        let mut shape =
            Shape { attributes: self.attributes(fields.next()?)?, ..Shape::new(Opcode::Invoke) };
        let convention = fields.next()?;
        let blocks = fields.take(2)?;
        self.callee_and_arguments(&mut shape, convention, fields)?;
        self.block_operands(blocks).map(|()| shape)
    }

    pub(super) fn call_branch(&mut self, fields: &mut Fields) -> Result<Shape, Error> {
        let mut shape =
            Shape { attributes: self.attributes(fields.next()?)?, ..Shape::new(Opcode::CallBr) };
        let packed = fields.next()?;
        let default = fields.take(1)?;
        let others = fields.counted()?;
        shape.count = narrow(others.len() as u64 + 1)?;
        self.callee_and_arguments(&mut shape, packed >> 1, fields)?;
        self.block_operands(default)?;
        self.block_operands(others).map(|()| shape)
    }

    #[inline(always)]
    fn callee_and_arguments(
        &mut self,
        shape: &mut Shape,
        convention: u64,
        fields: &mut Fields,
    ) -> Result<(), Error> {
        shape.code = (convention & u64::from(calling_convention::MAX)) as u16;
        shape.element = self.ty(fields)?;
        self.typed_operand(fields)?;
        let signature = self.ir.signature(shape.element);
        let parameters = signature.map_or(&[][..], |signature| signature.parameters);
        for (at, &ty) in parameters.iter().enumerate() {
            let made = fields.0.first().and_then(|&distance| self.values.made(distance));
            let Some(argument) = made.filter(|_| ty != TypeId::METADATA) else {
                *fields =
                    self.unusual_arguments(SmallVec::from_slice(&parameters[at..]), *fields)?;
                break;
            };
            self.operands.push(argument);
            fields.next()?;
        }
        self.remaining_operands(fields)?;
        let bundles = &mut self.body.bundles;
        if !bundles.tags.is_empty() {
            shape.list = self.ir.intern_list(&bundles.tags);
            bundles.tags.clear();
            self.operands.append(&mut bundles.operands);
        }
        Ok(())
    }

    /// Takes arguments that may have to be made first, and returns the fields after them.
    #[inline(never)]
    fn unusual_arguments<'r>(
        &mut self,
        types: SmallVec<[TypeId; 8]>,
        mut fields: Fields<'r>,
    ) -> Result<Fields<'r>, Error> {
        for ty in types {
            if ty == TypeId::METADATA {
                self.metadata_operand(&mut fields)?;
            } else {
                self.operand(&mut fields, ty)?;
            }
        }
        Ok(fields)
    }

    /// Metadata has numbers of its own, and yet is counted back from the next value's.
    fn metadata_operand(&mut self, fields: &mut Fields) -> Result<(), Error> {
        let id = self.local_metadata(self.values.back(fields.next()?).into())?;
        self.operands.push(TypedValue { value: self.ir.metadata_value(id), ty: TypeId::METADATA });
        Ok(())
    }
}
