//! Real LLVM as a subject: finding a build of it, and compiling the probe against that.

mod build;
mod probe;

pub(crate) use build::Build;
pub(crate) use probe::Probe;
