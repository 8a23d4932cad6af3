//! `guard`: fails when a kind or a module takes more memory than the committed baseline says.
//!
//! It looks only at counts, never at time or resident memory.

mod baseline;
mod censuses;
mod config;
mod findings;
mod gates;
mod identity;
mod inputs;
mod kinds;
mod limits;
mod renames;
mod repeats;
mod summary;
#[cfg(test)]
mod tests;
mod toml_file;
mod weighing;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use irweigh_census::Hints;

use crate::contender::Contender;
use crate::gathering::Gathering;
use crate::subject::SubjectArgs;
use crate::{BAD_INPUT, REGRESSION, console, turns, variants};
use baseline::{Baseline, Figures};
use censuses::Censuses;
use config::Config;
use findings::{Finding, Verdict};
use summary::Summary;
use weighing::Weighed;

const BLESS: &str = "`irweigh guard --bless`";
const BLESS_INTO: &str = "`irweigh guard --bless --baseline FILE`";

#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  irweigh guard --bless                     write irweigh-baseline.toml, to be committed
  irweigh guard                             exit with 1 if anything has grown since
  irweigh guard --variants tagged-folding   check one variant alone
  irweigh guard --cargo --bless             each crate of the Cargo project in this folder
  irweigh guard --against base.toml --markdown   a comment on a pull request
  irweigh guard --config ci/irweigh.toml    other modules, tolerances, limits and subjects")]
pub(crate) struct Args {
    /// The modules to guard, or the results of a census [default: those of the config file, or :sample]
    #[arg(value_name = "MODULE")]
    modules: Vec<PathBuf>,
    /// Accept this build's figures, and write them to the baseline
    #[arg(long)]
    bless: bool,
    /// The config file [default: irweigh.toml, if there is one]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The baseline [default: that of the config file, or irweigh-baseline.toml]
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Compare with a baseline that was blessed on another commit, and is not to be committed
    #[arg(long, value_name = "FILE", conflicts_with_all = ["baseline", "bless"])]
    against: Option<PathBuf>,
    /// Print Markdown for a pull request
    #[arg(long)]
    markdown: bool,
    /// Check or bless only these variants, or `none`, and leave the baseline's others alone
    #[arg(long, visible_alias = "variant", value_name = "NAMES", value_delimiter = ',')]
    #[arg(value_parser = variants::Names, hide_possible_values = true)]
    variants: Vec<String>,
    #[command(flatten)]
    gathering: Gathering,
    #[command(flatten)]
    subjects: SubjectArgs,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Bless,
    /// Against the committed baseline.
    Check,
    /// Against another commit's, so that nothing is to be blessed.
    Against,
}

impl Args {
    fn purpose(&self) -> Purpose {
        match self.against {
            Some(_) => Purpose::Against,
            None if self.bless => Purpose::Bless,
            None => Purpose::Check,
        }
    }
}

pub(crate) fn run(mut args: Args) -> Result<ExitCode> {
    let mut config = Config::find(args.config.as_deref())?;
    config.baseline = args.baseline.take().or(args.against.clone()).unwrap_or(config.baseline);
    let mut censuses = Vec::new();
    let mut modules = Vec::new();
    for path in std::mem::take(&mut args.modules) {
        match Censuses::stored(&path)? {
            Some(stored) => censuses.push(stored),
            None => modules.push(path),
        }
    }
    let hints = std::mem::take(&mut config.containers);
    if censuses.is_empty() {
        for (name, program) in &config.census {
            let timeout = args.subjects.timeout();
            censuses.push(Censuses::of_command(name, &program.command, &hints, timeout)?);
        }
    }
    // Whoever guards a program of their own does not mean our variants too, unless they say so.
    let names_modules = !modules.is_empty() || args.gathering.cargo.is_some();
    if !censuses.is_empty() && !names_modules {
        config.variants.get_or_insert_default();
    }
    config.take_modules(modules, args.gathering.clone());
    let mut old = read_baseline(&config, &args)?.unwrap_or_else(Baseline::of_this_build);

    if !config.instructions.is_empty() {
        turns::ensure_valgrind()?;
    }

    let variants = match (&args.variants[..], &config.variants) {
        ([], Some(listed)) if listed.is_empty() => Vec::new(),
        ([], Some(listed)) => variants::select(listed)?,
        (named, _) => variants::select(named)?,
    };
    let outside =
        config.subjects.iter().map(|(name, outside)| format!("{name}={}", outside.command));
    args.subjects.subject.extend(outside);
    let llvm = config.llvm.iter().map(|(name, path)| format!("{name}={}", path.display()).into());
    args.subjects.llvm.extend(llvm);
    args.subjects.llvm_passes = args.subjects.llvm_passes.or(config.llvm_passes.take());
    // What is guarded must not depend on what happens to be on the PATH.
    args.subjects.no_llvm = args.subjects.llvm.is_empty();
    let subjects = args.subjects.resolve()?;
    let contenders = Contender::all(&variants, &subjects)?;
    ensure!(
        !contenders.is_empty() || !censuses.is_empty(),
        "there is no variant and no subject to guard: name one with --llvm or --subject"
    );

    let Weighed { figures: mut now, failed, cautions, names } =
        weighing::weigh(&contenders, censuses, &config, args.bless, &mut old)?;
    for module in config.limits.iter_mut().filter_map(|limit| limit.module.as_mut()) {
        let is_name = now.subjects.values().any(|guarded| guarded.modules.contains_key(module));
        if let Some(name) = names.get(module).filter(|_| !is_name) {
            module.clone_from(name);
        }
    }
    let is_left_out = |name: &str| {
        let is_unnamed = !args.variants.is_empty() && contenders.iter().all(|c| c.name() != name);
        (is_unnamed && irweigh_variants::FEATURES.contains(&name))
            || failed.iter().any(|f| f == name)
    };
    now.subjects.retain(|name, _| !is_left_out(name));
    let left_alone: Vec<_> = old.subjects.extract_if(.., |name, _| is_left_out(name)).collect();

    let is_first = old.subjects.is_empty() && args.bless;
    let mut findings =
        if is_first { Vec::new() } else { findings::compare(&old, &now, &config.tolerance) };
    let limits =
        config.limits.iter().filter(|limit| !limit.subject.as_deref().is_some_and(is_left_out));
    findings.extend(limits.flat_map(|limit| limits::check(limit, &now)));

    let (outcome, status, mut advice) =
        judge(&findings, &config, args.purpose(), !failed.is_empty());
    if findings.iter().any(|finding| finding.verdict < Verdict::Note) {
        advice.splice(..0, other_causes(&old, &now));
    }
    advice.splice(..0, cautions);
    advice.insert(0, scope(&now, &config));
    if args.bless && status == 0 {
        now.subjects.extend(left_alone);
        irweigh_reports::write_atomically(&config.baseline, &now.to_string())?;
    }
    Summary { outcome, findings, advice }.show(args.markdown)?;
    Ok(ExitCode::from(status))
}

