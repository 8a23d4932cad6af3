//! The families of kinds, and the links that tie a value of each to its surroundings.

/// Kinds that are held alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    /// Uniqued data with no operands. As in LLVM 22, it keeps no use list.
    Plain,
    /// Uniqued, with a use list.
    Uniqued,
    Global,
    Function,
    Argument,
    Block,
    Instruction,
    Placeholder,
}

/// One 32-bit link of a value. 0 means none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    /// The table's link in a uniqued value.
    Chain,
    /// The block or function around it; for a global, its module's number plus one.
    Parent,
    /// The one before it. The first of a list names the last, so that appending is O(1).
    Previous,
    /// The one after it.
    Next,
    /// Its name.
    Name,
    /// Its metadata attachments, as a list.
    Attachments,
    /// An instruction's `!dbg`.
    Location,
    /// The last of the debug records before an instruction.
    Records,
    /// A block's first instruction.
    FirstInstruction,
    /// The last of the debug records that wait at the end of a block for an instruction.
    TrailingRecords,
    /// A global's comdat.
    Comdat,
    /// A function's first block.
    FirstBlock,
    /// A function's first argument.
    FirstArgument,
}

impl Link {
    /// Its position among the links of any family that has it.
    #[inline]
    pub(crate) const fn position(self) -> usize {
        match self {
            Self::Chain | Self::Parent => 0,
            Self::Previous => 1,
            Self::Next => 2,
            Self::Name => 3,
            Self::Attachments | Self::FirstInstruction => 4,
            Self::Location | Self::TrailingRecords | Self::Comdat => 5,
            Self::Records | Self::FirstBlock => 6,
            Self::FirstArgument => 7,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Chain => "chain",
            Self::Parent => "parent",
            Self::Previous => "previous",
            Self::Next => "next",
            Self::Name => "name",
            Self::Attachments => "attachments",
            Self::Location => "location",
            Self::Records | Self::TrailingRecords => "records",
            Self::FirstInstruction => "first_instruction",
            Self::Comdat => "comdat",
            Self::FirstBlock => "first_block",
            Self::FirstArgument => "first_argument",
        }
    }
}

impl Family {
    /// The links that it has, in the order of their positions.
    #[inline]
    pub(crate) const fn links(self) -> &'static [Link] {
        use Link::*;
        match self {
            Self::Plain | Self::Uniqued => &[Chain],
            Self::Global => &[Parent, Previous, Next, Name, Attachments, Comdat],
            Self::Function => {
                &[Parent, Previous, Next, Name, Attachments, Comdat, FirstBlock, FirstArgument]
            }
            Self::Argument => &[Parent, Previous, Next, Name],
            Self::Block => &[Parent, Previous, Next, Name, FirstInstruction, TrailingRecords],
            Self::Instruction => &[Parent, Previous, Next, Name, Attachments, Location, Records],
            Self::Placeholder => &[],
        }
    }

    /// The families that `what-if` knows a kind of this one by.
    pub(crate) fn labels(self) -> &'static [&'static str] {
        match self {
            Self::Plain | Self::Uniqued => &["value", "constant"],
            Self::Global | Self::Function => &["value", "global"],
            Self::Instruction => &["value", "instruction"],
            Self::Argument | Self::Block | Self::Placeholder => &["value"],
        }
    }
}

// The words that hold each family's links, given the table's link `L`.
pub(crate) type Plain<L> = L;
pub(crate) type Uniqued<L> = L;
macro_rules! places {
    ($($family:ident)*) => {$(
        pub(crate) type $family<L> = <L as Ignored<{ Family::$family.links().len() }>>::Words;
    )*};
}
places!(Global Function Argument Block Instruction Placeholder);

/// Lets an alias take `L` without holding one.
pub(crate) trait Ignored<const N: usize> {
    type Words;
}

impl<L, const N: usize> Ignored<N> for L {
    type Words = [u32; N];
}
