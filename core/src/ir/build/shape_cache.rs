//! The shapes that a draft has met lately. Most instructions have one of a few hundred, so a body
//! lists each once and a layout need look each up only once.

use crate::storage::Body;
use crate::vocabulary::{Kind, Shape, narrow};

const PLACES: usize = 1024;
/// With more shapes than this the list begins again, so that it stays small.
const MOST_SHAPES: usize = 2 * PLACES;

/// All that tells one checked instruction's shape from another, with the number of operands.
#[derive(Clone, Copy, Default)]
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
        let [a, b, c, d] = self.0;
        let sum = a
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
            .wrapping_add(b.wrapping_mul(0xc2b2_ae3d_27d4_eb4f))
            .wrapping_add(c.wrapping_mul(0xd6e8_feb8_6659_fd93))
            .wrapping_add(d.wrapping_mul(0xa076_1d64_78bd_642f));
        (sum >> (u64::BITS - PLACES.ilog2())) as usize
    }

    /// Word by word: a wider load would have to wait for the stores of the parts.
    #[inline(always)]
    fn equals(self, other: &Self) -> bool {
        let [a, b, c, d] = self.0;
        a == other.0[0] && b == other.0[1] && c == other.0[2] && d == other.0[3]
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