/// The containers that the config file describes.
pub(crate) fn containers(config: Option<&Path>) -> Result<Hints> {
    Ok(Config::find(config)?.containers)
}

/// Only `--bless` can do without one.
fn read_baseline(config: &Config, args: &Args) -> Result<Option<Baseline>> {
    let file = &config.baseline;
    if !file.exists() {
        let remedy = match args.purpose() {
            Purpose::Bless => return Ok(None),
            Purpose::Check => format!("{BLESS} writes it"),
            Purpose::Against => format!("write it on the other commit, with {BLESS_INTO}"),
        };
        bail!("there is no baseline {}: {remedy}", file.display());
    }
    match Baseline::read(file) {
        Err(error) if Baseline::is_damaged(file, &error) => {
            // Blessing some variants would silently lose the rest.
            ensure!(args.bless && args.variants.is_empty(), "{error:#}\n{BLESS} writes it afresh");
            console::warning(format!("replacing {}, which is damaged", file.display()));
            Ok(None)
        }
        read => read.map(Some),
    }
}

/// The outcome in words, the exit status, and what to do next.
fn judge(
    findings: &[Finding],
    config: &Config,
    purpose: Purpose,
    is_incomplete: bool,
) -> (&'static str, u8, Vec<String>) {
    let is_committed = purpose != Purpose::Against;
    let bless_to =
        |aim: &str| is_committed.then(|| format!("{aim}, run {BLESS} and commit the baseline."));
    let accept = bless_to("If the change is meant");
    let keep = bless_to("To keep the gain");
    let (outcome, status, advice) = match findings.iter().map(|finding| finding.verdict).min() {
        _ if is_incomplete => {
            ("could not weigh everything", BAD_INPUT, Some("See the errors.".into()))
        }
        Some(Verdict::OverLimit) => {
            let advice = "A limit cannot be blessed: keep to it, or change it in the config file.";
            ("failed", REGRESSION, Some(advice.into()))
        }
        _ if purpose == Purpose::Bless => ("wrote the baseline", 0, Some("Commit it.".into())),
        Some(Verdict::Worse | Verdict::Unmatched) => ("failed", REGRESSION, accept),
        Some(Verdict::Better) if config.fail_on_improvement && is_committed => {
            ("failed", REGRESSION, keep)
        }
        Some(Verdict::Better) => ("passed, and found an improvement", 0, keep),
        Some(Verdict::Note) => ("passed", 0, bless_to("To guard what is noted too")),
        Some(Verdict::Tolerated) | None => ("passed", 0, None),
    };
    (outcome, status, Vec::from_iter(advice))
}

fn scope(now: &Baseline, config: &Config) -> String {
    let guarded = || now.subjects.values();
    let kinds: usize = guarded().map(|guarded| guarded.kinds.len()).sum();
    let modules: std::collections::BTreeSet<_> = guarded().flat_map(|g| g.modules.keys()).collect();
    let subjects = now.subjects.len();
    let modules = modules.len();
    let file = config.baseline.display();
    format!(
        "Baseline: {file}. Variants and subjects: {subjects}. Kinds: {kinds}. Modules: {modules}."
    )
}

fn other_causes(old: &Baseline, now: &Baseline) -> Vec<String> {
    let sides = [("target", &old.target, &now.target), ("compiler", &old.compiler, &now.compiler)];
    let differing = sides.into_iter().filter(|(_, old, now)| old != now);
    let cause = |(what, old, now)| {
        format!("The {what} may be the cause: the baseline's is {old}, and this build's {now}.")
    };
    let mut causes: Vec<String> = differing.map(cause).collect();
    let has_census = |side: &Baseline| {
        side.subjects.values().flat_map(|it| it.modules.values()).any(Figures::is_of_census)
    };
    if has_census(now) && !has_census(old) {
        causes.push("The baseline may be from an irweigh whose census reached less.".to_owned());
    }
    causes
}
