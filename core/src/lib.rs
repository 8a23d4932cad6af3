//! An LLVM IR that can be held in several memory layouts.
