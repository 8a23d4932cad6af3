//! The census of a process that a recorder has captured.

use std::ops::Range;

use anyhow::Result;
use irweigh_recorder::{Allocator, Capture, Curve};
use irweigh_subject::census::{CurvePoint, Resident};
use irweigh_subject::{AllocatorModel, Measurement};

use crate::births::Births;
use crate::memory::{Block, Memory};
use crate::plan::{Arenas, Planner};
use crate::program::Program;
use crate::walk::Walk;
use crate::{Hints, summary};

pub(crate) fn measure(
    capture: Capture,
    name: String,
    program: &mut Program,
    hints: &Hints,
) -> Result<Measurement> {
    program.enter_process(&capture)?;
    let file = capture.program.file_name().unwrap_or_default().display().to_string();
    let Capture {
        blocks: recorded,
        regions,
        memory,
        threads,
        stacks,
        thread_locals,
        curve,
        resident,
        ..
    } = capture;
    let block = |block: irweigh_recorder::Block| {
        let (_, model) = model(recorded.stacks[block.stack as usize].allocator);
        let rounding = model.footprint(block.size) - block.size;
        Block { start: block.address, size: block.size, rounding }
    };
    let stack_of_blocks = recorded.live.iter().map(|block| block.stack).collect();
    let mut memory = Memory::new(&regions, memory, recorded.live.into_iter().map(block).collect())?;
    memory.has_sizes_in_words = recorded.stacks.iter().any(|stack| stack.is_in_words);
    let births = Births::new(&recorded.stacks, stack_of_blocks, &memory, program);
    // The C library has a few blocks of its own, whichever allocator the program brings.
    let used = recorded.stacks.iter().filter(|stack| !stack.frames.is_empty());
    let (allocator, allocator_model) =
        model(used.map(|stack| stack.allocator).max().unwrap_or(Allocator::Glibc));

    let variables = program.variables(&threads, &thread_locals, &mut memory);
    let arenas = Arenas::default();
    let planner = Planner::new(&arenas, program, hints);
    let mut walk = Walk::new(&memory, &births, planner, thread_locals.len() > 1);
    walk.whole_program(&variables, &stacks)?;

    let mut result = summary::measurement(&walk, name, allocator, allocator_model);
    let census = result.census.get_or_insert_default();
    // What mimalloc was asked for beyond the need is known only at this moment.
    let peak = curve.peak.saturating_sub(walk.totals.unrequested_bytes).max(census.heap_bytes);
    census.peak_bytes = Some(peak);
    census.program = Some(file);
    census.curve = points(&curve, census.heap_bytes);
    census.allocations_so_far = Some(curve.now);
    census.lack_of_types.clone_from(&births.lack_of_types);
    result.peak_bytes = result.live_bytes.max(peak);
    result.allocations = curve.allocations;
    let untouched = bytes_within(&resident.untouched, memory.blocks());
    let in_use = result.live_bytes.saturating_sub(untouched);
    census.resident = Some(Resident {
        maximum_bytes: resident.maximum,
        untouched_bytes: untouched + in_use.saturating_sub(resident.heap),
        free_bytes: resident.heap.saturating_sub(in_use),
        file_bytes: resident.files,
        stack_bytes: resident.stacks,
        other_bytes: resident.other,
    });
    Ok(result)
}

/// What the blocks, with their rounding, have in these pages.
fn bytes_within(pages: &[Range<u64>], blocks: &[Block]) -> u64 {
    let in_run = |run: &Range<u64>| {
        let first = blocks.partition_point(|block| block.start <= run.start).saturating_sub(1);
        let near = blocks[first..].iter().take_while(|block| block.start < run.end);
        let inside = |block: &Block| {
            (block.end() + block.rounding).min(run.end).saturating_sub(block.start.max(run.start))
        };
        near.map(inside).sum::<u64>()
    };
    pages.iter().map(in_run).sum()
}

/// Its name in results, and how it rounds.
fn model(allocator: Allocator) -> (&'static str, AllocatorModel) {
    match allocator {
        Allocator::Glibc => ("system", AllocatorModel::Glibc),
        Allocator::Jemalloc => ("jemalloc", AllocatorModel::Jemalloc),
        Allocator::Jemalloc530 => ("jemalloc", AllocatorModel::Jemalloc530),
        Allocator::Mimalloc => ("mimalloc", AllocatorModel::Mimalloc),
        Allocator::Other => ("other", AllocatorModel::Unrounded),
    }
}

/// With the moment itself among them.
fn points(curve: &Curve, heap_bytes: u64) -> Vec<CurvePoint> {
    let mut points = curve.points.clone();
    points.insert(points.partition_point(|point| point.0 < curve.now), (curve.now, heap_bytes));
    points.into_iter().map(|(allocations, bytes)| CurvePoint { allocations, bytes }).collect()
}
