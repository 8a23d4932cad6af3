//! A function's body as a reader hands it to a layout: whole, checked, and with ids of its own.

use std::hint::select_unpredictable;

use super::RecordWords;
use crate::vocabulary::{Kind, Link, Shape, TypeId, ValueId};

/// Above every id that a store gives out. The lowest bit of a draft id marks a block.
const FIRST_DRAFT_ID: u32 = 3 << 30;

/// A block or an instruction.
#[derive(Clone, Copy)]
pub(crate) struct BodyValue {
    /// Its place in the list of shapes.
    pub(crate) shape: u32,
    pub(crate) first_operand: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct BodyOperand {
    /// A draft id, a constant or a global.
    pub(crate) value: ValueId,
    /// Its instruction's place among the values.
    pub(crate) user: u32,
}

/// Until it is stored, a local value goes by a draft id, which leads to its position: the arguments
/// come first, and then each block just before its instructions.
#[derive(Default)]
pub struct Body {
    /// The function's arguments, which nothing uses yet.
    pub(crate) arguments: Vec<ValueId>,
    /// Each block ends with its one terminator.
    pub(crate) values: Vec<BodyValue>,
    pub(crate) operands: Vec<BodyOperand>,
    /// By the number of a draft id.
    pub(crate) positions: Vec<u32>,
    /// Each with a number of operands. The list goes on from one body to the next.
    pub(crate) shapes: Vec<(Shape, u32)>,
    /// How many of the shapes the body before this one had.
    pub(crate) old_shapes: usize,
    /// Links by the place among the values. Those that are left out at the end are 0.
    pub(crate) names: Vec<u32>,
    pub(crate) attachments: Vec<u32>,
    pub(crate) locations: Vec<u32>,
    /// The debug records in order, each after its instruction's position. Those of one instruction
    /// lie together.
    pub(crate) records: Vec<(u32, RecordWords)>,
}

impl Body {
    /// How many draft ids there can be.
    pub(crate) const DRAFT_IDS: usize = (u32::MAX - FIRST_DRAFT_ID) as usize / 2;
    /// The place of a block's shape.
    pub(crate) const BLOCK_SHAPE: u32 = 0;

    #[inline]
    pub(crate) fn draft_id(number: usize, is_block: bool) -> ValueId {
        let raw = FIRST_DRAFT_ID | (number as u32) << 1 | u32::from(is_block);
        ValueId::from_raw(raw).expect("a draft id is far from 0")
    }

    #[inline]
    pub(crate) fn is_draft(id: ValueId) -> bool {
        id.raw() >= FIRST_DRAFT_ID
    }

    #[inline]
    pub(crate) fn is_draft_block(id: ValueId) -> bool {
        id.raw() & (FIRST_DRAFT_ID | 1) == FIRST_DRAFT_ID | 1
    }

    /// The number of what must be a draft id.
    #[inline]
    pub(crate) fn number(id: ValueId) -> usize {
        (id.raw().wrapping_sub(FIRST_DRAFT_ID) / 2) as usize
    }

    /// Whether an operand is local, and if so its position. Any other is given some position, so
    /// that the caller need not branch.
    #[inline]
    pub(crate) fn locate(positions: &[u32], operand: ValueId) -> (bool, u32) {
        let is_local = Self::is_draft(operand);
        (is_local, positions[select_unpredictable(is_local, Self::number(operand), 0)])
    }

    /// A value's shape and its operands.
    #[inline]
    pub(crate) fn parts(&self, value: BodyValue) -> (&Shape, &[BodyOperand]) {
        let (shape, count) = &self.shapes[value.shape as usize];
        (shape, &self.operands[value.first_operand as usize..][..*count as usize])
    }

    pub(crate) fn side_links(&self) -> [(Link, &[u32]); 3] {
        let within = |links: &'_ Vec<u32>| links.len().min(self.values.len());
        [
            (Link::Name, &self.names[..within(&self.names)]),
            (Link::Attachments, &self.attachments[..within(&self.attachments)]),
            (Link::Location, &self.locations[..within(&self.locations)]),
        ]
    }

    /// Empties it but for the shapes, and keeps its memory.
    pub(crate) fn clear(&mut self) {
        self.old_shapes = self.shapes.len();
        if self.shapes.is_empty() {
            self.shapes.push((Shape::of(Kind::Block, TypeId::LABEL), 0));
        }
        self.arguments.clear();
        self.values.clear();
        self.operands.clear();
        self.positions.clear();
        self.names.clear();
        self.attachments.clear();
        self.locations.clear();
        self.records.clear();
    }

    /// Must be followed by [`Self::clear`].
    pub(crate) fn forget_shapes(&mut self) {
        self.shapes.clear();
    }
}
