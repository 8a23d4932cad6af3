//! `what-if`: the cost of a change, worked out from a ledger or a census before it is made.

mod changes;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::ValueEnum;
use irweigh_forecast::{Forecast, WhatIf};
use irweigh_reports::{Terminal, what_if};
use irweigh_results::{Module, Moment, Pipeline, SubjectResult, project_total};
use irweigh_subject::Measurement;

use crate::contenders::contender::Contender;
use crate::contenders::outside::SubjectArgs;
use crate::contenders::variants;
use crate::inputs::module_names::{Named, SAMPLE};
use crate::inputs::stored;
use crate::process::allocator::Allocator;
use crate::process::status::BAD_INPUT;
use crate::process::{console, interrupt};
use changes::ChangeArgs;

#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  irweigh what-if app.bc --grow instruction=8        one variant, and LLVM if it is on the PATH
  irweigh what-if app.bc --variant dyn-folding --shrink value=8
  irweigh what-if app.bc --llvm llvm-config-22 --grow DILocation=8 --shrink use=8
  irweigh what-if app.bc --variants none --llvm-codegen --grow DebugLoc=8    at llc's peak
  irweigh what-if irweigh-report/results.json        the cheapest wins, from stored results
  irweigh what-if irweigh-report                     after `census`: ranked advice
  irweigh what-if irweigh-report --box Expr::Call,Lambda --resize Span.end=4")]
pub(crate) struct Args {
    /// A module, or the results of `compare` or `census` (a .json file, or its folder)
    #[arg(value_name = "MODULE", default_value = SAMPLE)]
    module: PathBuf,
    /// The variants to predict for, or `none`; in stored results, any columns
    #[arg(long, visible_alias = "variants", value_name = "NAMES", value_delimiter = ',')]
    #[arg(value_parser = variants::Names, hide_possible_values = true)]
    variant: Vec<String>,
    /// How many rows, wins and items of advice to list
    #[arg(long, value_name = "N", default_value_t = 5)]
    top: usize,
    /// Print every figure, as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    subjects: SubjectArgs,
    #[command(flatten)]
    changes: ChangeArgs,
}

/// One subject's measurements of one module.
struct Weighed {
    module: String,
    subject: String,
    moment: Moment,
    measurements: Result<Vec<Measurement>>,
}

impl Weighed {
    /// A census of a whole program is most often of its peak.
    fn of_load(module: &str, subject: &str, measurements: Result<Vec<Measurement>>) -> Self {
        let census = measurements.iter().flatten().find_map(|it| it.census.as_ref());
        let is_peak =
            census.is_some_and(|it| it.is_of_whole_program() && it.name.starts_with("peak"));
        let moment = if is_peak { Moment::Peak } else { Moment::Load };
        Self { module: module.to_owned(), subject: subject.to_owned(), moment, measurements }
    }

    fn of_pipeline(module: &str, subject: &str, pipeline: &Pipeline) -> Vec<Self> {
        let at = |(moment, measurement): (Moment, &Measurement)| Self {
            module: pipeline.label(module, moment),
            subject: subject.to_owned(),
            moment,
            measurements: Ok(vec![measurement.clone()]),
        };
        pipeline.moments().map(at).collect()
    }
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let changes = args.changes.all();
    // Another IR's own format may be JSON too.
    let is_stored = args.subjects.subject.is_empty() && stored::is_results(&args.module);
    let weighed = if is_stored { from_results(&args)? } else { measured(&args)? };

    let mut forecasts = Vec::new();
    let mut faults = Vec::new();
    for Weighed { module, subject, moment, measurements } in weighed {
        let forecast = |found: Vec<_>| Forecast::new(&module, &subject, moment, &found, &changes);
        match measurements.and_then(forecast) {
            Ok(forecast) => forecasts.push(forecast),
            Err(cause) => faults.push(cause.context(format!("{subject} on {module}"))),
        }
    }
    // Kinds differ between subjects, so a change need only fit those that were asked for by name.
    let failed = forecasts.is_empty() || (args.names_subjects() && !faults.is_empty());
    faults.into_iter().for_each(if failed { console::error } else { console::note });

    if args.json && !forecasts.is_empty() {
        console::print_json(&WhatIf::new(&changes, &forecasts))?;
    } else {
        let show = |forecast: &Forecast| {
            what_if::terminal(forecast, &changes, args.top, Terminal::stdout())
        };
        console::print(&forecasts.iter().map(show).collect::<String>())?;
    }
    Ok(if failed { ExitCode::from(BAD_INPUT) } else { ExitCode::SUCCESS })
}

