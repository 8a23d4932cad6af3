//! Real LLVM as a subject: finding a build of it, and compiling the probe against that.

mod build;
mod fields;
mod headers;
mod parts;
mod probe;
mod recipe;
mod sites;

pub(crate) use build::Build;
pub(crate) use fields::Fields;
pub(crate) use probe::{CODEGEN_VARIABLE, PASSES_VARIABLE, Probe, WORKLOADS};
pub(crate) use sites::add_sites;
