//! `guard`: fails when a kind or a module takes more memory than the committed baseline says.
//!
//! It looks only at counts, never at time or resident memory.

mod args;
mod censuses;
mod digests;
mod outcome;
mod repeats;
#[cfg(test)]
mod tests;
mod weighing;

use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use irweigh_reports::guard::{BLESS, Item, Summary};
use irweigh_results::disk;
use irweigh_results::guard::{self, Baseline, Judgement};

use crate::config::Config;
use crate::contenders::contender::Contender;
use crate::contenders::variants;
use crate::process::console;
use crate::timing;
pub(super) use args::Args;
use args::Purpose;
use censuses::Censuses;
use outcome::{judge, other_causes, scope, show};
use weighing::Weighed;

const BLESS_INTO: &str = "`irweigh guard --bless --baseline FILE`";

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
            censuses.push(Censuses::of_command(name, program, &hints, timeout)?);
        }
    }
    // Whoever guards a program of their own does not mean our variants too, unless they say so.
    let names_modules = !modules.is_empty() || args.gathering.cargo.is_some();
    if !censuses.is_empty() && !names_modules {
        config.variants.get_or_insert_default();
    }
    config.take_modules(modules, args.gathering.clone());
    let mut old = read_baseline(&config, &args)?.unwrap_or_default();

    if !config.instructions.is_empty() {
        timing::ensure_valgrind()?;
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
    args.subjects.llvm_codegen |= config.llvm_codegen;
    // What is guarded must not depend on what happens to be on the PATH.
    args.subjects.no_llvm = args.subjects.llvm.is_empty();
    let subjects = args.subjects.resolve()?;
    let contenders = Contender::all(&variants, &subjects)?;
    ensure!(
        !contenders.is_empty() || !censuses.is_empty(),
        "there is no variant and no subject to guard: name one with --llvm or --subject"
    );

    let Weighed { figures: mut now, failed, cautions, names } =
        weighing::weigh(&contenders, censuses, &config, args.bless, &old)?;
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
        if is_first { Vec::new() } else { guard::compare(&old, &now, &config.tolerance) };
    let limits =
        config.limits.iter().filter(|limit| !limit.subject.as_deref().is_some_and(is_left_out));
    findings.extend(limits.flat_map(|limit| guard::check_limit(limit, &now)));
    let findings: Vec<Item> = findings.iter().map(Item::from).collect();

    let (outcome, status, mut advice) =
        judge(&findings, &config, args.purpose(), !failed.is_empty());
    if findings.iter().any(|finding| finding.judgement < Judgement::Note) {
        advice.splice(..0, other_causes(&old, &now));
    }
    advice.splice(..0, cautions);
    advice.insert(0, scope(&now, &config));
    if args.bless && status == 0 {
        now.subjects.extend(left_alone);
        disk::write_atomically(&config.baseline, &now.to_string())?;
    }
    show(&Summary { outcome, findings, advice }, args.markdown)?;
    Ok(ExitCode::from(status))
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
