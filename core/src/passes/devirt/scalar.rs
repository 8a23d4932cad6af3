//! Types, taken apart into the scalars that the analysis follows.

use smallvec::{SmallVec, smallvec};

use super::limits;
use super::value::{Value, truncate};
use crate::ir::data_layout::DataLayout;
use crate::ir::{Ir, Type};
use crate::vocabulary::TypeId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    /// A pointer of address space 0.
    Pointer,
    /// An integer, or a value of a byte type, of at most 64 bits.
    Integer(u32),
    /// Any other number. Never known.
    Number,
    /// Anything else, which may hold pointers. Never known.
    Other,
}

impl Class {
    fn of(ir: &Ir, ty: TypeId) -> Self {
        match ir.ty(ty) {
            Type::Pointer(0) => Self::Pointer,
            Type::Integer(bits @ ..=64) | Type::Byte(bits @ ..=64) => Self::Integer(bits),
            Type::Integer(_) | Type::Float(_) | Type::Metadata => Self::Number,
            _ => Self::Other,
        }
    }

    /// What a load of this class makes of a cell of its size.
    pub(super) fn read(self, stored: Value) -> Option<Value> {
        match (self, stored) {
            (Self::Pointer | Self::Integer(_), Value::Pointer(_)) => Some(stored),
            (Self::Pointer, Value::Null) => Some(stored),
            (Self::Integer(bits), Value::Integer(it)) => Some(Value::Integer(truncate(it, bits))),
            _ => None,
        }
    }
}

/// A value, or one field of a small struct or array.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scalar {
    pub(super) class: Class,
    pub(super) offset: u32,
    /// Bytes in memory, if that is certain.
    pub(super) size: Option<u32>,
}

pub(super) type Scalars = SmallVec<[Scalar; 2]>;

impl Scalar {
    fn new(ir: &Ir, layout: &DataLayout, ty: TypeId, offset: u32) -> Self {
        let size = layout.store_size(ir, ty).and_then(|size| size.try_into().ok());
        Self { class: Class::of(ir, ty), offset, size }
    }

    /// The size of its cell, if it can have one.
    pub(super) fn cell_size(self) -> Option<u8> {
        let fills_bytes = match self.class {
            Class::Pointer => true,
            Class::Integer(bits) => bits % 8 == 0,
            Class::Number | Class::Other => false,
        };
        self.size.filter(|_| fills_bytes)?.try_into().ok()
    }

    /// The scalars of a type: none for `void`, and one unless [`Self::fields`] has an answer.
    pub(super) fn all(ir: &Ir, layout: &DataLayout, ty: TypeId) -> Scalars {
        match ty {
            TypeId::VOID => Scalars::new(),
            _ => Self::fields(ir, layout, ty)
                .unwrap_or_else(|| smallvec![Self::new(ir, layout, ty, 0)]),
        }
    }

    /// The fields of a flat and small aggregate, such as the two halves of a `&dyn Trait`.
    pub(super) fn fields(ir: &Ir, layout: &DataLayout, ty: TypeId) -> Option<Scalars> {
        let count = match ir.ty(ty) {
            Type::Struct(ty) => ty.fields.len() as u64,
            Type::Array { len, .. } => len,
            _ => return None,
        };
        let field = |index| {
            let (field, offset) = layout.element(ir, ty, index)?;
            Some(Self::new(ir, layout, field, offset.try_into().ok()?))
                .filter(|scalar| scalar.class != Class::Other)
        };
        if !(1..=limits::FIELDS as u64).contains(&count) {
            return None;
        }
        (0..count).map(field).collect()
    }
}
