//! What the pass did, and why it left the rest.

use std::fmt;

macro_rules! reasons {
    ($($name:ident $text:literal,)*) => {
        /// Why a call stays indirect. Where several reasons hold, it is the first that was met.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Reason { $($name),* }

        const REASONS: &[&str] = &[$($text),*];
    };
}

reasons! {
    Argument "the pointer comes from an argument that could be anything",
    Returned "the pointer comes from a call that does not show what it is",
    Overwritten "the object was built, or may have been changed, by code that is not followed",
    Variable "the pointer comes from a global variable",
    Table "the table is defined elsewhere, or may be replaced",
    Several "the target differs between paths or callers",
    Computed "the pointer is computed, volatile or atomic",
    Unreached "the call is never reached",
    Unfit "the target is known, but may not be called directly from there",
    Skipped "the function is not analysed",
    TooLarge "the function was given up, as its analysis would pass the limit on memory",
}

/// What `devirt` did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Report {
    direct: u64,
    copies: usize,
    kept: [u64; REASONS.len()],
}

impl Report {
    pub(super) fn count(&mut self, outcome: Result<(), Reason>) {
        match outcome {
            Ok(()) => self.direct += 1,
            Err(reason) => self.kept[reason as usize] += 1,
        }
    }

    pub(super) fn count_copies(&mut self, copies: usize) {
        self.copies += copies;
    }

    /// How many calls were made direct.
    pub(crate) fn changes(&self) -> u64 {
        self.direct
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kept: u64 = self.kept.iter().sum();
        write!(
            out,
            "devirt: made {} of {} indirect calls direct",
            self.direct,
            self.direct + kept
        )?;
        if self.copies > 0 {
            write!(
                out,
                "\n  private copies of functions that the linker may replace: {}",
                self.copies
            )?;
        }
        let mut reasons: Vec<_> =
            self.kept.iter().zip(REASONS).filter(|(count, _)| **count > 0).collect();
        reasons.sort_by(|left, right| right.0.cmp(left.0));
        let width = reasons.first().map_or(0, |(count, _)| count.to_string().len());
        reasons
            .iter()
            .try_for_each(|(count, reason)| write!(out, "\n  {count:>width$} kept: {reason}"))
    }
}
