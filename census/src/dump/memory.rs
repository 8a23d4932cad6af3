//! A copy of the program's memory. Every read is checked, so no address can do harm.

use std::fs::File;
use std::ops::{Index, Range};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use memmap2::Mmap;

use super::blocks::{self, Block, BlockId, GROUP, GROUP_BYTES};
use crate::types::{Integer, WORD};

/// A search for a block looks only at those that begin within this many bytes.
const STRETCH: u64 = 1024;

pub(crate) fn map(path: &Path) -> Result<Mmap> {
    let name = || format!("cannot read {}", path.display());
    let file = File::open(path).with_context(name)?;
    // SAFETY: these are the files of a program that has ended, and nothing writes to them. A linker
    // replaces a program, and does not change it in place.
    unsafe { Mmap::map(&file) }.with_context(name)
}

struct Region {
    addresses: Range<u64>,
    in_file: u64,
    /// For each stretch and for the end, how many blocks begin before it.
    blocks_before: Vec<u32>,
}

pub(crate) struct Memory {
    bytes: Mmap,
    regions: Vec<Region>,
    blocks: Vec<Block>,
}

impl Index<BlockId> for Memory {
    type Output = Block;

    fn index(&self, id: BlockId) -> &Block {
        &self.blocks[id.index()]
    }
}

impl Memory {
    pub(super) fn new(
        mappings: &[Range<u64>],
        bytes: Mmap,
        marks: &[u8],
        header: u64,
    ) -> Result<Self> {
        let mut regions = Vec::new();
        let mut blocks = Vec::new();
        let mut in_file = 0;
        // A block may span neighbouring mappings.
        for run in mappings.chunk_by(|before, after| before.end == after.start) {
            let addresses = run[0].start..run[run.len() - 1].end;
            let length = addresses.end.saturating_sub(addresses.start);
            let in_marks = |offset: u64| offset as usize / GROUP * GROUP_BYTES;
            let marks = marks.get(in_marks(in_file)..in_marks(in_file + length));
            let mut before = blocks.len();
            blocks::read(
                addresses.start,
                marks.context("marks are missing")?,
                header,
                &mut blocks,
            )?;

            let count_before = |stretch: u64| {
                let start = addresses.start + stretch * STRETCH;
                before += blocks[before..].iter().take_while(|block| block.start < start).count();
                before as u32
            };
            let blocks_before = (0..=length.div_ceil(STRETCH)).map(count_before).collect();
            regions.push(Region { addresses, in_file, blocks_before });
            in_file += length;
        }
        ensure!(in_file == bytes.len() as u64, "memory is missing");
        Ok(Self { bytes, regions, blocks })
    }

    pub(crate) fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    fn region(&self, address: u64) -> Option<&Region> {
        let at = self.regions.partition_point(|region| region.addresses.end <= address);
        self.regions.get(at).filter(|region| region.addresses.start <= address)
    }

    pub(crate) fn bytes(&self, address: u64, length: u64) -> Option<&[u8]> {
        let region = self.region(address)?;
        if length > region.addresses.end - address {
            return None;
        }
        let start = region.in_file + (address - region.addresses.start);
        Some(&self.bytes[start as usize..][..length as usize])
    }

    pub(crate) fn word(&self, address: u64) -> Option<u64> {
        self.integer(address, Integer { offset: 0, size: WORD })
    }

    /// A number of up to 64 bits in the value at this address.
    pub(crate) fn integer(&self, value: u64, integer: Integer) -> Option<u64> {
        self.wide_integer(value, integer)?.try_into().ok()
    }

    pub(crate) fn wide_integer(&self, value: u64, integer: Integer) -> Option<u128> {
        let bytes = self.bytes(value.checked_add(integer.offset)?, integer.size)?;
        Some(match *bytes {
            [a] => a.into(),
            [a, b] => u16::from_ne_bytes([a, b]).into(),
            [a, b, c, d] => u32::from_ne_bytes([a, b, c, d]).into(),
            [a, b, c, d, e, f, g, h] => u64::from_ne_bytes([a, b, c, d, e, f, g, h]).into(),
            _ => u128::from_ne_bytes(bytes.try_into().ok()?),
        })
    }

    /// The words that these bytes have one after another.
    pub(crate) fn words(&self, addresses: Range<u64>) -> impl Iterator<Item = u64> {
        let length = addresses.end.saturating_sub(addresses.start);
        let bytes = self.bytes(addresses.start, length).unwrap_or_default();
        bytes.as_chunks().0.iter().map(|&word| u64::from_ne_bytes(word))
    }

    /// The live block that holds this address, or else the one that ends there.
    pub(crate) fn block_near(&self, address: u64) -> Option<BlockId> {
        let heap = self.blocks.first()?.start..=self.blocks.last()?.end();
        if !heap.contains(&address) {
            return None;
        }
        self.block_around(address).or_else(|| self.block_around(address - 1))
    }

    /// The live block that holds this address.
    pub(crate) fn block_around(&self, address: u64) -> Option<BlockId> {
        let region = self.region(address)?;
        let stretch = ((address - region.addresses.start) / STRETCH) as usize;
        let first = region.blocks_before[stretch] as usize;
        let nearby = &self.blocks[first..region.blocks_before[stretch + 1] as usize];
        let at = (first + nearby.partition_point(|block| block.start <= address)).checked_sub(1)?;
        (address < self.blocks[at].end()).then_some(BlockId(at as u32))
    }

    /// The live block with just this start and size.
    pub(crate) fn block(&self, start: u64, size: u64) -> Option<BlockId> {
        self.block_around(start).filter(|&id| self[id].start == start && self[id].size == size)
    }
}
