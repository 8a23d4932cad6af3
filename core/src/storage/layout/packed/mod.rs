//! The layout `packed`: columns of narrow ids, and arenas of bytes.
//!
//! ```text
//! value   | shape | parent | previous | next | first use | start |
//!         | name | attachments | location | records |
//! operand | value | user | next use | previous use |
//! shape   | kind, opcode, type, flags, attributes, ..., number of operands |  interned, 40 bytes
//! ```
//!
//! Each field but the shape is a [column](column) of 0 to 32 bits an entry, as wide as its largest
//! entry needs. A module without names or debug info so pays nothing for those fields, and one with
//! half a million values pays 19 bits an id. What many values have in common is one interned shape.
//! Metadata is [bytes](codec) in an [arena](nodes), with no room for a field that is absent.
//!
//! It gains a few dozen blocks for a whole module, with no headers and no rounding. It pays a
//! multiplication, a shift and a mask for each field, a cache line for each field of a value that
//! is visited out of order, and a copy of a column when that grows or widens, so edits are O(1)
//! amortised.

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
fn expect_growth<T>(arena: &mut Vec<T>, factor: f32) {
    let len = arena.len();
    if arena.capacity() - len < len / 16 && factor > 1.1 {
        let factor = if factor > 2.0 { (factor / 2.0).clamp(1.5, 4.0) } else { factor };
        arena.reserve_exact((len as f32 * (factor - 1.0)) as usize);
    }
}
