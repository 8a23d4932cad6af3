//! A variant that stays alive, and runs a workload whenever it is given a turn.

use std::collections::btree_map::{BTreeMap, Entry};

use anyhow::{Context, Result};
use irweigh_core::Input;
use irweigh_subject::Cache;
use irweigh_subject::turns::{self, Request, Runs};
use irweigh_variants::{Loaded, NamedVariant, Reading, Run, Workload};

/// The first copy of the module serves the workloads that leave it as it was. The others, and the
/// load itself, are timed on a second.
pub(super) fn take(variant: &NamedVariant, input: &Input) -> Result<()> {
    turns::greet()?;
    let mut loaded = variant.load(input)?;
    let instructions = loaded.ir().counts().instructions;
    let mut readings = BTreeMap::new();
    let mut next = turns::next_request()?;
    while let Some(request) = next.take() {
        let workload = Workload::from_name(&request.workload).context("no such workload")?;
        if let Some(cache) = request.cache {
            let reading = match readings.entry(workload.name()) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    new.insert(workload.reading(&mut loaded, input)?.context("it does not read")?)
                }
            };
            turns::answer(&[in_segments(reading, &mut loaded, cache, &request)])?;
        } else if workload.name() == "load" {
            turns::answer(&load_and_drop(variant, input, instructions, &request)?)?;
        } else if workload.needs_fresh_module() {
            turns::answer(&[on_fresh_copies(variant, input, workload, &request)?])?;
        } else {
            next = serve(&mut *workload.prepare(&mut loaded, input)?, request)?;
            continue;
        }
        next = turns::next_request()?;
    }
    // The process is about to end, which frees a large module much sooner.
    std::mem::forget(loaded);
    Ok(())
}

/// A table of the sweep, whose one workload is its lookups.
pub(super) fn take_in_sweep(table: &str, entries: u64) -> Result<()> {
    turns::greet()?;
    let filled = irweigh_variants::sweep(table, entries as usize);
    let (mut loaded, mut lookups) =
        filled.with_context(|| format!("there is no table `{table}`"))?;
    while let Some(request) = turns::next_request()? {
        let cache = request.cache.context("the sweep is timed hot or cold")?;
        turns::answer(&[in_segments(&mut lookups, &mut loaded, cache, &request)])?;
    }
    std::mem::forget(loaded);
    Ok(())
}

fn in_segments(
    reading: &mut Reading,
    loaded: &mut Loaded,
    cache: Cache,
    request: &Request,
) -> Runs {
    let mut runs = request.runs_of(&request.workload, reading.operations());
    let times = reading.time(loaded, cache, request.phase);
    runs.segments_ns = times.iter().map(|time| time.as_nanos() as u64).collect();
    runs
}

/// Takes all the turns of one workload, and returns the first request for another.
fn serve(run: &mut dyn Run, mut request: Request) -> Result<Option<Request>> {
    loop {
        let mut runs = request.runs_of(&request.workload, 0);
        for _ in 0..request.runs {
            run.reset();
            runs.operations = runs.measure(|| run.run());
        }
        turns::answer(&[runs])?;
        match turns::next_request()? {
            Some(next) if next.workload == request.workload => request = next,
            other => return Ok(other),
        }
    }
}

fn load_and_drop(
    variant: &NamedVariant,
    input: &Input,
    instructions: u64,
    request: &Request,
) -> Result<[Runs; 2]> {
    let mut loads = request.runs_of("load", instructions);
    let mut drops = request.runs_of("drop", instructions);
    for _ in 0..request.runs {
        turns::release_free_memory();
        let copy = loads.measure(|| variant.load(input))?;
        drops.measure(|| drop(copy));
    }
    Ok([loads, drops])
}

fn on_fresh_copies(
    variant: &NamedVariant,
    input: &Input,
    workload: Workload,
    request: &Request,
) -> Result<Runs> {
    let mut runs = request.runs_of(workload.name(), 0);
    for _ in 0..request.runs {
        turns::release_free_memory();
        let mut copy = variant.load(input)?;
        let mut run = workload.prepare(&mut copy, input)?;
        run.reset();
        runs.operations = runs.measure(|| run.run());
    }
    Ok(runs)
}
