//! The live blocks, from the three bits that the allocator kept beside each address.

use std::ops::Range;

use anyhow::{Context, Result, ensure};

use crate::memory::Block;

/// Each group of this many addresses has three words of marks.
const GROUP: usize = 64;
const GROUP_BYTES: usize = 24;

/// The marks are those of these regions, one after another.
pub(super) fn blocks(regions: &[Range<u64>], mut marks: &[u8], header: u64) -> Result<Vec<Block>> {
    let mut blocks = Vec::new();
    for region in regions {
        let length = region.end.saturating_sub(region.start) as usize / GROUP * GROUP_BYTES;
        let own = marks.split_off(..length).context("marks are missing")?;
        read(region.start, own, header, &mut blocks)?;
    }
    Ok(blocks)
}

/// Appends the blocks of the addresses from `base` on. Blocks do not overlap, so the n-th mark of
/// each sort belongs to the n-th block.
fn read(base: u64, marks: &[u8], header: u64, blocks: &mut Vec<Block>) -> Result<()> {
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
