//! The words of LLVM's language, each declared once: ids, the kinds of value, what describes a
//! value, and the schema of attributes and debug info. Nothing here stores a module.

mod ids;
mod kind;
pub(crate) mod schema;
mod value;

pub use ids::{AttributeListId, ListId, MetadataId, ModuleId, StrId, TypeId, Use, ValueId};
pub(crate) use ids::{AttributeSetId, ComdatId, MetadataIndex, RecordId, narrow};
pub use kind::Kind;
pub(crate) use kind::{
    Behaviour, Container, Fields, Link, OperandChange, Successors, Words, fields, for_kind,
    with_kinds,
};
pub(crate) use value::keywords;
pub use value::{
    Access, Align, Binding, DllStorage, Flags, Linkage, Opcode, Ordering, Predicate, RmwOperation,
    Shape, ThreadLocal, Visibility,
};
