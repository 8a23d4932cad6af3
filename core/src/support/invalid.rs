//! The error of building and editing.

use std::borrow::Cow;
use std::fmt;

/// Why a value could not be built or an edit could not be made. The IR is as it was.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invalid(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    cause: Cow<'static, str>,
    is_limit: bool,
}

impl Invalid {
    #[cold]
    pub(crate) fn new(cause: impl Into<Cow<'static, str>>) -> Self {
        Self(Box::new(Details { cause: cause.into(), is_limit: false }))
    }

    /// What was asked for may be valid, but passes one of irweigh's own limits.
    #[cold]
    pub(crate) fn limit(cause: impl Into<Cow<'static, str>>) -> Self {
        Self(Box::new(Details { cause: cause.into(), is_limit: true }))
    }

    pub(super) fn is_limit(&self) -> bool {
        self.0.is_limit
    }
}

impl fmt::Display for Invalid {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0.cause)
    }
}

impl std::error::Error for Invalid {}

/// Fails with `cause` unless the condition holds.
#[inline]
pub(crate) fn require(condition: bool, cause: &'static str) -> Result<(), Invalid> {
    if condition { Ok(()) } else { Err(Invalid::new(cause)) }
}
