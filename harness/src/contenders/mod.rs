//! Whatever can be weighed: the variants, builds of LLVM, other programs and their snapshots.

pub(crate) mod contender;
pub(crate) mod llvm;
pub(crate) mod outside;
pub(crate) mod own_process;
pub(crate) mod snapshots;
pub(crate) mod variants;
