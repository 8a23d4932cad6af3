//! The shapes that a draft has met lately. Most instructions have one of a few hundred, so a body
//! lists each once and a layout need look each up only once.

use crate::storage::Body;
use crate::vocabulary::{Kind, Shape, narrow};

const PLACES: usize = 512;
/// With more shapes than this the list begins again, so that it stays small.
const MOST_SHAPES: usize = 2 * PLACES;

/// All that tells one checked instruction's shape from another, with the number of operands.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Key([u64; 4]);

impl Key {
    #[inline(always)]
    fn new(shape: &Shape, operands: u32) -> Self {
        let [head, ty, flags, access, _, element, attributes, list, count] = shape.words();
        // Only a `callbr` has a count, and it has no access.
        let rare = if shape.kind == Kind::CallBranch { count } else { access };
        let pair = |low: u32, high: u32| u64::from(high) << 32 | u64::from(low);
        Self([pair(head, operands), pair(ty, element), pair(flags, rare), pair(attributes, list)])
    }

    /// The multiplications do not wait for one another.
    #[inline(always)]
    fn place(self) -> usize {
        const ODD: [u64; 4] = [
            0x9e37_79b9_7f4a_7c15,
            0xc2b2_ae3d_27d4_eb4f,
            0xd6e8_feb8_6659_fd93,
            0xa076_1d64_78bd_642f,
        ];
        let terms = self.0.into_iter().zip(ODD).map(|(word, odd)| word.wrapping_mul(odd));
        (terms.fold(0, u64::wrapping_add) >> (u64::BITS - PLACES.ilog2())) as usize
    }

    #[inline(always)]
    fn equals(self, other: &Self) -> bool {
        self.0.into_iter().zip(other.0).fold(0, |differences, (a, b)| differences | (a ^ b)) == 0
    }
}

/// Each key has one place, and takes it from whichever had it.
pub(super) struct ShapeCache(Box<[(Key, u32); PLACES]>);

impl Default for ShapeCache {
    fn default() -> Self {
        // No instruction has the key of zeros, which is of the kind `undef`.
        Self(Box::new([Default::default(); PLACES]))
    }
}

impl ShapeCache {
    /// Between two bodies.
    pub(super) fn tidy(&mut self, body: &mut Body) {
        if body.shapes.len() > MOST_SHAPES {
            self.0.fill(Default::default());
            body.forget_shapes();
        }
    }

    /// Where a checked instruction's shape is in the body's list, to which it may be added.
    #[inline(always)]
    pub(super) fn number(&mut self, body: &mut Body, shape: &Shape, operands: u32) -> u32 {
        let key = Key::new(shape, operands);
        let (held, number) = &mut self.0[key.place()];
        if !key.equals(held) {
            *held = key;
            *number = narrow(body.shapes.len());
            body.shapes.push((*shape, operands));
        }
        *number
    }
}
