//! Which folded block an instruction lies in: the last one before it.

use irweigh_subject::Row;

use super::growth::make_room;

const STRETCH: u32 = u64::BITS;

#[derive(Clone, Copy)]
#[repr(C, packed(4))]
struct Stretch {
    /// A bit for each of its ids that was folded as a block.
    blocks: u64,
    /// The last such id before it.
    earlier: u32,
}

#[derive(Default)]
pub(super) struct Blocks {
    stretches: Vec<Stretch>,
    last: u32,
}

impl Blocks {
    /// Adds a block that comes after all others.
    #[inline]
    pub(super) fn push(&mut self, block: u32) {
        let number = (block / STRETCH) as usize;
        if let Some(more) = number.checked_sub(self.stretches.len()) {
            make_room(&mut self.stretches, more + 1);
            self.stretches.resize(number + 1, Stretch { blocks: 0, earlier: self.last });
        }
        self.stretches[number].blocks |= 1 << (block % STRETCH);
        self.last = block;
    }

    #[inline]
    pub(super) fn before(&self, id: u32) -> u32 {
        let Some(&Stretch { blocks, earlier }) = self.stretches.get((id / STRETCH) as usize) else {
            return self.last;
        };
        // The bit of `id` itself becomes the highest.
        match blocks << (STRETCH - 1 - id % STRETCH) {
            0 => earlier,
            up_to_id => id - up_to_id.leading_zeros(),
        }
    }

    pub(super) fn shrink(&mut self) {
        self.stretches.shrink_to_fit();
    }

    pub(super) fn account(&self, row: &mut Row) {
        row.add_vec(&self.stretches);
    }
}
