//! A cursor over one value's operands. Every layout has them evenly spaced, so the store is asked
//! once, and each step is a load and a mask.

use std::marker::PhantomData;

use crate::vocabulary::ValueId;

const ID_BYTES: usize = size_of::<u32>();

/// Four bytes can be read at `next`, and at each `step` from there, `left` times in all.
#[derive(Clone)]
pub struct Operands<'a> {
    next: *const u8,
    /// A loop that ends by a count, and not by an address, recovers sooner from a wrong guess.
    left: usize,
    step: usize,
    /// The bits of those four bytes that are the id.
    mask: u32,
    store: PhantomData<&'a [u8]>,
}

/// A struct that begins with an operand's value.
///
/// # Safety
/// Its first four bytes must be a [`ValueId`].
pub(in crate::storage) unsafe trait BeginsWithValue {}

#[allow(dead_code, reason = "each layout has its own way to make one")]
impl<'a> Operands<'a> {
    pub(in crate::storage) const NONE: Self =
        Self { next: std::ptr::null(), left: 0, step: 0, mask: 0, store: PhantomData };

    #[inline(always)]
    pub(in crate::storage) fn of_structs<T: BeginsWithValue>(operands: &'a [T]) -> Self {
        let next = operands.as_ptr().cast();
        Self { next, left: operands.len(), step: size_of::<T>(), mask: !0, store: PhantomData }
    }

    /// For ids of `step` bytes, after which `bytes` must go on for four more.
    #[inline(always)]
    pub(in crate::storage) fn of_bytes(
        bytes: &'a [u8],
        first: u32,
        count: u32,
        step: u8,
        mask: u32,
    ) -> Option<Self> {
        let [left, step] = [count as usize, step.into()];
        let start = first as usize * step;
        let next = bytes.as_ptr().wrapping_add(start);
        let is_within = start + left * step + ID_BYTES <= bytes.len();
        is_within.then_some(Self { next, left, step, mask, store: PhantomData })
    }

    #[inline(always)]
    fn get(&self, index: usize) -> Option<ValueId> {
        let at = (index < self.left).then(|| self.next.wrapping_add(index * self.step))?;
        // SAFETY: it is one of the places at which four bytes can be read.
        let word = unsafe { at.cast::<u32>().read_unaligned() };
        Some(ValueId::from_raw(word & self.mask).expect("an operand names a value"))
    }

    /// There must be so many.
    #[inline(always)]
    fn pass(&mut self, count: usize) {
        self.next = self.next.wrapping_add(count * self.step);
        self.left -= count;
    }
}

impl Iterator for Operands<'_> {
    type Item = ValueId;

    #[inline(always)]
    fn next(&mut self) -> Option<ValueId> {
        self.get(0).inspect(|_| self.pass(1))
    }

    #[inline]
    fn nth(&mut self, skipped: usize) -> Option<ValueId> {
        self.pass(skipped.min(self.left));
        self.next()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl DoubleEndedIterator for Operands<'_> {
    #[inline]
    fn next_back(&mut self) -> Option<ValueId> {
        self.get(self.left.checked_sub(1)?).inspect(|_| self.left -= 1)
    }
}

impl ExactSizeIterator for Operands<'_> {}
