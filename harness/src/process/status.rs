//! The exit statuses other than success.

/// The guard has found a regression.
pub(crate) const REGRESSION: u8 = 1;
/// Bad input or usage, and anything else that could not be weighed.
pub(crate) const BAD_INPUT: u8 = 2;
/// What shells report for a process ended by Ctrl-C.
pub(crate) const INTERRUPTED: u8 = 130;
