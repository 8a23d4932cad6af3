//! `what-if`: the cost of a size change, worked out from a ledger before the change is made.

mod change;
mod forecast;
mod predict;
#[cfg(test)]
mod tests;
mod wins;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, anyhow, bail, ensure};
use clap::ValueEnum;
use irweigh_reports::Terminal;
use irweigh_subject::Measurement;

use crate::allocator::Allocator;
use crate::contender::Contender;
use crate::source::{self, Source};
use crate::subject::SubjectArgs;
use crate::{BAD_INPUT, console, interrupt, render, variants};
use change::Change;
use forecast::Forecast;

/// The version of what `--json` prints.
const FORMAT_VERSION: u32 = 1;

#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  irweigh what-if app.bc --grow instruction=8        one variant, and LLVM if it is on the PATH
  irweigh what-if app.bc --variant dyn-folding --shrink value=8
  irweigh what-if app.bc --llvm llvm-config-22 --grow DILocation=8 --shrink use=8
  irweigh what-if irweigh-report/results.json        the cheapest wins, from stored results")]
pub(crate) struct Args {
    /// A module, or the results of `compare` (a .json file, or its folder)
    #[arg(value_name = "MODULE", default_value = source::SAMPLE)]
    module: PathBuf,
    /// Add bytes to a kind, or to a family: value, instruction, constant, global, type, metadata
    /// or use. May be negative, and may be repeated
    #[arg(long, value_name = "KIND=BYTES", value_parser = Change::grow)]
    grow: Vec<Change>,
    /// Take bytes off a kind or a family
    #[arg(long, value_name = "KIND=BYTES", value_parser = Change::shrink)]
    shrink: Vec<Change>,
    /// The variants to predict for; in stored results, any columns
    #[arg(long, visible_alias = "variants", value_name = "NAMES", value_delimiter = ',')]
    #[arg(value_parser = variants::Names, hide_possible_values = true)]
    variant: Vec<String>,
    /// How many rows and wins to list
    #[arg(long, value_name = "N", default_value_t = 5)]
    top: usize,
    /// Print every figure, as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    subjects: SubjectArgs,
}

/// One subject's measurements of one module.
struct Weighed {
    module: String,
    subject: String,
    measurements: Result<Vec<Measurement>>,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let changes = [&args.grow[..], &args.shrink[..]].concat();
    // Another IR's own format may be JSON too.
    let is_stored = args.subjects.subject.is_empty() && is_results(&args.module);
    let all = if is_stored { stored(&args)? } else { measured(&args)? };

    let mut forecasts = Vec::new();
    let mut faults = Vec::new();
    for Weighed { module, subject, measurements } in all {
        match measurements.and_then(|found| Forecast::new(&module, &subject, &found, &changes)) {
            Ok(forecast) => forecasts.push(forecast),
            Err(cause) => faults.push(cause.context(format!("{subject} on {module}"))),
        }
    }
    // Kinds differ between subjects, so a change need only fit those that were asked for by name.
    let failed = forecasts.is_empty() || (args.names_subjects() && !faults.is_empty());
    faults.into_iter().for_each(if failed { console::error } else { console::note });

    if args.json && !forecasts.is_empty() {
        let all = serde_json::json!({"version": FORMAT_VERSION, "changes": changes, "forecasts": forecasts});
        console::print(&format!("{all:#}\n"))?;
    } else {
        let show = |forecast: &Forecast| forecast.terminal(&changes, args.top, Terminal::stdout());
        console::print(&forecasts.iter().map(show).collect::<String>())?;
    }
    Ok(if failed { ExitCode::from(BAD_INPUT) } else { ExitCode::SUCCESS })
}

impl Args {
    fn names_subjects(&self) -> bool {
        !(self.variant.is_empty()
            && self.subjects.llvm.is_empty()
            && self.subjects.subject.is_empty())
    }
}

fn is_results(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "json")
        || path.join(render::RESULTS_FILE).is_file()
}

fn stored(args: &Args) -> Result<Vec<Weighed>> {
    ensure!(
        args.subjects.llvm.is_empty(),
        "--llvm needs a module; pick a stored column with --variant"
    );
    let mut all = Vec::new();
    for module in render::read(&args.module)?.modules {
        for subject in module.subjects {
            let measurements = match subject.failure {
                Some(failure) if subject.measurements.is_empty() => Err(anyhow!(failure)),
                _ => Ok(subject.measurements),
            };
            all.push(Weighed { module: module.name.clone(), subject: subject.name, measurements });
        }
    }
    ensure!(!all.is_empty(), "{} holds no measurement", args.module.display());
    if let Some(name) =
        args.variant.iter().find(|&name| !all.iter().any(|each| each.subject == *name))
    {
        let known: std::collections::BTreeSet<_> = all.iter().map(|each| &*each.subject).collect();
        bail!(
            "the results have no column `{name}`; they have: {}",
            Vec::from_iter(known).join(", ")
        );
    }
    all.retain(|each| args.variant.is_empty() || args.variant.contains(&each.subject));
    Ok(all)
}

/// Whatever was named. If nothing was, the default variant and the LLVM on the PATH.
fn measured(args: &Args) -> Result<Vec<Weighed>> {
    let variants = match args.variant.as_slice() {
        [] if args.names_subjects() => Vec::new(),
        [] => vec![variants::find_or_default(None)?],
        names => variants::select(names)?,
    };
    let source = Source::open(&args.module)?;
    let no_llvm = args.subjects.no_llvm || args.names_subjects();
    let subjects = SubjectArgs { no_llvm, ..args.subjects.clone() }.resolve()?;

    let contenders = Contender::all(&variants, &subjects)?;
    if contenders.iter().all(|contender| contender.reads_llvm()) {
        source.unpacked()?;
    }
    let weigh = |contender: Contender| {
        // A subject brings its own allocator, and so is counted once.
        let allocators = Allocator::value_variants();
        let allocators = if contender.is_variant() { allocators } else { &allocators[..1] };
        let measurements =
            allocators.iter().map(|&allocator| contender.count(&source, allocator)).collect();
        interrupt::check()?;
        Ok(Weighed { module: source.name().into(), subject: contender.name().into(), measurements })
    };
    contenders.into_iter().map(weigh).collect()
}
