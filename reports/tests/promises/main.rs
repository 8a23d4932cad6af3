//! What the crate promises, through its public interface.

mod diffs;
mod files;
mod findings;
mod llvm;
mod merging;
mod names;
mod questions;
mod synthetic;
mod tables;
mod times;
