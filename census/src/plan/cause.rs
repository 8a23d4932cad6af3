//! Why the walk goes no further, or cannot be sure.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Cause {
    /// A `*mut T` or a `NonNull<T>`, which is how a container owns its memory.
    OwningPointer,
    /// A raw pointer beside a marker of a lifetime.
    BorrowingPointer,
    /// A `*const T`, or a pointer of any other sort.
    OtherPointer,
    /// A number that happens to be an address, perhaps with a tag in it.
    Number,
    Union,
    InvalidTag,
    UnknownConcreteType,
    /// A reader found its container in a state that it does not know.
    Declined,
    NotCopied,
    /// A container has more than the config file says of it.
    Undescribed,
    /// Not the cause of a stop, but what is left of an arena.
    NoReference,
    /// Nor is this, but what is left of the whole heap.
    NoOwner,
    /// The walk goes on from here and from the next two, but what it counts may be stale.
    MaybeTaken,
    Locked,
    /// A block is claimed by a second owner of a sort that cannot share.
    TwoOwners,
}

impl Cause {
    pub(crate) fn text(self) -> &'static str {
        match self {
            Self::OwningPointer | Self::BorrowingPointer | Self::OtherPointer => "raw pointer",
            Self::Number => "address in a number",
            Self::Union => "union",
            Self::InvalidTag => "no valid variant",
            Self::UnknownConcreteType => "unknown vtable",
            Self::Declined => "unexpected contents",
            Self::NotCopied => "outside the heap",
            Self::Undescribed => "more than its description says",
            Self::NoReference => "handed out, not reached",
            Self::NoOwner => "no owner was found",
            Self::MaybeTaken => "a ManuallyDrop, which may have been taken",
            Self::Locked => "locked, so a thread may be changing it",
            Self::TwoOwners => "a second owner of one block",
        }
    }

    pub(crate) fn is_pointer(self) -> bool {
        matches!(self, Self::OwningPointer | Self::BorrowingPointer | Self::OtherPointer)
    }

    /// Whether values go uncounted even if no heap block does.
    pub(crate) fn hides_values(self) -> bool {
        !self.is_pointer() && !matches!(self, Self::Number | Self::Undescribed)
    }
}
