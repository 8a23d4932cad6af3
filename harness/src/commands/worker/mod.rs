//! The measuring process: does one [`Job`], prints the answer as JSON, and ends.

mod call_sites;
mod heap;
mod turns;
mod workloads;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use serde::Serialize;

use crate::contenders::own_process::{Job, REFUSED};
use crate::contenders::variants;
use crate::inputs::source::Handed;
use crate::process::console;

#[derive(clap::Args, Debug)]
pub(crate) struct Args {
    job: String,
    #[command(flatten)]
    module: Handed,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let Err(error) = work(args) else { return Ok(ExitCode::SUCCESS) };
    // The parent shows a reader's message as its own.
    let refusal = error.downcast::<irweigh_core::Error>()?;
    writeln!(io::stderr(), "{refusal}")?;
    Ok(ExitCode::from(REFUSED))
}

fn work(Args { job, module }: Args) -> Result<()> {
    match serde_json::from_str(&job)? {
        Job::Count { variant } => answer(heap::count(variants::find(&variant)?, &module.read()?)?),
        Job::Profile { variant, deep, file } => {
            answer(heap::profile(variants::find(&variant)?, &module.read()?, deep, &file)?)
        }
        Job::Work { variant, workloads, counting } => {
            let variant = variants::find(&variant)?;
            let input = module.read()?;
            answer(workloads::run(variant, &input, &workloads, counting)?)
        }
        Job::Turns { variant } => turns::take(variants::find(&variant)?, &module.read()?),
        Job::Sweep { table, entries } => turns::take_in_sweep(&table, entries),
    }
}

fn answer(value: impl Serialize) -> Result<()> {
    let json = serde_json::to_vec(&value)?;
    console::write(|out| out.write_all(&json))
}
