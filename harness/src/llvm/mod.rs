//! Real LLVM as a subject: finding a build of it, and compiling the probe against that.

mod build;
mod fields;
mod probe;

pub(crate) use build::Build;
pub(crate) use fields::Fields;
pub(crate) use probe::Probe;
