//! The live blocks, from the three bits that the allocator kept beside each address.

use anyhow::{Result, ensure};

/// Each group of this many addresses has three words of marks.
pub(super) const GROUP: usize = 64;
pub(super) const GROUP_BYTES: usize = 24;

/// A block's rank by address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct BlockId(pub(crate) u32);

impl BlockId {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Block {
    pub(crate) start: u64,
    /// As requested.
    pub(crate) size: u64,
    /// What the allocator added, with its header.
    pub(crate) rounding: u64,
}

impl Block {
    pub(crate) fn end(&self) -> u64 {
        self.start + self.size
    }
}

/// Appends the blocks of the addresses from `base` on. Blocks do not overlap, so the n-th mark of
/// each sort belongs to the n-th block.
pub(super) fn read(base: u64, marks: &[u8], header: u64, blocks: &mut Vec<Block>) -> Result<()> {
    let mut without_size = blocks.len();
    let mut without_rounding = blocks.len();
    for (index, group) in marks.as_chunks::<GROUP_BYTES>().0.iter().enumerate() {
        if *group == [0; GROUP_BYTES] {
            continue;
        }
        let first = base + (index * GROUP) as u64;
        let words = group.as_chunks().0;
        for start in marked(first, words[0]) {
            blocks.push(Block { start, size: 0, rounding: 0 });
        }
        for last in marked(first, words[1]) {
            ensure!(blocks.get(without_size).is_some_and(|block| block.start <= last), UNPAIRED);
            blocks[without_size].size = last + 1 - blocks[without_size].start;
            without_size += 1;
        }
        for last in marked(first, words[2]) {
            ensure!(without_rounding < without_size, UNPAIRED);
            let block = &mut blocks[without_rounding];
            block.rounding = (last + 1).saturating_sub(block.end()) + header;
            without_rounding += 1;
        }
    }
    ensure!(without_rounding == blocks.len(), UNPAIRED);
    ensure!(u32::try_from(blocks.len()).is_ok(), "it has more than four billion blocks");
    Ok(())
}

const UNPAIRED: &str = "its blocks overlap, as when one is freed with the wrong size or by `free`";

/// The addresses whose bits are set.
fn marked(first: u64, word: [u8; 8]) -> impl Iterator<Item = u64> {
    let mut bits = u64::from_le_bytes(word);
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| first + u64::from(bits.trailing_zeros()))?;
        bits &= bits - 1;
        Some(lowest)
    })
}
