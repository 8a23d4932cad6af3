//! Modules as files: LLVM's text and bitcode, and the containers that they come in.

mod bitcode;
mod input;
mod print;
mod syntax;
mod text;

pub use input::{Buffer, Folder, Format, Input, rust_std_path};
