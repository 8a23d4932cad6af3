//! The heap of one load, by the counting allocator or by dhat.
//!
//! The input is read before counting starts and outlives it, so it counts neither way. A loaded
//! module cannot borrow from it, and the reader is gone when `load` returns.

use std::path::Path;
use std::{fs, mem};

use anyhow::Result;
use irweigh_core::Input;
use irweigh_results::Dhat;
use irweigh_subject::Measurement;
use irweigh_variants::NamedVariant;

use super::call_sites;
use crate::process::allocator::HEAP;
use crate::process::machine;

/// Enough frames to get past the allocator and a growing container. Each frame slows dhat down.
const SHALLOW_FRAMES: usize = 8;
const DEEP_FRAMES: usize = 20;

pub(super) fn count(variant: &NamedVariant, input: &Input) -> Result<Measurement> {
    HEAP.start();
    let loaded = variant.load(input);
    let counts = HEAP.stop();
    let loaded = loaded?;

    let mut measurement = Measurement::new(variant.name(), HEAP.name(), HEAP.model());
    measurement.resident_bytes =
        machine::resident_bytes().map(|bytes| bytes.saturating_sub(input.size()));
    let ir = loaded.ir();
    measurement.set_heap(counts, ir.ledger().finish(|size| HEAP.footprint(size)));
    measurement.input_format = input.format().name().to_owned();
    let held = ir.counts();
    measurement.instructions = held.instructions;
    measurement.values = held.values;
    measurement.set_kinds(ir.kinds());
    measurement.distributions = ir.distributions();
    measurement.digest = Some(ir.digest());
    // The process is about to end, which frees a large module much sooner.
    mem::forget(loaded);
    Ok(measurement)
}

pub(super) fn profile(
    variant: &NamedVariant,
    input: &Input,
    deep: bool,
    file: &Path,
) -> Result<Dhat> {
    let frames = if deep { DEEP_FRAMES } else { SHALLOW_FRAMES };
    let profiler = dhat::Profiler::builder().file_name(file).trim_backtraces(Some(frames)).build();
    let loaded = variant.load(input);
    let stats = dhat::HeapStats::get();
    drop(profiler);
    mem::forget(loaded?);

    Ok(Dhat {
        total_blocks: stats.total_blocks,
        total_bytes: stats.total_bytes,
        live_blocks: stats.curr_blocks as u64,
        live_bytes: stats.curr_bytes as u64,
        peak_bytes: stats.max_bytes as u64,
        call_sites: call_sites::busiest(&fs::read(file)?)?,
    })
}
