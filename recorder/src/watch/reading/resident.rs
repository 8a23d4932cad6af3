//! What a process's resident memory is made of.

use anyhow::Result;
use procfs_core::process::MMapPath;

use super::regions::overlap;
use crate::watch::process::{AddressSpace, Memory, Page, addresses};
use crate::watch::runs::{Copy, Run};
use crate::{Block, Resident};

pub(super) fn of(
    copy: &Copy,
    run: &Run,
    blocks: &[Block],
    thread_pointers: &[u64],
    memory: &Memory,
    space: &AddressSpace,
) -> Result<Resident> {
    let mut resident = Resident { files: copy.resident_files, ..Resident::default() };
    let within = |pages: &std::ops::Range<u64>| {
        let first = blocks.partition_point(|block| block.address + block.size <= pages.start);
        &blocks[first..first + blocks[first..].partition_point(|block| block.address < pages.end)]
    };
    for mapping in &space.mappings {
        let pages = addresses(mapping);
        if mapping.pathname == MMapPath::Heap || !within(&pages).is_empty() {
            memory.for_each_run(pages, |run, page| {
                if page == Page::Resident {
                    resident.heap += run.end - run.start;
                    return Ok(());
                }
                let inside =
                    |block: &Block| overlap(&run, &(block.address..block.address + block.size));
                let parts = within(&run).iter().filter_map(inside);
                resident.untouched += parts.map(|part| part.end - part.start).sum::<u64>();
                Ok(())
            })?;
            continue;
        }
        // The C library puts a new thread's pointer at the top of its stack.
        let stack_pointers = copy.threads.iter().map(|thread| thread.stack_pointer());
        let mut pointers = stack_pointers.chain(thread_pointers.iter().copied());
        if mapping.pathname == MMapPath::Stack || pointers.any(|it| pages.contains(&it)) {
            resident.stacks += memory.resident_bytes(pages)?;
        }
    }
    resident.other = copy.resident_anonymous.saturating_sub(resident.heap + resident.stacks);
    let now = resident.heap + resident.stacks + resident.other + resident.files;
    resident.maximum = run.most_resident.max(now);
    Ok(resident)
}
