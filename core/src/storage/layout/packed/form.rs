//! How a value is held, which shares an entry with where its content starts.

/// A function's body is folded when it is read. Its ids then follow one another, each block just
/// before its instructions, so that the form says what links would.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// It has a row of links, and its uses are a linked list.
    Linked,
    /// Constant data, which has no place and no use list.
    Plain,
    /// An argument of a folded body. It has a row of links, but its uses are folded.
    Argument,
    Block,
    LastBlock,
    Instruction,
    LastInstruction,
}

const FORM_BITS: u32 = 3;

/// A value's form, and its start: its first operand's slot, or its payload's index. For a linked
/// block it is the first instruction, and for a folded one the function. A folded argument
/// has its first use here.
#[derive(Clone, Copy)]
pub(super) struct Start(pub(super) u64);

impl Start {
    #[inline]
    pub(super) fn new(form: Form, start: u32) -> Self {
        Self(u64::from(start) << FORM_BITS | form as u64)
    }

    #[inline]
    pub(super) fn get(self) -> u32 {
        (self.0 >> FORM_BITS) as u32
    }

    #[inline]
    pub(super) fn is(self, form: Form) -> bool {
        self.0 & ((1 << FORM_BITS) - 1) == form as u64
    }

    #[inline]
    pub(super) fn is_folded(self) -> bool {
        self.0 & ((1 << FORM_BITS) - 1) > Form::Plain as u64
    }

    #[inline]
    pub(super) fn form(self) -> Form {
        match self.0 & ((1 << FORM_BITS) - 1) {
            0 => Form::Linked,
            1 => Form::Plain,
            2 => Form::Argument,
            3 => Form::Block,
            4 => Form::LastBlock,
            5 => Form::Instruction,
            _ => Form::LastInstruction,
        }
    }
}
