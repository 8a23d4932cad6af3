//! A function's body as a reader hands it to a layout: whole, checked, and with ids of its own.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::RecordWords;
use crate::vocabulary::{Link, Shape, ValueId, narrow};

/// Above every id that a store gives out. The lowest bit of a draft id marks a block.
const FIRST_DRAFT_ID: u32 = 3 << 30;

/// Until it is stored, a local value goes by a draft id, which leads to its position: the arguments
/// come first, and then each block just before its instructions.
#[derive(Default)]
pub struct Body {
    /// The function's arguments, which nothing uses yet.
    pub(crate) arguments: Vec<ValueId>,
    /// The blocks and instructions. Each block ends with its one terminator.
    pub(crate) shapes: Vec<Shape>,
    /// Where the operands of each of those start, and then where the last one's end.
    pub(crate) starts: Vec<u32>,
    pub(crate) operands: Vec<ValueId>,
    /// By the number of a draft id.
    pub(crate) positions: Vec<u32>,
    /// Links by the place among the shapes, up to the last value that has one.
    pub(crate) names: Vec<u32>,
    pub(crate) attachments: Vec<u32>,
    pub(crate) locations: Vec<u32>,
    /// The debug records in order, each after its instruction's position.
    pub(crate) records: Vec<(u32, RecordWords)>,
}

impl Body {
    /// How many draft ids there can be.
    pub(crate) const DRAFT_IDS: usize = (u32::MAX - FIRST_DRAFT_ID) as usize / 2;

    #[inline]
    pub(crate) fn draft_id(number: usize, is_block: bool) -> ValueId {
        let raw = FIRST_DRAFT_ID + 2 * number as u32 + u32::from(is_block);
        ValueId::from_raw(raw).expect("a draft id is far from 0")
    }

    #[inline]
    pub(crate) fn is_draft(id: ValueId) -> bool {
        id.raw() >= FIRST_DRAFT_ID
    }

    #[inline]
    pub(crate) fn is_draft_block(id: ValueId) -> bool {
        Self::is_draft(id) && id.raw() & 1 == 1
    }

    /// The number of what must be a draft id.
    #[inline]
    pub(crate) fn number(id: ValueId) -> usize {
        (id.raw().wrapping_sub(FIRST_DRAFT_ID) / 2) as usize
    }

    /// Whether an operand is local, and if so its position. Any other is given some position, so
    /// that the caller need not branch.
    #[inline]
    pub(crate) fn locate(&self, operand: ValueId) -> (bool, u32) {
        let is_local = Self::is_draft(operand);
        (is_local, self.positions[select_unpredictable(is_local, Self::number(operand), 0)])
    }

    /// How many blocks and instructions it has.
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.shapes.len()
    }

    /// Each block and instruction, with the range of its operands.
    #[inline]
    pub(crate) fn values(&self) -> impl ExactSizeIterator<Item = (&Shape, Range<u32>)> {
        let ranges = self.starts.iter().zip(&self.starts[1..]).map(|(&start, &end)| start..end);
        self.shapes.iter().zip(ranges)
    }

    pub(crate) fn side_links(&self) -> [(Link, &[u32]); 3] {
        [
            (Link::Name, &self.names),
            (Link::Attachments, &self.attachments),
            (Link::Location, &self.locations),
        ]
    }

    /// Empties it, and keeps its memory.
    pub(crate) fn clear(&mut self) {
        self.arguments.clear();
        self.shapes.clear();
        self.starts.clear();
        self.starts.push(0);
        self.operands.clear();
        self.positions.clear();
        self.names.clear();
        self.attachments.clear();
        self.locations.clear();
        self.records.clear();
    }

    /// Adds a block, or an instruction whose operands have been pushed. Returns its position.
    #[inline]
    pub(crate) fn push(&mut self, shape: Shape) -> u32 {
        let position = narrow(self.arguments.len() + self.shapes.len());
        self.shapes.push(shape);
        self.starts.push(narrow(self.operands.len()));
        position
    }
}
