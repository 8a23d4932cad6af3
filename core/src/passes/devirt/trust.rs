//! How far the analysis may rely on bodies that the linker can replace.

use crate::support::hash::Set;
use crate::vocabulary::ValueId;

/// Of the calls that need binding, those whose callee's body the analysis may believe.
pub(super) enum Trust {
    All,
    /// The direct calls, and these.
    DirectAnd(Set<ValueId>),
    None,
}

impl Trust {
    pub(super) fn allows(&self, call: ValueId, is_indirect: bool) -> bool {
        match self {
            Self::All => true,
            Self::DirectAnd(calls) => !is_indirect || calls.contains(&call),
            Self::None => false,
        }
    }
}
