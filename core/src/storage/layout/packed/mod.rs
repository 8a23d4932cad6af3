//! The layout `packed`: columns of narrow ids, arenas of bytes, and bodies with no links until their
//! first edit.
//!
//! ```text
//! Every value    | shape 2 | form, start 3 | name | attachments | location | records |
//! Every operand  | value 3 |
//!
//! Folded: the ids of a body follow one another, each block just before its instructions.
//!   value        | distance from its block ¾ | first use 1 |
//!   local use    | user 1 | index ½ |                 those of one value lie together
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
//! operands stay where they are, and gain their [links](links).
//!
//! It gains a few dozen blocks for a whole module, and about 18 bytes an instruction for all but
//! its names and metadata. It pays a multiplication and a mask or two for each field, a cache line
//! for each field of a value that is visited out of order, and a copy of a column when that grows.
//! The first edit of a function costs its size, and makes its values and operands 2½ times as large.

mod bodies;
mod codec;
mod column;
mod flat_column;
mod fold;
mod folded;
mod form;
mod free_runs;
mod header;
mod linked;
mod links;
mod location;
mod nodes;
mod records;
mod shape_column;
mod shapes;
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

/// Makes room for `more` elements. Small arenas double, so that there are few calls; large ones
/// grow by an eighth, so that little is spare.
#[inline]
fn make_room<T>(arena: &mut Vec<T>, more: usize) {
    #[cold]
    fn grow<T>(arena: &mut Vec<T>, more: usize) {
        const FIRST: usize = 2 << 10;
        const DOUBLE_UNTIL: usize = 32 << 10;
        let bytes = size_of_val(arena.as_slice());
        let step = bytes.clamp(FIRST, DOUBLE_UNTIL).max(bytes / 8);
        arena.reserve_exact(more.max(step / size_of::<T>()));
    }
    if arena.capacity() - arena.len() < more {
        grow(arena, more);
    }
}

/// Grows an arena that is nearly full towards the size that the load expects, so that it is copied
/// a few times and not dozens. The further off that is, the less of it is trusted.
#[inline]
fn expect_growth<T>(arena: &mut Vec<T>, factor: f32) {
    let len = arena.len();
    if arena.capacity() - len < len / 16 && factor > 1.1 {
        let factor = if factor > 2.0 { (factor / 2.0).clamp(1.5, 4.0) } else { factor };
        arena.reserve_exact((len as f32 * (factor - 1.0)) as usize);
    }
}
