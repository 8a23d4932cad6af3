//! `compare`: every variant and subject on every module, and the report.

mod effort;
mod module;
mod plan;
mod record;
mod sample;
mod sweep;
mod timing;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Result, ensure};

use crate::allocator::Allocator;
use crate::contender::Contender;
use crate::gathering::Gathering;
use crate::module_names::{Named, SAMPLE, STD};
use crate::output_folder::{OutputFolder, profile_file};
use crate::subject::SubjectArgs;
use crate::{BAD_INPUT, console, interrupt, method, render, source, turns, variants};
use effort::Effort;
use plan::Plan;
use record::Record;

#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  irweigh compare                                  weigh Rust's own standard library
  irweigh compare app.bc libfoo.rlib build/        files and folders, each file by itself
  irweigh compare build/ --together                the whole folder in one context
  irweigh compare --cargo                          each crate of the Cargo project in this folder
  irweigh compare app.bc --variants dyn-folding,tagged-folding --baseline dyn-folding
  irweigh compare corpus/ --runs 0 --no-dhat       memory alone, quickly
  irweigh compare app.bc --workloads load,walk --precision 1 --counts
  irweigh compare corpus/ --workloads all --sweep 10000000
  irweigh compare app.bc --llvm before/bin/llvm-config --llvm after/bin/llvm-config
  irweigh compare app.bc --variants none --llvm-passes 'default<O2>'    LLVM's peak in a compile")]
pub(crate) struct Args {
    /// Files with LLVM IR in any form, folders, `-` for standard input, `:sample` or `:std`
    /// [default: :std, or :sample where that cannot be read]
    #[arg(value_name = "MODULE")]
    modules: Vec<PathBuf>,
    /// The variants to weigh, or `none` [default: all in this build]
    #[arg(long, visible_alias = "variant", value_name = "NAMES", value_delimiter = ',')]
    #[arg(value_parser = variants::Names, hide_possible_values = true)]
    variants: Vec<String>,
    /// Count memory under each of these, and take times under the first [default: all]
    #[arg(long, visible_alias = "allocator", value_name = "NAMES", value_delimiter = ',')]
    allocators: Vec<Allocator>,
    /// What to time [default: all on a small module, fewer on a large one]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    #[arg(value_parser = variants::workload_names())]
    workloads: Vec<String>,
    /// Count each workload's instructions, branches and cache misses too. Slow; needs Valgrind
    #[arg(long)]
    counts: bool,
    /// Time lookups in each table, from 1000 entries up to this many; 0 leaves that out
    #[arg(long, value_name = "ENTRIES", default_value_t = 300_000)]
    #[arg(value_parser = clap::value_parser!(u64).range(..=100_000_000))]
    sweep: u64,
    /// Leave out dhat's check of the counts and its call sites, which are slow on large modules
    #[arg(long)]
    no_dhat: bool,
    /// Write dhat's profiles, with deep backtraces, into DIR/dhat for its viewer
    #[arg(long, conflicts_with = "no_dhat")]
    dhat_profiles: bool,
    /// The commit to record [default: the one checked out in the current folder]
    #[arg(long, value_name = "ID")]
    commit: Option<String>,
    #[command(flatten)]
    gathering: Gathering,
    #[command(flatten)]
    effort: Effort,
    #[command(flatten)]
    subjects: SubjectArgs,
    #[command(flatten)]
    output: render::Output,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let variants = variants::select(&args.variants)?;
    // Building the probe or a Cargo project can take minutes.
    OutputFolder::ensure_usable(args.output.folder())?;
    if args.counts {
        turns::ensure_valgrind()?;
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
    let shown = save_and_show(&mut record, &args.output);
    outcome.and(shown)?;
    if record.failures > 0 && record.has_figures() {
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

fn save_and_show(record: &mut Record, output: &render::Output) -> Result<()> {
    if !record.save()? {
        return Ok(());
    }
    // A baseline that failed must not cost the others their report.
    let baseline = output.baseline.as_deref().filter(|name| record.has_figures_of(name));
    let report = render::new_report(std::slice::from_ref(&record.results), baseline)?;
    let completeness = record.completeness();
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
        module::weigh(plan, named, &title, depths[at], start + budget, record)?;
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
        Ok(input)
    });
    match readable {
        Ok(input) => {
            console::note(format!("no module was named, so weighing {}", input.name()));
            Named::new(STD)
        }
        Err(error) => {
            let instead = "weighing the built-in sample, since Rust's libstd cannot be read";
            console::note(format!("{instead}: {error:#}"));
            Named::new(SAMPLE)
        }
    }
}