impl Args {
    fn names_subjects(&self) -> bool {
        let names_variants = !self.variant.is_empty() && !variants::is_none(&self.variant);
        names_variants || !self.subjects.llvm.is_empty() || !self.subjects.subject.is_empty()
    }
}

fn from_results(args: &Args) -> Result<Vec<Weighed>> {
    ensure!(
        args.subjects.llvm.is_empty(),
        "--llvm needs a module; pick a stored column with --variant"
    );
    ensure!(
        args.subjects.pipeline().is_none(),
        "--llvm-passes and --llvm-codegen need a module; a stored pipeline is forecast without them"
    );
    let mut results = stored::read(&args.module)?;
    if !args.json {
        results.modules = as_totals(results.modules);
    }
    let is_none = variants::is_none(&args.variant);
    let mut all = Vec::new();
    for module in results.modules {
        for subject in module.subjects {
            if is_none && subject.is_variant() {
                continue;
            }
            let measurements = match subject.failure {
                Some(failure) if subject.measurements.is_empty() => Err(anyhow!(failure)),
                _ => Ok(subject.measurements),
            };
            all.push(Weighed::of_load(&module.name, &subject.name, measurements));
            let of_pipeline =
                |pipeline| Weighed::of_pipeline(&module.name, &subject.name, pipeline);
            all.extend(subject.pipeline.iter().flat_map(of_pipeline));
        }
    }
    let but = if is_none { " but the variants'" } else { "" };
    ensure!(!all.is_empty(), "{} holds no measurement{but}", args.module.display());
    if args.names_subjects() {
        keep_columns(&mut all, &args.variant)?;
    }
    Ok(all)
}

/// In place of a project's modules, each subject's total. Failures stay as they are.
fn as_totals(mut modules: Vec<Module>) -> Vec<Module> {
    let subjects = modules.iter().flat_map(|module| &module.subjects);
    let mut by_name = BTreeMap::<&str, Vec<&SubjectResult>>::new();
    for subject in subjects.filter(|subject| !subject.measurements.is_empty()) {
        by_name.entry(&subject.name).or_default().push(subject);
    }
    let totals: Option<Vec<Module>> = by_name.values().map(|held| project_total(held)).collect();
    let Some(totals) = totals else { return modules };
    for module in &mut modules {
        module.subjects.retain(|subject| subject.measurements.is_empty());
    }
    [totals, modules].concat()
}

fn keep_columns(all: &mut Vec<Weighed>, wanted: &[String]) -> Result<()> {
    let known: BTreeSet<&str> = all.iter().map(|each| &*each.subject).collect();
    if let Some(name) = wanted.iter().find(|name| !known.contains(name.as_str())) {
        let known = Vec::from_iter(known).join(", ");
        bail!("the results have no column `{name}`; they have: {known}");
    }
    all.retain(|each| wanted.contains(&each.subject));
    Ok(())
}

/// Whatever was named. If nothing was, the default variant and the LLVM on the PATH.
fn measured(args: &Args) -> Result<Vec<Weighed>> {
    let variants = match args.variant.as_slice() {
        [] if args.names_subjects() => Vec::new(),
        [] => vec![variants::find_or_default(None)?],
        names => variants::select(names)?,
    };
    let wants_llvm = !args.names_subjects() || args.subjects.pipeline().is_some();
    let no_llvm = args.subjects.no_llvm || !wants_llvm;
    let subjects = SubjectArgs { no_llvm, ..args.subjects.clone() }.resolve()?;
    let contenders = Contender::all(&variants, &subjects)?;
    ensure!(!contenders.is_empty(), "there is nothing to weigh: name an LLVM with --llvm");
    let source = Contender::open(&contenders, &Named::new(&args.module))?;
    if contenders.iter().all(|contender| contender.is_variant()) {
        source.unpacked()?;
    }

    let mut all = Vec::new();
    for contender in contenders {
        // A subject brings its own allocator, and so is counted once.
        let allocators = Allocator::value_variants();
        let allocators = if contender.is_variant() { allocators } else { &allocators[..1] };
        let loaded: Result<Vec<_>> =
            allocators.iter().map(|&allocator| contender.count(&source, allocator)).collect();
        let label = contender.pipeline_label(source.name()).filter(|_| loaded.is_ok());
        all.push(Weighed::of_load(source.name(), contender.name(), loaded));
        interrupt::check()?;
        if let Some(label) = label {
            let pipeline = contender.run_passes(&source);
            let pipeline = pipeline.with_context(|| format!("{} on {label}", contender.name()))?;
            all.extend(Weighed::of_pipeline(source.name(), contender.name(), &pipeline));
        }
    }
    Ok(all)
}
