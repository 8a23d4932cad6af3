//! Real LLVM as a subject: finding a build of it, and compiling the probe against that.

mod build;
mod fields;
mod headers;
mod probe;
mod recipe;

pub(crate) use build::Build;
pub(crate) use fields::Fields;
pub(crate) use probe::{PASSES_VARIABLE, Probe, WORKLOADS};
