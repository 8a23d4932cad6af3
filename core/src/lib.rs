//! An LLVM IR that can be held in several memory layouts.

mod error;
mod input;
pub mod limits;

pub use error::Error;
pub use input::{Buffer, Folder, Format, Input, rust_std_path};

mod schema;
