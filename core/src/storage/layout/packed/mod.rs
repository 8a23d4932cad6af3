//! The layout `packed`: columns of narrow ids, arenas of bytes, and bodies with no links until
//! their first edit.
//!
//! ```text
//! Every value    | shape 2 | form, start 3 | name | attachments | location | records |
//! Every operand  | value 3 |
//!
//! Folded: the ids of a body follow one another, each block just before its instructions.
//!   value        | is a block ¼ | first use 1 |
//!   local use    | user and index 1½ |                those of one value lie together
//!
//! Linked: globals, arguments, constants with operands, and each body that has been edited.
//!   value        | parent, previous, next 8 | first use 4 |
//!   use          | user, previous, next 8 |           a use of a global has these in any body
//! ```
//!
//! The numbers are bytes, for a module of some 100,000 values. `start` and `value` are
//! [flat](flat_column), as many whole bytes as the largest needs. The other fields of the first two
//! parts are [columns](column) that store how neighbours differ, so a module without names or debug
//! info pays nothing for those. What many values have in common is one interned [shape](shapes).
//! Metadata is [bytes](codec) in an [arena](nodes), with no room for a field that is absent.
//!
//! A reader hands over a whole body, which is [stored folded](fold). Every read works on that
//! form. The first edit of a function's places, operands or use lists [unfolds](unfold) it: ids and
//! operands stay where they are, and gain their [links](links). Compacting folds every body again.
//!
//! It gains a few dozen blocks for a whole module, and about 18 bytes an instruction for all but
//! its names and metadata. It pays a multiplication and a mask or two for each field, a cache line
//! for each field of a value that is visited out of order, and a copy of a column when that grows.
//! The first edit of a function costs its size, and makes its values and operands 2½ times as
//! large.

mod blocks;
mod bodies;
mod codec;
mod column;
mod flat_column;
mod fold;
mod folded;
mod folded_uses;
mod form;
mod free_runs;
mod growth;
mod header;
mod linked;
mod links;
mod location;
mod nodes;
mod places;
mod records;
mod scratch;
mod shape_column;
mod shapes;
mod store;
mod unfold;
mod values;
mod weigh;

use crate::storage::interface::{Element, Layout, Parts};
use crate::vocabulary::Words;

/// The layout `packed`: columns of narrow ids, and arenas of bytes.
pub struct Packed;

impl Layout for Packed {
    const NAME: &str = "packed";
}

impl Parts for Packed {
    type Values<L: Words> = values::PackedValues;
    type Nodes<E: Element, L: Words> = nodes::PackedNodes<E>;
    type Metadata = codec::NarrowWords;
    type Records = records::PackedRecords;
}
