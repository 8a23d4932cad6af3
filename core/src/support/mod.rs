//! What every other floor stands on, and knows nothing of LLVM: errors, limits and hashing.

mod bit_set;
mod error;
pub(crate) mod hash;
mod invalid;
pub mod limits;

pub(crate) use bit_set::BitSet;
pub use error::Error;
pub(crate) use error::{DAMAGED, LLVM_ALONE};
pub use invalid::Invalid;
pub(crate) use invalid::require;
