//! What the guard makes of a difference.

/// The worst comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Judgement {
    OverLimit,
    Worse,
    /// On one side only, or no longer comparable.
    Unmatched,
    Better,
    /// A change that costs nothing, or that is not for the guard to judge.
    Note,
    Tolerated,
}
