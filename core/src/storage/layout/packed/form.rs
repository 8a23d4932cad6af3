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
    Block = 4,
    LastBlock,
    Instruction,
    LastInstruction,
}

const FORM_BITS: u32 = 3;

/// A value's form, and its start: its first operand's slot, or its payload's index. For a linked
/// block it is the first instruction, and for a folded one how many it has. A folded argument
/// has its first use here.
#[derive(Clone, Copy)]
pub(super) struct Start(pub(super) u64);

impl Start {
    /// The bits of the form, of which `Linked` has none.
    pub(super) const FORM_MASK: u8 = (1 << FORM_BITS) - 1;

    #[inline]
    pub(super) fn new(form: Form, start: u32) -> Self {
        Self(u64::from(start) << FORM_BITS | form as u64)
    }

    #[inline]
    pub(super) fn get(self) -> u32 {
        (self.0 >> FORM_BITS) as u32
    }

    #[inline]
    fn form(self) -> u8 {
        self.0 as u8 & Self::FORM_MASK
    }

    #[inline]
    pub(super) fn is(self, form: Form) -> bool {
        self.form() == form as u8
    }

    #[inline]
    pub(super) fn is_folded(self) -> bool {
        self.form() > Form::Plain as u8
    }

    #[inline]
    pub(super) fn is_placed_by_links(self) -> bool {
        self.form() < Form::Block as u8
    }

    #[inline]
    pub(super) fn is_folded_block(self) -> bool {
        self.form() & !1 == Form::Block as u8
    }

    #[inline]
    pub(super) fn is_folded_instruction(self) -> bool {
        self.form() >= Form::Instruction as u8
    }
}
