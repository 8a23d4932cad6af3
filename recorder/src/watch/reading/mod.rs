//! Reads a frozen copy of a process.

mod blocks;
mod regions;
mod resident;

use std::sync::Arc;

use anyhow::Result;

use super::module::Module;
use super::process::{AddressSpace, Loaded, Memory, Modules, Process};
use super::runs::{Copy, Program, Run};
use super::unwinding;
use super::wire::{Frozen, LANES, PAGE};
use crate::{Blocks, Capture, Curve, LoadedFile};
use regions::Regions;

fn open(frozen: &Frozen, modules: &mut Modules) -> Result<(Memory, AddressSpace)> {
    let process = Process(frozen.process as u32);
    Ok((process.memory()?, process.address_space(modules)?))
}

pub(super) fn blocks_of(
    frozen: &Frozen,
    program: &Arc<Module>,
    modules: &mut Modules,
) -> Result<Blocks> {
    let (memory, space) = open(frozen, modules)?;
    let stacks = blocks::stacks(frozen, &memory, &space, program)?;
    Ok(Blocks { live: blocks::live(frozen, &memory)?, stacks })
}

pub(super) fn capture(
    copy: &Copy,
    program: &Program,
    run: &Run,
    modules: &mut Modules,
) -> Result<Capture> {
    let frozen = &copy.frozen;
    let (memory, space) = open(frozen, modules)?;
    let loaded = space.find(&program.module)?;
    let mut live = blocks::live(frozen, &memory)?;
    let freed = blocks::put_back_freed(frozen, &memory, &mut live)?;
    let thread_pointers = thread_pointers(frozen, &memory)?;
    let local_bytes = program.module.thread_local_bytes;

    let is_rust = program.module.is_rust;
    let is_library = |it: &&Loaded| {
        !(is_rust || it.module.is_recorder() || it.addresses() == loaded.addresses())
    };
    let libraries: Vec<&Loaded> = space.modules.iter().filter(is_library).collect();
    let files = [&[loaded][..], &libraries].concat();

    let mut wanted: Vec<_> = files.iter().flat_map(|file| regions::statics(file, &space)).collect();
    wanted.extend(thread_pointers.iter().map(|&pointer| pointer - local_bytes..pointer));
    let stacks = regions::stacks(copy, &thread_pointers, &space);
    wanted.extend(stacks.iter().cloned());
    let mut regions = Regions::read(wanted, &live, &memory, &space)?;
    freed.iter().for_each(|(address, bytes)| regions.write(*address, bytes));

    let word_at = |address| regions.word(address);
    let frames = |&thread| unwinding::live_frames(thread, &space, &files, &word_at);
    let threads = copy.threads.iter().map(frames).collect();
    let resident = resident::of(copy, run, &live, &stacks, &memory)?;
    let (regions, bytes) = regions.finish()?;
    let header = &program.module.bytes;
    Ok(Capture {
        moment: copy.moment.clone(),
        program: program.module.path.clone(),
        program_header: header[..header.len().min(PAGE as usize)].to_vec(),
        start: program.start,
        bias: loaded.bias,
        is_rust,
        libraries: libraries
            .iter()
            .map(|it| LoadedFile { path: it.module.path.clone(), bias: it.bias })
            .collect(),
        blocks: Blocks { live, stacks: blocks::stacks(frozen, &memory, &space, &program.module)? },
        regions,
        memory: bytes,
        threads,
        stacks,
        thread_locals: thread_pointers.iter().map(|pointer| pointer - local_bytes).collect(),
        curve: curve(run, frozen),
        resident,
    })
}

/// One whose thread has ended may have lost its memory. Each has itself in its first word.
fn thread_pointers(frozen: &Frozen, memory: &Memory) -> Result<Vec<u64>> {
    let mut pointers: Vec<u64> = memory.array(frozen.thread_pointers, LANES as u64)?;
    pointers.retain(|&pointer| memory.value(pointer).is_ok_and(|first: u64| first == pointer));
    pointers.sort_unstable();
    Ok(pointers)
}

fn curve(run: &Run, frozen: &Frozen) -> Curve {
    let totals = run.totals;
    let point = |(index, &bytes): (usize, &u64)| {
        let end = (index as u64 + 1) * totals.curve_stretch - 1;
        (bytes > 0).then_some((end.min(totals.allocations), bytes))
    };
    Curve {
        points: run.curve.iter().enumerate().filter_map(point).collect(),
        now: frozen.totals.allocations,
        allocations: totals.allocations,
        peak: totals.peak,
    }
}
