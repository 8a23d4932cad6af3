//! The store of values: the columns that all forms share.

use std::ops::Range;

use super::column::Column;
use super::flat_column::FlatColumn;
use super::folded::Folded;
use super::form::{Form, Start};
use super::free_runs::FreeRuns;
use super::links::Links;
use super::scratch::Scratch;
use super::shape_column::ShapeColumn;
use super::shapes::{Head, Shapes};
use crate::storage::interface::ValueStore;
use crate::vocabulary::{Link, ValueId};

/// The columns for the links that give no place, named after what an instruction keeps in them.
pub(super) const SIDE_COLUMNS: [&str; 5] = ["name", "attachments", "location", "records", "other"];

/// No value has two links that share a column.
#[inline]
pub(super) fn side_position(link: Link) -> usize {
    match link {
        Link::Chain => Link::FirstArgument.position() - Link::Name.position(),
        link => link.position() - Link::Name.position(),
    }
}

#[derive(Default)]
pub struct PackedValues {
    // By id.
    pub(super) shape: ShapeColumn,
    pub(super) starts: FlatColumn,
    pub(super) side: [Column; SIDE_COLUMNS.len()],
    /// With the slot of the first use. Freed ids are chained through `Next`.
    pub(super) places: Links<u32>,

    // By slot. The operands of one value are adjacent.
    pub(super) operands: FlatColumn,
    /// Freed runs of one length are chained through `Next`.
    pub(super) uses: Links<()>,

    pub(super) folded: Folded,
    pub(super) shapes: Shapes,
    pub(super) payloads: Vec<u64>,
    pub(super) free_runs: FreeRuns,
    pub(super) free_id: u32,
    /// The first freed payload plus one, or 0. Freed payloads are chained through themselves.
    pub(super) free_payload: u32,
    /// Whether a load has ended. Its linked values lie scattered among folded ones, and those of
    /// edits side by side.
    pub(super) is_settled: bool,
    pub(super) scratch: Scratch,
}

#[cold]
pub(super) fn stale(id: ValueId) -> ! {
    panic!("id {} names nothing: it was erased, or comes from another Ir", id.raw())
}

impl PackedValues {
    #[inline(always)]
    pub(super) fn number_of_shape(&self, id: ValueId) -> u32 {
        self.shape.get(id.raw()).unwrap_or_else(|| stale(id))
    }

    #[inline(always)]
    pub(super) fn head(&self, id: ValueId) -> &Head {
        let head = self.shape.entry(id.raw()).and_then(|entry| self.shapes.head(entry));
        head.unwrap_or_else(|| stale(id))
    }

    #[inline(always)]
    pub(super) fn start(&self, id: u32) -> Start {
        Start(self.starts.get(id))
    }

    #[inline(always)]
    pub(super) fn operand_slots(&self, id: ValueId) -> Range<u32> {
        let count = self.operand_count(id);
        let first = self.start(id.raw()).get();
        first..first + count
    }

    #[inline(always)]
    pub(super) fn slot_value(&self, slot: u32) -> ValueId {
        ValueId::from_raw(self.operands.get(slot) as u32).expect("an operand names a value")
    }

    #[inline]
    pub(super) fn set_start(&mut self, id: u32, form: Form, start: u32) {
        self.starts.set(id, Start::new(form, start).0);
    }

    #[inline]
    pub(super) fn side_link(&self, id: u32, link: Link) -> u32 {
        self.side[side_position(link)].get(id)
    }

    #[inline]
    pub(super) fn side_column_mut(&mut self, link: Link) -> &mut Column {
        &mut self.side[side_position(link)]
    }
}
