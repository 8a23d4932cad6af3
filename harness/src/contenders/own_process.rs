//! Asking a fresh process of this binary for one measurement.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use irweigh_results::Dhat;
use irweigh_subject::{Measurement, Timing};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::inputs::source::{Refused, Source};
use crate::process::allocator::{self, Allocator};
use crate::process::child::{self, Failed};
use crate::process::launcher::own_binary;
use crate::process::scratch::{self, Scratch};

/// The status with which a measuring process says that its input is at fault.
pub(crate) const REFUSED: u8 = 3;

/// What a measuring process is to do.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Job {
    /// Count the heap of one load, and write its ledger.
    Count { variant: String },
    /// Watch one load with dhat.
    Profile { variant: String, deep: bool, file: PathBuf },
    /// Run each workload once: counting allocations, or else timed.
    Work { variant: String, workloads: Vec<String>, counting: bool },
    /// Stay alive, and run the workloads that are asked for.
    Turns { variant: String },
    /// The same with a table of one size, and no module.
    Sweep { table: String, entries: u64 },
}

pub(crate) fn count(variant: &str, allocator: Allocator, source: &Source) -> Result<Measurement> {
    ask(&Job::Count { variant: variant.into() }, source, |child| allocator.pick_for(child))
}

/// dhat's counts, and its profile as JSON. Deep backtraces suit its viewer, and are slower.
pub(crate) fn profile(variant: &str, source: &Source, deep: bool) -> Result<(Dhat, String)> {
    let scratch = Scratch::new()?;
    let file = scratch.write("dhat.json", b"")?;
    let job = Job::Profile { variant: variant.into(), deep, file: file.clone() };
    let counts = ask(&job, source, allocator::pick_dhat_for);
    let profile = fs::read_to_string(&file);
    scratch::ensure_room(&File::options().append(true).open(&file)?)?;
    Ok((counts?, profile?))
}

/// One run of each workload, all on one load. A process that counts takes no times.
pub(crate) fn work(
    variant: &str,
    allocator: Allocator,
    source: &Source,
    workloads: &[&str],
    counting: bool,
) -> Result<Vec<Timing>> {
    let workloads = workloads.iter().map(|&name| name.to_owned()).collect();
    let job = Job::Work { variant: variant.into(), workloads, counting };
    ask(&job, source, |child| allocator.pick_for(child))
}

/// The command of a process that takes turns.
pub(crate) fn turns(variant: &str, allocator: Allocator, source: &Source) -> Result<Command> {
    let mut command = worker(&Job::Turns { variant: variant.into() }, Some(source))?;
    allocator.pick_for(&mut command);
    Ok(command)
}

/// The command of a table that takes turns.
pub(crate) fn sweep(table: &str, entries: u64, allocator: Allocator) -> Result<Command> {
    let mut command = worker(&Job::Sweep { table: table.into(), entries }, None)?;
    allocator.pick_for(&mut command);
    Ok(command)
}

fn ask<T: DeserializeOwned>(
    job: &Job,
    source: &Source,
    pick_allocator: impl FnOnce(&mut Command),
) -> Result<T> {
    let mut command = worker(job, Some(source))?;
    pick_allocator(&mut command);
    let answer =
        child::run_without_fork(&command, None).map_err(|error| match error.downcast_ref() {
            Some(Failed { status, stderr }) if status.code() == Some(REFUSED.into()) => {
                Refused(stderr.clone()).into()
            }
            _ => error,
        })?;
    serde_json::from_slice(&answer).context("the measuring process gave no result")
}

fn worker(job: &Job, source: Option<&Source>) -> Result<Command> {
    let mut command = Command::new(own_binary()?);
    command.args(["worker", "--", &serde_json::to_string(job)?]);
    command.args(source.map(Source::hand_over).transpose()?.unwrap_or_default());
    Ok(command)
}
