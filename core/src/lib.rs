//! An LLVM IR that can be held in several memory layouts.
//!
//! ```
//! # #[cfg(all(feature = "layout-packed", feature = "table-dense"))] {
//! use irweigh_core::{Input, Ir, Kind, Variant, layout::Packed, table::Dense};
//!
//! let text = "define i8 @f(i8 %x) {\n  %same = add i8 %x, 0\n  ret i8 %same\n}";
//! let ir: &mut Ir = &mut Ir::<Variant<Packed, Dense>>::default();
//! Input::from_bytes("example.ll", text.into())?.read_into(ir)?;
//!
//! let function = ir.all_globals(Kind::Function).next().unwrap();
//! let add = ir.body(function).next().unwrap();
//! assert!(ir.erase(add).is_err(), "it is still in use");
//! ir.replace_all_uses_with(add, ir.operand(add, 0))?;
//! ir.erase(add)?;
//!
//! let mut printed = Vec::new();
//! ir.print(&mut printed)?;
//! assert!(String::from_utf8(printed)?.contains("ret i8 %x"));
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// A build with some of the layouts and tables leaves unused what only the others need.
#![cfg_attr(
    not(all(
        feature = "layout-dyn",
        feature = "layout-tagged",
        feature = "layout-enum",
        feature = "layout-packed",
        feature = "table-dense",
    )),
    allow(dead_code, unused_imports, unused_macros)
)]

mod bit_set;
mod bitcode;
mod build;
mod data_layout;
mod edit;
mod error;
mod hash;
mod ids;
mod input;
mod invalid;
mod ir;
mod kind;
pub mod layout;
pub mod limits;
mod passes;
mod print;
mod storage;
pub mod table;
mod text;
mod value;

pub use error::Error;
pub use input::{Buffer, Folder, Format, Input, rust_std_path};

mod schema;

pub use edit::Position;
pub use ids::{AttributeListId, ListId, MetadataId, ModuleId, StrId, TypeId, Use, ValueId};
pub use invalid::Invalid;
pub use ir::{Attachment, CallSite, Counts, Data, Ir, KeyClass, Requests, Signature, Struct, Type};
pub use kind::Kind;
pub use passes::{Pass, PassReport};
pub use schema::float::FloatFormat;
pub use storage::{Layout, Storage, Variant};
pub use table::Table;
pub use value::{
    Access, Align, Binding, DllStorage, Flags, Linkage, Opcode, Ordering, Predicate, RmwOperation,
    Shape, ThreadLocal, Visibility,
};
