//! What a process's resident memory is made of.

use std::ops::Range;

use anyhow::Result;
use procfs_core::process::MMapPath;

use crate::watch::process::{AddressSpace, Memory, Page, addresses};
use crate::watch::runs::{Copy, Run};
use crate::{Block, Resident};

pub(super) fn of(
    copy: &Copy,
    run: &Run,
    blocks: &[Block],
    stacks: &[Range<u64>],
    memory: &Memory,
    space: &AddressSpace,
) -> Result<Resident> {
    let mut resident = Resident { files: copy.resident.files, ..Resident::default() };
    for mapping in &space.mappings {
        let pages = addresses(mapping);
        let next = blocks.get(blocks.partition_point(|it| it.address + it.size <= pages.start));
        if mapping.pathname == MMapPath::Heap || next.is_some_and(|it| it.address < pages.end) {
            memory.for_each_run(pages, |run, page| {
                match page {
                    Page::Resident => resident.heap += run.end - run.start,
                    Page::Untouched | Page::Swapped => resident.untouched.push(run),
                }
                Ok(())
            })?;
        } else if stacks.iter().any(|stack| stack.end == pages.end) {
            resident.stacks += memory.resident_bytes(pages)?;
        }
    }
    let own = memory.resident_bytes(copy.frozen.totals.own_start..copy.frozen.totals.own_end)?;
    resident.other = copy.resident.anonymous.saturating_sub(own + resident.heap + resident.stacks);
    // The library's memory only grows, so neither mark is too high once that is taken off.
    let so_far = copy.resident.most.saturating_sub(own);
    let now = resident.heap + resident.stacks + resident.other + resident.files;
    resident.maximum = run.most_resident.unwrap_or(0).max(so_far).max(now);
    Ok(resident)
}
