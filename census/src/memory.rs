//! A copy of the program's memory. Every read is checked, so no address can do harm.

use std::ops::{Index, Range};

use anyhow::{Result, ensure};
use memmap2::Mmap;

use crate::types::{Integer, WORD};

/// A search for a block looks only at those that begin within this many bytes.
const STRETCH: u64 = 256;

pub(crate) const PAGE: u64 = 4096;
/// Of a larger block, only so many pages are looked at, evenly spread.
const MOST_SAMPLED_PAGES: u64 = 4096;

/// Where the values lie that were put together from registers. No process has this address.
const ASSEMBLED: u64 = 1 << 62;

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
    /// Whether the allocator was asked for whole words, so that a block's size is not exact.
    pub(crate) has_sizes_in_words: bool,
    assembled: Vec<u8>,
}

impl Index<BlockId> for Memory {
    type Output = Block;

    fn index(&self, id: BlockId) -> &Block {
        &self.blocks[id.index()]
    }
}

impl Memory {
    /// `bytes` are those of the `addresses`, one range after another. Both lists rise.
    pub(crate) fn new(addresses: &[Range<u64>], bytes: Mmap, blocks: Vec<Block>) -> Result<Self> {
        ensure!(u32::try_from(blocks.len()).is_ok(), "it has more than four billion blocks");
        let mut regions = Vec::new();
        let mut in_file = 0;
        let mut before = 0;
        for addresses in addresses {
            let length = addresses.end.saturating_sub(addresses.start);
            let count_before = |stretch: u64| {
                let start = addresses.end.min(addresses.start + stretch * STRETCH);
                before += blocks[before..].iter().take_while(|block| block.start < start).count();
                before as u32
            };
            let blocks_before = (0..=length.div_ceil(STRETCH)).map(count_before).collect();
            regions.push(Region { addresses: addresses.clone(), in_file, blocks_before });
            in_file += length;
        }
        ensure!(in_file == bytes.len() as u64, "memory is missing");
        Ok(Self { bytes, regions, blocks, has_sizes_in_words: false, assembled: Vec::new() })
    }

    /// Gives an address to a value that has none in the program.
    pub(crate) fn add_assembled(&mut self, value: &[u8]) -> u64 {
        self.assembled.resize(self.assembled.len().next_multiple_of(WORD as usize), 0);
        let address = ASSEMBLED + self.assembled.len() as u64;
        self.assembled.extend(value);
        address
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = BlockId> + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }

    pub(crate) fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    #[inline]
    fn region(&self, address: u64) -> Option<&Region> {
        let at = self.regions.partition_point(|region| region.addresses.end <= address);
        self.regions.get(at).filter(|region| region.addresses.start <= address)
    }

    #[inline]
    pub(crate) fn bytes(&self, address: u64, length: u64) -> Option<&[u8]> {
        let Some(region) = self.region(address) else {
            let start = address.checked_sub(ASSEMBLED)? as usize;
            return self.assembled.get(start..)?.get(..length as usize);
        };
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

    #[inline]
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

    /// The live block that a request of this size gave at this address.
    pub(crate) fn block(&self, start: u64, size: u64) -> Option<BlockId> {
        let fits = |block: Block| block.size.checked_sub(size).is_some_and(|it| it <= self.slack());
        self.block_around(start).filter(|&id| self[id].start == start && fits(self[id]))
    }

    /// How many bytes a block may have beyond what the program asked for.
    pub(crate) fn slack(&self) -> u64 {
        if self.has_sizes_in_words { WORD - 1 } else { 0 }
    }

    /// A page that was never written to reads as zeros, and takes no memory.
    pub(crate) fn bytes_in_zero_pages(&self, block: BlockId) -> u64 {
        let first = self[block].start.div_ceil(PAGE);
        let pages = (self[block].end() / PAGE).saturating_sub(first);
        let samples = pages.min(MOST_SAMPLED_PAGES);
        let is_zero = |&sample: &u64| {
            let page = first + sample * pages / samples;
            self.bytes(page * PAGE, PAGE).is_some_and(|bytes| bytes == [0; PAGE as usize])
        };
        let zeros = (0..samples).filter(is_zero).count() as u64;
        (zeros * pages).checked_div(samples).unwrap_or(0) * PAGE
    }

    /// Whether any of the words at these addresses points into a block.
    pub(crate) fn leads_to_heap(&self, addresses: Range<u64>) -> bool {
        self.words(addresses).any(|word| self.block_near(word).is_some())
    }
}
