//! The parts of a process's memory that a census may look at, copied into ours.

use std::ops::Range;

use anyhow::{Context, Result};
use memmap2::{Advice, Mmap, MmapMut, MmapOptions};
use procfs_core::process::{MMPermissions, MMapPath, MemoryMap};

use crate::Block;
use crate::watch::process::{AddressSpace, Loaded, Memory, Page, addresses};
use crate::watch::runs::Copy;
use crate::watch::wire::PAGE;

/// Blocks that are closer than this share a region, so that there are few to search.
const LARGEST_GAP: u64 = 1 << 20;

pub(super) struct Regions {
    /// Each with its offset in `bytes`.
    list: Vec<(Range<u64>, usize)>,
    bytes: MmapMut,
}

/// The statics of a program that can be written to.
pub(super) fn statics(program: &Loaded, space: &AddressSpace) -> Vec<Range<u64>> {
    let writable = space.mappings.iter().filter(|it| it.perms.contains(MMPermissions::WRITE));
    writable.filter_map(|mapping| overlap(&addresses(mapping), &program.addresses())).collect()
}

/// Each from its stack pointer on, where that is known.
pub(super) fn stacks(
    copy: &Copy,
    thread_pointers: &[u64],
    space: &AddressSpace,
) -> Vec<Range<u64>> {
    // The C library puts a new thread's pointer at the top of its stack, which has a guard below
    // it.
    let is_of_thread = |mapping: &MemoryMap| {
        let guard = space.mapping_at(mapping.address.0.wrapping_sub(1));
        guard.is_some_and(|guard| !guard.perms.contains(MMPermissions::READ))
            && thread_pointers.iter().any(|pointer| addresses(mapping).contains(pointer))
    };
    let live_part = |mapping: &MemoryMap| {
        let mut pointers = copy.threads.iter().map(|thread| thread.stack_pointer());
        match pointers.find(|pointer| addresses(mapping).contains(pointer)) {
            Some(pointer) => Some(pointer..mapping.address.1),
            None if mapping.pathname == MMapPath::Stack || is_of_thread(mapping) => {
                Some(addresses(mapping))
            }
            None => None,
        }
    };
    space.mappings.iter().filter_map(live_part).collect()
}

fn overlap(a: &Range<u64>, b: &Range<u64>) -> Option<Range<u64>> {
    Some(a.start.max(b.start)..a.end.min(b.end)).filter(|both| !both.is_empty())
}

/// Whole pages, of ranges that are sorted by their starts.
fn join(ranges: impl Iterator<Item = Range<u64>>, largest_gap: u64) -> Vec<Range<u64>> {
    let mut joined: Vec<Range<u64>> = Vec::new();
    for range in ranges {
        let pages = range.start / PAGE * PAGE..range.end.next_multiple_of(PAGE);
        match joined.last_mut() {
            Some(last) if pages.start <= last.end + largest_gap => {
                last.end = last.end.max(pages.end)
            }
            _ => joined.push(pages),
        }
    }
    joined
}

impl Regions {
    pub(super) fn read(
        mut wanted: Vec<Range<u64>>,
        blocks: &[Block],
        memory: &Memory,
        space: &AddressSpace,
    ) -> Result<Self> {
        let blocks = blocks.iter().map(|block| block.address..block.address + block.size.max(1));
        wanted.extend(join(blocks, LARGEST_GAP));
        wanted.sort_by_key(|range| range.start);
        let mut list = Vec::new();
        let mut length = 0;
        for range in join(wanted.into_iter(), 0) {
            let offset = length;
            length += (range.end - range.start) as usize;
            list.push((range, offset));
        }
        let bytes = MmapOptions::new().len(length).no_reserve_swap().map_anon();
        let mut regions = Self { list, bytes: bytes.context("there is no room to copy it")? };
        // A walk jumps all over it. The kernel may decline.
        let _ = regions.bytes.advise(Advice::HugePage);
        for mapping in &space.mappings {
            regions.fill(mapping, memory)?;
        }
        Ok(regions)
    }

    /// Pages that were never touched stay so here.
    fn fill(&mut self, mapping: &MemoryMap, memory: &Memory) -> Result<()> {
        if !mapping.perms.contains(MMPermissions::READ | MMPermissions::WRITE) {
            return Ok(());
        }
        let is_of_file = matches!(mapping.pathname, MMapPath::Path(_));
        for (region, offset) in &self.list {
            let Some(both) = overlap(region, &addresses(mapping)) else { continue };
            memory.for_each_run(both, |run, page| {
                let start = offset + (run.start - region.start) as usize;
                let into = &mut self.bytes[start..][..(run.end - run.start) as usize];
                match page {
                    // A file may be shorter than its mapping.
                    Page::Untouched if is_of_file => memory.read(run.start, into).or(Ok(())),
                    Page::Untouched => Ok(()),
                    Page::Resident | Page::Swapped => memory.read(run.start, into),
                }
            })?;
        }
        Ok(())
    }

    fn offsets(&self, address: u64, length: usize) -> Option<Range<usize>> {
        let (region, offset) =
            self.list.get(self.list.partition_point(|it| it.0.end <= address))?;
        let start = offset + address.checked_sub(region.start)? as usize;
        (length as u64 <= region.end - address).then_some(start..start + length)
    }

    pub(super) fn word(&self, address: u64) -> Option<u64> {
        Some(u64::from_ne_bytes(self.bytes[self.offsets(address, 8)?].try_into().ok()?))
    }

    pub(super) fn write(&mut self, address: u64, bytes: &[u8]) {
        if let Some(offsets) = self.offsets(address, bytes.len()) {
            self.bytes[offsets].copy_from_slice(bytes);
        }
    }

    pub(super) fn finish(self) -> Result<(Vec<Range<u64>>, Mmap)> {
        Ok((self.list.into_iter().map(|(range, _)| range).collect(), self.bytes.make_read_only()?))
    }
}
