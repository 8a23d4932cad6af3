//! The facts of LLVM's language that both readers and the printer need, each stated once.

#[macro_use]
mod keyword_table;

pub(crate) mod attribute;
pub(crate) mod calling_convention;
pub(crate) mod dwarf;
pub(crate) mod field;
pub(crate) mod flag;
pub(crate) mod float;
pub(crate) mod metadata;

pub(crate) use keyword_table::KeywordTable;
