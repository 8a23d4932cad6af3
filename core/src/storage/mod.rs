//! How a module lies in memory: the part that differs between variants.
//!
//! A [`Layout`] names three kinds of store: one of values, one of nodes for everything uniqued by
//! its content, and one of debug records. [`Variant`] joins them with a table, and implements
//! [`Storage`], on which the floors above are written. Everything crosses by id and by value, so a
//! store may keep its data in any form.

mod interface;
pub mod layout;
pub mod table;
mod variant;

pub(crate) use interface::{
    Body, BodyOperand, BodyValue, LinkWord, NodeId, Operands, Part, Pool, Pooled, Pools,
    RecordWords, Stores, UseCursor, account_table, tags,
};
pub use interface::{Layout, Storage};
pub use variant::Variant;
