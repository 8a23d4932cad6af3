//! What each kind of attached metadata means for a merge.

use crate::ir::{Attachment, Ir};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// It does not change what the code does. The body that stays keeps its own.
    Remark,
    /// A promise about the types in memory. It stays where both bodies make it.
    TypeAliasing,
    /// A promise about other instructions, so that all of a body's stay or none.
    ScopedAliasing,
    /// A node that is a loop's own; its properties must be equal.
    Loop,
    /// It must be the same node. So it is for every kind that is not known here.
    Meaning,
}

impl Role {
    pub(super) fn of(ir: &Ir, attachment: &Attachment) -> Self {
        match ir.string(attachment.kind) {
            b"dbg" | b"DIAssignID" | b"heapallocsite" | b"srcloc" | b"annotation" | b"prof"
            | b"irr_loop" | b"guid" => Self::Remark,
            b"tbaa" | b"tbaa.struct" => Self::TypeAliasing,
            b"alias.scope" | b"noalias" => Self::ScopedAliasing,
            b"llvm.loop" => Self::Loop,
            _ => Self::Meaning,
        }
    }
}

/// The intrinsic that says where the scopes of [`Role::ScopedAliasing`] begin.
pub(super) const SCOPE_DECLARATION: &[u8] = b"experimental.noalias.scope.decl";
