//! What `dyn`, `tagged` and `enum` share, so that they differ in their values alone: a block for
//! each type, string, metadata node and debug record, and the form of an operand.

#[allow(unsafe_code)]
mod nodes;
mod records;
mod slots;
mod use_lists;
#[allow(unsafe_code)]
mod value;

pub(super) use nodes::{HeapNodes, PlainWords};
pub(super) use records::HeapRecords;
pub(super) use slots::Slots;
pub(super) use use_lists::{UseLists, use_list_methods};
pub(super) use value::{Body, Header, Operand, header_methods};
