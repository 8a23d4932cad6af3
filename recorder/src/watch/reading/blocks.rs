//! The library's tables: the live blocks, those that were just freed, and their stacks.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use crate::watch::allocators;
use crate::watch::module::Module;
use crate::watch::process::{AddressSpace, Memory, Page};
use crate::watch::wire::shadow::{GRANULE, LARGE, LEAST_ALIGNMENT, PLANE_BYTES, PLANES, SIZE_BITS};
use crate::watch::wire::{self, Freed, Frozen, LeafHeader, PAGE, Words};
use crate::{Block, Frame, Stack};

/// By address.
pub(super) fn live(frozen: &Frozen, memory: &Memory) -> Result<Vec<Block>> {
    ensure!(frozen.totals.is_incomplete == 0, "there was too little memory to record its blocks");
    let mut leaves = BTreeMap::new();
    let mut at = frozen.leaves;
    while at != 0 {
        let header: LeafHeader = memory.value(at)?;
        ensure!(leaves.insert(header.base, at + PAGE).is_none(), DAMAGED);
        at = header.older;
    }

    let mut blocks = Vec::new();
    for (base, leaf) in leaves {
        let first = blocks.len();
        for plane in 0..PLANES {
            read_plane(
                leaf + plane * PLANE_BYTES,
                base + plane * LEAST_ALIGNMENT,
                memory,
                &mut blocks,
            )?;
        }
        blocks[first..].sort_by_key(|block| block.address);
    }
    ensure!(blocks.iter().all(|block| u64::from(block.stack) < frozen.stack_count), DAMAGED);
    let are_apart =
        |pair: &[Block]| pair[0].address.saturating_add(pair[0].size) <= pair[1].address;
    ensure!(
        blocks.windows(2).all(are_apart),
        "its blocks overlap, so it frees memory through a function that is not watched"
    );
    Ok(blocks)
}

/// `base` is the address that its first entry is for.
fn read_plane(plane: u64, base: u64, memory: &Memory, blocks: &mut Vec<Block>) -> Result<()> {
    let mut bytes = vec![0; PLANE_BYTES as usize];
    let mut touched = Vec::new();
    memory.for_each_run(plane..plane + PLANE_BYTES, |run, page| {
        let within = (run.start - plane) as usize..(run.end - plane) as usize;
        if page != Page::Untouched {
            memory.read(run.start, &mut bytes[within.clone()])?;
            touched.push(within.start / 4..within.end / 4);
        }
        Ok(())
    })?;
    let entries = bytes.as_chunks().0;
    let entry = |index: usize| entries.get(index).map_or(0, |&it| u32::from_ne_bytes(it));
    let mut next = 0;
    for index in touched.into_iter().flatten() {
        if index < next || entry(index) == 0 {
            continue;
        }
        let mut size = u64::from(entry(index) & LARGE);
        if size == LARGE.into() {
            size = u64::from(entry(index + 1)) | u64::from(entry(index + 2)) << 32;
            next = index + 3;
        }
        blocks.push(Block {
            address: base + index as u64 * GRANULE,
            size,
            stack: entry(index) >> SIZE_BITS,
        });
    }
    Ok(())
}

const DAMAGED: &str = "it has overwritten the record of its blocks";

/// Adds the blocks that were freed since the moment, and returns the bytes that each had then. One
/// whose place another thread has taken is left out.
pub(super) fn put_back_freed(
    frozen: &Frozen,
    memory: &Memory,
    blocks: &mut Vec<Block>,
) -> Result<Vec<(u64, Vec<u8>)>> {
    let mut log = vec![0; frozen.freed_length as usize];
    memory.read(frozen.freed, &mut log)?;
    let mut unread = &log[..];
    let mut freed = BTreeMap::<u64, (Block, &[u8])>::new();
    while !unread.is_empty() {
        let Freed { address, size, stack } = Freed::receive(&mut unread)?;
        let words = unread.split_off(..size.next_multiple_of(8) as usize).context(DAMAGED)?;
        let end = address + size.max(1);
        let reaches_in = |other: &Block| other.address + other.size.max(1) > address;
        let live_before = blocks[..blocks.partition_point(|other| other.address < end)].last();
        let freed_before = freed.range(..end).next_back().map(|(_, (block, _))| block);
        if !live_before.into_iter().chain(freed_before).any(reaches_in) {
            let block = Block { address, size, stack: stack as u32 };
            freed.insert(address, (block, &words[..size as usize]));
        }
    }
    // They are merged in from the end, since a sort would need room for all the blocks again.
    let mut unmoved = blocks.len();
    blocks.extend(freed.values().map(|(block, _)| block));
    for (earlier, (block, _)) in freed.values().enumerate().rev() {
        let place = blocks[..unmoved].partition_point(|other| other.address < block.address);
        blocks.copy_within(place..unmoved, place + earlier + 1);
        blocks[place + earlier] = *block;
        unmoved = place;
    }
    Ok(freed.into_iter().map(|(address, (_, bytes))| (address, bytes.to_vec())).collect())
}

/// The library's own frames are left out, and with them those of an allocator's wrapper.
pub(super) fn stacks(
    frozen: &Frozen,
    memory: &Memory,
    space: &AddressSpace,
    program: &Arc<Module>,
) -> Result<Vec<Stack>> {
    let describe = |address: u64| {
        let Some(loaded) = space.module_at(address) else {
            let file = "code that is in no file".to_owned();
            return Some(Frame {
                file,
                is_in_program: false,
                address: 0,
                loaded_address: 0,
                symbol: None,
            });
        };
        let call = address.wrapping_sub(loaded.bias).wrapping_sub(1);
        (!loaded.module.is_recorder()).then(|| Frame {
            file: loaded.module.file_name(),
            is_in_program: Arc::ptr_eq(&loaded.module, program),
            address: call,
            loaded_address: address.wrapping_sub(1),
            symbol: loaded.module.symbols.function_at(call).map(|function| function.name()),
        })
    };
    let mut known = BTreeMap::new();
    let mut stacks = Vec::new();
    for recorded in memory.array::<wire::Stack>(frozen.stacks, frozen.stack_count)? {
        let mut frames = Vec::new();
        for &address in recorded.frames.iter().take(recorded.length as usize) {
            match known.entry(address).or_insert_with(|| describe(address).map(Arc::new)) {
                Some(frame) => frames.push(frame.clone()),
                None => frames.clear(),
            }
        }
        let (allocator, is_in_words) = allocators::numbered(recorded.allocator);
        stacks.push(Stack { allocator, is_in_words, frames });
    }
    Ok(stacks)
}
