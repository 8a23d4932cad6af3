//! Everything about a value but its operands and its place.

use super::{Access, Binding, Flags, Opcode};
use crate::vocabulary::{AttributeListId, Kind, ListId, TypeId};

/// A value's kind, type and options: the form in which a layout takes and gives them.
///
/// A kind keeps only the fields that its row in [`Kind`] lists, beside `opcode`, `code` and `ty`;
/// the others read as their defaults.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub(crate) kind: Kind,
    pub(crate) opcode: Opcode,
    /// A comparison's predicate, an `atomicrmw`'s operation, or a calling convention, numbered as
    /// in bitcode.
    pub code: u16,
    /// The value's own type.
    pub ty: TypeId,
    /// One-bit properties.
    pub flags: Flags,
    /// Alignment and atomicity.
    pub access: Access,
    /// A global's linkage.
    pub binding: Binding,
    /// The second type: what is allocated or indexed, a callee's signature, a global's content.
    pub element: TypeId,
    /// The attributes of a function, a variable or a call.
    pub attributes: AttributeListId,
    /// Indices, operand bundles and the like; the kind's row says which.
    pub list: ListId,
    /// How many destinations a `callbr` has, the default one included.
    pub count: u32,
    /// A plain constant's bits, or the id of what holds them.
    pub(crate) payload: u64,
}

impl Shape {
    /// A value of this kind and type, with every option at its default.
    #[inline]
    pub(crate) fn of(kind: Kind, ty: TypeId) -> Self {
        Self {
            kind,
            opcode: Opcode::None,
            code: 0,
            ty,
            flags: Flags::empty(),
            access: Access::default(),
            binding: Binding::default(),
            element: TypeId::VOID,
            attributes: AttributeListId::EMPTY,
            list: ListId::EMPTY,
            count: 0,
            payload: 0,
        }
    }

    /// An instruction or a constant expression, with every option at its default.
    #[inline]
    pub fn new(opcode: Opcode) -> Self {
        Self { opcode, ..Self::of(opcode.kind().unwrap_or(Kind::Placeholder), TypeId::VOID) }
    }

    /// A global of this kind in address space 0, which holds or points to an `element`.
    pub fn global(kind: Kind, element: TypeId) -> Self {
        Self { element, ..Self::of(kind, TypeId::PTR) }
    }

    /// The kind.
    #[inline]
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// All but the payload, for hashing and comparing at once.
    #[inline(always)]
    pub(crate) fn words(&self) -> [u32; 9] {
        [
            self.kind as u32 | (self.opcode as u32) << 8 | u32::from(self.code) << 16,
            self.ty.0,
            self.flags.bits(),
            self.access.word(),
            self.binding.word(),
            self.element.0,
            self.attributes.0,
            self.list.0,
            self.count,
        ]
    }
}
