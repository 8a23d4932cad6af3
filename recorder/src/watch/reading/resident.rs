//! What a process's resident memory is made of.

use std::ops::Range;

use anyhow::Result;
use procfs_core::process::MMapPath;

use crate::watch::process::{Memory, Page, Process, addresses};
use crate::watch::runs::{Copy, Run};
use crate::{Block, Resident};

pub(super) fn of(
    copy: &Copy,
    run: &Run,
    blocks: &[Block],
    stacks: &[Range<u64>],
    memory: &Memory,
) -> Result<Resident> {
    let mut resident = Resident { files: copy.resident.files, ..Resident::default() };
    let mut own = 0;
    for (mapping, bytes) in Process(copy.frozen.process as u32).resident_by_mapping()? {
        let pages = addresses(&mapping);
        let next = blocks.get(blocks.partition_point(|it| it.address + it.size <= pages.start));
        if mapping.pathname == MMapPath::Heap || next.is_some_and(|it| it.address < pages.end) {
            resident.heap += bytes;
            memory.for_each_run(pages, |run, page| {
                resident.untouched.extend((page != Page::Resident).then_some(run));
                Ok(())
            })?;
        } else if stacks.iter().any(|stack| stack.end == pages.end) {
            resident.stacks += bytes;
        } else if pages.contains(&copy.frozen.totals.own_memory) {
            own = bytes;
        }
    }
    resident.other = copy.resident.anonymous.saturating_sub(own + resident.heap + resident.stacks);
    // The library's memory only grows, so neither mark is too high once that is taken off.
    let so_far = copy.resident.most.saturating_sub(own);
    let now = resident.heap + resident.stacks + resident.other + resident.files;
    resident.maximum = run.most_resident.unwrap_or(0).max(so_far).max(now);
    Ok(resident)
}
