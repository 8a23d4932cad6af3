//! `compare`: every variant and subject on every module, and the report.

mod args;
mod effort;
mod module;
mod plan;
mod record;
mod sample;
mod sweep;
mod task;
mod times;
mod workloads;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Result, ensure};
use irweigh_reports::Report;

use crate::contenders::contender::Contender;
use crate::contenders::variants;
use crate::inputs::module_names::{Named, SAMPLE, STD};
use crate::inputs::source;
use crate::output::folder::{OutputFolder, profile_file};
use crate::output::method;
use crate::output::options::ReportOptions;
use crate::process::status::BAD_INPUT;
use crate::process::{console, interrupt};
use crate::timing;
pub(super) use args::Args;
use plan::Plan;
use record::Record;

pub(crate) fn run(mut args: Args) -> Result<ExitCode> {
    args.output.wants_all_times = !args.workloads.is_empty() || args.counts;
    let variants = variants::select(&args.variants)?;
    // Building the probe or a Cargo project can take minutes.
    OutputFolder::ensure_usable(args.output.folder())?;
    if args.counts {
        timing::ensure_valgrind()?;
    }
    let subjects = args.subjects.resolve()?;
    let (mut modules, errors) = args.gathering.modules(&args.modules, None)?;
    let start = Instant::now();
    let mut plan = Plan::new(&args, Contender::all(&variants, &subjects)?);
    sample::narrow(&mut plan, &args, modules.len());
    ensure!(
        !plan.contenders.is_empty(),
        "there is no variant, no LLVM and no other subject to weigh"
    );
    note_options_for_variants(&args, &plan);
    let baseline = args.output.baseline.as_deref();
    if let Some(baseline) = baseline {
        let names: Vec<_> = plan.contenders.iter().map(|contender| contender.name()).collect();
        let known = names.join(", ");
        ensure!(names.contains(&baseline), "the baseline `{baseline}` is not among: {known}");
    }
    if modules.is_empty() && args.modules.is_empty() {
        modules.push(default_module(&plan));
    }
    let folder = OutputFolder::open(args.output.folder(), &profile_files(&plan, &modules))?;
    let mut record = Record::new(folder, method::describe(args.commit.as_deref()));
    if args.effort.most_generations() > 0 {
        method::warn_if_unoptimised();
    }

    errors.into_iter().for_each(|error| record.fail(&error));
    let outcome = weigh_all(&plan, &modules, args.sweep, start, &mut record);

    record.results.finished = outcome.is_ok();
    let is_incomplete = record.failures > 0 && record.has_figures();
    let shown = save_and_show(&mut record, &args.output);
    outcome.and(shown)?;
    if is_incomplete {
        console::error(format!("the results are incomplete: see {}", record.failures_above()));
    }
    Ok(ExitCode::from(if record.failures > 0 { BAD_INPUT } else { 0 }))
}

/// LLVM and other IRs bring their own allocators, and dhat cannot watch them.
fn note_options_for_variants(args: &Args, plan: &Plan) {
    let others = plan.contenders.iter().filter(|contender| !contender.is_variant());
    let named = others.filter(|other| plan.llvm_was_asked_for || !other.reads_llvm());
    let names: Vec<&str> = named.map(|contender| contender.name()).collect();
    let options =
        [("--allocators", !args.allocators.is_empty()), ("--dhat-profiles", args.dhat_profiles)];
    for (option, is_given) in options {
        if is_given && !names.is_empty() {
            console::note(format!("{option} is for the variants, not for {}", names.join(", ")));
        }
    }
}

/// The profiles of dhat's that the run will write.
fn profile_files(plan: &Plan, modules: &[Named]) -> Vec<PathBuf> {
    if !plan.keeps_dhat_profiles {
        return Vec::new();
    }
    let mut files = Vec::new();
    for (module, number) in modules.iter().zip(1..) {
        let variants = plan.contenders.iter().filter(|contender| contender.is_variant());
        files.extend(variants.map(|variant| profile_file(number, &module.name, variant.name())));
    }
    files
}

fn save_and_show(record: &mut Record, output: &ReportOptions) -> Result<()> {
    if !record.save()? {
        return Ok(());
    }
    // A baseline that failed must not cost the others their report.
    let baseline = output.baseline.as_deref().filter(|name| record.has_figures_of(name));
    let completeness = record.completeness();
    let report = Report::new(vec![std::mem::take(&mut record.results)], baseline)?;
    output.show(&report, record.folder.publish(&report, completeness))
}

fn weigh_all(
    plan: &Plan,
    modules: &[Named],
    sweep: u64,
    mut start: Instant,
    record: &mut Record,
) -> Result<()> {
    let (depths, budget) = sample::choose(plan, modules);
    for (at, named) in modules.iter().enumerate() {
        let title = match modules.len() {
            1 => named.name.clone(),
            all => format!("{} ({} of {all})", named.name, at + 1),
        };
        module::weigh(plan, named, &title, depths[at], start, budget, record)?;
        interrupt::check()?;
        start = Instant::now();
    }
    sweep::run(plan, sweep, record)
}

fn default_module(plan: &Plan) -> Named {
    let readable = source::read(STD.as_ref()).and_then(|input| {
        if let Some(Contender::Variant(variant)) = plan.contenders.first() {
            variant.load(&input)?;
        }
        Ok(())
    });
    match readable {
        Ok(()) => {
            console::note("no module was named, so weighing the standard library of your Rust");
            Named::new(STD)
        }
        Err(error) => {
            let instead = "weighing the built-in sample, since Rust's libstd cannot be read";
            console::note(format!("{instead}: {error:#}"));
            Named::new(SAMPLE)
        }
    }
}
