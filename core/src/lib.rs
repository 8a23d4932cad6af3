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

// The floors, from the ground up. Each imports only from those before it.
mod support;

mod vocabulary;

mod storage;

mod ir;

mod formats;

mod passes;

pub use formats::{Buffer, Folder, Format, Input, rust_std_path};
pub use ir::{
    Attachment, CallSite, Data, Ir, Position, Renumbering, Signature, Struct, Type, ValueCounts,
};
pub use passes::{Pass, PassReport};
pub use storage::table::Table;
pub use storage::{Layout, Storage, Variant, layout, table};
pub use support::{Error, Invalid, limits};
pub use vocabulary::schema::float::FloatFormat;
pub use vocabulary::{
    Access, Align, AttributeListId, Binding, DllStorage, Flags, Kind, Linkage, ListId, MetadataId,
    ModuleId, Opcode, Ordering, Predicate, RmwOperation, Shape, StrId, ThreadLocal, TypeId, Use,
    ValueId, Visibility,
};

// For irweigh's own workloads.
pub use ir::{Constructions, KeyClass, Requests};
