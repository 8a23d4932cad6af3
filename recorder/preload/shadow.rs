//! The live blocks, in the form that [`wire::shadow`](crate::wire::shadow) describes.
//!
//! An entry belongs to the thread that has its block in hand, so there is no lock. The entries of
//! neighbouring blocks are neighbours, and so stay in the cache when the heap does.

use std::io;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

use crate::memory;
use crate::wire::shadow::{
    GRANULE, LARGE, LEAF_ADDRESSES, LEAST_ALIGNMENT, PLANE_BYTES, PLANES, SIZE_BITS,
};
use crate::wire::{LeafHeader, PAGE};

const LEAVES: u64 = (1 << 47) / LEAF_ADDRESSES;

/// The address of an array, which has the address of each leaf or 0.
static DIRECTORY: AtomicU64 = AtomicU64::new(0);
pub(crate) static NEWEST_LEAF: AtomicU64 = AtomicU64::new(0);

#[derive(Clone, Copy)]
pub(crate) struct Block {
    pub(crate) address: u64,
    pub(crate) size: u64,
    /// Never 0.
    pub(crate) stack: u32,
}

pub(crate) fn start() -> io::Result<()> {
    DIRECTORY.store(memory::take(LEAVES * 8)?, Relaxed);
    Ok(())
}

#[inline(always)]
fn leaf_of(address: u64) -> &'static AtomicU64 {
    let index = address / LEAF_ADDRESSES % LEAVES;
    // SAFETY: the directory was made before any function was patched, and has so many words.
    unsafe { &*(DIRECTORY.load(Relaxed) as *const AtomicU64).add(index as usize) }
}

#[inline(always)]
fn entry_of(address: u64) -> Option<*mut u32> {
    let leaf = Some(leaf_of(address).load(Acquire)).filter(|&leaf| leaf != 0)?;
    let plane = leaf + address / LEAST_ALIGNMENT % PLANES * PLANE_BYTES;
    Some((plane + address % LEAF_ADDRESSES / GRANULE * 4) as *mut u32)
}

#[cold]
fn entry_in_new_leaf(address: u64) -> Option<*mut u32> {
    let header = memory::take(PAGE + PLANES * PLANE_BYTES).ok()?;
    if leaf_of(address).compare_exchange(0, header + PAGE, AcqRel, Acquire).is_ok() {
        let base = address - address % LEAF_ADDRESSES;
        let older = NEWEST_LEAF.swap(header, AcqRel);
        // SAFETY: the page is fresh.
        unsafe { (header as *mut LeafHeader).write(LeafHeader { base, older }) };
    }
    entry_of(address)
}

#[inline(always)]
pub(crate) fn insert(Block { address, size, stack }: Block) {
    let Some(entry) = entry_of(address).or_else(|| entry_in_new_leaf(address)) else { return };
    let small_size = size.min(LARGE.into()) as u32;
    // SAFETY: these entries are the block's, and a leaf has room after its last.
    unsafe {
        if small_size == LARGE {
            entry.add(1).cast::<u64>().write_unaligned(size);
        }
        entry.write(stack << SIZE_BITS | small_size);
    }
}

/// The block that starts at this address.
#[inline(always)]
pub(crate) fn get(address: u64) -> Option<Block> {
    let entry = entry_of(address)?;
    // SAFETY: as in `insert`.
    let bits = Some(unsafe { entry.read() }).filter(|&bits| bits != 0)?;
    let size = match bits & LARGE {
        // SAFETY: likewise.
        LARGE => unsafe { entry.add(1).cast::<u64>().read_unaligned() },
        size => size.into(),
    };
    Some(Block { address, size, stack: bits >> SIZE_BITS })
}

#[inline(always)]
pub(crate) fn remove(block: Block) {
    let Some(entry) = entry_of(block.address) else { return };
    // SAFETY: as in `insert`.
    unsafe {
        entry.write(0);
        if block.size >= LARGE.into() {
            entry.add(1).cast::<u64>().write_unaligned(0);
        }
    }
}
