//! The guard's findings, for the terminal, a comment and GitHub's step summary.

mod findings;
mod kinds;
mod summary;

pub use findings::{Item, number};
pub use summary::{BLESS, Summary};
