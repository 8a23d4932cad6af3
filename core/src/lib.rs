//! An LLVM IR that can be held in several memory layouts.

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
pub use schema::float::FloatFormat;
pub use storage::{Layout, Storage, Variant};
pub use table::Table;
pub use value::{
    Access, Align, Binding, DllStorage, Flags, Linkage, Opcode, Ordering, Predicate, RmwOperation,
    Shape, ThreadLocal, Visibility,
};
